package rank

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/text"
)

// termSet has a bit for each of a question's terms.
type termSet uint64

// matchTerms scores contents, and whole conversations, by BM25.
func (m *Match) matchTerms() {
	v := m.view
	m.holds, m.lexical = make([]termSet, v.Len()), make([]float32, v.Len())
	m.measureConversations()
	meanLength := float32(v.MeanLength())
	counts := make([]float32, len(m.conversations))
	for i, weight := range m.weighTerms() {
		clear(counts)
		v.Postings(m.terms[i].hash, func(ref index.Ref, n int) {
			m.holds[ref] |= 1 << i
			m.lexical[ref] += weight * bm25(float32(n), float32(v.Doc(ref).Length)/meanLength, lengthNorm)
			if c := v.Thread(ref); c >= 0 {
				counts[c] += float32(n)
			}
		})
		m.addTermToConversations(m.terms[i], counts)
	}
	scale(m.lexical, func(f *float32) *float32 { return f })
	scale(m.conversations, func(c *conversation) *float32 { return &c.lexical })
}

// weighTerms keeps the rarest of the question's terms that the space holds, and
// returns their weights.
func (m *Match) weighTerms() (weights []float32) {
	var total float32
	rarity := map[index.Hash]float32{}
	m.terms = slices.DeleteFunc(m.terms, func(t term) bool {
		frequency := m.view.Frequency(t.hash)
		if rarity[t.hash] = t.weight() * float32(m.view.Rarity(max(1, frequency))); frequency == 0 {
			total += rarity[t.hash]
		}
		return frequency == 0
	})
	slices.SortStableFunc(m.terms, func(a, b term) int { return cmp.Compare(rarity[b.hash], rarity[a.hash]) })
	m.terms = m.terms[:min(len(m.terms), maxTerms)]
	for _, t := range m.terms {
		weights, total = append(weights, rarity[t.hash]), total+rarity[t.hash]
	}
	for _, w := range weights {
		m.share = append(m.share, w/total)
	}
	return weights
}

// addTermToConversations scores one term, given its count in each conversation.
func (m *Match) addTermToConversations(t term, counts []float32) {
	var all, holding, total float32
	for i, c := range m.conversations {
		all, holding, total = all+is(c.length > 0), holding+is(counts[i] > 0), total+c.length
	}
	rarity := t.weight() * float32(math.Log(float64(1+(all-holding+0.5)/(holding+0.5))))
	for i, n := range counts {
		if c := &m.conversations[i]; n > 0 {
			c.lexical += rarity * bm25(n, c.length*all/total, conversationLengthNorm)
		}
	}
}

func bm25(count, relativeLength, norm float32) float32 {
	return count * (saturation + 1) / (count + saturation*(1-norm+norm*relativeLength))
}

// scale divides a field of all items by its highest value.
func scale[T any](items []T, field func(*T) *float32) {
	var best float32
	for i := range items {
		best = max(best, *field(&items[i]))
	}
	for i := 0; i < len(items) && best > 0; i++ {
		*field(&items[i]) /= best
	}
}

// coverage returns the share of the question's weight that some of its terms carry.
func (m *Match) coverage(holds termSet) (share float32) {
	for ; holds != 0; holds &= holds - 1 {
		share += m.share[bits.TrailingZeros64(uint64(holds))]
	}
	return share
}

// Coverage returns the share of the question that a text says, from 0 to 1.
func (m *Match) Coverage(s string) float32 {
	var holds termSet
	for _, hash := range index.HashAll(text.Terms(s)) {
		if i := slices.IndexFunc(m.terms, func(t term) bool { return t.hash == hash }); i >= 0 {
			holds |= 1 << i
		}
	}
	return m.coverage(holds)
}
