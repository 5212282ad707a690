package formats

import (
	"regexp"
	"strings"
	"unicode"
)

// Many files that are no conversation have "Word: text" lines: configuration,
// mail, invoices, policies and programs' logs. This file tells them from speech.

// The kinds of label that are nobody's name.
const (
	logLevel  = iota + 1
	caption   // within a message or above a transcript
	formField // of a document or a setting; a few may head a transcript
)

var (
	labelKinds = numbered("info debug warn warning error trace fatal critical notice",
		"note notes nb ps example examples eg tip step option summary answer question result output input usage todo source sources "+
			"link url ingredients instructions pros cons edit update reason "+
			"title subject topic date time participants attendees present location transcript conversation chat meeting exported duration",
		"from to cc bcc replyto sent received messageid contenttype mimeversion begin end version name description type kind status "+
			"owner author purpose scope policy approver approvedby effective review reviewed department priority category tags "+
			"invoice total subtotal tax vat amount price quantity item due duedate terms billto shipto address phone email "+
			"id data event thought host port username password token key path image package depends license reminder problem solution action context decision")
	particles = numbered("van von de der den la le da di del bin al the")
	// spokenWords mark what one person says to another: a question, a greeting, "I" or "you".
	spokenWords = regexp.MustCompile(`(?i)[\pL\pN][?!]+(\s|$)|[？！¿¡؟我你私]|(^|[^\pL\pN/._-])(` +
		`i|im|you|your|we|my|me|hi|hello|hey|yo|thanks|yeah|yep|okay|sure|sorry|bye|lol|` +
		`ich|du|wir|mein|meine|danke|hallo|je|tu|nous|merci|salut|oui|hola|gracias|ciao|ik|jij|я|ты|мы|привет)([^\pL\pN/_-]|$)`)
)

func labelKind(label string) int { return labelKinds[keyword(strings.TrimRight(label, "0123456789 "))] }

// isSpeakerName tells "Ada van Dijk" and "ada" from "Here is the plan" and "Note".
func isSpeakerName(label string) bool {
	label, _, _ = strings.Cut(label, "(")
	words := strings.Fields(label)
	for _, word := range words {
		if len(words) > 1 && unicode.IsLower([]rune(word)[0]) && particles[word] == 0 {
			return false
		}
	}
	kind := labelKind(label)
	return len(words) > 0 && len(words) <= 5 && kind != logLevel && kind != caption
}

// survey counts the signs of speech in the turns at the head of a file.
type survey struct {
	turns, spoken, sentences int
	levels, fields           int // turns under such a label
	speakers                 map[string]bool
	lines, above             int // that are not blank, and those above the first turn
}

func (s *survey) add(label, text string) {
	if s.turns++; s.speakers == nil {
		s.speakers = map[string]bool{}
	}
	s.speakers[label] = true
	if first, _, _ := strings.Cut(label, " "); labelKind(first) == logLevel || strings.Contains(label, " - ") || strings.Contains(label, "[") {
		s.levels++
	} else if labelKind(label) == formField {
		s.fields++
	}
	if spokenWords.MatchString(text) {
		s.spoken++
	}
	if sentenceEnd.MatchString(strings.TrimSpace(text)) && (label == "" || label[0] < 'a' || label[0] > 'z') { // programs' names are in lower case
		s.sentences++
	}
}

// isTranscript asks for evidence of turns: a user and an assistant who
// alternate, words that people say to each other, or speakers who come back
// and talk in sentences.
func isTranscript(f *file) bool {
	var t transcript
	var s survey
	var exchanges int
	var label, text string
	for _, line := range f.headLines() {
		before := t.role
		d, kind := t.classify(colourCodes.ReplaceAllString(line, ""))
		if !blank(line) {
			if s.lines++; t.role == "" {
				s.above++
			}
		}
		if kind != startsTurn {
			if blank(text) { // only its first line counts, since any long text has a "you"
				text = line
			}
			continue
		}
		if label != "" {
			s.add(label, text)
		}
		// Settings are called "user" and "model" too, but in lower case.
		if before == RoleUser && d.Role == RoleAssistant && (t.label == RoleAssistant || t.label != strings.ToLower(t.label)) {
			exchanges++
		}
		label, text = t.label, d.Text
	}
	if label == "" {
		return false
	}
	s.add(label, text)
	dense := t.stamped || s.turns*2 >= s.lines-min(s.above, 5)
	// In prose, a few labels recur too, but far apart.
	recurring := s.turns >= 2*len(s.speakers)-1 && len(s.speakers) > 1 && s.turns*6 >= s.lines
	switch {
	case f.opts.Format != "":
		return true
	case s.above > 20, s.fields*4 >= s.turns, s.levels*2 >= s.turns, f.namedTable() && isTable(f):
		return false
	case exchanges > 0 && (s.spoken > 0 || s.sentences > 0 || exchanges*2 == s.turns):
		return true
	case s.turns == 1:
		return s.spoken == 1 && (t.stamped || t.labelled || s.lines == 1)
	case s.spoken*2 >= s.turns && dense, s.spoken*4 >= s.turns && (recurring || t.stamped):
		return true
	}
	return (recurring || t.stamped && len(s.speakers) > 1) && s.sentences*2 > s.turns
}
