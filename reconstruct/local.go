package reconstruct

import (
	"context"
	"slices"

	"github.com/recollect/recollect/internal/search/rank"
)

// localNavigator steers by scores alone. It follows the cues of the best
// evidence for as long as that brings in better evidence, and then widens the
// gate to as much as is wanted.
type localNavigator struct {
	want int
	done bool
}

func (n *localNavigator) steer(ctx context.Context, r *run) (bool, error) {
	r.depth = rank.GateDepth
	if r.round.Number < rank.LocalRounds && !r.query.Without.Rounds {
		evidence := r.evidence()
		best := bestScore(evidence)
		kept := slices.DeleteFunc(evidence[:min(len(evidence), rank.FirstWidth)], func(c *candidate) bool {
			// After the first round, only the next link of a chain is worth another.
			return c.score < best-rank.AnchorDepth || r.round.Number > 1 && !c.reversed && !c.bridged()
		})
		if r.reverse(kept); len(r.anchors) > 0 {
			return false, nil
		}
	}
	n.done, r.width = true, n.want
	r.probe.Report(func() []*rank.Candidate { return signalsOf(r.ranked(func(*candidate) bool { return true })) })
	if err := r.gate(ctx); err != nil {
		return true, err
	}
	return true, r.readContradictions(ctx)
}

func bestScore(ranked []*candidate) float32 {
	if len(ranked) == 0 {
		return 0
	}
	return ranked[0].score
}
