package reconstruct

import (
	"context"
	"slices"
)

const (
	maxLocalRounds = 3
	// anchorDepth is how far below the best evidence may lie and still have
	// its cues followed.
	anchorDepth = 4
)

// localNavigator steers by scores alone. It follows the cues of the best
// evidence for as long as that brings in better evidence, and then widens the
// gate to as much as is wanted.
type localNavigator struct {
	want int
	done bool
}

func (n *localNavigator) steer(ctx context.Context, r *run) (bool, error) {
	r.depth = gateDepth
	if r.round.Number < maxLocalRounds && !r.query.Without.Rounds {
		evidence := r.evidence()
		best := bestScore(evidence)
		kept := slices.DeleteFunc(evidence[:min(len(evidence), firstWidth)], func(c *candidate) bool {
			// After the first round, only the next link of a chain is worth another.
			return c.score < best-anchorDepth || r.round.Number > 1 && !c.reversed && !c.bridged()
		})
		if r.reverse(kept); len(r.anchors) > 0 {
			return false, nil
		}
	}
	n.done, r.width = true, n.want
	return true, r.gate(ctx)
}

func bestScore(ranked []*candidate) float32 {
	if len(ranked) == 0 {
		return 0
	}
	return ranked[0].score
}
