package formats

import (
	"errors"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

var (
	// A time before the name: in brackets, or bare and ending in a clock or a date.
	bracketStamp   = regexp.MustCompile(`^[\[(]([^\])]{4,48})[\])][\s:-]*`)
	bareStamp      = regexp.MustCompile(`^(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(?:,?[ T]\s*` + clock + `)?|` + clock + `)\s+(?:[-–|]\s+)?`)
	messengerStamp = regexp.MustCompile(`^\d\d?[/.]\d\d?[/.]\d+,`)
	partialStamp   = regexp.MustCompile(`^\[?\d[\d\s:/.,TZ+-]*(\][^:]{0,40})?$`)
	// A name, perhaps in bold and followed by a remark in brackets, then a colon.
	speakerPattern = regexp.MustCompile(`^(?:#{1,4} )?(\*\*|__)?([\pL@+][\pL\pM\pN_ .'’@#+-]{0,47}?)(?:\*\*|__)?\s?` +
		`(?:[\[(]([^\])]{1,48})[\])])?(?:\*\*|__)?\s?(?::(?:\*\*|__)?(?:\s|$)|：|:(\pL))`)
	// captions precede a colon without being anybody's name.
	captions = numbered("note notes nb ps example examples eg warning tip step option summary answer question result output input "+
		"usage error todo source sources link url ingredients instructions pros cons edit update reason "+
		"info debug warn trace fatal critical",
		"title subject topic date time participants attendees present location transcript conversation chat meeting exported duration")
	particles = numbered("van von de der den la le da di del bin al the")
)

const clock = `\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[AaPp]\.?[Mm]\b\.?)?(?:Z|\s?[+-]\d\d:?\d\d|\s(?:UTC|GMT))?`

// talk decides which lines of a transcript start a turn. It goes only by the
// lines before, so that a growing file keeps its earlier turns.
type talk struct {
	names     map[string]bool
	role      string // of the current turn
	labelled  bool   // a turn has been labelled as the user's, not named
	stamped   bool   // the first turn had a time
	messenger bool   // that time was written as messengers export it, so every turn has one
	nameAlone bool   // the first turn's text began on the next line
	fenced    bool   // the whole transcript is in a code block
	inFence   bool   // the current turn has opened one
	day       string // from a date above the turns
}

func (t *talk) read(text string) (draft, lineKind) {
	text = strings.TrimPrefix(text, "\u200e")
	if isFence(text) {
		if t.role == "" || t.fenced && !t.inFence && strings.TrimSpace(text) == "```" {
			t.fenced = !t.fenced
			return draft{}, outsideTurns
		}
		t.inFence = !t.inFence
	}
	head := strings.Map(plainSpace, text[:min(len(text), 200)])
	when, stampEnd := leadingStamp(head)
	name, remark, end := speakerOf(head[stampEnd:])
	said := afterRunes(text, head[:stampEnd+end])
	if when == "" && isStamp(remark) {
		when = remark
	}
	if name != "" && t.accepts(name, remark, when, said) {
		return t.start(name, when, said), startsTurn
	}
	switch day := strings.Trim(head, "-=#*[] "); {
	case t.role == "" && keyword(name) == "date" && isStamp(said) && !clockOnly(said):
		t.day = strings.TrimSpace(said)
	case (t.role == "" || t.day != "" || strings.HasPrefix(head, "--")) && len(day) >= 8 && isStamp(day) && !clockOnly(day):
		t.day = day
	case t.stamped && partialStamp.MatchString(text):
		return draft{}, unfinished
	case t.role != "" && (when == "" || !t.stamped || name != "" || !strings.Contains(head[:stampEnd], " - ")):
		return draft{}, continuesTurn
	}
	return draft{}, outsideTurns
}

// accepts decides whether a line that looks like a turn is one.
func (t *talk) accepts(name, remark, when, said string) bool {
	role, isRole := Role(name)
	caption := captions[keyword(strings.TrimRight(name, "0123456789 "))]
	switch {
	case t.messenger && when == "":
		return false
	case t.names[name]:
		return true
	case when != "":
		level, _, _ := strings.Cut(name, " ") // as in a program's log: "INFO server: started"
		return captions[keyword(level)] != 1
	case t.inFence && role != RoleUser && role != RoleAssistant:
		return false
	case isRole:
		return true
	case caption > 0, !looksLikeName(name), len(remark) > 24:
		return false
	case blank(said) && t.role != "" && !t.nameAlone:
		return false
	}
	// A model's replies are full of headings that end in a colon.
	return !t.labelled || t.role != RoleAssistant
}

func (t *talk) start(name, when, said string) draft {
	if t.role == "" {
		t.names, t.stamped, t.nameAlone = map[string]bool{}, when != "", blank(said)
		t.messenger = messengerStamp.MatchString(when)
	}
	if len(t.names) < 10_000 {
		t.names[strings.Clone(name)] = true
	}
	d := draft{Role: RoleUser, Speaker: norm.NFC.String(name), Text: said, When: when}
	if role, ok := Role(name); ok {
		d.Role, d.Speaker = role, ""
		t.labelled = t.labelled || role == RoleUser
	} else if t.labelled && (name == "Claude" || name == "Gemini") {
		d.Role = RoleAssistant
	}
	switch {
	case when == "":
		d.When = t.day
	case clockOnly(when) && t.day != "" && !clockPattern.MatchString(plain(t.day)):
		d.When = t.day + " " + when
	case clockOnly(when):
		d.When = t.day
	}
	t.role, t.inFence = d.Role, false
	return d
}

// leadingStamp returns the time that begins a line, and where the rest starts.
// What only looks like a date is returned too, to be reported when it is parsed.
func leadingStamp(head string) (when string, end int) {
	if m := bracketStamp.FindStringSubmatch(head); m != nil && (isStamp(m[1]) || bareStamp.MatchString(m[1]+" ")) {
		return m[1], len(m[0])
	}
	if m := bareStamp.FindStringSubmatch(head); m != nil {
		return m[1], len(m[0])
	}
	return "", 0
}

// speakerOf returns the name that begins head, and where its text starts.
func speakerOf(head string) (name, remark string, end int) {
	if !strings.ContainsAny(head, ":：") {
		return "", "", 0
	}
	m := speakerPattern.FindStringSubmatch(head)
	if m == nil || m[4] != "" && m[2][0] >= 'a' && m[2][0] <= 'z' && roleWords[m[2]] == 0 { // as in mailto:ada
		return "", "", 0
	}
	end = len(m[0]) - len(m[4])
	return strings.TrimSpace(m[2]), m[3], end
}

func isStamp(s string) bool {
	if len(s) > 48 || !strings.ContainsAny(s, "0123456789") || countPattern.MatchString(s) && len(s) < 10 {
		return false
	}
	_, err := parseStamp(s, "")
	return err == nil || errors.Is(err, errAmbiguous) || clockOnly(s)
}

// looksLikeName tells "Ada van Dijk" and "ada" from "Here is the plan".
func looksLikeName(name string) bool {
	words := strings.Fields(name)
	for _, word := range words {
		if len(words) > 1 && unicode.IsLower([]rune(word)[0]) && particles[word] == 0 {
			return false
		}
	}
	return len(words) <= 4
}

func plainSpace(r rune) rune {
	if unicode.IsSpace(r) {
		return ' '
	}
	return r
}

// afterRunes returns text without as many characters as prefix has.
func afterRunes(text, prefix string) string {
	for range prefix {
		_, size := utf8.DecodeRuneInString(text)
		text = text[size:]
	}
	return text
}

// isFence reports whether text opens or closes a Markdown code block.
func isFence(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), "```") }
