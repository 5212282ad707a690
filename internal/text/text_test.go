package text_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/internal/text/secrets"
)

// Terms are stored, so these are part of the storage format.
func TestTerms(t *testing.T) {
	for s, want := range map[string]string{
		"My sister’s children went running": "sister child go run",
		"KÖLN, Köln and Ko\u0308ln":         "koln koln koln",
		"Straße ＡＢＣ":                        "strass abc",
		"C++ or C# at 3.5":                  "c++ c# 3.5",
		"done.Next x:y snake_case":          "done next x y snake case",
		"我的猫叫团子":                            "我的 的猫 猫 猫叫 叫 叫团 团 团子 子",
		"* AND \x00 \xff 🙂":                 "",
	} {
		assert.Equal(t, want, strings.Join(text.Terms(s), " "), s)
	}
}

func TestAWordIsFoundInAnotherForm(t *testing.T) {
	finds := func(query, stored string) bool {
		terms := map[string]bool{}
		for _, w := range text.Words(stored) {
			terms[w.Term] = true
		}
		return !slices.ContainsFunc(text.Terms(query), func(term string) bool { return !terms[term] })
	}
	for query, stored := range map[string]string{
		"v2.49.1": "2.49.1", "3.0.7": "V3.0.7", "1250": "$1,250", "1,250": "1250.00", "125000": "₹1,25,000", "3.11": "python3.11",
		"null pointer": "NullPointerException", "http server": "HTTPServer", "github": "GitHub", "500 mg": "500mg", "14": "the 14th",
	} {
		assert.True(t, finds(query, stored), "%s in %s", query, stored)
	}
	for query, stored := range map[string]string{"2.49.1": "v2.49.0", "250": "1,250", "35": "3,5", "2": "2.0.0", "9": "3fa9c1"} {
		assert.False(t, finds(query, stored), "%s in %s", query, stored)
	}
}

func TestWordsThatNameSomethingAreCues(t *testing.T) {
	for _, word := range []string{"photography", "picture", "interest", "import", "provider", "course", "shares"} {
		assert.Contains(t, text.Cues("It is about the "+word, 3), text.Cue(word))
	}
}

func TestCueSpellings(t *testing.T) {
	for a, b := range map[string]string{"Dogs": "the dog", "KÖLN": "koln", "Ada's": "Ada", "New  York": "new york", "GitHub": "github"} {
		assert.Equal(t, text.Cue(a).ID, text.Cue(b).ID, a)
	}
	for a, b := range map[string]string{"Gate 14": "Gate 15", "Romana": "Romania", "C++": "C"} {
		assert.NotEqual(t, text.Cue(a).ID, text.Cue(b).ID, a)
	}
	assert.Zero(t, text.Cue(" ?! "))
	assert.Zero(t, text.Tag("--"))
	assert.Equal(t, "a very long", text.Tag("A very_long  tag").Name)
}

func TestCuesByRule(t *testing.T) {
	var names []string
	for _, cue := range text.Cues("Wow, thanks! I really flew to New Delhi from Gate 14 with my oboe.", 6) {
		names = append(names, cue.Name)
		assert.Equal(t, text.Cue(cue.Name).ID, cue.ID, "a cue is found by its name")
	}
	assert.Equal(t, []string{"New Delhi", "Gate 14", "Delhi", "Gate", "oboe", "flew"}, names)
	assert.Contains(t, text.Cues("我的猫叫团子", 5), text.Cue("团子"))
}

func TestKeywords(t *testing.T) {
	var words []string
	for _, w := range text.Keywords("I joined a class on pottery, and the pottery is lovely.") {
		words = append(words, w.Text)
	}
	assert.Equal(t, []string{"pottery", "class", "joined"}, words)
	assert.Empty(t, text.Keywords("Thanks, bye!"))
}

func FuzzText(f *testing.F) {
	for _, seed := range []string{"", "Gate 14's C++", strings.Repeat("猫。", 400), strings.Repeat("A line. ", 300), "\xff\u0301_.:", strings.Repeat("\x80", 700)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		parts := text.Passages(s, true)
		for _, p := range parts {
			require.NotEmpty(t, p)
			require.LessOrEqual(t, len(p), 600)
			require.True(t, utf8.ValidString(p) || !utf8.ValidString(s))
		}
		if utf8.ValidString(s) {
			squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
			require.Equal(t, squeeze(secrets.Mask(s)), squeeze(strings.Join(parts, "")), "passages lose nothing")
		}
		seen := map[string]bool{}
		for _, cue := range text.Cues(s, 8) {
			require.False(t, seen[string(cue.ID)], "cue %q twice", cue.Name)
			require.True(t, utf8.ValidString(cue.Name) || !utf8.ValidString(s))
			seen[string(cue.ID)] = true
		}
		require.NotContains(t, text.Quote(s)+text.Name(s), "\n")
	})
}

func TestAWordIsFoundInsideAnIdentifierOrBehindAnArticle(t *testing.T) {
	for whole, part := range map[string]string{"base64Encode": "encode", "getS3Bucket": "bucket", "l’aquarelle": "aquarelle", "dell'arte": "arte"} {
		var terms []string
		for _, w := range text.Words(whole) {
			terms = append(terms, w.Term)
		}
		assert.Contains(t, terms, text.Terms(part)[0], whole)
	}
	assert.Len(t, text.Words("3fA9c1 I'll"), 2)
}
