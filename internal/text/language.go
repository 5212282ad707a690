package text

import (
	"strings"
	"unicode"
)

// NotEnglish reports whether a text is plainly in another language. It goes by
// function words and by letters that English lacks, and in doubt says no.
func NotEnglish(words []Word) bool {
	const fewestSigns, longWithoutAny = 2, 12
	var english, other, plain int
	for _, w := range words {
		switch {
		case w.dense, (w.Opens || !IsName(w.Text)) && strings.ContainsFunc(w.Text, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) }):
			other++
		case otherStopWords[strings.ToLower(w.Text)]:
			other++
		case w.Stop && len(w.Text) > 2: // shorter ones are words of many languages
			english++
		case !w.Common && !strings.ContainsFunc(w.Text, func(r rune) bool { return !unicode.IsLower(r) }):
			plain++
		}
	}
	return other >= fewestSigns && other > english || english == 0 && plain >= longWithoutAny
}
