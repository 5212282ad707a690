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
	if err := m.openEmbedder(); err != nil {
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
	return nil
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

func (m *Memory) openEmbedder() (err error) {
	o := m.opts.Embedder
	m.embedder, err = embedding.Open(embedding.Config{Spec: o.Source, Model: o.Model, Key: o.Key, Progress: o.Progress})
	if err != nil || m.embedder == nil || m.opts.CacheDir == "" {
		return err
	}
	cache, err := embedding.Cached(m.embedder, filepath.Join(m.opts.CacheDir, "embeddings"))
	if err != nil {
		return err
	}
	m.embedder, m.closers = cache, append(m.closers, cache.Close)
	return nil
}
