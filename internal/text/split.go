package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/recollect/recollect/internal/text/secrets"
)

const (
	// personPassage is the most bytes of a person's words in one passage.
	personPassage = 600
	// machinePassage is the same for assistants and tools, which say far more
	// for each thing worth finding.
	machinePassage = 1500
	// gistBytes is about the 128 word pieces that small embedding models are
	// trained on. Text past it dilutes a vector more than it informs it.
	gistBytes = 600
)

// Passages cuts a message into parts of similar size, at paragraph, sentence
// or word boundaries where there are any. Blank text has no passages. Credentials
// are masked first, so no passage, cue or tag holds a piece of one.
func Passages(s string, byPerson bool) []string {
	limit := machinePassage
	if byPerson {
		limit = personPassage
	}
	var parts []string
	for s = strings.TrimSpace(secrets.Mask(s)); s != ""; {
		size := len(s)
		if size > limit {
			// Aim a little above an even share, so that no crumb is left over.
			even := size / ((size + limit - 1) / limit)
			size = boundary(s, min(limit, even+even/4))
		}
		parts = append(parts, strings.TrimSpace(s[:size]))
		s = strings.TrimSpace(s[size:])
	}
	return parts
}

// Gist returns the opening of s that its vector is made from, with credentials masked.
func Gist(s string) string { return Head(secrets.Mask(s), gistBytes) }

// Head returns at most limit bytes from the start of s, ending at a boundary.
func Head(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return strings.TrimRightFunc(s[:boundary(s, limit)], unicode.IsSpace)
}

// boundary returns the best place to cut s, which is longer than limit, in the
// second half of its first limit bytes.
func boundary(s string, limit int) int {
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	if limit == 0 { // not UTF-8, or no room for one character
		_, size := utf8.DecodeRuneInString(s)
		return size
	}
	for _, marks := range [][]string{{"\n\n"}, {"\n", ". ", "! ", "? ", "。", "！", "？"}, {" "}} {
		best := 0
		for _, mark := range marks {
			if i := strings.LastIndex(s[:limit], mark); i >= limit/2 {
				best = max(best, i+len(mark))
			}
		}
		if best > 0 {
			return best
		}
	}
	return limit
}
