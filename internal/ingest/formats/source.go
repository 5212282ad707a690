package formats

import (
	"bufio"
	"context"
	"io"
	"io/fs"
	"os"
)

// source is one text file, unpacked and decoded.
type source struct {
	name  string
	text  *bufio.Reader
	found bool // met in a folder or an archive, rather than named by the user
}

// opener turns paths and streams into sources, and keeps the state of one run.
type opener struct {
	ctx  context.Context
	opts Options
	// use reads a source, and reports whether it was of a known format.
	use    func(source) bool
	report func(error)

	stopped   bool // the caller has left its loop
	bytesRead int64
	used      int // sources of a known format so far
}

// run calls open with an opener that reports to yield, and gives use a yield
// that does nothing once the caller has left its loop or ctx has ended. An
// ended ctx is yielded once, as the last error.
func run[T any](ctx context.Context, opts Options, yield func(T, error) bool, open func(*opener),
	use func(o *opener, src source, emit func(T)) bool,
) {
	var none T
	if err := opts.Validate(); err != nil {
		yield(none, err)
		return
	}
	o := &opener{ctx: ctx, opts: opts}
	send := func(v T, err error) {
		if !o.done() && !yield(v, err) {
			o.stopped = true
		}
	}
	o.report = func(err error) { send(none, err) }
	o.use = func(src source) bool { return use(o, src, func(v T) { send(v, nil) }) }
	open(o)
	if !o.stopped && ctx.Err() != nil {
		yield(none, ctx.Err())
	}
}

func (o *opener) done() bool { return o.stopped || o.ctx.Err() != nil }

func (o *opener) fail(name string, err error) { o.report(&RecordError{File: name, Err: err}) }

func (o *opener) paths(paths []string) {
	for _, name := range paths {
		if o.done() {
			return
		}
		if name == "-" {
			o.stdin()
			continue
		}
		walkPath(name, nil, func(name string, info fs.FileInfo, found bool, err error) bool {
			if err == nil {
				err = o.file(name, info, found)
			}
			if err != nil {
				o.fail(name, withoutPath(err))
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
	in.unpack(name, in, found, 0)
	in.advance(in.size - in.read)
	return nil
}

// stdin reads through a pipe, so that an ended context interrupts a read that is waiting.
func (o *opener) stdin() {
	var stdin io.Reader = os.Stdin
	if o.opts.Stdin != nil {
		stdin = o.opts.Stdin
	}
	r, w := io.Pipe()
	defer r.Close()
	defer context.AfterFunc(o.ctx, func() { w.CloseWithError(o.ctx.Err()) })()
	go func() {
		_, err := io.Copy(w, stdin)
		w.CloseWithError(err)
	}()
	o.stream("stdin", r)
}

func (o *opener) stream(name string, r io.Reader) {
	in := &input{opener: o, r: r}
	in.unpack(name, in, false, 0)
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
