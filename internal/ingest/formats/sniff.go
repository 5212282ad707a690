package formats

import (
	"errors"
	"io"
	"regexp"
	"strings"
)

const (
	formatJSON  = "json" // each record's shape tells the rest
	formatEmpty = "empty"
)

var (
	// dataExtensions mark files that are reported, not passed over, if a folder holds one that cannot be read.
	dataExtensions = numbered(".jsonl .ndjson", ".csv .tsv")
	jsonStart      = regexp.MustCompile(`^\s*(\[\s*)*(\{\s*("|\}|$)|\[\s*(\]|$))`)
	jsonHistory    = regexp.MustCompile(`(?i)^\[?\{.*"(content|text|messages|conversations|mapping|chat_messages)"\s*:`)
)

// layout is what the head of a file shows.
type layout struct {
	format string // empty if unknown
	header header // of a table
}

// sniff looks at many lines, so that a title or a broken first line does not
// hide the format. The file's extension only settles what the content leaves open.
func sniff(src source) layout {
	peeked, err := src.text.Peek(headBytes)
	head := string(peeked)
	if blank(head) && errors.Is(err, io.EOF) {
		return layout{format: formatEmpty}
	}
	if jsonStart.MatchString(head[:min(len(head), 1024)]) {
		return layout{format: formatJSON}
	}
	_, _, extension := splitName(src.name)
	lines := strings.Split(head, "\n")
	lines = lines[:min(len(lines), 200)]
	var records, openers int
	for _, line := range lines {
		line = line[:min(len(line), 2048)]
		if jsonHistory.MatchString(line) {
			records++
		} else if jsonStart.MatchString(line) {
			openers++
		}
	}
	talk := surveyTranscript(lines)
	namedJSON := extension == ".json" || dataExtensions[extension] == 1
	namedTable := dataExtensions[extension] == 2
	h, isTable := findHeader(lines, namedTable)
	switch {
	case isTable && (namedTable || !talk.underWayAt(h.line)):
		return layout{FormatCSV, h}
	case records > 0 && records >= talk.turns, namedJSON && records+openers > 0:
		return layout{format: formatJSON}
	case talk.convincing(src.found) && (!namedTable || talk.roles > 0):
		return layout{format: FormatTranscript}
	case namedJSON && !src.found, dataExtensions[extension] == 1, openers > 0 && !src.found:
		return layout{format: formatJSON}
	}
	return layout{}
}
