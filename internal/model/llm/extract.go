package llm

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/kaptinlin/jsonrepair"
)

// maxRepairBytes bounds the near-JSON that is handed to the repairer.
const maxRepairBytes = 64 << 10

var (
	// opening matches a thinking tag, or the start of something like an object.
	opening  = regexp.MustCompile(`</?(?:think|thinking|thought)>|\{\s*(?:["'}]|//|[A-Za-z_]\w*\s*:)`)
	thinkEnd = regexp.MustCompile(`</(?:think|thinking|thought)>`)
	fence    = regexp.MustCompile("(?i)```(json)?\\s*$")
)

// extract finds the object that a reply offers as its answer, outside its
// thinking. Of several, it prefers one with a property of the schema, then a
// fenced one, then the longest.
func extract(text string, want *shape) (map[string]any, error) {
	if text = strings.TrimSpace(text); json.Valid([]byte(text)) && text[0] != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	var best map[string]any
	var bestRank []int
	for at := opening.FindStringIndex(text); at != nil; at = opening.FindStringIndex(text) {
		before, rest := text[:at[0]], text[at[0]:]
		object, n := readObject(rest)
		if object == nil {
			if end := thinkEnd.FindStringIndex(rest); end != nil { // all so far was thinking
				best, bestRank, text = nil, nil, rest[end[1]:]
				continue
			}
			if object, n = repairObject(rest); object == nil {
				best = nil // an unreadable answer must not lose to an example before it
				break
			}
		}
		if rank := []int{oneIf(want.mentionedIn(object)), oneIf(fence.MatchString(before)), n}; slices.Compare(rank, bestRank) >= 0 {
			best, bestRank = object, rank
		}
		text = rest[n:]
	}
	if best == nil {
		return nil, errors.New("it holds no complete JSON object")
	}
	return best, nil
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

// readObject strictly parses the object that s starts with, keeping numbers as
// written, and returns it with its length. It returns nil for anything else.
func readObject(s string) (object map[string]any, length int) {
	dec := json.NewDecoder(strings.NewReader(s))
	dec.UseNumber()
	if dec.Decode(&object) != nil {
		return nil, 0
	}
	return object, int(dec.InputOffset())
}

// repairObject is readObject for slips such as a trailing comma, up to the last
// brace. It refuses to close what was cut off.
func repairObject(s string) (object map[string]any, length int) {
	err := json.NewDecoder(strings.NewReader(s)).Decode(new(json.RawMessage))
	s = s[:strings.LastIndexByte(s, '}')+1]
	if !strings.HasPrefix(s, "{") || errors.Is(err, io.ErrUnexpectedEOF) || len(s) > maxRepairBytes {
		return nil, 0
	}
	repaired, err := jsonrepair.Repair(s)
	if err != nil || strings.Count(repaired, "}") != strings.Count(s, "}") {
		return nil, 0
	}
	object, _ = readObject(repaired)
	return object, len(s)
}
