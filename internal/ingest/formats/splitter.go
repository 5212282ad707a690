package formats

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/tidwall/gjson"
)

const (
	defaultRecordBytes = 256 << 20
	maxDepth           = 200
)

var (
	errNotJSON   = errors.New("not a JSON object: mend or remove the line")
	errBroken    = errors.New("not valid JSON: a quote, comma or bracket is missing or stray")
	errCutOff    = errors.New("the file ends in the middle of its JSON: it was cut off, so export or copy it again")
	errTooDeep   = fmt.Errorf("the record is nested more than %d deep", maxDepth)
	errNotRecord = errors.New("not a JSON object")
)

// splitter cuts a stream into JSON records without parsing them. Unlike a JSON
// decoder, it finds the next record after a broken one.
type splitter struct {
	name  string
	limit int64 // of a record, in bytes
	r     io.Reader
	buf   []byte // what has been read and not consumed, a window on store
	// store is reused, so a record is valid only until the next is asked for.
	store []byte
	err   error // what ended the input

	line      int
	indent    int  // of the current line
	lineStart bool // nothing but white space has been consumed on this line
	inArray   bool
	arrayLine int // where the top-level array began
	arrays    int // top-level arrays so far
	records   int
	lastLine  int // where the last record ended
	finished  bool
}

func newSplitter(src source, opts Options) *splitter {
	return &splitter{name: src.name, limit: cmp.Or(max(opts.MaxRecordBytes, 0), defaultRecordBytes), r: src.text, line: 1, lineStart: true}
}

// next returns the next record, a *RecordError, or io.EOF at the end.
func (s *splitter) next() (Value, error) {
	for s.need(1) {
		switch c := s.buf[0]; {
		case c == ' ', c == '\t', c == '\n', c == '\r', c == 0, c == 0x1e:
			s.skipSpace()
		case c == ',':
			s.consume(1)
		case c == '[' && !s.inArray && s.opensArray():
			s.inArray, s.arrayLine = true, s.line
			s.arrays++
			s.consume(1)
		case c == ']' && s.inArray:
			s.inArray = false
			s.consume(1)
		case c == '{', c == '[' && s.inArray:
			return s.record()
		case s.startsWith(bom):
			s.buf = s.buf[len(bom):]
		case s.startsWith("//"), s.startsWith("```"), c == '#':
			s.skipLine()
		default:
			return Value{}, s.stray()
		}
	}
	finished := s.finished
	s.finished = true
	switch {
	case finished:
	case !errors.Is(s.err, io.EOF):
		return Value{}, &RecordError{File: s.name, Line: s.line, Err: s.err}
	case s.inArray:
		return Value{}, &RecordError{File: s.name, Line: s.line, Err: s.cutOff(!s.lineStart)}
	}
	return Value{}, io.EOF
}

func (s *splitter) record() (Value, error) {
	s.records++
	v := Value{File: s.name, Line: s.line}
	n, err := s.measure()
	if s.inArray && (s.line == s.arrayLine && s.arrays == 1) || s.line == s.lastLine {
		v.Record = s.records
	}
	if err != nil {
		return Value{}, v.Fail(s.resume(err))
	}
	v.Raw = s.buf[:n]
	s.consume(n)
	s.lastLine = s.line
	if gjson.ValidBytes(v.Raw) {
		return v, nil
	}
	if v.Raw = mendJSON(v.Raw); gjson.ValidBytes(v.Raw) {
		return v, nil
	}
	// The decoder's own words would quote the text, so only its place is used.
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(v.Raw, new(json.RawMessage))); ok {
		before := v.Raw[:max(syntax.Offset-1, 0)]
		v.Line += bytes.Count(before, []byte("\n"))
		column := len(before) - bytes.LastIndexByte(before, '\n')
		return Value{}, v.Fail(fmt.Errorf("not valid JSON near byte %d: mend or remove the record", column))
	}
	return Value{}, v.Fail(errBroken)
}

// measure returns the length of the object or array at the start of buf. It
// checks just enough grammar to notice that a broken line has run into the next.
func (s *splitter) measure() (int, error) {
	var open []byte
	var last byte // the last character outside strings that is not white space
	inString := false
	for i := 0; int64(i) < s.limit; i++ {
		if i >= len(s.buf) && !s.need(i+1) {
			return 0, errCutOff
		}
		c := s.buf[i]
		if inString {
			switch c {
			case '\\':
				i++
			case '"':
				inString = false
			case '\n':
				return 0, errBroken
			}
			continue
		}
		switch c {
		case ' ', '\t', '\n', '\r':
			continue
		case '"':
			inString = true
		case '{', '[':
			if i > 0 && last != ':' && last != '[' && (last != ',' || open[len(open)-1] != '[') {
				return 0, errBroken
			}
			if open = append(open, c); len(open) > maxDepth {
				return 0, errTooDeep
			}
		case '}', ']':
			if open = open[:len(open)-1]; len(open) == 0 {
				return i + 1, nil
			}
		}
		last = c
	}
	return 0, fmt.Errorf("the record is past the limit of %d bytes: write one conversation or message a line", s.limit)
}

