package stepindex

import (
	"cmp"
	"slices"
)

const (
	// history is how many of the latest actions count.
	history = 8
	// perEpisode is the most steps of one episode on the shortlist, so that a
	// long run in a loop cannot crowd out the others.
	perEpisode = 6
	// minShortlist is how many steps are rescored, at least.
	minShortlist = 512
)

// candidate is a step that may match.
type candidate struct {
	*episode
	at    int
	score float32
	bonus float32
}

func (c candidate) step() step { return c.steps[c.at] }

func byScore(a, b candidate) int {
	if a.score != b.score {
		return cmp.Compare(b.score, a.score)
	}
	return cmp.Or(breakTie(a.episode, b.episode), cmp.Compare(b.at, a.at))
}

// Next returns the steps of earlier runs whose task, state and preceding actions
// are most like the query's, best first and one for each episode.
func (x *Index) Next(q Query, f Filter, limit int) []Hit {
	s := x.stepScorer(q)
	candidates := s.shortlist(x.filtered(f), max(minShortlist, limit*perEpisode))
	for i := range candidates {
		s.rescore(&candidates[i])
	}
	candidates = bestOfEach(candidates)
	s.vote(candidates)
	slices.SortFunc(candidates, byScore)

	hits := make([]Hit, min(limit, len(candidates)))
	for i, c := range candidates[:len(hits)] {
		hits[i] = Hit{Episode: c.key, Revision: c.revision, Step: c.at, Score: float64(c.score)}
	}
	return hits
}

// shortlist returns the steps with the highest coarse scores.
func (s *stepScorer) shortlist(episodes []*episode, size int) []candidate {
	var list, own []candidate
	var floor float32
	cut := func(c []candidate, size int) []candidate {
		slices.SortFunc(c, byScore)
		return c[:min(size, len(c))]
	}
	for _, e := range episodes {
		own = own[:0]
		for at, step := range e.steps {
			if s.taskScores[e.task] == 0 && s.stateScores[step.state] == 0 && s.recentScore(e, at, 0) == 0 {
				continue
			}
			if score := s.coarseScore(e, at); score >= floor {
				own = append(own, candidate{episode: e, at: at, score: score})
			}
		}
		if list = append(list, cut(own, perEpisode)...); len(list) >= 2*size {
			list = cut(list, size)
			floor = list[size-1].score
		}
	}
	return cut(list, size)
}

// bestOfEach keeps the best step of each episode, best first.
func bestOfEach(candidates []candidate) []candidate {
	slices.SortFunc(candidates, byScore)
	seen := map[*episode]bool{}
	return slices.DeleteFunc(candidates, func(c candidate) bool {
		repeat := seen[c.episode]
		seen[c.episode] = true
		return repeat
	})
}
