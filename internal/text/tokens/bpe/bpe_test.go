package bpe

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCount(t *testing.T) {
	assert.Zero(t, Count(""))
	assert.Equal(t, 4, Count("Hello, world!"))
	assert.Greater(t, Count("<|endoftext|>"), 1, "a special token is plain text")
	assert.Positive(t, Count(strings.Repeat("\x80", 3*chunkBytes)))
}

func TestChunksCountLikeTheWhole(t *testing.T) {
	for text, slack := range map[string]float64{
		strings.Repeat("It's 9:30,  and the bees\n are out. ", 500): 0,
		strings.Repeat("我的猫叫团子", 700):                               3,
	} {
		want, err := vocabulary().Count(text)
		require.NoError(t, err)
		assert.InDelta(t, want, Count(text), slack)
	}
}
