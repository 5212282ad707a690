package reconstruct

import (
	"math"
	"slices"

	"github.com/recollect/recollect/internal/search/rank"
)

// relevance estimates, from 0 to 1, how likely it is that the spaces hold anything
// on the question, from the contents that have been reached.
func (p *progress) relevance() (best float64) {
	for _, r := range p.runs {
		for ref := range r.candidates {
			best = max(best, r.probe.Bearing(ref))
		}
	}
	return best
}

// isIdle reports whether the question is not worth a walk, let alone a model call.
func (r *run) isIdle() bool {
	return rank.IsSmallTalk(r.query.Question) || r.query.MinScore > 0 && r.relevance() < r.query.MinScore
}

// publicScores returns the scores that a caller sees, which never rise down the list. The
// best evidence has the relevance of the question, and the rest less as the ranking has it.
func (r *run) publicScores(ranked []*candidate) []float64 {
	best := float32(math.Inf(-1))
	for _, c := range ranked {
		best = max(best, c.score+c.run.handicap)
	}
	scores, relevance, floor := make([]float64, len(ranked)), r.relevance(), 0.0
	for i, c := range slices.Backward(ranked) {
		floor = max(floor, relevance*math.Exp(float64(c.score+c.run.handicap-best)/rank.ScoreSpread))
		scores[i] = math.Ceil(1e4*floor) / 1e4
	}
	return scores
}
