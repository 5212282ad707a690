package distill_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/model/embedding"
	"github.com/recollect/recollect/internal/model/embedding/embeddingtest"
)

// limited embeds so many texts and no more, and cannot embed one about a kazoo.
type limited struct {
	embeddingtest.Fake
	most int
}

func (l *limited) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	if l.Texts()+len(texts) > l.most {
		return nil, embedding.ErrUnavailable
	}
	vectors, err := l.Fake.Embed(ctx, texts)
	if i := slices.IndexFunc(texts, func(s string) bool { return strings.Contains(s, "kazoo") }); i >= 0 && err == nil {
		clear(vectors[i])
	}
	return vectors, err
}

func TestVectorsAreStoredAsTheyComeAndOneBadTextEndsNoJob(t *testing.T) {
	eachStore(t, func(r *rig) {
		embedder := &limited{most: 100}
		r.cfg.Model, r.cfg.Embedder = nil, embedder
		r.add("c", append(trips(129), ada("2023-03-11", "I bought a kazoo."))...)
		first := r.work()
		assert.Equal(r, 96, first.Embedded)

		embedder.most = 1000
		second := r.work()
		assert.Equal(r, 34, second.Embedded)
		assert.Contains(r, strings.Join(append(first.Warnings, second.Warnings...), "\n"), "cannot embed passage")
		require.Zero(r, r.status().Pending)
	})
}
