package trajectory

import (
	"context"
	"fmt"
	"slices"

	"github.com/recollect/recollect/internal/search/stepindex"
)

// How many steps a match shows on either side.
const (
	stepsBefore = 2
	stepsNext   = 5
)

// NextQuery asks what was done next from a state like the present one.
type NextQuery struct {
	Search
	RecentActions []string `json:"recent_actions,omitempty" doc:"Of this run so far, oldest first. The last eight count."`
	Failures      int      `json:"failures,omitempty" doc:"Also list up to so many failed runs, apart from the matches, whatever the reward bounds." minimum:"0"`
}

// Match is a step of an earlier run that resembles the present.
type Match struct {
	Episode string   `json:"episode"`
	Task    string   `json:"task"`
	Step    int      `json:"step" doc:"Counted from 0."`
	Score   float64  `json:"score"` // from 0 to 1
	Reward  *float64 `json:"reward"`
	Outcome Outcome  `json:"outcome" enum:"success,failure,unknown"`
	Before  []Step   `json:"before" doc:"Up to two steps that led to it, oldest first."`
	Next    []Step   `json:"next" doc:"The step itself, and up to four after it."`
}

// NextReply is the answer to a NextQuery.
type NextReply struct {
	Matches  []Match  `json:"matches"` // best first, one for each episode
	Failures []Match  `json:"failures,omitempty"`
	Context  string   `json:"context" doc:"Matches and failures as a block to paste into a prompt."`
	Warnings []string `json:"warnings" doc:"In what way the reply is degraded, and why."`
}

// Next matches a task, a state and the latest actions against every stored step.
func (t *Traces) Next(ctx context.Context, q NextQuery) (NextReply, error) {
	c := checker{cfg: &t.cfg}
	s := c.search(q.Search)
	failures := c.count("failures", q.Failures, 0, maxLimit)
	for i, action := range q.RecentActions {
		c.text(fmt.Sprintf("recent_actions[%d]", i), action)
	}
	if c.err != nil {
		return NextReply{}, c.err
	}
	s.query.Actions = slices.DeleteFunc(slices.Clone(q.RecentActions), blank)
	failed := func(reward *float64) bool { return outcomeOf(reward, s.successAt) == Failure }

	results, err := t.find(ctx, s, func(x *stepindex.Index) []stepindex.Hit {
		if failures == 0 {
			return x.Next(s.query, s.filter, s.limit)
		}
		good, bad := s.filter, s.filter
		good.Reward = func(reward *float64) bool { return !failed(reward) }
		bad.Reward, bad.MinReward, bad.MaxReward = failed, nil, nil
		return append(x.Next(s.query, good, s.limit), x.Next(s.query, bad, failures)...)
	}, func(_ int, hit stepindex.Hit) (from, to int) {
		return max(0, hit.Step-stepsBefore), hit.Step + stepsNext
	})
	if err != nil {
		return NextReply{}, err
	}

	reply := NextReply{Matches: []Match{}, Warnings: s.warnings}
	var good, bad []chain
	for _, f := range results {
		steps, at := stepsOf(f.steps), min(f.Step, stepsBefore)
		if at >= len(steps) {
			continue // the space is being erased
		}
		m := Match{
			Episode: f.episode.ID, Task: f.episode.Task, Step: f.Step, Score: f.Score,
			Reward: f.episode.Reward, Outcome: outcomeOf(f.episode.Reward, s.successAt), Before: steps[:at:at], Next: steps[at:],
		}
		line := chain{outcome: m.Outcome, task: m.Task, before: m.Before, steps: m.Next, more: f.Step+len(m.Next) < f.episode.Steps}
		if failures > 0 && m.Outcome == Failure {
			reply.Failures, bad = append(reply.Failures, m), append(bad, line)
		} else {
			reply.Matches, good = append(reply.Matches, m), append(good, line)
		}
	}
	reply.Context = block(nextHeading, interleave(good, bad), s.maxTokens)
	return reply, nil
}

// interleave takes from two lists in turn, so that a small budget has room for the best of each.
func interleave(a, b []chain) (both []chain) {
	for i := range max(len(a), len(b)) {
		both = append(both, a[min(i, len(a)):min(i+1, len(a))]...)
		both = append(both, b[min(i, len(b)):min(i+1, len(b))]...)
	}
	return both
}
