package embedding

import (
	"context"
	"errors"

	"github.com/recollect/recollect/internal/storage"
)

// Health is what a test of an embedder has found.
type Health struct {
	Model      string // the stamp of its vectors; empty if embeddings are off
	Dimensions int
	Behind     int // spaces in which some contents have no vector with that stamp
}

// Check embeds one query, and looks for the spaces that lack e's vectors.
func Check(ctx context.Context, store storage.Store, e Embedder) (Health, error) {
	if e == nil {
		return Health{}, nil
	}
	vector, err := e.EmbedQuery(ctx, harmless)
	if errors.Is(err, ErrChanged) {
		vector, err = e.EmbedQuery(ctx, harmless)
	}
	health := Health{Model: e.Model(), Dimensions: len(vector)}
	const page = 500
	for after, more := "", true; more && err == nil; {
		var heads []storage.Head
		heads, err = store.Spaces(ctx, "", after, page)
		for _, head := range heads {
			left, err := store.Space(head.Name).Unembedded(ctx, health.Model, 1)
			if err != nil {
				return health, err
			}
			health.Behind, after = health.Behind+len(left), head.Name
		}
		more = len(heads) == page
	}
	return health, err
}
