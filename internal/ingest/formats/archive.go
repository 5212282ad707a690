package formats

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/recollect/recollect/internal/ingest/spool"
)

const (
	// Chat logs shrink to between a third and a fiftieth; a bomb, to a thousandth.
	expansionRatio = 200
	expansionFloor = 256 << 20
	maxNesting     = 4
)

// unpack hands r to the opener as text, or opens it if it is gzip, zip or tar.
func (in *input) unpack(name string, r io.Reader, found bool, depth int) {
	buf := buffered(r)
	head, _ := buf.Peek(512)
	var err error
	switch {
	case depth > maxNesting:
		err = fmt.Errorf("archives are nested more than %d deep: unpack the file first", maxNesting)
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		var z *gzip.Reader
		if z, err = gzip.NewReader(buf); err == nil {
			in.unpack(name, in.bounded(z), found, depth+1)
		}
	case bytes.HasPrefix(head, []byte("PK\x03\x04")), bytes.HasPrefix(head, []byte("PK\x05\x06")):
		err = in.archive(found, func() error { return in.unzip(name, buf, depth) })
	case len(head) > 262 && string(head[257:262]) == "ustar" && (head[262] == 0 || head[262] == ' ') && head[99] == 0:
		err = in.archive(found, func() error { return in.untar(name, buf, depth) })
	default:
		if named, unknown := htmlindex.Get(in.opts.Encoding); unknown == nil {
			buf = buffered(transform.NewReader(buf, unicode.BOMOverride(named.NewDecoder())))
		}
		var text io.Reader
		if text, err = decodeText(buf); err == nil && in.use(source{name, buffered(text), found}) {
			in.used++
		}
		if _, _, extension := splitName(name); found && errors.Is(err, errBinary) && dataExtensions[extension] == 0 {
			return
		}
	}
	if err != nil {
		in.fail(name, explainDamage(err))
	}
}

// archive runs read, and objects to an archive that the user named in vain.
func (in *input) archive(found bool, read func() error) error {
	before := in.used
	err := read()
	if err == nil && !found && in.used == before && in.withinLimit() {
		return errors.New("the archive holds no history in a known format: see docs/formats.md")
	}
	return err
}

func (in *input) unzip(name string, r io.Reader, depth int) error {
	var at io.ReaderAt = in
	size := in.size
	if in.at == nil || depth > 0 {
		var copied spool.Buffer
		defer copied.Discard()
		if _, err := io.Copy(&copied, r); err != nil {
			return err
		}
		whole := copied.Reader()
		at, size = whole, whole.Size()
	}
	z, err := zip.NewReader(at, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is written, so no path is a danger
		return err
	}
	if slices.ContainsFunc(z.File, func(f *zip.File) bool { return f.Name == "[Content_Types].xml" }) {
		return errors.New("this is an office document: save it as CSV or plain text")
	}
	slices.SortStableFunc(z.File, func(a, b *zip.File) int { return strings.Compare(a.Name, b.Name) })
	inExport := slices.ContainsFunc(z.File, func(f *zip.File) bool { return exportPattern.MatchString(path.Base(f.Name)) })
	for _, f := range z.File {
		if in.done() || !in.withinLimit() {
			break
		}
		if !f.Mode().IsRegular() || unrelated(f.Name, inExport) {
			continue
		}
		member, err := f.Open()
		if f.Flags&1 != 0 {
			err = errors.New("it is encrypted: unpack the archive first")
		}
		if err != nil {
			in.fail(name+"/"+f.Name, err)
			continue
		}
		in.unpack(name+"/"+f.Name, in.bounded(member), true, depth+1)
		member.Close()
	}
	return nil
}

func (in *input) untar(name string, r io.Reader, depth int) error {
	t := tar.NewReader(r)
	for !in.done() && in.withinLimit() {
		header, err := t.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return err
		}
		if header.Typeflag == tar.TypeReg && !unrelated(header.Name, true) {
			in.unpack(name+"/"+header.Name, in.bounded(t), true, depth+1) // a sparse member expands too
		}
	}
	return nil
}

func (in *input) limit() int64 {
	if in.opts.MaxExpandedBytes > 0 {
		return in.opts.MaxExpandedBytes
	}
	return expansionFloor + expansionRatio*max(in.size, in.read)
}

func (in *input) withinLimit() bool { return in.expanded <= in.limit() }

// bounded counts what r gives against the limit that all layers of one file share.
func (in *input) bounded(r io.Reader) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		if in.done() {
			return 0, context.Canceled
		}
		n, err := r.Read(p)
		if in.expanded += int64(n); !in.withinLimit() {
			return 0, fmt.Errorf("it expands to more than the limit of %d bytes: if you trust it, unpack it first", in.limit())
		}
		return n, explainDamage(err)
	})
}

func explainDamage(err error) error {
	for _, damage := range []error{io.ErrUnexpectedEOF, gzip.ErrChecksum, gzip.ErrHeader, zip.ErrFormat, zip.ErrChecksum} {
		if errors.Is(err, damage) && !errors.Is(err, errDamaged) {
			return fmt.Errorf("%w (%w): fetch or pack it again", errDamaged, err)
		}
	}
	return err
}

var errDamaged = errors.New("the compressed file is cut off or damaged")
