package embedding_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/model/embedding"
	"github.com/recollect/recollect/internal/model/embedding/embeddingtest"
)

const question = "When did Ada move to the town by the lake?"

func embed(t testing.TB, e embedding.Embedder, texts ...string) [][]float32 {
	t.Helper()
	vectors, err := e.Embed(t.Context(), texts)
	require.NoError(t, err)
	require.Len(t, vectors, len(texts))
	return vectors
}

func builtInFolder(t testing.TB) string {
	embeddingtest.Real(t)
	cache, err := os.UserCacheDir()
	require.NoError(t, err)
	return filepath.Join(cache, "recollect", "models", "all-MiniLM-L6-v2")
}

func TestBuiltInMatchesSentenceTransformers(t *testing.T) {
	e := embeddingtest.Real(t)
	// The first values of the vectors that sentence-transformers gives.
	for text, want := range map[string][]float32{
		"":                          {-0.1188, 0.0483, -0.0025, -0.0110, 0.0520, 0.0103},
		"The kayak is in the shed.": {-0.0073, 0.0552, 0.0422, 0.0392, 0.0616, -0.0162},
		"Crème brûlée in KÖLN":      {0.0400, -0.0122, 0.0099, -0.0088, -0.0365, 0.0434},
		"我的猫叫团子":                    {-0.0288, 0.0492, 0.0712, -0.0120, 0.0152, 0.0044},
		"Great news 🎉👍🏽":            {0.0389, 0.0565, 0.0764, 0.0341, 0.0055, 0.0057},

		strings.Repeat("the tide turns ", 200) + "dogs": {-0.0812, -0.0033, 0.0269, 0.0038, -0.0846, 0.0639},
	} {
		require.InDeltaSlice(t, want, embed(t, e, text)[0][:len(want)], 4e-4, "%.30q", text)
	}
}

func TestMultilingualMatchesItsReference(t *testing.T) {
	e := embeddingtest.BuiltIn(t, "multilingual")
	// The first values from Hugging Face's tokenizer and a float32 pass in NumPy.
	for text, want := range map[string][]float32{
		"The kayak is in the shed.": {0.0563, 0.0603, -0.0054, -0.0648, 0.0146, -0.0648},
		"Crème brûlée in KÖLN":      {-0.0560, 0.1189, -0.0335, 0.1004, 0.0214, -0.0233},
		"我的猫叫团子":                    {0.0802, -0.0617, 0.0335, 0.0982, -0.0623, -0.0585},
		"Привет, мир 🎉":             {0.0414, 0.0595, 0.0743, 0.0230, -0.0306, -0.0112},

		strings.Repeat("the tide turns ", 200) + "dogs": {0.0339, -0.0096, 0.1162, 0.0294, -0.0459, 0.0068},
	} {
		require.InDeltaSlice(t, want, embed(t, e, text)[0][:len(want)], 4e-4, "%.30q", text)
	}
	copied, err := embedding.Open(embedding.Config{Spec: filepath.Join(builtInFolder(t), "..", filepath.Base(e.Model()))})
	require.NoError(t, err)
	require.Equal(t, e.Model(), copied.Model())
}

func TestVectorDependsOnItsTextAlone(t *testing.T) {
	e := embeddingtest.Real(t)
	var texts []string
	for n := range 20 {
		texts = append(texts, strings.Repeat("tide ", n*7%20))
	}
	for i, got := range embed(t, e, texts...) {
		require.Equal(t, embed(t, e, texts[i])[0], got)
	}
}

func TestCopyOfBuiltInSharesItsStamp(t *testing.T) {
	e, err := embedding.Open(embedding.Config{Spec: builtInFolder(t)})
	require.NoError(t, err)
	require.Equal(t, embeddingtest.Real(t).Model(), e.Model())
	require.Equal(t, embed(t, embeddingtest.Real(t), question), embed(t, e, question))
}

func TestOpen(t *testing.T) {
	e, err := embedding.Open(embedding.Config{Spec: "none"})
	require.NoError(t, err)
	require.Nil(t, e)

	c := embedding.Config{CacheDir: t.TempDir()}
	e, err = embedding.Open(c)
	require.NoError(t, err)
	require.Equal(t, "sentence-transformers/all-MiniLM-L6-v2", e.Model())
	require.False(t, embedding.Downloaded(c))

	for spec, want := range map[string]string{
		"lcoal": "must be local, multilingual, none", "ftp://127.0.0.1": "not an http", "http://127.0.0.1/v1": "RECOLLECT_EMBEDDER_MODEL",
	} {
		_, err := embedding.Open(embedding.Config{Spec: spec})
		require.ErrorContains(t, err, want)
	}
}

func BenchmarkQuestion(b *testing.B) {
	e := embeddingtest.Real(b)
	for b.Loop() {
		embed(b, e, question)
	}
}

func BenchmarkQuestionDuringBatch(b *testing.B) {
	e, ctx, done := embeddingtest.Real(b), b.Context(), make(chan struct{})
	b.Cleanup(func() { <-done })
	go func() {
		defer close(done)
		for ctx.Err() == nil {
			_, _ = e.Embed(ctx, slices.Repeat([]string{strings.Repeat(question, 10)}, 64))
		}
	}()
	for b.Loop() {
		embed(b, e, question)
	}
}

func BenchmarkBatch(b *testing.B) {
	e, texts := embeddingtest.Real(b), slices.Repeat([]string{strings.Repeat(question, 3)}, 64)
	for b.Loop() {
		embed(b, e, texts...)
	}
	b.ReportMetric(float64(b.N*len(texts))/b.Elapsed().Seconds(), "texts/s")
}

func BenchmarkLoad(b *testing.B) {
	embeddingtest.Real(b)
	for b.Loop() {
		e, err := embedding.Open(embedding.Config{})
		require.NoError(b, err)
		embed(b, e, "")
	}
}
