package standing

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/clipperhouse/uax29/v2/sentences"
)

var (
	// pasteLead matches the words with which a person hands over another's text,
	// up to a colon or the end of their line.
	pasteLead = regexp.MustCompile(`(?i)\b(e-?mail|letter|message|text|document|article|page|post|policy|notes?|log|output|transcript|prompt|review|this|following|below|wrote|writes|says|said|reads|sent|told|error|warning|summari[sz]e|translate|proofread)\b(?:[^.:!?\n]{0,60}:\s|[^\n]{0,80}(?:\n\s*|\?)\n)|\bhere(?:['’]?s| is| are)\b[^.!?\n]{0,60}\n`)
	// pasteStart matches where a quotation, code, markup or a forwarded mail begins.
	pasteStart = regexp.MustCompile("(?m)```|\"\"\"|^\\s*(>|#+ |---|<\\w|From: |Subject: |Dear )|:\\s*\n\\s*\n")
	longQuote  = regexp.MustCompile(`"[^"]{41,}"|“[^”]{41,}”`)
)

var titles = []string{"Dr.", "Mr.", "Mrs.", "Ms."}

// ownBytes is the most that a person is taken to have typed in one message.
const ownBytes = 2000

// OwnWords returns a person's message without what they pasted or quoted in it.
// Of a long message of several paragraphs only the first counts.
func OwnWords(message string) string {
	if len(message) > ownBytes {
		if message, _, _ = strings.Cut(message, "\n"); len(message) > ownBytes {
			return ""
		}
	}
	if strings.ContainsAny(message, ":\n`\"<>#") {
		if at := pasteStart.FindStringIndex(message); at != nil {
			message = message[:at[0]]
		}
		// "Remember this: …" and "make this a rule: …" introduce the person's own words.
		if at := pasteLead.FindStringIndex(message); at != nil && !normalise(message[:at[1]]).has(ownLeads) {
			message = message[:at[1]]
		}
	}
	if strings.ContainsAny(message, `"“`) {
		message = longQuote.ReplaceAllString(message, "…")
	}
	return strings.TrimSpace(message)
}

func splitSentences(s string) (out []string) {
	for all := sentences.FromString(s); all.Next(); {
		// People who type in lower case end sentences too.
		for part := range strings.SplitAfterSeq(all.Value(), ". ") {
			switch part, n := strings.TrimSpace(part), len(out); {
			case part == "":
			case n > 0 && isAbbreviated(out[n-1]):
				out[n-1] += " " + part
			default:
				out = append(out, part)
			}
		}
	}
	return out
}

// isAbbreviated reports whether s ends in an initial or a title, such as "Dr.".
func isAbbreviated(s string) bool {
	last := s[strings.LastIndexByte(s, ' ')+1:]
	return len(last) <= 4 && strings.HasSuffix(last, ".") && (len(last) == 2 && unicode.IsUpper(rune(last[0])) || slices.Contains(titles, last) || strings.Count(last, ".") > 1)
}

// sentence is lower-case words between spaces, with "|" where a clause begins
// or ends, and without the fillers that open a clause.
type sentence string

func normalise(s string) sentence {
	var spaced strings.Builder
	for _, r := range strings.ToLower(s) {
		switch {
		case r == '\'' || r == '’':
		case strings.ContainsRune(",;:.!?()—–\n", r):
			spaced.WriteString(" | ")
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			spaced.WriteRune(r)
		default:
			spaced.WriteByte(' ')
		}
	}
	words := []string{"|"}
	for word := range strings.FieldsSeq(spaced.String()) {
		if words[len(words)-1] != "|" || !slices.Contains(fillers, word) {
			words = append(words, word)
		}
	}
	return sentence(" " + strings.Join(words, " ") + " | ")
}

func (s sentence) has(phrases []string) bool {
	return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(string(s), p) })
}

// hasBeforeVerb reports whether one of the phrases is followed by what could be
// a verb of action in the present: "never send", but not "never seen" or "never mind".
func (s sentence) hasBeforeVerb(phrases []string) bool {
	return slices.ContainsFunc(phrases, func(p string) bool {
		_, rest, found := strings.Cut(string(s), p)
		next, _, _ := strings.Cut(rest, " ")
		return found && !slices.Contains(notActions, next) && !strings.HasSuffix(next, "ed") &&
			(strings.HasSuffix(p, "stop ") == (strings.HasSuffix(next, "ing") && next != "bring"))
	})
}
