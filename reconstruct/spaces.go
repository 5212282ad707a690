package reconstruct

import (
	"cmp"
	"context"
	"slices"
)

// handicapAmongSpaces makes scores comparable between spaces. A score says how
// far a content stands out in its own space, and something does even in a space
// that holds nothing on the question. So each space counts by how near its
// nearest content is, in measures that do not depend on the rest of it.
func (r *run) handicapAmongSpaces() float32 {
	const perCosine, perTerms = 10, 4
	var cosine, terms float32
	for ref := range r.candidates {
		relevance := r.probe.Relevance(ref)
		cosine, terms = max(cosine, relevance.Cosine), max(terms, relevance.Terms)
	}
	if r.Embedder == nil || !r.view.HasVectors() {
		cosine = terms / 2
	}
	return perCosine*(cosine-0.5) + perTerms*(terms-1)
}

func byScoreAcrossSpaces(a, b *candidate) int {
	return cmp.Or(cmp.Compare(b.score+b.run.handicap, a.score+a.run.handicap), byScore(a, b))
}

// allEvidence returns what has been read in all the spaces, best first.
func (p *progress) allEvidence() (all []*candidate) {
	for _, r := range p.runs {
		all = append(all, r.evidence()...)
	}
	slices.SortStableFunc(all, byScoreAcrossSpaces)
	return all
}

// localNavigators steers each space of a reconstruction by itself, until all are done.
type localNavigators []localNavigator

func newLocalNavigators(r *run, want int) localNavigators {
	return slices.Repeat(localNavigators{{want: want}}, len(r.runs))
}

func (all localNavigators) steer(ctx context.Context, r *run) (stop bool, err error) {
	for i := range all {
		if !all[i].done {
			if _, err := all[i].steer(ctx, r.runs[i]); err != nil {
				return false, err
			}
		}
	}
	return !slices.ContainsFunc(all, func(n localNavigator) bool { return !n.done }), nil
}

// inTurn takes the first item of each list, then the second of each, and so on.
func inTurn[T any](lists [][]T) (merged []T) {
	for i, more := 0, true; more; i++ {
		more = false
		for _, list := range lists {
			if i < len(list) {
				merged, more = append(merged, list[i]), true
			}
		}
	}
	return merged
}
