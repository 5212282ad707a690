package eval

import (
	"context"
	"slices"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/eval/internal/baseline"
	"github.com/recollect/recollect/internal/text"
)

// byTask is a baseline that finds the episode with the most similar task, and
// predicts the action that it took at the same step.
func byTask(memory []recollect.Episode) predictFunc {
	memory = slices.DeleteFunc(slices.Clone(memory), func(e recollect.Episode) bool { return len(e.Steps) == 0 })
	var ids, tasks []string
	for _, e := range memory {
		ids, tasks = append(ids, e.ID), append(tasks, e.Task)
	}
	search := newFlatSearch(ids, tasks)
	return func(_ context.Context, e recollect.Episode, step int) (string, error) {
		best, ok := search.best(e.Task, e.ID)
		if !ok {
			return "", nil
		}
		steps := memory[best].Steps
		return steps[min(step, len(steps)-1)].Action, nil
	}
}

// byTaskAndState is a baseline that searches all steps by task and state, as a
// flat store would, and predicts the action of the best.
func byTaskAndState(memory []recollect.Episode) predictFunc {
	var ids, documents, actions []string
	for _, e := range memory {
		for _, s := range e.Steps {
			ids, documents = append(ids, e.ID), append(documents, e.Task+"\n"+s.State)
			actions = append(actions, s.Action)
		}
	}
	search := newFlatSearch(ids, documents)
	return func(_ context.Context, e recollect.Episode, step int) (string, error) {
		if best, ok := search.best(e.Task+"\n"+e.Steps[step].State, e.ID); ok {
			return actions[best], nil
		}
		return "", nil
	}
}

// flatSearch is BM25 over documents that each belong to an episode.
type flatSearch struct {
	index    baseline.BM25
	episodes []string // the id of each document's episode
}

func newFlatSearch(episodes, documents []string) flatSearch {
	index := baseline.NewBM25(len(documents))
	for i, document := range documents {
		index.Add(i, text.Terms(document))
	}
	return flatSearch{index, episodes}
}

// best returns the best document outside the episode with the id except.
func (f *flatSearch) best(query, except string) (doc int, ok bool) {
	var top float64
	for i, score := range f.index.Scores(text.Terms(query)) {
		if score > top && f.episodes[i] != except {
			doc, top = i, score
		}
	}
	return doc, top > 0
}
