package dates

import (
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/recollect/recollect/internal/text"
)

// token is a word, a number or a mark of punctuation.
type token struct {
	word       string // in lower case
	start, end int    // bytes of the text
	capital    bool
	quoted     bool // quoted words were said at another time, or are a title
}

func (t token) isWord() bool { return strings.ContainsFunc(t.word, isAlphanumeric) }

// reader holds a text as tokens. Its methods take a token's index, which may be
// out of range.
type reader struct {
	text   string
	tokens []token
	today  Day
}

func newReader(s string, said time.Time) *reader {
	if strings.ContainsFunc(s, func(r rune) bool { return unicode.Is(unicode.Han, r) }) {
		s = cjkWords.Replace(cjkDate.ReplaceAllString(s, " $1-$2-$3 "))
	}
	r := &reader{text: strings.ReplaceAll(s, "’", "'"), today: DayOf(said)}
	quoted := false
	for start := 0; start < len(r.text); {
		end := tokenEnd(r.text, start)
		written := r.text[start:end]
		if written == `"` || written == "“" || written == "”" {
			quoted = written == "“" || !quoted && (start == 0 || strings.ContainsRune(" \n(", rune(r.text[start-1])))
		}
		if written == "\n" || strings.TrimSpace(written) != "" {
			word := strings.ToLower(written)
			if bare, ok := strings.CutSuffix(word, "'s"); ok && calendarWords[bare] {
				word = bare // "yesterday's"
			}
			r.tokens = append(r.tokens, token{word, start, end, text.IsName(written), quoted})
		}
		start = end
	}
	return r
}

// tokenEnd keeps "1.5", "14:30", "2025-03-10" and "I'll" whole.
func tokenEnd(s string, start int) int {
	for offset, c := range s[start:] {
		i := start + offset
		inside := offset > 0 && i+1 < len(s)
		switch {
		case offset > 0 && !isAlphanumeric(firstRune(s[start:])):
			return i
		case offset == 0, isAlphanumeric(c):
		case inside && strings.ContainsRune(".,:/-", c) && isDigit(s[i-1]) && isDigit(s[i+1]):
		case inside && c == '\'' && unicode.IsLetter(firstRune(s[i+1:])):
		default:
			return i
		}
	}
	return len(s)
}

func firstRune(s string) rune {
	r, _ := utf8.DecodeRuneInString(s)
	return r
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isDigits(word string, n int) bool {
	return len(word) == n && strings.Trim(word, "0123456789") == ""
}

func (r *reader) word(i int) string {
	if i < 0 || i >= len(r.tokens) {
		return ""
	}
	return r.tokens[i].word
}

func (r *reader) capital(i int) bool { return r.word(i) != "" && r.tokens[i].capital }

func (r *reader) isNumber(i int) bool {
	w := r.word(i)
	return w != "" && (isDigit(w[0]) || numbers[w] > 0 || w == "half" || w == "hundred" || w == "thousand")
}

// source returns the text of the tokens from start up to end.
func (r *reader) source(start, end int) string {
	return r.text[r.tokens[start].start:r.tokens[end-1].end]
}

// skip steps over each of some optional words, in their order.
func (r *reader) skip(i int, optional ...string) int {
	for _, w := range optional {
		if r.word(i) == w {
			i++
		}
	}
	return i
}

// skipBack steps back over any of some words.
func (r *reader) skipBack(i int, optional ...string) int {
	for slices.Contains(optional, r.word(i)) {
		i--
	}
	return i
}

// lookUp returns what package text knows of a word.
func lookUp(word string) text.Word {
	if words := text.Words(word); len(words) > 0 {
		return words[0]
	}
	return text.Word{}
}

var cjkDate = regexp.MustCompile(`(\d{4})年(\d{1,2})月(\d{1,2})[日号]`)

// cjkWords puts the commonest relative dates of Chinese and Japanese into English.
// The first match wins, so longer phrases come first, and so do words that only
// look like the start of a date (目前天气, "the weather now"), which are dropped.
var cjkWords = func() *strings.Replacer {
	var pairs []string
	for _, entry := range [][2]string{
		{"目前 以前 之前 提前 如今 说明 证明 聪明 过去 失去 马上 晚上 早上 一下 以后 之后 然后 最后 今日头条 大大前天 大大后天 上上上 下下下", "·"},
		{"前的今天 前的昨天 后的今天 前の今日 後の今日", "·"}, {"去年今天 去年的今天 去年の今日 去年今日", "last year"},
		{"大前天 一昨昨日", "3 days ago"}, {"前天 一昨日", "2 days ago"}, {"昨天 昨日", "yesterday"}, {"今天 今日", "today"},
		{"明天 明日", "tomorrow"}, {"大后天", "3 days from now"}, {"后天 明後日", "2 days from now"},
		{"上上周 先々週", "2 weeks ago"}, {"上周 先週", "last week"}, {"下下周 再来週", "2 weeks from now"}, {"下周 来週", "next week"},
		{"上上个月 先々月", "2 months ago"}, {"上个月 先月", "last month"}, {"去年", "last year"}, {"明年", "next year"},
	} {
		for word := range strings.FieldsSeq(entry[0]) {
			pairs = append(pairs, word, " "+entry[1]+" ")
		}
	}
	return strings.NewReplacer(pairs...)
}()
