package formats

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// header is the row that names a table's columns.
type header struct {
	line      int
	separator rune
	keys      []string
	padded    bool // a space follows each separator
}

func isTable(f *file) bool { return f.findHeader().keys != nil }

// findHeader returns the first row, among the first 50, that names a message's fields.
func (f *file) findHeader() (best header) {
	lines := f.headLines()
	for i, line := range lines[:min(len(lines), 50)] {
		for _, separator := range ",\t;|" {
			h := header{line: i + 1, separator: separator}
			h.padded = separator != '\t' && strings.Count(line, string(separator)+" ") >= max(1, strings.Count(line, string(separator))-1)
			names, _ := h.reader(strings.NewReader(line[:min(len(line), 4096)])).Read()
			h.keys = columnKeys(names)
			if len(names) > len(best.keys) && f.namesMessage(h.row(names)) && (f.namedTable() || h.leads(lines[i:])) {
				best = h
			}
		}
		if len(best.keys) > 1 {
			break
		}
	}
	return best
}

// leads reports whether lines, which begin with the header, go on as a table.
// A line of prose or code can look like a header too.
func (h header) leads(lines []string) bool {
	rows := h.reader(strings.NewReader(strings.Join(lines, "\n")))
	rows.LazyQuotes = true
	all, _ := rows.ReadAll()
	fitting := len(slices.DeleteFunc(slices.Clone(all), func(row []string) bool { return len(row) != len(h.keys) }))
	return len(h.keys) > 1 && !strings.HasPrefix(lines[0], "  ") && fitting*2 >= len(all)
}

// namesMessage judges a header, as a row that holds its own names.
func (f *file) namesMessage(names object) bool {
	if len(f.opts.Fields) == 0 && f.opts.Format == "" {
		return isMessage(names)
	}
	names, complete := f.mapped(names)
	return complete && (names.has(textKeys...) || isExchange(names))
}

// firstColumns returns what looks like the header of any table, or nil.
func (f *file) firstColumns() (columns []string) {
	for _, separator := range ",\t;|" {
		rows := header{separator: separator}.reader(strings.NewReader(f.head))
		var before []string
		for range 10 {
			row, _ := rows.Read()
			if len(row) == len(before) && len(row) > max(len(columns), 1) && (f.namedTable() || len(row) > 2 && !strings.HasPrefix(before[1], " ")) {
				columns = before
			}
			before = row
		}
	}
	return columns
}

func (f *file) namedTable() bool { return f.extension == ".csv" || f.extension == ".tsv" }

func (h header) reader(r io.Reader) *csv.Reader {
	rows := csv.NewReader(r)
	rows.Comma, rows.FieldsPerRecord, rows.TrimLeadingSpace = h.separator, -1, h.padded
	return rows
}

func columnKeys(names []string) (keys []string) {
	for _, name := range names {
		name, _, _ = strings.Cut(name, "(") // as in "Time (UTC)"
		keys = append(keys, keyword(name))
	}
	return keys
}

func (h header) row(cells []string) object {
	row := make(object, min(len(cells), len(h.keys)))
	for i := range row {
		if h.padded {
			cells[i] = strings.TrimSpace(cells[i])
		}
		row[i] = textField(h.keys[i], cells[i])
	}
	return row
}

func readTable(f *file) {
	h, in := f.findHeader(), f.newLines()
	for range h.line {
		_, _ = in.Read(make([]byte, 1)) // the head has been read before, and holds these lines
		in.skipLine()
	}
	var written strings.Builder
	for rows := h.reader(io.TeeReader(in, &written)); !f.done(); in.size = 0 {
		written.Reset()
		cells, err := rows.Read()
		text := strings.Trim(written.String(), "\r\n")
		line := in.number - strings.Count(text, "\n")
		_, badQuote := errors.AsType[*csv.ParseError](err)
		switch {
		case errors.Is(err, io.EOF):
			return
		case badQuote && h.separator == '\t' && line == in.number: // TSV is often written with no quoting at all
			err = f.readRow(h, strings.Split(text, "\t"), line, in.open)
		case errors.Is(err, csv.ErrQuote) && in.open && in.number <= line+1 && strings.Count(text, `"`)%2 == 1:
			err = ErrUnfinished
		case badQuote:
			err = fmt.Errorf(`a quote is stray or missing, so the text up to the end of line %d was not read: `+
				`put a field that holds a quote in quotes, and write its quote as ""`, in.number)
		case err != nil:
			f.failAt(line, 0, err)
			return
		default:
			err = f.readRow(h, cells, line, in.open)
		}
		if err != nil {
			f.failAt(line, 0, err)
		}
	}
}

func (f *file) readRow(h header, cells []string, line int, unended bool) error {
	filled := len(cells)
	for filled > 0 && blank(cells[filled-1]) {
		filled--
	}
	short := len(cells) < len(h.keys) && strings.Join(h.keys[len(cells):], "") != ""
	row, _ := f.mapped(h.row(cells))
	switch {
	case filled == 0, h.separator == '|' && strings.Trim(strings.Join(cells, ""), "-: ") == "", isFence(cells[0]) && len(cells) == 1:
		return nil
	case keyword(cells[0]) == h.keys[0] && slices.Equal(columnKeys(cells), h.keys):
		return nil // the header again, as when files are joined
	case short && unended:
		return ErrUnfinished
	case filled > len(h.keys), short && !row.has(textKeys...) && !isExchange(row):
		return fmt.Errorf("the row has %d fields and the header %d: put text that holds %q in quotes", filled, len(h.keys), h.separator)
	default:
		return f.readMessage(entry{Line: line}, row)
	}
}
