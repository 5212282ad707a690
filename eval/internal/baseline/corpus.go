// Package baseline holds the plain retrievers that memory is measured against:
// BM25, flat vectors and their fusion. They work on the same passages, terms and
// embeddings as memory does, so that a difference lies in the method alone.
package baseline

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/recollect/recollect/eval/internal/dataset"
	"github.com/recollect/recollect/eval/internal/metric"
	"github.com/recollect/recollect/internal/ingest/formats"
	"github.com/recollect/recollect/internal/model/embedding"
	"github.com/recollect/recollect/internal/text"
)

// fusionOffset is the usual constant of reciprocal rank fusion.
const fusionOffset = 60

// Corpus is one sample's history. Once indexed, it is safe for concurrent use.
type Corpus struct {
	passages []passage
	units    []string

	byUnit, byPassage BM25
	embedder          embedding.Embedder
	vectors           [][]float32
}

type passage struct {
	formats.Message // with the passage's text
	conversation    string
	unit            int
}

// Ranking is a retriever's result, best first. Recall is scored on its units,
// and a model is shown its passages: a unit may be larger than the whole budget.
type Ranking struct {
	units, passages []int
}

// New cuts a sample into passages.
func New(s *dataset.Sample) *Corpus {
	c, numbers := &Corpus{}, map[string]int{}
	for conversation, m := range s.Messages() {
		if m.Role == formats.RoleSystem {
			continue
		}
		unit := s.Unit(conversation, m.ID)
		if _, ok := numbers[unit]; !ok {
			numbers[unit], c.units = len(c.units), append(c.units, unit)
		}
		for _, m.Text = range text.Passages(m.Text, m.Role == formats.RoleUser) {
			c.passages = append(c.passages, passage{m, conversation, numbers[unit]})
		}
	}
	return c
}

// IndexTerms prepares BM25, over stems without stop words and with the speaker's name.
func (c *Corpus) IndexTerms() {
	c.byUnit, c.byPassage = NewBM25(len(c.units)), NewBM25(len(c.passages))
	for i, p := range c.passages {
		terms := text.Terms(p.Speaker + "\n" + p.Text)
		c.byUnit.Add(p.unit, terms)
		c.byPassage.Add(i, terms)
	}
}

// IndexVectors prepares Vectors.
func (c *Corpus) IndexVectors(ctx context.Context, e embedding.Embedder) error {
	c.embedder = e
	for batch := range slices.Chunk(c.passages, 256) {
		texts := make([]string, len(batch))
		for i, p := range batch {
			texts[i] = text.Gist(p.Text)
		}
		vectors, err := e.Embed(ctx, texts)
		if err != nil {
			return fmt.Errorf("embed the passages: %w", err)
		}
		c.vectors = append(c.vectors, vectors...)
	}
	return nil
}

// BM25 ranks whole units, and passages, by the question's terms.
func (c *Corpus) BM25(question string) Ranking {
	terms := text.Terms(question)
	return Ranking{units: rank(c.byUnit.Scores(terms)), passages: rank(c.byPassage.Scores(terms))}
}

// Vectors ranks passages by cosine, and a unit by its best passage.
func (c *Corpus) Vectors(ctx context.Context, question string) (Ranking, error) {
	asked, err := c.embedder.EmbedQuery(ctx, text.Gist(question))
	if err != nil {
		return Ranking{}, fmt.Errorf("embed the question: %w", err)
	}
	units, passages := make([]float64, len(c.units)), make([]float64, len(c.passages))
	for i, v := range c.vectors {
		cosine := float32(0)
		for j := range min(len(v), len(asked)) {
			cosine += v[j] * asked[j]
		}
		passages[i] = 2 + float64(cosine) // above 0, so that all are ranked
		units[c.passages[i].unit] = max(units[c.passages[i].unit], passages[i])
	}
	return Ranking{units: rank(units), passages: rank(passages)}, nil
}

// Fusion merges BM25 and Vectors by reciprocal rank.
func (c *Corpus) Fusion(ctx context.Context, question string) (Ranking, error) {
	a := c.BM25(question)
	b, err := c.Vectors(ctx, question)
	return Ranking{units: fuse(len(c.units), a.units, b.units), passages: fuse(len(c.passages), a.passages, b.passages)}, err
}

// Units returns the first k units of a ranking.
func (c *Corpus) Units(r Ranking, k int) []string {
	names := make([]string, min(k, len(r.units)))
	for i := range names {
		names[i] = c.units[r.units[i]]
	}
	return names
}

// Items returns the first k passages of a ranking.
func (c *Corpus) Items(r Ranking, k int) []metric.Item {
	items := make([]metric.Item, min(k, len(r.passages)))
	for i := range items {
		p := c.passages[r.passages[i]]
		items[i] = metric.NewItem(p.Text, c.units[p.unit])
	}
	return items
}

func fuse(size int, rankings ...[]int) []int {
	scores := make([]float64, size)
	for _, ranking := range rankings {
		for place, i := range ranking {
			scores[i] += 1 / float64(fusionOffset+place+1)
		}
	}
	return rank(scores)
}

// rank returns the indexes of the scores above 0, best first, and the earlier of equals.
func rank(scores []float64) (order []int) {
	for i, score := range scores {
		if score > 0 {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
	return order
}
