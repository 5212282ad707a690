package wordpiece_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/model/embedding/wordpiece"
)

var pieces = strings.Fields("[UNK] [CLS] [SEP] play ##ing ##i ##s koln cafe 猫 狗 , $ [ ] sep a ##a ᄒ ##ᅡ —")

func tokenizer(t testing.TB) *wordpiece.Tokenizer {
	tok, err := wordpiece.New(strings.Join(pieces, "\r\n"))
	require.NoError(t, err)
	return tok
}

func TestEncode(t *testing.T) {
	tok := tokenizer(t)
	for text, want := range map[string]string{
		" \t\n":                  "",
		"Playing plays":          "play ##ing play ##s",
		"play playx":             "play [UNK]",
		"KÖLN,cafe\u0301":        "koln , cafe",
		"a猫狗a":                   "a 猫 狗 a",
		"하":                      "ᄒ ##ᅡ",
		"$a—a\u00a0a":            "$ a — a a",
		"pl\u200ba\x00y\xff":     "play",
		"a 😀 a😀":                 "a [UNK] [UNK]",
		"[SEP]":                  "[ sep ]",
		strings.Repeat("a", 100): "a" + strings.Repeat(" ##a", 99),
		strings.Repeat("a", 101): "[UNK]",
	} {
		var got []string
		for _, id := range tok.Encode(text, 200) {
			got = append(got, pieces[id])
		}
		require.Equal(t, want, strings.Join(got, " "), "%q", text)
	}
}

func TestVocabularyNeedsControlTokens(t *testing.T) {
	_, err := wordpiece.New("[UNK]\n[CLS]\n")
	require.ErrorContains(t, err, "[SEP]")
}

func FuzzEncode(f *testing.F) {
	f.Add("Playing in KÖLN, 猫 [CLS] \xff", uint8(2))
	f.Add("하 a", uint8(0))
	tok := tokenizer(f)
	f.Fuzz(func(t *testing.T, text string, limit uint8) {
		const unlimited = 1 << 30
		all := tok.Encode(text, unlimited)
		for _, id := range all {
			start, end := tok.Marks()
			require.NotContains(t, []int32{start, end}, id)
			require.Less(t, int(id), tok.Size())
		}
		require.Equal(t, all[:min(len(all), int(limit))], tok.Encode(text, int(limit)))
		require.Equal(t, append(all, all...), tok.Encode(text+" "+text, unlimited))
	})
}
