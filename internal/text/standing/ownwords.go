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
	pasteLead = regexp.MustCompile(`(?i)\b(e-?mail|letter|message|text|document|article|page|post|policy|notes?|log|output|transcript|prompt|review|this|following|below|wrote|writes|says|said|reads|sent|told|error|warning|fwd?|summari[sz]e|translate|proofread|rewrite|rephrase|fix|edit|correct|make it)\b(?:[^.:!?\n]{0,60}:\s|[^\n]{0,80}(?:\n\s*|\?)\n)|:\s*\n\s*\n|\bhere(?:['’]?s| is| are)\b[^.!?\n]{0,60}\n`)
	// pasteStart matches where a quotation, code, markup or a forwarded mail begins.
	pasteStart = regexp.MustCompile("(?m)```|\"\"\"|^\\s*(>|#+ |---|<\\w|From: |Subject: |Dear |(Hi|Hello) (team|all|everyone)\\b)")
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
		for _, at := range pasteLead.FindAllStringIndex(message, -1) {
			// "Remember this: …" and "make this a rule: …" introduce the person's own words.
			if lead := message[:at[1]]; !lastSentence(lead).has(ownLeads) && !dictates(lead, message[at[1]:]) {
				message = lead
				break
			}
		}
	}
	if strings.ContainsAny(message, `"“`) {
		for _, at := range slices.Backward(longQuote.FindAllStringIndex(message, -1)) {
			if !dictates(message[:at[0]], message[at[0]:at[1]]) {
				message = message[:at[0]] + "…" + message[at[1]:]
			}
		}
	}
	return strings.TrimSpace(message)
}

// dictates reports whether some words complete the instruction before them, as in
// "always sign off like this: …", and lay down nothing themselves.
func dictates(before, words string) bool {
	return len(words) <= wholeBytes && kindOf(lastSentence(before).clauses()) == Instruction && kindOf(normalise(words).clauses()) < Release
}

func lastSentence(s string) sentence {
	s = strings.TrimSpace(s)
	return normalise(s[max(0, strings.LastIndex(s, ". "), strings.LastIndex(s, "\n")):])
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