// resume moves past a record whose end cannot be found, to the next line that
// begins a record no deeper than it did. It returns the fault to report.
func (s *splitter) resume(cause error) error {
	indent, sharesLine := s.indent, s.inArray && s.line == s.arrayLine
	ended := s.skipLine()
	if sharesLine && s.startsWith("[") {
		s.inArray = false // each line is an array
	}
	for s.skipSpace(); s.need(1); s.skipSpace() {
		c := s.buf[0]
		if s.indent <= indent && (c == '{' || c == '[' && !s.inArray) {
			break
		}
		if c == ']' && s.inArray && s.indent == 0 {
			break
		}
		s.skipLine()
	}
	if !s.need(1) {
		s.finished = true
		switch {
		case !errors.Is(s.err, io.EOF):
			return s.err
		case errors.Is(cause, errCutOff) && (!ended || s.inArray), !ended && !s.inArray && errors.Is(cause, errBroken):
			return s.cutOff(!ended)
		}
	}
	if errors.Is(cause, errCutOff) {
		cause = errBroken
	}
	if sharesLine {
		return fmt.Errorf("%w; the rest of the line was not read", cause)
	}
	return cause
}

// cutOff tells a log that is still being written from an export that lost its end.
func (s *splitter) cutOff(midLine bool) error {
	if midLine && (!s.inArray || s.arrays > 1 && s.arrayLine == s.line) {
		return ErrUnfinished
	}
	return errCutOff
}

// stray skips what is no record: a line or, in an array, one element.
func (s *splitter) stray() error {
	fault := &RecordError{File: s.name, Line: s.line, Err: errNotJSON}
	if s.inArray {
		fault.Err = errNotRecord
		for s.need(1) && s.buf[0] != '{' && s.buf[0] != '\n' && s.buf[0] != ']' {
			s.consume(1)
		}
	} else if !s.skipLine() && s.records > 0 && errors.Is(s.err, io.EOF) {
		fault.Err = ErrUnfinished
	}
	return fault
}

// opensArray tells an array of records from a stray line such as "[INFO] started".
func (s *splitter) opensArray() bool {
	s.need(256)
	rest := bytes.TrimLeft(s.buf[1:min(len(s.buf), 256)], " \t\r\n")
	return len(rest) == 0 || bytes.IndexByte([]byte("{[]/"), rest[0]) >= 0 || bytes.HasPrefix(rest, []byte("null"))
}

// need reads until buf holds n bytes, and reports whether it does.
func (s *splitter) need(n int) bool {
	const chunk = 32 << 10
	for len(s.buf) < n && s.err == nil {
		if cap(s.buf)-len(s.buf) < chunk {
			if cap(s.store) < len(s.buf)+len(s.buf)/4+chunk {
				s.store = make([]byte, len(s.buf)+len(s.buf)/2+chunk)
			}
			s.buf = s.store[:copy(s.store, s.buf)]
		}
		var read int
		read, s.err = s.r.Read(s.buf[len(s.buf):cap(s.buf)])
		s.buf = s.buf[:len(s.buf)+read]
	}
	return len(s.buf) >= n
}

func (s *splitter) startsWith(prefix string) bool {
	return s.need(len(prefix)) && string(s.buf[:len(prefix)]) == prefix
}

func (s *splitter) consume(n int) {
	s.line += bytes.Count(s.buf[:n], []byte("\n"))
	s.buf, s.lineStart = s.buf[n:], false
}

func (s *splitter) skipSpace() {
	for ; s.need(1); s.buf = s.buf[1:] {
		switch s.buf[0] {
		case '\n':
			s.line, s.indent, s.lineStart = s.line+1, 0, true
		case ' ', '\t':
			if s.lineStart {
				s.indent++
			}
		case '\r', 0, 0x1e:
		default:
			return
		}
	}
}

// skipLine consumes the rest of the line, and reports whether a line end followed it.
func (s *splitter) skipLine() bool {
	for s.need(1) {
		if i := bytes.IndexByte(s.buf, '\n'); i >= 0 {
			s.consume(i + 1)
			s.indent, s.lineStart = 0, true
			return true
		}
		s.consume(len(s.buf))
	}
	return false
}
