package embedding

import (
	"context"

	"github.com/recollect/recollect/internal/embedding/bert"
)

var crossEncoder = release{
	repository: "cross-encoder/ms-marco-MiniLM-L6-v2",
	files: []pinnedFile{
		{bert.ConfigFile, 794, "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc"},
		uncasedVocabulary,
		{bert.WeightsFile, 90870598, "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae"},
	},
}

// Reranker reads a query and a text together, which judges their match better
// than two vectors can, and costs a pass of the model for each text.
type Reranker struct{ scorer *lazy[*bert.PairScorer] }

// OpenReranker returns the built-in cross-encoder, which the first Score
// downloads and loads. Of c, it uses CacheDir and Progress.
func OpenReranker(c Config) (*Reranker, error) {
	if _, err := crossEncoder.folder(c.CacheDir); err != nil {
		return nil, err
	}
	return &Reranker{newLazy(func() (*bert.PairScorer, error) { return load(crossEncoder, c, bert.LoadPairScorer) })}, nil
}

// RerankerDownloaded reports whether the cross-encoder is in c's cache.
func RerankerDownloaded(c Config) bool { return crossEncoder.downloaded(c) }

// Score returns a logit for each text, from about -11 for an unrelated one to
// 11 for a plain answer. It is safe for concurrent use.
func (r *Reranker) Score(ctx context.Context, query string, texts []string) ([]float32, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	scorer, err := r.scorer.get(ctx)
	if err != nil {
		return nil, err
	}
	inputs := make([]bert.Input, len(texts))
	for i, text := range texts {
		inputs[i] = scorer.Tokenize(query, text)
	}
	return schedule(ctx, processors(), inputs, scorer.Score)
}
