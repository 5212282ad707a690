package text

import (
	"regexp"
	"strings"
	"unicode"
)

var (
	version       = regexp.MustCompile(`^v\d+\.\d`)
	groupedNumber = regexp.MustCompile(`^\d{1,3}([,']\d{2,3})*[,']\d{3}(\.\d+)?$`)
	ordinal       = regexp.MustCompile(`^\d+(st|nd|rd|th)$`)
	// numberAndWord matches "500mg" and "python3.11", and not a hash such as "3fa9c1".
	numberAndWord = regexp.MustCompile(`^(\d[\d.,]*)(\pL+)$|^(\pL{2,})(\d[\d.]*)$`)
	// numberInName matches "base64Encode" and "S3Bucket".
	numberInName = regexp.MustCompile(`^\pL+\d{1,3}(\p{Lu}\p{Ll}{2,})+$`)
	// elided matches a French or Italian word behind its article: "l'aquarelle", "dell'arte".
	elided = regexp.MustCompile(`^(?i:[ldj]|qu|un|[dn]ell|all)['’](\pL{3,})`)
)

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// plainNumber gives the spellings of a number one term: "v2.49.1" is "2.49.1",
// "1,250.00" is "1250" and "14th" is "14". Other words are returned as they are.
func plainNumber(word string) string {
	switch {
	case version.MatchString(word):
		return word[1:]
	case ordinal.MatchString(word):
		return word[:len(word)-2]
	case groupedNumber.MatchString(word):
		word = strings.NewReplacer(",", "", "'", "").Replace(word)
	}
	if whole, ok := strings.CutSuffix(word, ".00"); ok && whole != "" && !strings.Contains(whole, ".") {
		return whole
	}
	return word
}

// compoundParts splits a word where its case changes, a number meets letters or an
// article ends. It returns nil for an ordinary word.
func compoundParts(word string) []string {
	if strings.ContainsAny(word, "'’") && elided.MatchString(word) {
		return elided.FindStringSubmatch(word)[1:]
	}
	if strings.ContainsAny(word, "0123456789") && !numberInName.MatchString(word) {
		if m := numberAndWord.FindStringSubmatch(word); m != nil && !ordinal.MatchString(word) {
			return []string{m[1] + m[3], m[2] + m[4]}
		}
		return nil
	}
	var (
		parts            []string
		start, lastAt    int
		beforeLast, last rune
	)
	for i, r := range word {
		switch {
		case unicode.IsUpper(r) && (unicode.IsLower(last) || unicode.IsDigit(last)): // null|Pointer
			parts, start = append(parts, word[start:i]), i
		case unicode.IsLower(r) && unicode.IsUpper(last) && unicode.IsUpper(beforeLast) && word[i:] != "s": // HTTP|Server, but URLs
			parts, start = append(parts, word[start:lastAt]), lastAt
		}
		beforeLast, last, lastAt = last, r, i
	}
	if parts == nil {
		return nil
	}
	return append(parts, word[start:])
}
