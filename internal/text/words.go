// Package text turns prose into what memory is searched by: terms, cues and
// passages. It is the only place where text is tokenised, so that
// both stores, and questions and contents, always agree.
//
// Terms and label IDs are stored. A change to how they are made needs a
// migration that derives stored passages again.
package text

import (
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"github.com/clipperhouse/uax29/v2/words"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Word is one word of a text. A run of Chinese or Japanese gives a word for
// each character and for each pair of neighbours.
type Word struct {
	Text    string // as written, without a possessive ending
	Term    string // folded and stemmed
	Stop    bool   // a function word, which carries no meaning alone
	Common  bool   // too everyday to be a cue; true of every Stop word
	Opens   bool   // first in its sentence
	Follows bool   // nothing but spaces parts it from the word before

	dense      bool // from a script that is written without spaces
	determiner bool // an article or possessive, which a noun tends to follow
}

// maxWord is the longest word, in bytes, that is kept whole.
const maxWord = 64

// Words splits s into words. After them come the parts of its compounds, so that
// "null pointer" finds "NullPointerException". Parts are Common: they are
// searched, and never become cues.
func Words(s string) []Word {
	out := wholeWords(s)
	for _, w := range out {
		for _, part := range compoundParts(w.Text) {
			if p := newWord(part, false, false); !p.Stop && p.Term != w.Term {
				p.Common = true
				out = append(out, p)
			}
		}
	}
	return out
}

func wholeWords(s string) []Word {
	s = norm.NFKC.String(s)
	out := make([]Word, 0, len(s)/5+1)
	opens, follows := true, false
	for tokens := words.FromString(s); tokens.Next(); {
		token := tokens.Value()
		r, _ := utf8.DecodeRuneInString(token)
		switch {
		case isDense(r):
			out = appendDense(out, token, follows)
		case strings.IndexFunc(token, isWordRune) >= 0:
			out = appendSpaced(out, token+codeSuffix(s[tokens.End():]), opens, follows)
		default:
			opens = opens || strings.ContainsAny(token, ".!?\n。:\"“[(*") || unicode.Is(unicode.So, r)
			follows = follows && r == ' '
			continue
		}
		opens, follows = false, true
	}
	return out
}

// Terms returns the terms of the whole words of s in order, without function words.
func Terms(s string) []string {
	all := wholeWords(s)
	terms := make([]string, 0, len(all))
	for _, w := range all {
		if !w.Stop {
			terms = append(terms, w.Term)
		}
	}
	return terms
}

// Fold returns s without differences of case, of width, or of accents on
// Latin, Greek and Cyrillic letters.
func Fold(s string) string {
	if strings.IndexFunc(s, func(r rune) bool { return r >= utf8.RuneSelf }) < 0 {
		return strings.ToLower(s)
	}
	return norm.NFC.String(strings.Map(func(r rune) rune {
		switch {
		case r >= 0x300 && r <= 0x36f:
			return -1
		case r == '’':
			return '\''
		}
		return r
	}, norm.NFKD.String(cases.Fold().String(s))))
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func isDense(r rune) bool {
	return r >= 0xe00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai))
}

// codeSuffix returns the signs that make a name of the word before rest: C++, F#.
func codeSuffix(rest string) string {
	for _, suffix := range []string{"++", "#"} {
		if after, ok := strings.CutPrefix(rest, suffix); ok {
			if r, _ := utf8.DecodeRuneInString(after); !isWordRune(r) {
				return suffix
			}
		}
	}
	return ""
}

// appendSpaced adds a token of a script that is written with spaces. Unicode
// keeps "end.Start", "a:b" and "snake_case" whole, which people mean as two
// words. A dot between digits belongs to its number.
func appendSpaced(out []Word, token string, opens, follows bool) []Word {
	start := 0
	for i := range len(token) + 1 {
		inNumber := i > 0 && i+1 < len(token) && token[i] == '.' && isDigit(token[i-1]) && isDigit(token[i+1])
		if i < len(token) && (inNumber || token[i] != '.' && token[i] != ':' && token[i] != '_') {
			continue
		}
		if i > start {
			out = append(out, newWord(token[start:i], opens, follows))
			follows = false
		}
		start = i + 1
	}
	return out
}

func appendDense(out []Word, token string, follows bool) []Word {
	for _, r := range token {
		char := string(r)
		stop := strings.ContainsRune(denseStops, r) || unicode.Is(unicode.Hiragana, r)
		if n := len(out); follows && n > 0 && out[n-1].dense {
			before := out[n-1]
			pair := before.Text + char
			out = append(out, Word{Text: pair, Term: pair, Common: stop || before.Stop, dense: true})
		}
		out = append(out, Word{Text: char, Term: char, Stop: stop, Common: true, dense: true})
		follows = true
	}
	return out
}

// analysed remembers words, since stemming is most of the cost of tokenising.
// It is emptied when full.
var analysed struct {
	words sync.Map
	count atomic.Int32
}

const maxAnalysed = 50_000

// ForgetWords empties the cache of analysed words, which forgotten text may be in.
func ForgetWords() {
	analysed.words.Clear()
	analysed.count.Store(0)
}

func newWord(token string, opens, follows bool) Word {
	token = Head(token, maxWord)
	known, ok := analysed.words.Load(token)
	if !ok {
		if analysed.count.Add(1) > maxAnalysed {
			ForgetWords()
		}
		token = strings.Clone(token)
		known = analyse(token)
		analysed.words.Store(token, known)
	}
	w := known.(Word)
	w.Opens, w.Follows = opens, follows
	return w
}

func analyse(token string) Word {
	for _, ending := range []string{"'s", "’s", "'S", "’S"} {
		if bare, ok := strings.CutSuffix(token, ending); ok && bare != "" {
			token = bare
		}
	}
	folded := Fold(token)
	w := Word{Text: token, Term: folded, Stop: stopWords[folded], determiner: determiners[folded]}
	if !w.Stop {
		w.Term = stem(plainNumber(folded))
	}
	w.Common = w.Stop || commonWords[folded] || commonTerms[w.Term]
	return w
}

func stem(folded string) string {
	if base, ok := irregular[folded]; ok {
		folded = base
	}
	env := snowballstem.NewEnv(folded)
	english.Stem(env)
	return env.Current()
}
