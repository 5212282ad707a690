package archive

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/ledger"
)

const (
	maxLine = 64 << 20
	// A gzipped export may expand to baseBytes plus maxRatio times its size.
	baseBytes = 256 << 20
	maxRatio  = 200
)

// verified describes an export that has passed every check.
type verified struct {
	header
	Counts
	checksum   string
	tombstones map[graph.ID]bool
	unusable   map[string]bool // the models whose vectors are left out
}

func refuse(format string, args ...any) error { return invalid.Field("export", format, args...) }

var errCutOff = refuse("is cut off: its last line, which proves it whole, is missing. Export the space again")

// verify reads an export to its end, and copies its records to w.
func verify(ctx context.Context, r io.Reader, limits ledger.Limits, w io.Writer) (v verified, err error) {
	in, err := openLines(r)
	if err != nil {
		return v, err
	}
	if v.header, err = readHeader(in); err != nil {
		return v, err
	}
	c, sum := newChecker(limits), sha256.New()
	w = io.MultiWriter(w, sum)
	for records := 0; ; records++ {
		line, ok := in.next()
		if err := ctx.Err(); err != nil {
			return v, err
		}
		if !ok {
			return v, in.failure(errCutOff)
		}
		kind, rec, err := decode(line)
		if err == nil && kind != typeEnd {
			err = c.check(kind, rec)
		}
		if err != nil {
			at := in.number
			if _, more := in.next(); !more && kind == "" {
				return v, in.failure(errCutOff)
			}
			return v, refuse("line %d: %v", at, err)
		}
		if kind == typeEnd {
			v.Counts, v.tombstones, v.unusable = c.Counts, c.seen[typeTombstone], c.unusable
			v.checksum = hex.EncodeToString(sum.Sum(nil))
			return v, readEnd(in, line, end{records, v.checksum}, c)
		}
		if _, err := fmt.Fprintf(w, "%s\n", line); err != nil {
			return v, err
		}
	}
}

func readHeader(in *lines) (h header, err error) {
	line, ok := in.next()
	if !ok {
		return h, in.failure(refuse("is empty: give a file that `recollect export` wrote"))
	}
	// A later version may give any other field another shape.
	var common struct {
		Format  string
		Version int
	}
	if json.Unmarshal(line, &common) != nil || common.Format != formatName || common.Version < 1 {
		return h, refuse("does not start like one: give a file that `recollect export` wrote, or read a history with `recollect distill`")
	}
	if common.Version > version {
		return h, refuse("is of version %d, and this release reads up to version %d: upgrade Recollect", common.Version, version)
	}
	if err := json.Unmarshal(line, &h); err != nil {
		return h, refuse("line %d: %v", in.number, err)
	}
	return h, nil
}

func readEnd(in *lines, line []byte, want end, c *checker) error {
	var got end
	if json.Unmarshal(line, &got) != nil || got != want {
		return refuse("does not match the checksum in its last line: it was changed or damaged. Export the space again")
	}
	if err := c.closeEpisode(); err != nil {
		return refuse("line %d: %v", in.number, err)
	}
	if _, more := in.next(); more {
		return refuse("line %d follows the last line: import one export at a time", in.number)
	}
	return in.failure(nil)
}

// decode reads a record. Its kind is empty if the line is not even an object,
// and the record is nil at the end.
func decode(line []byte) (kind string, rec record, err error) {
	var t struct{ Type string }
	if err := json.Unmarshal(line, &t); err != nil {
		return "", nil, err
	}
	known, ok := types[t.Type]
	switch {
	case t.Type == typeEnd:
		return t.Type, nil, nil
	case !ok:
		return "unknown", nil, fmt.Errorf("%.40q is no type of record", t.Type)
	case !utf8.Valid(line):
		return t.Type, nil, errors.New("it is not valid UTF-8")
	}
	rec = known.make()
	return t.Type, rec, json.Unmarshal(line, rec)
}

// lines reads the lines that are not blank, however the file was saved.
type lines struct {
	scanner    *bufio.Scanner
	number     int
	compressed *countingReader // nil unless it is gzipped
	expanded   int64
	err        error
}

func scannerOn(r io.Reader) *bufio.Scanner {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(nil, maxLine)
	return scanner
}

func openLines(r io.Reader) (*lines, error) {
	compressed := &countingReader{Reader: r}
	buffered := bufio.NewReader(compressed)
	magic, err := buffered.Peek(2)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if string(magic) != "\x1f\x8b" {
		return &lines{scanner: scannerOn(buffered)}, nil
	}
	expander, err := gzip.NewReader(buffered)
	if err != nil {
		return nil, readError(err)
	}
	return &lines{scanner: scannerOn(expander), compressed: compressed}, nil
}

func (l *lines) next() ([]byte, bool) {
	for l.err == nil && l.scanner.Scan() {
		line := l.scanner.Bytes()
		if l.number++; l.number == 1 {
			line = bytes.TrimPrefix(line, []byte("\ufeff"))
		}
		if l.expanded += int64(len(line)) + 1; l.compressed != nil && l.expanded > baseBytes+maxRatio*l.compressed.n {
			l.err = &invalid.Error{Field: "export", Reason: fmt.Sprintf("expands to more than %d times its size: unpack it first", maxRatio), TooLarge: true}
		} else if line = bytes.TrimSpace(line); len(line) > 0 {
			return line, true
		}
	}
	return nil, false
}

// failure says why there is no next line. It returns atEnd if the input simply ended.
func (l *lines) failure(atEnd error) error {
	if l.err != nil {
		return l.err
	}
	if err := l.scanner.Err(); err != nil {
		return readError(err)
	}
	return atEnd
}

func readError(err error) error {
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errCutOff
	case errors.Is(err, bufio.ErrTooLong):
		return &invalid.Error{Field: "export", Reason: fmt.Sprintf("has a line past the limit of %d bytes", maxLine), TooLarge: true}
	case corrupt || errors.Is(err, gzip.ErrChecksum) || errors.Is(err, gzip.ErrHeader):
		return refuse("is a damaged gzip file: %v", err)
	}
	return fmt.Errorf("read the export: %w", err)
}

type countingReader struct {
	io.Reader
	n int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.n += int64(n)
	return n, err
}
