package formats

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"strings"

	"github.com/tidwall/gjson"
)

var (
	errOwnExport = errors.New("this is an export of Recollect, not a history: read it with `recollect import`")
	errEpisodes  = errors.New("this holds episodes, not messages: read it with `recollect episodes import`")
	errShape     = errors.New(`the record is no message or conversation: it needs "content" or "messages"`)

	// wrapperKeys hold a list of records.
	wrapperKeys = strings.Fields("conversations data items chats sessions threads records")
)

// Read streams the histories under paths: files, folders (in order of name,
// passing over hidden and unrelated files), gzip, zip, tar, and "-" for
// standard input. A fault is yielded as a *RecordError, and reading goes on
// with the next record or file. A message that the run has yielded before is
// not yielded again.
func Read(ctx context.Context, paths []string, opts Options) iter.Seq2[Batch, error] {
	return run(ctx, opts, func(o *opener) { o.paths(paths) }, readFile)
}

// ReadStream is Read for an upload; name stands for its file name.
func ReadStream(ctx context.Context, name string, r io.Reader, opts Options) iter.Seq2[Batch, error] {
	return run(ctx, opts, func(o *opener) { o.stream(name, r) }, readFile)
}

// Values streams the JSON values under path, which is opened as by Read.
func Values(ctx context.Context, path string, opts Options) iter.Seq2[Value, error] {
	return run(ctx, opts, func(o *opener) { o.paths([]string{path}) }, readValues)
}

// StreamValues is Values for an upload; name appears in errors.
func StreamValues(ctx context.Context, name string, r io.Reader, opts Options) iter.Seq2[Value, error] {
	return run(ctx, opts, func(o *opener) { o.stream(name, r) }, readValues)
}

func readValues(o *opener, src source, emit func(Value)) error {
	if src.found && !src.isJSON() {
		return notHistory("not JSON")
	}
	for v, err := range o.values(src) {
		if v.Raw = bytes.Clone(v.Raw); err != nil {
			o.report(err)
		} else {
			emit(v)
		}
	}
	return nil
}

func readFile(o *opener, src source, emit func(Batch)) error {
	if blank(src.head) && len(src.head) < headBytes {
		return nil
	}
	f := newFile(o, src, emit)
	defer f.close()
	if src.isJSON() {
		return f.readJSON()
	}
	for _, format := range textFormats {
		if format.fits(f) {
			f.format = format.name
			format.read(f)
			return nil
		}
	}
	if strings.Contains(src.head, "\n{\"") { // JSON Lines under a stray first line
		return f.readJSON()
	}
	return notHistory("no history in a known format was found: see docs/formats.md")
}

// readJSON reads each record by its shape. Faults wait until some record shows
// that the file is a history.
func (f *file) readJSON() error {
	const mostWaiting = 1000
	var waiting []error
	for v, err := range f.values(f.source) {
		if err == nil {
			err = f.readRecord(entry{Line: v.Line, Record: v.Record, Array: v.array}, gjson.ParseBytes(v.Raw), 0)
			if err != nil {
				err = v.Fail(err)
			}
		}
		if errors.Is(err, errOwnExport) || errors.Is(err, errEpisodes) && f.format == "" {
			return err
		}
		if err != nil {
			waiting = append(waiting, err)
		}
		if f.format != "" {
			for _, fault := range waiting {
				f.report(fault)
			}
			waiting = nil
		} else if len(waiting) == mostWaiting {
			break
		}
	}
	if len(waiting) == 0 {
		return nil
	} else if errors.Is(waiting[0], errShape) {
		return notHistory("no history in a known format was found: see docs/formats.md")
	}
	return waiting[0]
}

// readRecord reads one JSON record; e holds its place, and the space of the wrapper around it.
func (f *file) readRecord(e entry, v gjson.Result, depth int) (err error) {
	o := objectOf(v)
	if v.IsArray() {
		o = object{{"messages", v}}
	}
	if e.Space, err = spaceOf(e.Space, o); err != nil {
		return err
	}
	plain := o.has("messages", "content")
	switch inner := o.list(wrapperKeys...); {
	case o.str("format") == "recollect-export":
		return errOwnExport
	case !plain && o.list("steps", "episodes").Exists():
		return errEpisodes
	case !plain && depth < 3 && holdsRecords(inner):
		inner.ForEach(func(_, item gjson.Result) bool {
			e.Record++
			if err := f.readRecord(e, item, depth+1); err != nil {
				f.failAt(e.Line, e.Record, err)
			}
			return !f.done()
		})
		return nil
	}
	for _, format := range jsonFormats {
		if format.fits(o) {
			f.format = format.name
			return format.read(f, e, o)
		}
	}
	return errShape
}

// holdsRecords tells a list of conversations, or of messages that name theirs,
// from the messages of one conversation.
func holdsRecords(list gjson.Result) bool {
	first := objectOf(list.Get("0"))
	return first.has("mapping") || first.list(listKeys...).Exists() || first.has(conversationKeys...) && isMessage(first)
}
