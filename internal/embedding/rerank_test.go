package embedding_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/embedding"
	"github.com/recollect/recollect/internal/embedding/embeddingtest"
	"github.com/recollect/recollect/internal/testenv"
)

func reranker(t testing.TB) *embedding.Reranker {
	if !embedding.RerankerDownloaded(embedding.Config{}) && !embeddingtest.MayDownload() {
		testenv.Missing(t, "the reranking model; set RECOLLECT_TEST_DOWNLOAD=1 to download it (91 MB)")
	}
	r, err := embedding.OpenReranker(embedding.Config{})
	require.NoError(t, err)
	return r
}

func TestRerankerMatchesSentenceTransformers(t *testing.T) {
	r := reranker(t)
	scores, err := r.Score(t.Context(), "Where is the kayak?",
		[]string{"The kayak is in the shed.", "I like olives.", "Das Kajak steht in Köln."})
	require.NoError(t, err)
	require.InDeltaSlice(t, []float32{7.514, -11.321, -9.624}, scores, 0.02)

	long := strings.Repeat("kayak ", 600)
	scores, err = r.Score(t.Context(), long, []string{long, long + "shed"})
	require.NoError(t, err)
	require.Equal(t, scores[0], scores[1], "both are cut at the same place")
}

func BenchmarkRerank30(b *testing.B) {
	r, texts := reranker(b), slices.Repeat([]string{strings.Repeat(question, 3)}, 30)
	for b.Loop() {
		_, err := r.Score(b.Context(), question, texts)
		require.NoError(b, err)
	}
}
