package formats

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// lines hands a parser at most one line at a time, so it knows where the parser
// is. It fails once a record passes the limit.
type lines struct {
	r       *bufio.Reader
	pending []byte // taken from r, and not handed on yet
	number  int    // of the line last handed on, in whole or in part
	failure error  // of r
	open    bool   // that line has not ended

	size, limit int64 // of the current record, which the parser starts by clearing size
}

var errTooLong = errors.New("the record is longer than the limit")

func (l *lines) tooLong() error { return fmt.Errorf("%w of %d bytes", errTooLong, l.limit) }

func (l *lines) Read(p []byte) (n int, err error) {
	if l.size >= l.limit {
		return 0, l.tooLong()
	}
	if len(l.pending) == 0 {
		if l.pending, err = l.r.ReadSlice('\n'); !l.open { // files that were joined keep their byte-order marks
			l.pending = bytes.TrimPrefix(l.pending, []byte("\uFEFF"))
		}
		if len(l.pending) == 0 {
			if !errors.Is(err, io.EOF) {
				l.failure = err
			}
			return 0, err
		}
	}
	line := l.pending[:min(int64(len(p)), int64(len(l.pending)), l.limit-l.size)]
	if end := bytes.IndexByte(line, '\n'); end >= 0 {
		line = line[:end+1]
	}
	if !l.open {
		l.number++
	}
	n = copy(p, line)
	l.pending, l.open, l.size = l.pending[n:], line[n-1] != '\n', l.size+int64(n)
	return n, nil
}

// skipLine passes over the rest of the current line.
func (l *lines) skipLine() {
	scratch := make([]byte, 4096)
	for l.size = 0; l.open; l.size = 0 {
		if _, err := l.Read(scratch); err != nil {
			return
		}
	}
}

// newLines reads the lines of a table or a transcript.
func (f *file) newLines() *lines {
	return &lines{r: f.text, limit: int64(max(16<<20, 4*f.maxMessageBytes()))}
}

// lineKind is what a line of a transcript does.
type lineKind int

const (
	continuesTurn lineKind = iota
	startsTurn
	datesTurn  // gives the turn the draft's time
	joinsTurn  // adds the draft's text to the turn's last line
	noticeLine // ends the turn, and is left out with the lines that continue it
	markupLine // holds no words of anybody's
	unfinished // the start of a turn, if the line has not ended
)

var colourCodes = regexp.MustCompile("\x1b\\[[\\d;]*[A-Za-z]")

// readTurns reads a text in which classify tells the lines that start a message.
// What trailer matches near a message's end, if it is not nil, is the exporter's.
func (f *file) readTurns(trailer *regexp.Regexp, classify func(line string) (draft, lineKind)) {
	var e entry
	var text strings.Builder
	finish := func() {
		if e.Drafts != nil {
			said := strings.TrimSpace(text.String())
			if near := max(0, len(said)-300); trailer != nil {
				said = strings.TrimSpace(said[:near] + trailer.ReplaceAllString(said[near:], ""))
			}
			e.Drafts[0].Text = said
			f.add(e)
		}
		e = entry{}
		text.Reset()
	}
	in := f.newLines()
	for r := bufio.NewReader(in); !f.done(); in.size = 0 {
		line, err := r.ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			f.failAt(in.number, 0, err)
			return
		} else if line == "" {
			break
		}
		if line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"); strings.Contains(line, "\x1b") {
			line = colourCodes.ReplaceAllString(line, "")
		}
		switch d, kind := classify(line); {
		case kind == startsTurn:
			finish()
			e = entry{Line: in.number, Title: f.session.title, Drafts: []draft{d}}
			text.WriteString(d.Text)
		case kind == unfinished && in.open:
			f.failAt(in.number, 0, ErrUnfinished)
		case kind == noticeLine:
			finish()
			f.leaveOut(notice)
		case kind == markupLine, int64(text.Len()) > in.limit: // the message is refused for its size
		case e.Drafts == nil:
			if !blank(line) {
				f.leaveOut(heading)
			}
		case kind == datesTurn:
			e.Drafts[0].When = d.When
		case kind == joinsTurn:
			text.WriteString(" " + d.Text)
		default:
			text.WriteString("\n" + line)
		}
	}
	finish()
}
