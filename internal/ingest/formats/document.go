package formats

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/recollect/recollect/graph"
)

// sectionBytes is where a long section is cut, at its next blank line.
const sectionBytes = 16 << 10

var (
	documentExtensions = numbered(".md .markdown .mdx .txt .text .rst")
	hashHeading        = regexp.MustCompile(`^ {0,3}(#{1,6})[ \t]+(.*?)(?:[ \t]+#+)?[ \t]*$`)
	underline          = regexp.MustCompile(`^(={3,}|-{3,}|~{3,})[ \t]*$`)
	frontMatter        = regexp.MustCompile(`(?s)\A---\n(.*?\n)---\n`)
	frontTitle         = regexp.MustCompile(`(?m)^title: *["']?(.*?)["']? *$`)
)

// isDocument fits only on request: prose is not told from other text by its content.
func isDocument(f *file) bool {
	return f.opts.documents() && (!f.found || documentExtensions[f.extension] > 0)
}

func (o Options) documents() bool { return foldKey(o.Format) == FormatDocument }

// readDocument gives a whole document as one batch, with a message for each section.
func readDocument(f *file) {
	raw, err := io.ReadAll(io.LimitReader(f.text, f.maxRecordBytes()+1))
	if err == nil && int64(len(raw)) > f.maxRecordBytes() {
		err = fmt.Errorf("%w of %d bytes", errTooLong, f.maxRecordBytes())
	} else if err == nil && !utf8.Valid(raw) {
		err = errEncoding
	}
	if err != nil {
		f.failAt(0, 0, err)
		return
	}
	title, sections := splitDocument(strings.ReplaceAll(string(raw), "\r\n", "\n"))
	title = fmt.Sprintf("%.200s", cmp.Or(title, strings.TrimSuffix(filepath.Base(f.name), filepath.Ext(f.name))))
	name := f.name
	if !f.streaming { // so that it is the same document from any folder, and no other
		name, _ = filepath.Abs(name)
	} else if path.Ext(name) == "" { // "stdin" tells no documents apart
		name += "/" + title
	}
	name = filepath.ToSlash(name)
	b := Batch{File: f.name, Format: f.format, Conversation: graph.DocumentPrefix + name}
	seen := map[string]int{}
	for _, s := range sections {
		id := cmp.Or(fmt.Sprintf("%.200s", strings.Join(s.headings, " > ")), "start")
		if seen[id]++; seen[id] > 1 {
			id += " #" + strconv.Itoa(seen[id])
		}
		b.Messages = append(b.Messages, Message{
			ID: id, Role: RoleTool, Speaker: title, Text: s.text, Line: s.line, Metadata: map[string]any{TitleKey: title, "file": name},
		})
	}
	f.emit(b)
}

// section is the text under a heading. It begins with the headings that it is under.
type section struct {
	headings []string
	text     string
	line     int
}

// splitDocument cuts Markdown or plain text at its headings. The title is that
// of the front matter, or else the first heading, if that is of the top level.
func splitDocument(text string) (title string, sections []section) {
	front := frontMatter.FindString(text)
	if m := frontTitle.FindStringSubmatch(front); m != nil {
		title = m[1]
	}
	var levels [6]string
	var body strings.Builder
	start, fence, depth := 1, "", 0 // depth is the last heading's level, until some text has come
	finish := func(next int) {
		if headings := slices.DeleteFunc(slices.Clone(levels[:]), blank); !blank(body.String()) {
			text := strings.TrimSpace(strings.Join(headings, " > ") + "\n" + strings.Trim(body.String(), "\n"))
			sections = append(sections, section{headings, text, start})
		}
		body.Reset()
		start = next
	}
	endHeading := func(nextLevel, next int) {
		if depth >= nextLevel { // a heading with nothing under it is all that its section says
			body.WriteString(levels[depth-1])
			levels[depth-1] = ""
		}
		finish(next)
	}
	lines, frontLines := strings.Split(text, "\n"), strings.Count(front, "\n")
	for i := 0; i < len(lines); i++ {
		line, level, name := lines[i], 0, ""
		switch trimmed := strings.TrimSpace(line); {
		case i < frontLines:
		case fence != "" || fenceAfter("", line) != "":
			fence = fenceAfter(fence, line)
		case hashHeading.MatchString(line):
			m := hashHeading.FindStringSubmatch(line)
			level, name = len(m[1]), m[2]
		case trimmed != "" && (i == frontLines || blank(lines[i-1])) && i+1 < len(lines) && underlines(lines[i+1], trimmed):
			i++
			level, name = 1+strings.IndexByte("=-~", lines[i][0]), trimmed
		}
		if level == 0 {
			if !blank(line) {
				depth = 0
			}
			for ; len(line) > 8*sectionBytes; finish(i + 1) {
				piece := strings.ToValidUTF8(line[:cmp.Or(strings.LastIndexByte(line[:sectionBytes], ' ')+1, sectionBytes)], "")
				line = line[len(piece):]
				body.WriteString(piece)
			}
			if body.WriteString(line + "\n"); body.Len() > sectionBytes && blank(line) || body.Len() > 8*sectionBytes {
				finish(i + 2)
			}
			continue
		}
		if title == "" && level == 1 && levels == [6]string{} {
			title = name
		}
		endHeading(level, i+1)
		clear(levels[level-1:])
		levels[level-1], depth = name, level
	}
	endHeading(1, 0)
	return title, sections
}

// underlines reports whether a line makes a heading of the text above it. Tildes
// do in reStructuredText, where they are as long as the text, and else open a code block.
func underlines(line, text string) bool {
	return underline.MatchString(line) && (line[0] != '~' || len(line) > 3 && len(line) >= utf8.RuneCountInString(text))
}
