package trajectory

import (
	"context"
	"time"

	"github.com/recollect/recollect/internal/search/stepindex"
)

const (
	// chainSteps is the most steps of an episode that a prompt block shows.
	chainSteps = 40
	// chainTokens is about the fewest tokens that a chain takes.
	chainTokens = 12
)

// SimilarQuery asks for the episodes nearest to a task and a first state.
type SimilarQuery struct {
	Search
	Alpha *float64  `json:"alpha,omitempty" doc:"Weighs meaning against time. The default of 1 ignores time." minimum:"0" maximum:"1"`
	Time  time.Time `json:"time,omitzero" doc:"The moment that episodes should be near; by default the present."`
}

// Neighbour is an episode near to a query.
type Neighbour struct {
	Summary
	Outcome    Outcome `json:"outcome" enum:"success,failure,unknown"`
	Similarity float64 `json:"similarity"` // of task and first state, from 0 to 1
	// Distance is alpha·(1 − Similarity) + (1 − alpha)·|Time − the query's| / span,
	// where span covers the query's time and those of all episodes that pass the filters.
	Distance float64 `json:"distance"`
}

// SimilarReply is the answer to a SimilarQuery.
type SimilarReply struct {
	Episodes []Neighbour `json:"episodes"` // nearest first
	Context  string      `json:"context" doc:"Their actions as a block to paste into a prompt."`
	Warnings []string    `json:"warnings" doc:"In what way the reply is degraded, and why."`
}

// Similar finds the episodes nearest by task, first state and, if asked, time.
func (t *Traces) Similar(ctx context.Context, q SimilarQuery) (SimilarReply, error) {
	c := checker{cfg: &t.cfg}
	s := c.search(q.Search)
	alpha, at := 1.0, c.time("time", q.Time)
	if q.Alpha != nil {
		alpha = *q.Alpha
	}
	if within := alpha >= 0 && alpha <= 1; !within {
		c.refuse("alpha", "is %v: give a number from 0 (time alone) to 1 (meaning alone)", alpha)
	}
	if c.err != nil {
		return SimilarReply{}, c.err
	}
	if at.IsZero() {
		at = t.now()
	}
	shown := s.maxTokens/chainTokens + 1
	results, err := t.find(ctx, s, func(x *stepindex.Index) []stepindex.Hit {
		return x.Similar(s.query, s.filter, alpha, at, s.limit)
	}, func(rank int, _ stepindex.Hit) (from, to int) {
		if rank >= shown {
			return 0, 0
		}
		return 0, chainSteps
	})
	if err != nil {
		return SimilarReply{}, err
	}
	reply := SimilarReply{Episodes: []Neighbour{}, Warnings: s.warnings}
	var chains []chain
	for rank, f := range results {
		outcome := outcomeOf(f.episode.Reward, s.successAt)
		reply.Episodes = append(reply.Episodes, Neighbour{summaryOf(f.episode), outcome, f.Score, f.Distance})
		if rank < shown {
			chains = append(chains, chain{outcome: outcome, task: f.episode.Task, steps: stepsOf(f.steps), more: len(f.steps) < f.episode.Steps})
		}
	}
	reply.Context = block(similarHeading, chains, s.maxTokens)
	return reply, nil
}
