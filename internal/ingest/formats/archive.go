package formats

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"

	"github.com/recollect/recollect/internal/spool"
)

const (
	// Chat logs shrink to between a third and a fiftieth; a bomb, to a thousandth.
	expansionRatio = 200
	expansionFloor = 256 << 20
	maxNesting     = 4
)

var errDamaged = errors.New("the compressed file is cut off or damaged")

// unpack reads r as text, or opens it if it is gzip, zip or tar.
func (in *input) unpack(src source, r io.Reader, depth int) {
	buf := buffered(r)
	head, _ := buf.Peek(512) // an error comes again at the next read
	usedBefore, isArchive := in.used, false
	var err error
	switch {
	case depth > maxNesting:
		err = fmt.Errorf("archives are nested more than %d deep: unpack the file first", maxNesting)
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		var z *gzip.Reader
		if z, err = gzip.NewReader(buf); err == nil {
			in.unpack(src, in.bounded(z), depth+1)
		}
	case bytes.HasPrefix(head, []byte("PK\x03\x04")), bytes.HasPrefix(head, []byte("PK\x05\x06")):
		isArchive, err = true, in.unzip(src.name, buf, depth)
	case len(head) > 262 && string(head[257:262]) == "ustar" && (head[262] == 0 || head[262] == ' ') && head[99] == 0:
		isArchive, err = true, in.untar(src.name, buf, depth)
	default:
		if err = src.decode(buf, in.opts.Encoding); err == nil {
			err = in.use(src)
		}
		if _, unknown := errors.AsType[notHistory](err); !unknown {
			in.used++
		}
	}
	if isArchive && err == nil && !src.found && in.used == usedBefore && in.withinLimit() {
		err = errors.New("the archive holds no history in a known format: see docs/formats.md")
	}
	if err != nil {
		in.fail(src, explainDamage(err))
	}
}

func (in *input) unzip(name string, r io.Reader, depth int) error {
	at := io.NewSectionReader(in, 0, in.size)
	if in.at == nil || depth > 0 {
		var copied spool.Buffer
		defer copied.Discard()
		if _, err := io.Copy(&copied, r); err != nil {
			return err
		}
		at = copied.Reader()
	}
	z, err := zip.NewReader(at, at.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is written, so no path is a danger
		return err
	}
	if slices.ContainsFunc(z.File, func(f *zip.File) bool { return f.Name == "[Content_Types].xml" }) {
		return notHistory{"an office document", ": save it as CSV or plain text"}
	}
	slices.SortStableFunc(z.File, func(a, b *zip.File) int { return readingOrder(a.Name, b.Name) })
	inExport := slices.ContainsFunc(z.File, func(f *zip.File) bool { return exportPattern.MatchString(path.Base(f.Name)) })
	for _, f := range z.File {
		src := source{name: name + "/" + f.Name, found: true}
		src.beside = func(relative string) (fs.File, error) { return z.Open(path.Join(path.Dir(f.Name), relative)) }
		if in.done() || !in.withinLimit() || !f.Mode().IsRegular() {
			continue
		}
		if reason := in.opts.unrelated(f.Name, inExport); reason != "" {
			in.fail(src, reason)
		} else if f.Flags&1 != 0 {
			in.fail(src, errors.New("it is encrypted: unpack the archive first"))
		} else if member, err := f.Open(); err != nil {
			in.fail(src, err)
		} else {
			in.unpack(src, in.bounded(member), depth+1)
			member.Close()
		}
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
		src := source{name: name + "/" + header.Name, found: true}
		if reason := in.opts.unrelated(header.Name, true); header.Typeflag != tar.TypeReg {
			continue
		} else if reason != "" {
			in.fail(src, reason)
		} else {
			in.unpack(src, in.bounded(t), depth+1) // a sparse member expands too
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
		n, err := r.Read(p)
		if in.expanded += int64(n); !in.withinLimit() {
			return 0, fmt.Errorf("it expands to more than the limit of %d bytes: if you trust it, unpack it first", in.limit())
		}
		return n, explainDamage(err)
	})
}

func explainDamage(err error) error {
	for _, damage := range []error{io.ErrUnexpectedEOF, gzip.ErrChecksum, gzip.ErrHeader, zip.ErrFormat, zip.ErrChecksum} {
		if errors.Is(err, damage) {
			return fmt.Errorf("%w (%s): fetch or pack it again", errDamaged, damage.Error())
		}
	}
	return err
}
