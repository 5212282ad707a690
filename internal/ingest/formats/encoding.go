package formats

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

const (
	// headBytes is how much of a file is looked at to tell its encoding and format.
	headBytes = 128 << 10
	bom       = "\uFEFF"
)

var (
	errBinary   = errors.New("this is not a text file: give JSON, JSON Lines, CSV or a transcript, plain or in gzip, zip or tar")
	errEncoding = errors.New("the text is not in UTF-8, UTF-16 or Windows-1252: save the file as UTF-8")
)

// decodeText returns in as valid UTF-8 with LF line ends and no byte-order mark.
func decodeText(in *bufio.Reader) (io.Reader, error) {
	head, _ := in.Peek(headBytes) // a read error comes again after what was buffered
	var r io.Reader = in
	if wide := wideEncoding(head); wide != nil {
		r = transform.NewReader(in, wide.NewDecoder())
		head, _ = wide.NewDecoder().Bytes(head)
	} else if bytes.HasPrefix(head, []byte(bom)) {
		_, _ = in.Discard(len(bom))
	}
	if looksBinary(head) {
		return nil, errBinary
	}
	if otherCodePage(head) {
		return nil, errEncoding
	}
	return transform.NewReader(r, tidy{crEndsLines: !bytes.Contains(head, []byte("\n"))}), nil
}

func wideEncoding(head []byte) encoding.Encoding {
	if len(head) < 2 {
		return nil
	}
	start := string(head[:min(4, len(head))])
	switch {
	case start == "\xff\xfe\x00\x00":
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case start == "\x00\x00\xfe\xff":
		return utf32.UTF32(utf32.BigEndian, utf32.UseBOM)
	case start[:2] == "\xff\xfe", len(start) == 4 && start[0] != 0 && start[1] == 0 && start[2] != 0 && start[3] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case start[:2] == "\xfe\xff", len(start) == 4 && start[0] == 0 && start[1] != 0 && start[2] == 0 && start[3] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

// looksBinary allows for a few control characters, and for the run of NULs
// that a crash or a truncation leaves in a log.
func looksBinary(head []byte) bool {
	controls := 0
	for i, b := range head {
		if (b < '\t' || b > '\r' && b < ' ' && b != 0x1b) && (i == 0 || head[i-1] != b) {
			controls++
		}
	}
	return controls > 4 && controls > len(head)/40 || bytes.HasPrefix(head, []byte("%PDF-"))
}

// otherCodePage tells Cyrillic and East Asian code pages, in which whole words
// are high bytes, from Windows-1252, in which such bytes stand alone or in pairs.
func otherCodePage(head []byte) bool {
	if utf8.Valid(head) {
		return false
	}
	var inLongRuns, others int
	for run := range bytes.FieldsFuncSeq(head, func(r rune) bool { return r < utf8.RuneSelf }) {
		if len(run) >= 4 && !utf8.Valid(run) && len(bytes.ToValidUTF8(run, nil)) < len(run)-2 {
			inLongRuns += len(run)
		} else {
			others += len(run)
		}
	}
	return inLongRuns > others
}

// tidy reads bytes that are not UTF-8 as Windows-1252, so that a log written by
// two programs is right throughout, and turns CRLF into LF.
type tidy struct {
	transform.NopResetter
	crEndsLines bool
}

func (t tidy) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	if n := len(src); n <= len(dst) && bytes.IndexByte(src, '\r') < 0 && utf8.Valid(src) {
		return copy(dst, src), n, nil
	}
	for nSrc < len(src) {
		rest := src[nSrc:]
		if len(dst)-nDst < utf8.UTFMax {
			return nDst, nSrc, transform.ErrShortDst
		}
		if !atEOF && (!utf8.FullRune(rest) || len(rest) == 1 && rest[0] == '\r') {
			return nDst, nSrc, transform.ErrShortSrc
		}
		r, size := utf8.DecodeRune(rest)
		switch {
		case r == utf8.RuneError && size == 1:
			r = charmap.Windows1252.DecodeByte(rest[0])
		case r == '\r' && len(rest) > 1 && rest[1] == '\n':
			r, size = '\n', 2
		case r == '\r' && t.crEndsLines:
			r = '\n'
		}
		nDst += utf8.EncodeRune(dst[nDst:], r)
		nSrc += size
	}
	return nDst, nSrc, nil
}
