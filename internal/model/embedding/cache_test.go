package embedding_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/model/embedding"
	"github.com/recollect/recollect/internal/model/embedding/embeddingtest"
)

func cached(t *testing.T, e embedding.Embedder, dir string) *embedding.Cache {
	c, err := embedding.Cached(e, dir)
	require.NoError(t, err)
	t.Cleanup(func() { c.Close() })
	return c
}

func TestCacheEmbedsEachTextOnce(t *testing.T) {
	dir, fake := t.TempDir(), &embeddingtest.Fake{}
	first, second := cached(t, fake, dir), cached(t, fake, dir)
	embed(t, first, "olives", "kayak", "olives")
	texts := []string{"shed", "kayak", "shed", "olives"}
	require.Equal(t, embed(t, &embeddingtest.Fake{}, texts...), embed(t, second, texts...))
	require.Equal(t, 3, fake.Texts())

	content, err := os.ReadFile(filepath.Join(dir, "vectors.db"))
	require.NoError(t, err)
	require.NotContains(t, string(content), "kayak")

	fake.Fail(io.ErrClosedPipe)
	embed(t, first, "shed")
	_, err = first.Embed(t.Context(), []string{"new"})
	require.ErrorIs(t, err, io.ErrClosedPipe)
}

func TestCacheKeepsModelsApart(t *testing.T) {
	dir, other := t.TempDir(), &embeddingtest.Fake{Name: "other"}
	old := embed(t, cached(t, &embeddingtest.Fake{}, dir), "kayak")
	require.NotEqual(t, old, embed(t, cached(t, other, dir), "kayak"))
	require.Equal(t, "other", cached(t, other, dir).Model())
}

func TestCacheWithSeveralWriters(t *testing.T) {
	dir, texts := t.TempDir(), make([]string, 200)
	for i := range texts {
		texts[i] = fmt.Sprint("text ", i)
	}
	var writers sync.WaitGroup
	for w := range 4 {
		c := cached(t, &embeddingtest.Fake{}, dir)
		writers.Go(func() {
			for i := w * 5; i < len(texts); i += 20 {
				_, err := c.Embed(t.Context(), texts[i:i+5])
				assert.NoError(t, err)
			}
		})
	}
	writers.Wait()
	fake := &embeddingtest.Fake{}
	require.Equal(t, embed(t, &embeddingtest.Fake{}, texts...), embed(t, cached(t, fake, dir), texts...))
	require.Zero(t, fake.Texts())
}
