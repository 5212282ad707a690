package formats

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

const defaultRecordBytes = 256 << 20

var (
	errNotJSON   = errors.New("not valid JSON")
	errNotObject = errors.New("not a JSON object: mend or remove it")
	errCutOff    = errors.New("the file ends in the middle of its JSON: it was cut off, so export or copy it again")

	jsonStart = regexp.MustCompile(`^\s*(\[\s*)*(\{\s*("|\}|$)|\[\s*(\]|$))`)
	// wrappedLine is the second line of a record that is spread over several.
	wrappedLine = regexp.MustCompile(`\n[ \t"]`)
	// Logs hold lone halves of surrogate pairs, which are "invalid UTF-8" to the decoder.
	jsonOptions = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
)

// Value is one valid JSON object or array: a line of JSON Lines, an element of
// a top-level array, or one of several pretty-printed values.
type Value struct {
	Raw    json.RawMessage
	File   string
	Line   int
	Record int // counts from 1; set only where several values share the line
	array  int // numbers the top-level array that it is in, from 1
}

// Fail returns err as a *RecordError at the value's place.
func (v Value) Fail(err error) error {
	return &RecordError{File: v.File, Line: v.Line, Record: v.Record, Err: err}
}

// isJSON goes by how a file starts, or by its name.
func (s source) isJSON() bool {
	_, _, extension := splitName(s.name)
	return jsonStart.MatchString(s.head[:min(len(s.head), 1024)]) || extension == ".json" || extension == ".jsonl" || extension == ".ndjson"
}

// values streams the values of a source; each is valid until the next. A broken
// line costs only itself. A broken record of several lines ends the file.
func (o *opener) values(src source) iter.Seq2[Value, error] {
	return func(yield func(Value, error) bool) {
		in := &lines{r: src.text, limit: o.maxRecordBytes()}
		dec := jsontext.NewDecoder(in, jsonOptions...)
		var arrays, arrayLine int
		for more := true; more && !o.done(); in.size = 0 {
			kind, inArray := dec.PeekKind(), dec.StackDepth() > 0
			v := Value{File: src.name, Line: in.number}
			if kind == '[' && !inArray || kind == ']' && inArray {
				if _, err := dec.ReadToken(); err == nil {
					arrays, arrayLine = arrays+1, v.Line
					continue
				}
			}
			if _, before := dec.StackIndex(dec.StackDepth()); inArray {
				if v.array = arrays; v.Line == arrayLine {
					v.Record = int(before) + 1
				}
			}
			raw, err := dec.ReadValue()
			switch {
			case errors.Is(err, io.EOF) && !inArray:
				return
			case err == nil && !utf8.Valid(raw):
				err = errEncoding
			case err == nil && (kind == '{' || kind == '['):
				v.Raw = json.RawMessage(raw)
			case err == nil && inArray && v.Record != 1:
				err = errNotObject
			default:
				oneLine := !inArray || v.Line == arrayLine
				more, err = resume(dec, in, v.Line, oneLine, inArray && arrays == 1 && arrayLine == 1, err)
			}
			if err != nil {
				err = v.Fail(err)
			}
			more = yield(v, err) && more
		}
	}
}

// resume names the fault of the record that starts on a line and, if it can,
// restarts the decoder on the line after.
func resume(dec *jsontext.Decoder, in *lines, line int, oneLine, firstArray bool, cause error) (bool, error) {
	read := bytes.TrimLeft(dec.UnreadBuffer(), " \t\r\n")
	oneLine = oneLine && in.number <= line+2 && !wrappedLine.Match(read)
	switch cutOff := errors.Is(cause, io.ErrUnexpectedEOF); {
	case in.failure != nil:
		return false, in.failure
	case cutOff && oneLine && !firstArray && in.open && in.number == line:
		return false, ErrUnfinished
	case cutOff && (!oneLine || firstArray):
		return false, errCutOff
	case cause == nil:
		cause = errNotObject
	case errors.Is(cause, errTooLong):
		cause = in.tooLong()
	default:
		cause = errNotJSON
	}
	if !oneLine {
		return false, fmt.Errorf("%w, and nothing after it was read", cause)
	}
	if _, later, ok := bytes.Cut(read, []byte("\n")); ok {
		in.pending, in.number, in.open = slices.Concat(later, in.pending), line, false
	}
	in.skipLine()
	dec.Reset(in, jsonOptions...)
	return true, cause
}
