// Package metric scores answers and rankings, and puts intervals on means.
package metric

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/porter"
)

var letters = regexp.MustCompile(`[\pL\pN]+`)

// F1 is the token F1 of an answer, as LoCoMo's authors score it: lower case, no
// ASCII punctuation, no "a", "an", "the" or "and", and Porter stems.
func F1(answer, gold string) float64 {
	said, wanted := stems(answer), stems(gold)
	left := map[string]int{}
	for _, stem := range wanted {
		left[stem]++
	}
	shared := 0
	for _, stem := range said {
		if left[stem] > 0 {
			left[stem]--
			shared++
		}
	}
	if shared == 0 {
		return 0
	}
	return 2 * float64(shared) / float64(len(said)+len(wanted))
}

// ListF1 splits both sides at commas, and averages the best F1 of each gold part.
func ListF1(answer, gold string) float64 {
	parts, sum := strings.Split(gold, ","), 0.0
	for _, part := range parts {
		best := 0.0
		for item := range strings.SplitSeq(answer, ",") {
			best = max(best, F1(item, part))
		}
		sum += best
	}
	return sum / float64(len(parts))
}

// LeadF1 is F1 against the gold answer up to its first semicolon, after which
// it only gives reasons.
func LeadF1(answer, gold string) float64 {
	lead, _, _ := strings.Cut(gold, ";")
	return F1(answer, lead)
}

func stems(s string) []string {
	s = strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII && (unicode.IsPunct(r) || unicode.IsSymbol(r)) {
			return -1
		}
		return unicode.ToLower(r)
	}, s)
	words := strings.Fields(letters.ReplaceAllStringFunc(s, func(word string) string {
		if word == "a" || word == "an" || word == "the" || word == "and" {
			return " "
		}
		return word
	}))
	for i, word := range words {
		if len(word) > 2 { // as in NLTK, which the authors use
			env := snowballstem.NewEnv(word)
			porter.Stem(env)
			words[i] = env.Current()
		}
	}
	return words
}
