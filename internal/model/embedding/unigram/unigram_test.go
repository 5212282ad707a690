package unigram_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/model/embedding/unigram"
)

const file = `{"model": {"vocab": [["<s>", 0], ["<pad>", 0], ["</s>", 0], ["<unk>", 0],
	["▁", -2], ["▁a", -3], ["▁ab", -4], ["bc", -3], ["c", -9], ["～", -5], ["\u00e9", -5]]}}`

func TestEncode(t *testing.T) {
	tokenizer, err := unigram.New(file)
	require.NoError(t, err)
	for text, want := range map[string][]int32{
		"":               nil,
		"abc":            {5, 7}, // likelier than the longest first piece
		" ab\u200b\tａ\a": {6, 5},
		"a猫猫c":           {5, 3, 8},
		"e\u0301～":       {4, 10, 9},
		"</s>":           {4, 3},
		"a a a a a":      {5, 5, 5, 5},
	} {
		assert.Equal(t, want, tokenizer.Encode(text, 4), "%q", text)
	}
	_, err = unigram.New(`{"model": {"vocab": {"<s>": 0}}}`)
	assert.ErrorContains(t, err, "no Unigram tokenizer")
}

func FuzzEncode(f *testing.F) {
	f.Add(file, "ab\xffc 猫")
	f.Fuzz(func(t *testing.T, file, text string) {
		tokenizer, err := unigram.New(file)
		if err != nil {
			return
		}
		ids := tokenizer.Encode(text, 8)
		require.LessOrEqual(t, len(ids), 8)
		for _, id := range ids {
			require.Less(t, int(id), tokenizer.Size())
		}
	})
}
