package distill

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/internal/text/tokens"
)

const gap = " … "

// head returns the start of s within a number of tokens.
func head(s string, most int) string {
	s = text.Head(s, max(8*most, 8))
	for size := tokens.Estimate(s); size > most && len(s) > 8; size = tokens.Estimate(s) {
		s = text.Head(s, max(min(len(s)*most/size, len(s)-1), 4))
	}
	return s
}

// ends returns a person's message within a number of tokens. Of a long one it
// keeps both ends: that is where their own words are, around what they pasted.
func ends(s string, most int) string {
	if head(s, most) == s {
		return s
	}
	first := head(s, most*2/3)
	from := len(s) - min(len(first)/2, len(s)-len(first))
	for from < len(s) && !utf8.RuneStart(s[from]) {
		from++
	}
	last := s[from:]
	if i := strings.IndexFunc(last, unicode.IsSpace); i >= 0 && i < 40 {
		last = last[i:]
	}
	return first + gap + strings.TrimSpace(last)
}

var (
	sentenceEnd = regexp.MustCompile(`[^\d\s][.!?]["')*]*\s+|\d{3}[.!?]\s+|[。！？]|\n+`)
	listItem    = regexp.MustCompile(`^(?:[-*•#]+|\d{1,2}[.)])\s+(.{2,60}?)(?::| [-–—] |$)`)
	codeBlock   = regexp.MustCompile("(?s)```\\w*\n.*?```")
	jsonField   = regexp.MustCompile(`[,{]\s*"`)
	// What settles a matter is a choice or an outcome, with its price or its reference.
	outcome = regexp.MustCompile(`(?i)\b(?:recommend|i(?: would|['’]d) (?:go|take|pick|choose|suggest)|go with|best (?:choice|option|bet)|my (?:advice|pick)|` +
		`decided|agreed|booked|ordered|confirm(?:ed|ation)|approved|refunded|cancell?ed|scheduled for|total|comes to|the answer is|root cause|reference|ticket)`)
	figure = regexp.MustCompile(`\p{Sc} ?\d|\d ?(?:\p{Sc}|EUR|USD|GBP)|#\d{3}|\b[A-Z]+-?\d[A-Z\d-]{3,}\b|(?i:price|amount|cost)\w*": ?"?\d`)
	markup = strings.NewReplacer("**", "", "`", "")
)

// sentences cuts s after each sentence and each line.
func sentences(s string) []string {
	var all []string
	from := 0
	for _, at := range append(sentenceEnd.FindAllStringIndex(s, -1), []int{len(s), len(s)}) {
		if sentence := strings.TrimSpace(s[from:at[1]]); sentence != "" {
			all = append(all, sentence)
		}
		from = at[1]
	}
	return all
}

// keySentences returns an assistant's or a tool's message within a number of tokens.
// Its opening words are mostly courtesy and an echo of the message before, so
// it picks what was settled, what the next message takes up, a closing question
// that it may answer, the heads of a list, and new names and numbers.
func keySentences(s string, most int, before, after termSet) string {
	if head(s, most) == s {
		return s
	}
	type piece struct {
		text      string
		at, size  int
		relevance float64
	}
	if strings.ContainsAny(s[:1], "{[") {
		s = jsonField.ReplaceAllString(s, "\n\"")
	} else if prose := codeBlock.ReplaceAllString(s, "\n"); strings.TrimSpace(prose) != "" {
		s = prose
	}
	const read = 3000 // tokens
	var pieces []piece
	seen := map[string]bool{}
	all := sentences(markup.Replace(ends(s, read)))
	for i, sentence := range all {
		var score float64
		if item := listItem.FindStringSubmatch(sentence); item != nil {
			sentence, score = item[1], 0.5
		}
		if i == len(all)-1 && strings.ContainsAny(sentence, "?？") && len(after) > 0 {
			score = 3 + 30/float64(len(after)) // the shorter the answer, the more it leans on the question
		}
		if sentence = head(sentence, most-2); seen[sentence] {
			continue
		}
		seen[sentence] = true
		if outcome.MatchString(sentence) {
			score += 4
		}
		if figure.MatchString(sentence) {
			score += 2
		}
		for _, w := range text.Words(sentence) {
			switch {
			case w.Common || before[w.Term]:
			case after[w.Term]:
				score += 3
			case isSpecific(w):
				score++
			default:
				score += 0.2
			}
		}
		size := tokens.Estimate(sentence) + 1
		pieces = append(pieces, piece{sentence, i, size, score / math.Sqrt(float64(size)+4)})
	}
	slices.SortStableFunc(pieces, func(a, b piece) int { return cmp.Compare(b.relevance, a.relevance) })
	const worthwhile = 0.12 // more than a sentence of everyday words comes to
	var kept []piece
	for _, p := range pieces {
		if p.size <= most && (p.relevance >= worthwhile || len(kept) == 0) {
			kept, most = append(kept, p), most-p.size
		}
	}
	slices.SortFunc(kept, func(a, b piece) int { return a.at - b.at })
	parts := make([]string, len(kept))
	for i, p := range kept {
		parts[i] = p.text
	}
	return strings.Join(parts, gap)
}

// isSpecific reports whether a word is written like a name or a number.
func isSpecific(w text.Word) bool {
	return !w.Opens && text.IsName(w.Text) || strings.ContainsFunc(w.Text, unicode.IsDigit)
}

// termSet is the terms of some texts, without function words.
type termSet map[string]bool

func termsOf(texts ...string) termSet {
	set := termSet{}
	set.add(texts...)
	return set
}

func (s termSet) add(texts ...string) {
	for _, t := range texts {
		for _, term := range text.Terms(t) {
			s[term] = true
		}
	}
}

// shared counts the terms that are in both sets.
func (s termSet) shared(other termSet) (n int) {
	for term := range s {
		if other[term] {
			n++
		}
	}
	return n
}
