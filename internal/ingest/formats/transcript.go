package formats

func isTranscript(f *file) bool {
	return surveyTranscript(f.headLines()).convincing(f.found) && (!f.namedTable() || !isTable(f))
}

// readTranscript reads "Name: text" lines. A line that starts no turn continues
// the one before; lines above the first turn are a title.
func readTranscript(f *file) { f.readTurns(new(talk).read) }

// survey is what the head of a file shows if it is read as a transcript.
type survey struct {
	turns, roles, speakers int
	lines                  int // that are not blank
	above                  int // such lines above the first turn
	stamped                bool
}

func surveyTranscript(lines []string) survey {
	var s survey
	var t talk
	for _, text := range lines {
		if blank(text) {
			continue
		}
		s.lines++
		d, kind := t.read(text)
		switch {
		case kind == startsTurn:
			if s.turns++; d.Speaker == "" {
				s.roles++
			}
		case s.turns == 0:
			s.above++
		}
	}
	s.speakers, s.stamped = len(t.names), t.stamped
	return s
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
