package formats

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
)

// opener turns paths and streams into sources, and keeps the state of one run.
type opener struct {
	ctx    context.Context
	opts   Options
	use    func(source) error
	report func(error)
	known  identities
	slack  slackUsers

	stopped   bool // the caller has left its loop
	streaming bool // a stream is being read, whose name is no path
	bytesRead int64
	used      int // sources of a known format so far
}

// run gives what use makes of each source that open finds. An ended ctx is
// yielded once, as the last error.
func run[T any](ctx context.Context, opts Options, open func(*opener), use func(*opener, source, func(T)) error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		if err := opts.Validate(); err != nil {
			yield(none, err)
			return
		}
		o := &opener{ctx: ctx, opts: opts}
		send := func(v T, err error) { o.stopped = o.stopped || !o.done() && !yield(v, err) }
		o.report = func(err error) { send(none, err) }
		o.use = func(src source) error { return use(o, src, func(v T) { send(v, nil) }) }
		open(o)
		if !o.stopped && ctx.Err() != nil {
			yield(none, ctx.Err())
		}
	}
}

func (o *opener) maxRecordBytes() int64 {
	return cmp.Or(max(o.opts.MaxRecordBytes, 0), defaultRecordBytes)
}

func (o *opener) done() bool { return o.stopped || o.ctx.Err() != nil }

// fail reports a file that could not be read. One that was only found and is no
// history is passed over, unless its name says that it holds records.
func (o *opener) fail(src source, err error) {
	_, _, extension := splitName(src.name)
	if reason, ok := errors.AsType[unrelatedFile](err); ok {
		o.tell(FileReport{Name: src.name, PassedOver: string(reason)})
		return
	}
	if unknown, ok := errors.AsType[notHistory](err); ok && src.found && (dataExtensions[extension] == 0 || o.opts.Format != "") {
		o.tell(FileReport{Name: src.name, PassedOver: unknown.reason})
		return
	}
	if _, placed := errors.AsType[*RecordError](err); !placed {
		err = &RecordError{File: src.name, Err: withoutPath(err)}
	}
	o.report(err)
}

func (o *opener) paths(paths []string) {
	for _, name := range paths {
		if o.done() {
			return
		}
		if name == "-" {
			o.stream("stdin", cmp.Or[io.Reader](o.opts.Stdin, os.Stdin))
			continue
		}
		o.opts.walkPath(name, nil, func(name string, info fs.FileInfo, found bool, err error) bool {
			if err == nil {
				err = o.file(name, info, found)
			}
			if err != nil {
				o.fail(source{name: name}, err)
			}
			return !o.done()
		})
	}
}

func (o *opener) file(name string, info fs.FileInfo, found bool) error {
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	in := &input{opener: o, r: f}
	if info.Mode().IsRegular() {
		in.at, in.size = f, info.Size()
	}
	beside := func(relative string) (fs.File, error) { return os.Open(filepath.Join(filepath.Dir(name), relative)) }
	in.unpack(source{name: name, found: found, beside: beside}, in, 0)
	in.advance(in.size - in.read)
	return nil
}

// stream reads through a pipe, so that an ended context interrupts a read that is waiting.
func (o *opener) stream(name string, from io.Reader) {
	r, w := io.Pipe()
	defer r.Close()
	defer context.AfterFunc(o.ctx, func() { w.CloseWithError(o.ctx.Err()) })()
	go func() {
		_, err := io.Copy(w, from)
		w.CloseWithError(err)
	}()
	in := &input{opener: o, r: r}
	o.streaming = true
	in.unpack(source{name: name}, in, 0)
	o.streaming = false
}

// input is one file or stream as stored. It counts what is read from it and
// what that expands to.
type input struct {
	*opener
	r    io.Reader
	at   io.ReaderAt // nil for a stream
	size int64       // 0 for a stream

	read, expanded int64
}

func (in *input) Read(p []byte) (int, error) {
	if in.done() {
		return 0, context.Canceled
	}
	n, err := in.r.Read(p)
	in.advance(int64(n))
	return n, err
}

func (in *input) ReadAt(p []byte, offset int64) (int, error) {
	n, err := in.at.ReadAt(p, offset)
	in.advance(min(int64(n), in.size-in.read))
	return n, err
}

func (in *input) advance(n int64) {
	if n <= 0 || in.done() {
		return
	}
	in.read += n
	in.bytesRead += n
	if in.opts.Progress != nil {
		in.opts.Progress(in.bytesRead)
	}
}

// readerFunc makes a function an io.Reader.
type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// buffered returns a reader that can peek at a file's head. It repeats r's
// first error, which a bufio.Reader alone would hand to Peek and then forget.
func buffered(r io.Reader) *bufio.Reader {
	var err error
	return bufio.NewReaderSize(readerFunc(func(p []byte) (n int, _ error) {
		if err == nil {
			n, err = r.Read(p)
		}
		return n, err
	}), headBytes)
}
