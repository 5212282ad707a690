package recollect

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/recollect/recollect/graph/neo4j"
	"github.com/recollect/recollect/graph/sqlite"
	"github.com/recollect/recollect/internal/model/embedding"
	"github.com/recollect/recollect/internal/model/llm"
)

// wire builds the parts that the options name. The store comes last, so that
// a mistake in the other settings creates no file.
func (m *Memory) wire(ctx context.Context) (err error) {
	limiter := llm.NewLimiter(m.opts.LLM.RequestsPerMinute)
	if m.distillModel, err = m.openModel(m.opts.LLM.DistillModel, limiter); err != nil {
		return err
	}
	if m.recallModel, err = m.openModel(m.opts.LLM.RecallModel, limiter); err != nil {
		return err
	}
	e := m.opts.Embedder
	embedder := embedding.Config{Spec: e.Source, Model: e.Model, Key: e.Key, Progress: e.Progress}
	if m.embedder, err = embedding.Open(embedder); err != nil {
		return err
	}
	open := sqlite.Open
	if strings.Contains(m.opts.Store, "://") {
		open = neo4j.Open
	}
	if m.store, err = open(ctx, m.opts.Store); err != nil {
		return err
	}
	m.closers = append(m.closers, m.store.Close)
	return m.bindEmbedder(ctx, embedder)
}

func (m *Memory) openModel(override string, limiter *llm.Limiter) (llm.Model, error) {
	o := m.opts.LLM
	name := cmp.Or(override, o.Model)
	if name == "" {
		return nil, nil
	}
	model, err := llm.New(llm.Config{
		Provider: o.Provider, Model: name, URL: o.URL, Key: o.Key, Effort: o.Effort, Headers: o.Headers,
		Timeout: o.Timeout, Limiter: limiter, ContextTokens: o.ContextTokens,
	})
	if err != nil {
		return nil, err
	}
	if m.opts.CacheDir == "" {
		return model, nil
	}
	return llm.Cached(model, filepath.Join(m.opts.CacheDir, "replies"))
}

// bindEmbedder lets the store choose or learn its embedder, and puts the cache in front.
func (m *Memory) bindEmbedder(ctx context.Context, c embedding.Config) (err error) {
	if m.embedder == nil {
		return nil
	}
	if m.embedder, err = embedding.Remember(ctx, m.store, c, m.embedder); err != nil || m.opts.CacheDir == "" {
		return err
	}
	cache, err := embedding.Cached(m.embedder, filepath.Join(m.opts.CacheDir, "embeddings"))
	if err != nil {
		return err
	}
	m.embedder, m.closers = cache, append(m.closers, cache.Close)
	return nil
}

// EmbedderHealth is the stamp and size of an embedder's vectors, and how many spaces lack some.
type EmbedderHealth = embedding.Health

// CheckEmbedder embeds one harmless text, and counts the spaces that await [Memory.Work] for vectors.
func (m *Memory) CheckEmbedder(ctx context.Context) (EmbedderHealth, error) {
	return embedding.Check(ctx, m.store, m.embedder)
}
