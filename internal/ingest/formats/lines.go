package formats

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
)

// line is one line of a table or a transcript, without its line end.
type line struct {
	text   string
	number int
	ended  bool // false only for a last line with no line end
}

// lines reads a source line by line, reporting lines too long to hold and faults of the source.
type lines struct {
	f      *file
	r      *bufio.Reader
	limit  int
	number int
	ahead  []line // handed back, to be read again
	eof    bool
	broken bool // the source failed before its end
}

func newLines(f *file, src source) *lines {
	return &lines{f: f, r: src.text, limit: max(16<<20, 4*f.maxMessageBytes())}
}

func (l *lines) next() (line, bool) {
	if len(l.ahead) > 0 {
		first := l.ahead[0]
		l.ahead = l.ahead[1:]
		return first, !l.f.done()
	}
	for !l.eof && !l.f.done() {
		l.number++
		var text strings.Builder
		err := bufio.ErrBufferFull
		for errors.Is(err, bufio.ErrBufferFull) {
			var part []byte
			if part, err = l.r.ReadSlice('\n'); text.Len() <= l.limit {
				text.Write(part)
			}
		}
		l.eof = err != nil
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			l.broken = true
			l.f.failAt(l.number, 0, err)
		case text.Len() > l.limit:
			l.f.failAt(l.number, 0, fmt.Errorf("the line is longer than the limit of %d bytes: split it", l.limit))
		case text.Len() > 0:
			return line{strings.TrimPrefix(strings.TrimSuffix(text.String(), "\n"), bom), l.number, err == nil}, true
		}
	}
	return line{}, false
}

func (l *lines) unread(back []line) {
	if len(back) > 0 {
		l.ahead = append(back, l.ahead...)
	}
}

// isFence reports whether text opens or closes a Markdown code block.
func isFence(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), "```") }
