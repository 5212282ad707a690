package formats

import (
	"errors"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const clock = `\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[AaPp]\.?\s?[Mm]\b\.?)?(?:Z|\s?[+-]\d\d:?\d\d|\s(?:UTC|GMT))?`

var (
	// A time before the name: in brackets, or bare and ending in a clock or a date.
	bracketStamp = regexp.MustCompile(`^[\[(]([^\])]{4,48})[\])][\s:-]*`)
	bareStamp    = regexp.MustCompile(`^(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(?:,?[ T]\s*` + clock + `)?|` + clock + `)\s+(?:[-–|]\s+)?`)
	partialStamp = regexp.MustCompile(`^\[?\d[\d\s:/.,TZ+-]*(\][^:]{0,40})?$`)
	// A name, perhaps in bold and followed by a remark in brackets, then a colon.
	speakerPattern = regexp.MustCompile(`^(?:#{1,4} )?(\*\*|__)?([\pL@+][\pL\pM\pN\p{So}\x{200D}_ .'’@#+-]{0,47}?)(?:\*\*|__)?\s?` +
		`(?:[\[(]([^\])]{1,48})[\])])?(?:\*\*|__)?\s?(?::(?:\*\*|__)?(?:\s|$)|：|:(\pL))`)
	// After a time, a name may hold anything.
	anySpeaker = regexp.MustCompile(`^([^:*\[]{1,60}): `)
)

// readTranscript reads "Name: text" lines. A line that starts no turn continues
// the one before; lines above the first turn are a title.
func readTranscript(f *file) { f.readTurns(nil, new(transcript).classify) }

// transcript decides which lines start a turn. It goes only by the lines
// before, so that a growing file keeps its earlier turns.
type transcript struct {
	names     map[string]bool
	role      string // of the current turn
	labelled  bool   // a turn has been labelled as the user's, not named
	stamped   bool   // the first turn had a time
	nameAlone bool   // the first turn's text began on the next line
	inFence   bool   // the current turn has opened a code block
	day       string // from a date above the turns
	label     string // of the current turn, as written
}

func (t *transcript) classify(line string) (draft, lineKind) {
	t.inFence = t.inFence != (isFence(line) && t.role != "")
	head := strings.Map(plainSpace, line[:min(len(line), 200)])
	when, stampEnd := leadingStamp(head)
	name, remark, end := speakerOf(head[stampEnd:], when != "")
	said := afterRunes(line, head[:stampEnd+end])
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
	case t.stamped && partialStamp.MatchString(line):
		return draft{}, unfinished
	case t.stamped && when != "" && name == "" && strings.Contains(head[:stampEnd], " - "):
		return draft{}, noticeLine
	default:
		return draft{}, continuesTurn
	}
	return draft{}, markupLine
}

// accepts decides whether a line that looks like a turn is one.
func (t *transcript) accepts(name, remark, when, said string) bool {
	role, isRole := Role(name)
	switch {
	case t.names[name]:
		return true
	case when != "":
		return labelKind(strings.Fields(name)[0]) != logLevel
	case t.inFence && role != RoleUser && role != RoleAssistant:
		return false
	case isRole:
		return true
	case !isSpeakerName(name), len(remark) > 24:
		return false
	case blank(said) && t.role != "" && !t.nameAlone:
		return false
	}
	// A model's replies are full of headings that end in a colon.
	return !t.labelled || t.role != RoleAssistant
}

func (t *transcript) start(name, when, said string) draft {
	if t.role == "" {
		t.names, t.stamped, t.nameAlone = map[string]bool{}, when != "", blank(said)
	}
	if len(t.names) < 10_000 {
		t.names[strings.Clone(name)] = true
	}
	switch {
	case clockOnly(when) && t.day != "" && !clockPattern.MatchString(plain(t.day)):
		when = t.day + " " + when
	case when == "" || clockOnly(when):
		when = t.day
	}
	d := spokenBy(name, when, said)
	t.labelled = t.labelled || d.Role == RoleUser && (d.Speaker == "" || name == "You" || name == "Me")
	if t.labelled && (name == "Claude" || name == "Gemini") {
		d.Role = RoleAssistant
	}
	t.role, t.label, t.inFence = d.Role, name, false
	return d
}

// spokenBy makes a message under a label, which is a role or a person's name.
func spokenBy(label, when, text string) draft {
	if role, ok := Role(label); ok {
		return draft{Role: role, When: when, Text: text}
	}
	return draft{Role: RoleUser, Speaker: norm.NFC.String(label), When: when, Text: text}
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
func speakerOf(head string, timed bool) (name, remark string, end int) {
	if !strings.ContainsAny(head, ":：") {
		return "", "", 0
	}
	if m := anySpeaker.FindStringSubmatch(head); timed && m != nil && !blank(m[1]) && !strings.HasPrefix(m[1], "_") {
		return strings.TrimSpace(m[1]), "", len(m[0])
	}
	m := speakerPattern.FindStringSubmatch(head)
	if m == nil || m[4] != "" && m[2][0] >= 'a' && m[2][0] <= 'z' && roleWords[m[2]] == 0 { // as in mailto:ada
		return "", "", 0
	}
	return strings.TrimSpace(m[2]), m[3], len(m[0]) - len(m[4])
}

func isStamp(s string) bool {
	if len(s) > 48 || !strings.ContainsAny(s, "0123456789") || countPattern.MatchString(s) && len(s) < 10 {
		return false
	}
	_, err := parseStamp(s, "")
	return err == nil || errors.Is(err, errAmbiguous) || clockOnly(s)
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
