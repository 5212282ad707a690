package formats

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
)

var (
	// The groups are the date, a word before the clock, the clock, and a word after it.
	whatsAppStamp = regexp.MustCompile(`^(\d{1,4}[-/.] ?\d\d?[-/.] ?\d{1,4})\.?[,، ]+(\pL{1,5}\.? ?)?(\d\d?(?:[:.]| h )\d\d(?:[:.]\d\d)?) ?([\pL\pM. ]{0,20})$`)
	// The groups are the time in brackets, or else bare.
	whatsAppLine = regexp.MustCompile(`^[\x{200E}\x{200F}]*(?:\[([^\]]{10,48})\]|(\p{Nd}.{9,47}?)\p{Zs}[-–])\p{Zs}`)
	senderEnd    = regexp.MustCompile(`:(\p{Zs}|$)`)
	halvesOfDay  = numbered("am ص 上午 早上 清晨 凌晨 午前 오전 vorm öö morgens vormittags inthemorning damanhã delamañana",
		"pm م 下午 中午 傍晚 晚上 午後 오후 nachm ös mittags nachmittags abends intheafternoon intheevening datarde delatarde", "à um klo kl uhr")
	// whatsAppPlaceholder stands for a picture or a deleted message.
	whatsAppPlaceholder = regexp.MustCompile(`^(\x{200E}.*|<[\pL\pM]+( [\pL\pM]+){1,3}>|This message was deleted|You deleted this message|null|[A-Z]{3}-\d{8}-WA\d+\.\w+ \(.*\))$`)
	whatsAppTrailer     = regexp.MustCompile(`(\x{200E}(<[^<>]*>|\pL+ omitted)|<This message was edited>)$`)
	// openQuote fits the start of a notice that quotes a colon, as one of a group's new name can.
	openQuote = regexp.MustCompile(` ["“„«][^"“”»]*$`)
)

// isWhatsApp fits a file that opens with a time as the phones write it, and is no program's log.
func isWhatsApp(f *file) bool {
	var s survey
	marked := strings.Contains(f.head, "\u200e") || f.base == "_chat.txt" || strings.Contains(f.base, "whatsapp") || f.opts.Format != ""
	started := false
	for line := range strings.Lines(f.head) {
		stamp, rest, _ := cutWhatsAppStamp(strings.TrimRight(line, "\r\n"))
		if started = started || stamp != ""; !started && !blank(line) {
			s.above++
		}
		if s.above > 5 || s.turns == 200 {
			break
		}
		if name, text, ok := cutSender(rest); ok {
			s.add(name, text)
			// An iPhone writes a comma in brackets, and Android no seconds.
			bracketed := strings.HasPrefix(line, "[")
			marked = marked || bracketed && strings.ContainsAny(stamp, ",،") || !bracketed && strings.Count(stamp, ":") < 2
		}
	}
	return (s.levels+s.fields)*2 < s.turns && (marked || s.spoken > 0 && !strings.HasPrefix(strings.TrimSpace(f.head), "["))
}

// readWhatsApp reads an exported chat. Only a line with a time starts a
// message, and its sender is all up to the first ": ".
func readWhatsApp(f *file) {
	f.readTurns(whatsAppTrailer, func(line string) (draft, lineKind) {
		stamp, rest, when := cutWhatsAppStamp(line)
		name, text, hasSender := cutSender(rest)
		switch {
		case stamp == "":
			return draft{}, continuesTurn
		case !hasSender:
			return draft{}, noticeLine
		case whatsAppPlaceholder.MatchString(text):
			text = "" // a caption may follow
		}
		name = strings.TrimFunc(strings.Map(plainSpace, name), func(r rune) bool { return r == '~' || r == ' ' || unicode.Is(unicode.Bidi_Control, r) })
		if name == "Ai" || name == "Bing" || name == "Bard" { // among contacts, these are people
			return draft{Role: RoleUser, Speaker: name, When: when, Text: text}, startsTurn
		}
		return spokenBy(name, when, text), startsTurn
	})
}

// cutWhatsAppStamp splits "time - rest" or "[time] rest". It gives the time as
// written, and respelled for parseStamp. The stamp is empty if there is none.
func cutWhatsAppStamp(line string) (stamp, rest, when string) {
	start := whatsAppLine.FindStringSubmatch(line)
	if start == nil {
		return "", "", ""
	}
	stamp, rest = start[1]+start[2], line[len(start[0]):]
	m := whatsAppStamp.FindStringSubmatch(strings.Map(plainStampRune, stamp))
	if m == nil {
		return "", "", ""
	}
	when = m[1] + " " + strings.ReplaceAll(strings.ReplaceAll(m[3], " h ", ":"), ".", ":")
	if word := keyword(cmp.Or(m[2], m[4])); word != "" {
		// A word that is not known stays, so that the time is refused by name.
		when += [...]string{" " + word, " am", " pm", ""}[halvesOfDay[word]]
	}
	return stamp, rest, when
}

func cutSender(rest string) (name, text string, ok bool) {
	if at := senderEnd.FindStringIndex(rest); at != nil && !openQuote.MatchString(rest[:at[0]]) {
		return rest[:at[0]], rest[at[1]:], true
	}
	return "", "", false
}

// plainStampRune gives Arabic and Persian digits as ASCII, and drops marks of direction.
func plainStampRune(r rune) rune {
	switch {
	case r >= '٠' && r <= '٩':
		return r - '٠' + '0'
	case r >= '۰' && r <= '۹':
		return r - '۰' + '0'
	case unicode.Is(unicode.Bidi_Control, r):
		return -1
	}
	return plainSpace(r)
}
