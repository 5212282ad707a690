package embedding

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Cache is an Embedder that keeps another's vectors on disk, for evaluations.
// It holds hashes and no text, but nothing is ever removed from it: do not put
// it in front of memory that must be able to forget. Several processes may
// share its folder.
type Cache struct {
	inner Embedder
	log   *vectorLog
}

// Cached puts a cache in dir, which has a file for each model, in front of e.
func Cached(e Embedder, dir string) (*Cache, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("opening the embedding cache: %w", err)
	}
	model := sha256.Sum256([]byte(e.Model()))
	log, err := openVectorLog(filepath.Join(dir, fmt.Sprintf("%x.vectors", model[:8])))
	if err != nil {
		return nil, fmt.Errorf("opening the embedding cache: %w", err)
	}
	return &Cache{e, log}, nil
}

// Model returns the stamp of the Embedder behind the cache.
func (c *Cache) Model() string { return c.inner.Model() }

// Embed computes only the vectors that the cache lacks, each once.
func (c *Cache) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	keys := make([]cacheKey, len(texts))
	for i, text := range texts {
		sum := sha256.Sum256([]byte(c.Model() + "\x00" + text))
		keys[i] = cacheKey(sum[:])
	}
	vectors, err := c.log.get(keys)
	if err != nil {
		return nil, fmt.Errorf("reading the embedding cache: %w", err)
	}
	var (
		newKeys  []cacheKey
		newTexts []string
		place    = map[cacheKey]int{}
	)
	for i, key := range keys {
		if _, seen := place[key]; vectors[i] == nil && !seen {
			place[key] = len(newKeys)
			newKeys, newTexts = append(newKeys, key), append(newTexts, texts[i])
		}
	}
	if len(newKeys) == 0 {
		return vectors, nil
	}
	fresh, err := c.inner.Embed(ctx, newTexts)
	if err != nil {
		return nil, err
	}
	if err := c.log.put(newKeys, fresh); err != nil {
		return nil, fmt.Errorf("writing the embedding cache: %w", err)
	}
	for i, key := range keys {
		if vectors[i] == nil {
			vectors[i] = slices.Clone(fresh[place[key]])
		}
	}
	return vectors, nil
}

// Close releases the cache's file.
func (c *Cache) Close() error { return c.log.file.Close() }
