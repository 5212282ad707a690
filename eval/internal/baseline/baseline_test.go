package baseline

import (
	"math"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/eval/internal/dataset"
	"github.com/recollect/recollect/internal/ingest/formats"
	"github.com/recollect/recollect/internal/model/embedding/embeddingtest"
)

// corpusOf makes each text a conversation, a day before the one before it.
func corpusOf(t *testing.T, texts ...string) *Corpus {
	s := &dataset.Sample{Unit: func(conversation, _ string) string { return conversation }}
	for i, text := range texts {
		m := formats.Message{Role: formats.RoleUser, Text: text, Time: time.Date(2024, 3, 20-i, 0, 0, 0, 0, time.UTC)}
		s.History = append(s.History, formats.Batch{Conversation: strconv.Itoa(i), Messages: []formats.Message{m}})
	}
	c := New(s)
	c.IndexTerms()
	require.NoError(t, c.IndexVectors(t.Context(), &embeddingtest.Fake{}))
	return c
}

func TestBM25WorkedExample(t *testing.T) {
	x := NewBM25(3)
	x.Add(0, []string{"oboe"})
	x.Add(1, []string{"oboe", "reed", "reed"})
	x.Add(2, []string{"cello"})
	x.Add(0, []string{"oboe"}) // out of order; the mean length is now 2
	rarity := math.Log(1 + 1.5/2.5)
	assert.InDeltaSlice(t, []float64{rarity * 4.4 / 3.2, rarity * 2.2 / 2.65, 0}, x.Scores([]string{"oboe", "absent"}), 1e-9)
}

func TestRankings(t *testing.T) {
	c := corpusOf(t, "lentil soup", "oboe lessons", "oboe reeds")
	assert.Equal(t, []string{"2", "1"}, c.Units(c.BM25("an oboe reed"), 5))
	fused, err := c.Fusion(t.Context(), "oboe reeds")
	require.NoError(t, err)
	assert.Equal(t, []string{"2", "1", "0"}, c.Units(fused, 5), "vectors rank what shares no term")
	assert.Equal(t, []int{1, 0, 2}, fuse(3, []int{0, 1}, []int{2, 1}), "twice second beats once first")
}

func TestContextKeepsToItsBudgetOldestFirst(t *testing.T) {
	c := corpusOf(t, "oboe reeds", "oboe lessons", "lentil soup")
	full := c.Full()
	require.Len(t, full.Runs, 3)
	assert.Equal(t, "Mon 2024-03-18", full.Runs[0].Date)

	within := c.Within(c.BM25("oboe reeds"), full.Tokens/2)
	require.Len(t, within.Runs, 1)
	assert.Equal(t, "oboe reeds", within.Runs[0].Lines[0].Text)
	assert.LessOrEqual(t, within.Tokens, full.Tokens/2)
}
