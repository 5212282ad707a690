package formats

import (
	"context"
	"errors"
	"io"
	"iter"
)

var errUnknownFormat = errors.New("no history in a known format was found: " +
	"expected JSON messages or conversations, a table with a column such as \"content\" or \"text\", " +
	"or \"Name: text\" lines (see docs/formats.md)")

// Read streams the histories under paths: files, folders (in order of name,
// passing over hidden and unrelated files), gzip, zip, tar, and "-" for
// standard input. A fault is yielded as a *RecordError, and reading goes on
// with the next record or file. A message that the run has yielded before is
// not yielded again.
func Read(ctx context.Context, paths []string, opts Options) iter.Seq2[Batch, error] {
	return batches(ctx, opts, func(o *opener) { o.paths(paths) })
}

// ReadStream is Read for an upload; name stands for its file name.
func ReadStream(ctx context.Context, name string, r io.Reader, opts Options) iter.Seq2[Batch, error] {
	return batches(ctx, opts, func(o *opener) { o.stream(name, r) })
}

func batches(ctx context.Context, opts Options, open func(*opener)) iter.Seq2[Batch, error] {
	return func(yield func(Batch, error) bool) {
		known := new(identities)
		run(ctx, opts, yield, open, func(o *opener, src source, emit func(Batch)) bool {
			f := newFile(o, src.name, known, emit)
			defer f.close()
			return f.read(src)
		})
	}
}

// read parses src, and reports whether it was of a known format.
func (f *file) read(src source) bool {
	switch l := sniff(src); l.format {
	case formatJSON:
		return f.readJSON(src)
	case FormatCSV:
		f.readTable(newLines(f, src), l.header)
	case FormatTranscript:
		f.readTranscript(newLines(f, src))
	case formatEmpty:
	default:
		if _, err := src.text.Peek(headBytes); err != nil && !errors.Is(err, io.EOF) {
			f.fail(src.name, err)
		} else if !src.found || dataExtensions[f.extension] > 0 {
			f.fail(src.name, errUnknownFormat)
		}
		return false
	}
	return true
}
