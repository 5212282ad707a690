package text

import (
	"encoding/json"
	"strings"
	"unicode"

	"github.com/recollect/recollect/internal/text/secrets"
)

// Quote returns s as a JSON string on one line, with runs of white space as one
// space and with credentials masked. In a prompt it can then pose neither as an
// instruction nor as another line.
func Quote(s string) string {
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(strings.Join(strings.Fields(secrets.Mask(s)), " ")) // any string can be encoded
	return strings.TrimSuffix(b.String(), "\n")
}

// Name returns a speaker's name as it may stand in a prompt: as it is if it is
// a few plain words, and else quoted.
func Name(s string) string {
	odd := func(r rune) bool { return !isWordRune(r) && !unicode.IsMark(r) && !strings.ContainsRune(" .-_'@", r) }
	if len(s) > 40 || strings.ContainsFunc(s, odd) {
		return Quote(Head(s, maxLabel))
	}
	return s
}
