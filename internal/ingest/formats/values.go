package formats

import (
	"context"
	"encoding/json"
	"io"
	"iter"
)

// Value is one valid JSON object or array: a line of JSON Lines, an element of
// a top-level array, or one of several pretty-printed values.
type Value struct {
	Raw    json.RawMessage
	File   string
	Line   int
	Record int // counts from 1; set only where several values share the line
}

// Fail returns err as a *RecordError at the value's place.
func (v Value) Fail(err error) error {
	return &RecordError{File: v.File, Line: v.Line, Record: v.Record, Err: err}
}

// Values streams the JSON values under path, which is opened and decoded as by
// Read. After an error it goes on with the next value or file.
func Values(ctx context.Context, path string, opts Options) iter.Seq2[Value, error] {
	return func(yield func(Value, error) bool) {
		run(ctx, opts, yield, func(o *opener) { o.paths([]string{path}) }, emitValues)
	}
}

// StreamValues is Values for an upload; name appears in errors.
func StreamValues(ctx context.Context, name string, r io.Reader, opts Options) iter.Seq2[Value, error] {
	return func(yield func(Value, error) bool) {
		run(ctx, opts, yield, func(o *opener) { o.stream(name, r) }, emitValues)
	}
}

func emitValues(o *opener, src source, emit func(Value)) bool {
	if src.found && sniff(src).format != formatJSON {
		return false
	}
	for s := newSplitter(src, o.opts); !o.done(); {
		v, err := s.next()
		switch {
		case err == io.EOF: //nolint:errorlint // next returns it bare, and a wrapped one is a fault to report
			return true
		case err != nil:
			o.report(err)
		default:
			v.Raw = append(json.RawMessage(nil), v.Raw...)
			emit(v)
		}
	}
	return true
}
