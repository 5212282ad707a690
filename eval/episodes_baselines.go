package eval

import (
	"context"
	"math"
	"slices"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/text"
)

// byTask takes the episode with the nearest task, and replays it step by step.
func byTask(memory []recollect.Episode) func(context.Context, recollect.Episode, int) (string, error) {
	memory = slices.DeleteFunc(slices.Clone(memory), func(e recollect.Episode) bool { return len(e.Steps) == 0 })
	var search flatSearch
	for _, e := range memory {
		search.add(e.ID, e.Task)
	}
	return func(_ context.Context, e recollect.Episode, step int) (string, error) {
		best, ok := search.best(e.Task, e.ID)
		if !ok {
			return "", nil
		}
		steps := memory[best].Steps
		return steps[min(step, len(steps)-1)].Action, nil
	}
}

// byTaskAndState takes each step as one document, as a flat store would.
func byTaskAndState(memory []recollect.Episode) func(context.Context, recollect.Episode, int) (string, error) {
	var search flatSearch
	var actions []string
	for _, e := range memory {
		for _, s := range e.Steps {
			search.add(e.ID, e.Task+"\n"+s.State)
			actions = append(actions, s.Action)
		}
	}
	return func(_ context.Context, e recollect.Episode, step int) (string, error) {
		if best, ok := search.best(e.Task+"\n"+e.Steps[step].State, e.ID); ok {
			return actions[best], nil
		}
		return "", nil
	}
}

// flatSearch is Okapi BM25 over documents that belong to episodes.
type flatSearch struct {
	postings map[string][]flatPosting
	episodes []string
	lengths  []float64
	total    float64
}

type flatPosting struct {
	doc   int
	count float64
}

func (f *flatSearch) add(episode, document string) {
	if f.postings == nil {
		f.postings = map[string][]flatPosting{}
	}
	terms, counts := text.Terms(document), map[string]float64{}
	for _, term := range terms {
		counts[term]++
	}
	for term, count := range counts {
		f.postings[term] = append(f.postings[term], flatPosting{len(f.episodes), count})
	}
	f.episodes, f.lengths = append(f.episodes, episode), append(f.lengths, float64(len(terms)))
	f.total += float64(len(terms))
}

// best returns the best document that is not of one episode.
func (f *flatSearch) best(query, except string) (doc int, ok bool) {
	const k1, b = 1.2, 0.75
	docs := float64(len(f.episodes))
	scores := make([]float64, len(f.episodes))
	for _, term := range text.Terms(query) {
		postings := f.postings[term]
		idf := math.Log1p((docs - float64(len(postings)) + 0.5) / (float64(len(postings)) + 0.5))
		for _, p := range postings {
			scores[p.doc] += idf * p.count * (k1 + 1) / (p.count + k1*(1-b+b*f.lengths[p.doc]*docs/f.total))
		}
	}
	var top float64
	for i, score := range scores {
		if score > top && f.episodes[i] != except {
			doc, top = i, score
		}
	}
	return doc, top > 0
}
