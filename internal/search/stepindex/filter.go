package stepindex

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/index"
)

// Filter says which episodes may be found. The zero value lets all through.
type Filter struct {
	MinReward, MaxReward *float64 // inclusive; either leaves out those with no reward
	After, Before        time.Time
	Metadata             json.RawMessage // a JSON object, whose every member must be equal
	MaxNoise             *float64
	Exclude              []graph.ID
	// Reward, if set, is a further test of the reward.
	Reward func(*float64) bool
}

// filtered returns the episodes that pass a filter, in no order.
func (x *Index) filtered(f Filter) []*episode {
	pairs := index.MetadataPairs(f.Metadata)
	excluded := make(map[graph.ID]bool, len(f.Exclude))
	for _, key := range f.Exclude {
		excluded[key] = true
	}
	filtered := make([]*episode, 0, len(x.episodes))
	for _, e := range x.episodes {
		switch {
		case f.MinReward != nil && (e.reward == nil || *e.reward < *f.MinReward),
			f.MaxReward != nil && (e.reward == nil || *e.reward > *f.MaxReward),
			f.Reward != nil && !f.Reward(e.reward),
			!f.After.IsZero() && (e.time.IsZero() || e.time.Before(f.After)),
			!f.Before.IsZero() && (e.time.IsZero() || !e.time.Before(f.Before)),
			f.MaxNoise != nil && e.noise > *f.MaxNoise,
			slices.ContainsFunc(pairs, func(p index.Hash) bool { return !slices.Contains(e.metadata, p) }),
			excluded[e.key]:
		default:
			filtered = append(filtered, e)
		}
	}
	return filtered
}

// breakTie orders episodes that match equally well: the better rewarded first,
// then the shorter, and last by key, so that no order is left to chance.
func breakTie(a, b *episode) int {
	reward := func(e *episode) float64 {
		if e.reward == nil {
			return math.Inf(-1)
		}
		return *e.reward
	}
	return cmp.Or(cmp.Compare(reward(b), reward(a)), cmp.Compare(len(a.steps), len(b.steps)), cmp.Compare(a.key, b.key))
}
