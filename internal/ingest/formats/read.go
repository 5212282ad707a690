package formats

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

var (
	errOwnExport = errors.New("this is an export of Recollect, not a history: read it with `recollect import`")
	errEpisodes  = errors.New("this holds episodes, not messages: read it with `recollect episodes import`")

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
		return notHistory{reason: "not JSON"}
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
	f := newFile(o, src, emit)
	err := f.read()
	if f.close(); err == nil {
		o.tell(FileReport{Name: f.name, Format: cmp.Or(f.format, "empty"), LeftOut: f.leftOut})
	}
	return err
}

// read gives the file to the first format that fits it.
func (f *file) read() error {
	if blank(f.head) && len(f.head) < headBytes && !f.opts.documents() {
		return nil
	}
	named := f.opts.Format != ""
	allowsJSON := slices.ContainsFunc(jsonFormats, func(j jsonFormat) bool { return f.opts.allows(j.name) })
	if allowsJSON && (named || f.isJSON()) {
		return f.readJSON()
	}
	if unrelatedExtensions[f.extension] > 0 && !named {
		return unknownFormat("a " + f.extension + " file")
	}
	for _, format := range textFormats {
		if f.opts.allows(format.name) && format.fits(f) {
			f.format = format.name
			format.read(f)
			return nil
		}
	}
	if allowsJSON && strings.Count(f.head, "\n{\"")*2 >= max(1, strings.Count(strings.TrimSpace(f.head), "\n")) { // JSON Lines under a stray line
		return f.readJSON()
	}
	if f.opts.documents() {
		return notHistory{reason: "no document by its name"}
	}
	if columns := f.firstColumns(); columns != nil {
		return f.unknown(namesOf("columns", columns))
	}
	return f.unknown("text with no clear turns")
}

func (f *file) unknown(found string) notHistory {
	if f.opts.Format != "" {
		return notHistory{reason: "not in the format " + f.opts.Format + ": found " + found}
	}
	return unknownFormat(found)
}

// shapeError is a record that fits no format, with its keys.
type shapeError string

func (s shapeError) Error() string {
	return "the record is no message or conversation: it has " + string(s)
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
				if _, shape := errors.AsType[shapeError](fault); shape && f.log != nil {
					f.leaveOut(bookkeeping)
				} else {
					f.report(fault)
				}
			}
			waiting = nil
		} else if len(waiting) == mostWaiting {
			break
		}
	}
	if len(waiting) == 0 {
		return nil
	} else if keys, ok := errors.AsType[shapeError](waiting[0]); ok {
		return f.unknown(string(keys))
	} else if f.found && f.extension == ".json" && !exportPattern.MatchString(f.base) && !errors.Is(waiting[0], errEncoding) {
		return notHistory{reason: errors.Unwrap(waiting[0]).Error()}
	}
	return waiting[0]
}

// readRecord reads one JSON record; e holds its place, and the space of the wrapper around it.
func (f *file) readRecord(e entry, v gjson.Result, depth int) (err error) {
	o := objectOf(v)
	if v.IsArray() {
		o = object{{"messages", v}}
	}
	o, _ = f.mapped(o)
	format := f.formatOf(o)
	if format != nil && format.log {
		f.format, f.log = format.name, format
		return format.read(f, e, o)
	}
	if e.Space, err = spaceOf(e.Space, o); err != nil {
		return err
	}
	plain := o.has("messages", "content")
	switch inner := o.list(wrapperKeys...); {
	case o.str("format") == "recollect-export":
		return errOwnExport
	case !plain && format == nil && o.list("steps", "episodes").Exists():
		return errEpisodes
	case !plain && depth < 3 && inner.Exists() && holdsRecords(inner):
		inner.ForEach(func(_, item gjson.Result) bool {
			e.Record++
			if err := f.readRecord(e, item, depth+1); err != nil {
				f.failAt(e.Line, e.Record, err)
			}
			return !f.done()
		})
		return nil
	}
	if format == nil {
		var keys []string
		v.ForEach(func(key, _ gjson.Result) bool {
			keys = append(keys, key.String())
			return len(keys) < 20
		})
		return shapeError(namesOf("keys", keys))
	}
	f.format = format.name
	return format.read(f, e, o)
}

func (f *file) formatOf(o object) *jsonFormat {
	for i, format := range jsonFormats {
		if f.log != nil && !format.log {
			return f.log
		}
		// Once a file is known to hold messages, a record needs no more than a message's fields.
		known := format.name == "native" && (f.format == "native" || f.opts.Format != "" || len(f.opts.Fields) > 0)
		if f.opts.allows(format.name) && (known && hasMessageFields(unwrapMessage(o)) || format.fits(o)) {
			return &jsonFormats[i]
		}
	}
	return nil
}

// holdsRecords tells a list of conversations or traces, or of messages that
// name their conversation, from the messages of one conversation.
func holdsRecords(list gjson.Result) bool {
	first := objectOf(list.Get("0"))
	fitting := slices.IndexFunc(jsonFormats, func(j jsonFormat) bool { return j.fits(first) })
	return fitting >= 0 && (jsonFormats[fitting].name != "native" || first.has(conversationKeys...))
}
