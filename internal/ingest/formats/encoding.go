package formats

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// headBytes is how much of a file is looked at to tell its format.
const headBytes = 128 << 10

// loneCR fits text whose first line ends as on older Macs.
var loneCR = regexp.MustCompile(`^[^\r\n]*\r[^\n]`)

var errEncoding = errors.New("the text is not UTF-8: name its encoding, as in --encoding windows-1252")

// source is one text file, unpacked and decoded.
type source struct {
	name  string
	text  *bufio.Reader
	head  string // the start of text
	found bool   // met in a folder or an archive, rather than named by the user
	// beside opens a file by its path from this one's folder. It is nil for a stream.
	beside func(relative string) (fs.File, error)
}

// decode reads r as its byte-order mark says, or else in the named encoding, or else as UTF-8.
func (s *source) decode(r io.Reader, name string) error {
	named, err := htmlindex.Get(name)
	if err != nil {
		named = encoding.Nop
	}
	s.text = buffered(transform.NewReader(r, unicode.BOMOverride(named.NewDecoder())))
	head, err := s.text.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if s.head = string(head); loneCR.MatchString(s.head) {
		s.head = strings.ReplaceAll(s.head, "\r", "\n")
		s.text = buffered(transform.NewReader(s.text, runes.If(runes.Predicate(func(r rune) bool { return r == '\r' }),
			runes.Map(func(rune) rune { return '\n' }), nil)))
	}
	// A log may hold a few NULs, or a run of them after a crash.
	if nuls := strings.Count(s.head[:min(len(head), 64)], "\x00"); nuls > 2 || strings.HasPrefix(s.head, "%PDF-") ||
		strings.Contains(s.head, "\x00") && !utf8.ValidString(s.head[:min(len(head), 4096)]) {
		return notHistory{"not a text file", ", unless it needs --encoding utf-16le or utf-16be"}
	}
	for i, r := range s.head {
		if r == utf8.RuneError && !strings.HasPrefix(s.head[i:], "\uFFFD") && utf8.FullRuneInString(s.head[i:]) {
			return &RecordError{File: s.name, Line: 1 + strings.Count(s.head[:i], "\n"), Err: errEncoding}
		}
	}
	return nil
}

// headLines returns the first lines of the text, without their ends.
func (s source) headLines() []string {
	lines := strings.SplitN(strings.ReplaceAll(s.head, "\r\n", "\n"), "\n", 201)
	return lines[:min(len(lines), 200)]
}
