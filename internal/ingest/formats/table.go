package formats

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

var errOpenQuote = errors.New(`a quote opens a field and does not close it: write a quote inside a field as ""`)

// header is the row that names a table's columns.
type header struct {
	line      int
	separator string
	keys      []string
	padded    bool // a space follows each separator
}

// findHeader returns the row among the first that names the most known columns,
// the text among them. One known column is enough only in a file named as a table.
func findHeader(lines []string, namedTable bool) (header, bool) {
	var best header
	most := 1
	if namedTable {
		most = 0
	}
	for i, text := range lines[:min(len(lines), 50)] {
		if len(text) > 4096 {
			continue
		}
		for _, separator := range []string{",", "\t", ";", "|"} {
			cells, _, _ := splitRow(line{text: text}, separator, nil)
			h := header{i + 1, separator, columnKeys(cells), len(cells) > 1 && strings.Count(text, separator+" ") >= len(cells)-1}
			if n := knownColumns(h.keys); n > most {
				best, most = h, n
			}
		}
		if most > 2 {
			break
		}
	}
	return best, best.keys != nil
}

func columnKeys(cells []string) []string {
	keys := make([]string, len(cells))
	for i, cell := range cells {
		name, _, _ := strings.Cut(cell, "(") // as in "Time (UTC)"
		keys[i] = keyword(name)
	}
	return keys
}

// knownColumns counts the kinds of column among keys; it is 0 if none holds text.
func knownColumns(keys []string) int {
	has := func(names []string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(names, key) })
	}
	n := 1
	if !has(textKeys) {
		if n = 2; !has(promptKeys) || !has(replyKeys) {
			return 0
		}
	}
	for _, names := range [][]string{roleKeys, speakerKeys, timeKeys, idKeys, conversationKeys, spaceKeys} {
		if has(names) {
			n++
		}
	}
	return n
}

func (f *file) readTable(in *lines, h header) {
	for first, ok := in.next(); ok; first, ok = in.next() {
		if first.number <= h.line || isFence(first.text) && !strings.Contains(first.text, h.separator) {
			continue
		}
		cells, taken, err := splitRow(first, h.separator, in)
		last := first
		if len(taken) > 0 {
			last = taken[len(taken)-1]
		}
		if errors.Is(err, errStillOpen) && !last.ended && len(taken) < 100 && !slices.ContainsFunc(taken, h.isRow) {
			f.failAt(first.number, 0, ErrUnfinished)
			return
		}
		if err != nil {
			in.unread(taken)
			// Many programs write TSV with no quoting at all.
			if cells, last = strings.Split(first.text, h.separator), first; h.separator != "\t" {
				f.failAt(first.number, 0, errOpenQuote)
				continue
			}
		}
		if err := f.readRow(h, cells, first.number, last.ended); err != nil {
			f.failAt(first.number, 0, err)
		}
	}
}

// isRow reports whether l, taken by itself, has a field for each column.
func (h header) isRow(l line) bool {
	return len(h.keys) > 1 && strings.Count(l.text, h.separator) == len(h.keys)-1 && !strings.Contains(l.text, ", ")
}

func (f *file) readRow(h header, cells []string, number int, ended bool) error {
	filled := len(cells)
	for filled > 0 && blank(cells[filled-1]) {
		filled--
	}
	named := len(h.keys)
	for h.keys[named-1] == "" {
		named--
	}
	switch {
	case filled == 0, h.separator == "|" && strings.Trim(strings.Join(cells, ""), "-: ") == "":
		return nil
	case filled > len(h.keys):
		return fmt.Errorf("the row has %d fields and the header %d: put text that holds %q in quotes", filled, len(h.keys), h.separator)
	case len(cells) < named && !ended:
		return ErrUnfinished
	case keyword(cells[0]) == h.keys[0] && slices.Equal(columnKeys(cells), h.keys):
		return nil // the header again, as when files are joined
	}
	row := make(object, min(len(cells), len(h.keys)))
	for i := range row {
		cell := cells[i]
		if h.padded {
			cell = strings.TrimSpace(cell)
		}
		row[i] = field{h.keys[i], gjson.Result{Type: gjson.String, Str: cell}}
	}
	if len(cells) < named && knownColumns(h.keys[:len(cells)]) == 0 {
		return fmt.Errorf("the row has %d fields and the header %d: its text is missing", len(cells), named)
	}
	return f.readMessage(entry{Format: FormatCSV, Line: number}, row)
}

var errStillOpen = errors.New("the input ends inside quotes")

// splitRow splits the row that starts at first, taking further lines from in
// while a quote is open. It returns those, so that the caller can hand them back
// after an error: encoding/csv would lose the rows that a stray quote swallows.
func splitRow(first line, separator string, in *lines) (cells []string, taken []line, err error) {
	rest := first.text
	for {
		cell, after, more := strings.Cut(rest, separator)
		if quoted, ok := strings.CutPrefix(strings.TrimLeft(rest, " "), `"`); ok {
			before := len(taken)
			var text string
			if text, rest, taken, err = readQuoted(quoted, in, taken); err != nil {
				return nil, taken, err
			}
			trailing, next, hasNext := strings.Cut(rest, separator)
			switch {
			case blank(trailing):
				cell, after, more = text, next, hasNext
			case len(taken) > before || strings.Contains(text, separator):
				return nil, taken, errOpenQuote
			} // Otherwise the field merely begins with a quotation, and stands as written.
		}
		if cells = append(cells, cell); !more {
			return cells, taken, nil
		}
		rest = after
	}
}

// readQuoted reads up to the closing quote, and returns what follows it on its line.
func readQuoted(rest string, in *lines, taken []line) (text, after string, _ []line, err error) {
	var b strings.Builder
	for {
		part, tail, closed := strings.Cut(rest, `"`)
		b.WriteString(part)
		switch {
		case closed && strings.HasPrefix(tail, `"`):
			b.WriteByte('"')
			rest = tail[1:]
			continue
		case closed:
			return b.String(), tail, taken, nil
		case in == nil || b.Len() > in.limit || len(taken) > 1<<20:
			return "", "", taken, errOpenQuote
		}
		l, ok := in.next()
		if !ok {
			return "", "", taken, errStillOpen
		}
		b.WriteByte('\n')
		rest, taken = l.text, append(taken, l)
	}
}
