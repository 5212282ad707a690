package stepindex

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/vec"
)

// firstStateShare is the part of the first state in an episode's similarity,
// beside its task.
const firstStateShare = 0.3

// Query is an agent's task, present state and actions so far. Vectors are optional.
type Query struct {
	Task, State             string
	Actions                 []string // oldest first
	TaskVector, StateVector vec.Vector
}

// Hit is an episode, or a step of it, that a search found.
type Hit struct {
	Episode, Revision graph.ID
	Step              int
	Score             float64 // from 0 to 1
	Distance          float64 // set by Similar
}

// Similar returns the nearest episodes by task and first state, at a distance
// of alpha·(1 − similarity) + (1 − alpha)·|time − at| / span. The span covers at
// and the times of all episodes that pass the filter. An episode with no time
// is as far as can be. One that has nothing in common with the query is left
// out, unless time counts.
func (x *Index) Similar(q Query, f Filter, alpha float64, at time.Time, limit int) []Hit {
	task := x.queryField(&x.tasks, q.TaskVector, q.Task)
	state := x.queryField(&x.states, q.StateVector, q.State)
	var stateShare float64
	switch {
	case q.Task == "":
		stateShare = 1
	case q.State != "":
		stateShare = firstStateShare
	}
	episodes := x.filtered(f)
	span := spanOf(episodes, at)
	type scored struct {
		*episode
		similarity, distance float64
	}
	var found []scored
	for _, e := range episodes {
		similarity, gap := (1-stateShare)*float64(task.similarity(e.task)), 1.0
		if stateShare > 0 && len(e.steps) > 0 {
			similarity += stateShare * float64(state.similarity(e.steps[0].state))
		}
		if !e.time.IsZero() {
			gap = math.Abs(float64(e.time.UnixMicro()-at.UnixMicro())) / span
		}
		if similarity > 0 || alpha < 1 {
			found = append(found, scored{e, similarity, alpha*(1-similarity) + (1-alpha)*gap})
		}
	}
	slices.SortFunc(found, func(a, b scored) int {
		if a.distance != b.distance {
			return cmp.Compare(a.distance, b.distance)
		}
		return breakTie(a.episode, b.episode)
	})
	hits := make([]Hit, min(limit, len(found)))
	for i := range hits {
		hits[i] = Hit{Episode: found[i].key, Revision: found[i].revision, Score: found[i].similarity, Distance: found[i].distance}
	}
	return hits
}

// spanOf returns the microseconds that cover at and the episodes' times, and at least 1.
func spanOf(episodes []*episode, at time.Time) float64 {
	first, last := at.UnixMicro(), at.UnixMicro()
	for _, e := range episodes {
		if !e.time.IsZero() {
			first, last = min(first, e.time.UnixMicro()), max(last, e.time.UnixMicro())
		}
	}
	return float64(max(last-first, 1))
}
