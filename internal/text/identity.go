package text

import (
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// FoldCase returns s without differences of case or of width. Accents stay.
func FoldCase(s string) string { return norm.NFKC.String(cases.Fold().String(norm.NFKC.String(s))) }

// Identity returns what two spellings of one name have in common. It evens out
// case, punctuation and a leading "the", and nothing more: a search may take
// Nicola for Nicolas, or Dũng for Dung, but they are different people.
func Identity(name string) string {
	words := strings.FieldsFunc(FoldCase(name), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsPunct(r) && r != '#' || unicode.Is(unicode.Cf, r)
	})
	if len(words) > 1 && words[0] == "the" {
		words = words[1:]
	}
	return strings.Join(words, " ")
}
