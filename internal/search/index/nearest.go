package index

import (
	"cmp"
	"math"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/vec"
)

// Rarity returns the inverse document frequency of a term that so many
// contents hold.
func (v *View) Rarity(frequency int) float64 {
	return math.Log(1 + (float64(v.count-frequency)+0.5)/(float64(frequency)+0.5))
}

// Top returns the k contents with the highest positive scores, best first.
// Ties go by ID, so that the order does not depend on the store.
func (v *View) Top(scores []float32, k int) []Ref {
	order := func(a, b Ref) int {
		if scores[a] != scores[b] {
			return cmp.Compare(scores[b], scores[a])
		}
		return cmp.Compare(v.docs[a].ID, v.docs[b].ID)
	}
	best := make([]Ref, 0, min(len(scores), 2*k+1))
	floor := float32(math.SmallestNonzeroFloat32)
	for i, score := range scores {
		if score < floor || !v.visible[i] || k == 0 {
			continue
		}
		if best = append(best, Ref(i)); len(best) > 2*k {
			slices.SortFunc(best, order)
			best, floor = best[:k], scores[best[k-1]]
		}
	}
	slices.SortFunc(best, order)
	return best[:min(k, len(best))]
}

// Nearest returns up to k contents of these kinds, or of any, that share rare
// terms with a text or lie near one of its vectors, best first.
func (v *View) Nearest(terms []string, vectors []vec.Vector, k int, kinds ...graph.Kind) []graph.ID {
	scores := make([]float32, len(v.docs))
	hashes := HashAll(terms)
	slices.Sort(hashes)
	for _, term := range slices.Compact(hashes) {
		rarity := v.Rarity(v.Frequency(term)) / v.Rarity(1)
		v.Postings(term, func(ref Ref, _ int) {
			scores[ref] += float32(rarity / math.Sqrt(float64(v.docs[ref].Length)+4))
		})
	}
	nearest := make([]float32, len(v.docs))
	for _, q := range vectors {
		for i, cosine := range v.Cosines(q) {
			nearest[i] = max(nearest[i], cosine)
		}
	}
	const unrelated = 0.2 // the cosine of texts with nothing in common
	for i := range scores {
		scores[i] += 2 * max(0, nearest[i]-unrelated)
		if len(kinds) > 0 && !slices.Contains(kinds, v.docs[i].Kind) {
			scores[i] = 0
		}
	}
	return v.ids(v.Top(scores, k))
}

func (v *View) ids(refs []Ref) []graph.ID {
	ids := make([]graph.ID, len(refs))
	for i, ref := range refs {
		ids[i] = v.docs[ref].ID
	}
	return ids
}
