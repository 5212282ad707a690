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
			"link url ingredients instructions pros cons edit update reason remember important "+
			"title subject topic date time participants attendees present location transcript conversation chat meeting exported duration",
		"from to cc bcc replyto sent received messageid contenttype mimeversion begin end version name description type kind status "+
			"owner author purpose scope policy approver approvedby effective review reviewed department priority category tags "+
			"invoice total subtotal tax vat amount price quantity item due duedate terms billto shipto address phone email "+
			"id data event thought port username password token key path image package depends license reminder problem solution action context decision "+
			"q rule good bad added changed fixed removed deprecated feat fix monday tuesday wednesday thursday friday saturday sunday "+
			"server database db cache worker scheduler backup service app kernel")
	particles = numbered("van von de der den la le da di del bin al the")
	// programLabel fits "app - INFO - started", "sshd[81]" and "[main] db", but not a contact such as "Dan - Plumber".
	programLabel = regexp.MustCompile(`\b(INFO|DEBUG|WARN|WARNING|ERROR)\b|^[a-z[].*( - |\])`)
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
	levels, fields, lower    int // turns under such a label, or one in lower case
	speakers                 map[string]bool
	lines, above             int // that are not blank, and those above the first turn
}

func (s *survey) add(label, text string) {
	if s.turns++; s.speakers == nil {
		s.speakers = map[string]bool{}
	}
	s.speakers[label] = true
	if first, _, _ := strings.Cut(label, " "); labelKind(first) == logLevel || programLabel.MatchString(label) {
		s.levels++
	} else if labelKind(label) == formField {
		s.fields++
	}
	if spokenWords.MatchString(text) {
		s.spoken++
	}
	if label != "" && label[0] >= 'a' && label[0] <= 'z' { // as the names of programs and settings are
		s.lower++
	} else if sentenceEnd.MatchString(strings.TrimSpace(text)) {
		s.sentences++
	}
}

// isTranscript asks for evidence of turns: a user and an assistant who
// alternate, words that people say to each other, or speakers who come back
// and talk in sentences.
func isTranscript(f *file) bool {
	var t transcript
	var s survey
	var exchanges, plainExchanges int
	var byMinute bool // as people's chats are timed, and no program's log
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
			if exchanges++; label != "Customer" && label != "Client" && t.label != "Model" && t.label != "Agent" { // an invoice has a customer and an agent
				plainExchanges++
			}
		}
		byMinute = t.stamped && strings.Count(line[:len(line)-min(len(d.Text), len(line))], ":") == 2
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
	case exchanges > 0 && (s.spoken > 0 || s.sentences*2 > s.turns), (plainExchanges > 0 || exchanges > 1) && (s.sentences > 0 || exchanges*2 == s.turns):
		return true
	case s.turns == 1:
		return s.spoken == 1 && (t.stamped || t.labelled || s.lines == 1)
	case s.turns > 2 && len(s.speakers) == s.turns && !t.stamped: // nobody comes back, as in a form
		return dense && s.lower == 0 && s.spoken*3 >= s.turns*2
	case s.spoken*2 >= s.turns && dense, s.spoken*4 >= s.turns && (recurring || t.stamped), byMinute && recurring && s.lower == 0:
		return true
	}
	return (recurring || t.stamped && len(s.speakers) > 1) && s.sentences*2 > s.turns
}
