package formats

import (
	"fmt"
	"strings"
)

// readTranscript reads "Name: text" lines. A line that starts no turn continues
// the one before; lines above the first turn are a title.
func (f *file) readTranscript(in *lines) {
	var (
		t     talk
		e     entry
		text  strings.Builder
		limit = f.maxMessageBytes()
	)
	finish := func() {
		if e.Drafts == nil {
			return
		}
		if e.Drafts[0].Text = strings.TrimSpace(text.String()); text.Len() > in.limit {
			f.failAt(e.Line, 0, fmt.Errorf("the message is over the limit of %d bytes: split it or raise the limit", limit))
		} else {
			f.add(e)
		}
		e = entry{}
		text.Reset()
	}
	for l, ok := in.next(); ok; l, ok = in.next() {
		switch d, kind := t.read(l.text); {
		case kind == startsTurn:
			finish()
			e = entry{Format: FormatTranscript, Line: l.number, Drafts: []draft{d}}
			text.WriteString(d.Text)
		case kind == continuesTurn && !l.ended && t.stamped && partialStamp.MatchString(l.text):
			f.failAt(l.number, 0, ErrUnfinished)
		case kind == continuesTurn && text.Len() <= in.limit:
			text.WriteString("\n" + l.text)
		}
	}
	if !in.broken {
		finish()
	}
}

// survey is what the head of a file shows if it is read as a transcript.
type survey struct {
	turns, roles, speakers int
	lines                  int // that are not blank
	above                  int // such lines above the first turn
	stamped                bool
	firstLine, lastLine    int
}

func surveyTranscript(lines []string) survey {
	var s survey
	var t talk
	for i, text := range lines {
		if blank(text) {
			continue
		}
		s.lines++
		d, kind := t.read(text)
		switch {
		case kind == startsTurn:
			if s.turns++; s.turns == 1 {
				s.firstLine = i + 1
			}
			if s.lastLine = i + 1; d.Speaker == "" {
				s.roles++
			}
		case s.turns == 0:
			s.above++
		}
	}
	s.speakers, s.stamped = len(t.names), t.stamped
	return s
}

// underWayAt reports whether a conversation goes on around the line, so that a
// table there is only quoted in it.
func (s survey) underWayAt(line int) bool {
	return s.firstLine < line && s.lastLine > line && (s.roles > 0 || s.turns > s.speakers)
}

// convincing asks more of a file that was only found in a folder, where notes
// with a line such as "Usage: …" are common.
func (s survey) convincing(found bool) bool {
	switch {
	case s.turns == 0 || s.above > 20:
		return false
	case !found:
		return s.above <= 5 || s.turns > 1
	}
	return s.roles > 0 || s.stamped || s.turns == s.lines || s.turns > 1 && (s.turns*2 >= s.lines || s.turns > s.speakers)
}
