package distill

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger/passage"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/search/vec"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
)

const (
	nameWords      = 3  // as in any tag
	nameCandidates = 16 // keywords of a group that are weighed by their meaning
	nameSources    = 3  // passages that are kept on record for each word of a name
)

// keyword is a word that may name a group.
type keyword struct {
	word    string
	term    index.Hash
	holders []graph.ID // the members that spell it so
	score   float64
}

// nameGroup names a group by its best keywords, "flour, sacks, rye", and returns
// the passages that each is taken from.
func nameGroup(keywords []*keyword) (graph.Label, [][]graph.ID) {
	var words []string
	var sources [][]graph.ID
	for _, k := range best(keywords, nameWords) {
		words, sources = append(words, k.word), append(sources, k.holders[max(0, len(k.holders)-nameSources):])
	}
	return text.Tag(cmp.Or(strings.Join(words, ", "), "small talk")), sources
}

// keywordsOf returns the words that many of a group's members hold and few other
// passages do. The members are from a sample, which is a share of the space.
func keywordsOf(view *index.View, members []storage.Content, share float64) []*keyword {
	var keywords []*keyword
	byWord, inside := map[string]*keyword{}, map[index.Hash]float64{}
	for _, m := range members {
		for _, w := range text.Keywords(m.Text) {
			word, term := strings.ToLower(w.Text), index.HashOf(w.Term)
			if byWord[word] == nil {
				byWord[word] = &keyword{word: word, term: term}
				keywords = append(keywords, byWord[word])
			}
			byWord[word].holders = append(byWord[word].holders, m.ID)
			inside[term]++
		}
	}
	// Each term goes by its commonest spelling.
	slices.SortStableFunc(keywords, func(a, b *keyword) int { return len(b.holders) - len(a.holders) })
	for _, k := range keywords {
		if n := inside[k.term]; n > 0 && k.word != passage.Unsorted.Name {
			k.score = n * n / (max(n, share*float64(view.Frequency(k.term))) + 2)
		}
		delete(inside, k.term)
	}
	return best(keywords, nameCandidates)
}

// weighByMeaning favours the keywords whose vectors are near those of the group's
// members: "dosage" rather than "doubled".
func (t *task) weighByMeaning(ctx context.Context, view *index.View, members []storage.Content, keywords []*keyword) error {
	if t.cfg.Embedder == nil || len(keywords) <= nameWords {
		return nil
	}
	words := make([]string, len(keywords))
	for i, k := range keywords {
		words[i] = k.word
	}
	vectors, err := t.cfg.Embedder.Embed(ctx, words)
	if err != nil {
		return fmt.Errorf("embed: %w", err)
	}
	for i, k := range keywords {
		word, sum := vec.Pack(vectors[i]), 0.0
		for _, m := range members {
			sum += float64(view.Cosine(word, view.Find(m.ID)))
		}
		k.score = math.Sqrt(k.score) * max(0.01, sum/float64(len(members)))
	}
	return nil
}

// best returns up to n keywords that have a score, the highest first.
func best(keywords []*keyword, n int) []*keyword {
	keywords = slices.DeleteFunc(keywords, func(k *keyword) bool { return k.score == 0 })
	slices.SortStableFunc(keywords, func(a, b *keyword) int { return cmp.Compare(b.score, a.score) })
	return keywords[:min(len(keywords), n)]
}
