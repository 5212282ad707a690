package stepindex

import (
	"math"
	"slices"
)

// What makes a step like the query. Only the fields that a query has count.
const (
	taskWeight    = 3.3
	stateWeight   = 5.0
	historyWeight = 2.2 // the terms of the latest actions, in any order
	// meaningShare is the part of vectors in the likeness of two texts, beside terms.
	meaningShare = 0.5
)

// The last three actions, the latest first: by their terms, and by their verbs.
var (
	actionWeights = [3]float32{0.5, 0.1, 0.3}
	verbWeights   = [3]float32{0.8, 0.5, 0.1}
)

// The most that each doubt takes off a step's score, as a share of it.
const (
	lostFromTask    = 0.55
	lostFromState   = 0.55
	lostFromHistory = 0.2
	stateProgress   = 0.25
	historyProgress = 0.12
	// midRun counts against later steps when the query names no actions.
	midRun = 0.1
)

// What lifts a step among those that are about as like the query.
const (
	keptFromTask  = 0.5
	keptFromState = 0.4
	// sharpness is how fast a step's vote fades as its score falls below the best.
	sharpness = 20
)

// situation is a query, prepared for scoring steps.
type situation struct {
	*Index
	task, state, history    *probe
	hasTask, hasState       bool
	taskScores, stateScores []float32 // by text
	recent                  []recentAction
	depth                   int     // how many actions history holds
	total                   float32 // the sum of the weights that count
	inState, inHistory      float32 // how much of the task shows in each
	past                    []int32 // scratch
}

type recentAction struct {
	verb   uint64
	scores []float32 // by action
}

func (x *Index) situation(q Query) *situation {
	actions := q.Actions[max(0, len(q.Actions)-history):]
	s := &situation{
		Index: x, hasTask: q.Task != "", hasState: q.State != "", depth: len(actions),
		task:    x.probe(&x.tasks, q.TaskVector, q.Task),
		state:   x.probe(&x.states, q.StateVector, q.State),
		history: x.probe(&x.actions, nil, actions...),
	}
	s.taskScores, s.stateScores = s.task.similarities(), make([]float32, len(x.states.terms))
	if s.hasTask {
		s.total += taskWeight
	}
	if s.hasState {
		s.total += stateWeight
		s.stateScores = s.state.similarities()
	}
	if s.depth > 0 {
		s.total += historyWeight
	}
	for back := range min(s.depth, len(actionWeights)) {
		action := actions[len(actions)-1-back]
		s.recent = append(s.recent, recentAction{formOf(action).verb, x.probe(&x.actions, nil, action).similarities()})
		s.total += actionWeights[back] + verbWeights[back]
	}
	s.inState = s.share(&x.tasks, s.task.known, s.state.has)
	s.inHistory = s.share(&x.tasks, s.task.known, s.history.has)
	return s
}

// recentScore compares one of the query's actions with the one as far back from a step.
func (s *situation) recentScore(e *episode, at, back int) float32 {
	if back >= len(s.recent) || back >= at {
		return 0
	}
	return s.recent[back].scores[e.steps[at-1-back].action]
}

// glance scores a step by what has been worked out for each distinct text:
// its task, its state and the actions just before it.
func (s *situation) glance(e *episode, at int) float32 {
	sum := taskWeight*s.taskScores[e.task] + stateWeight*s.stateScores[e.steps[at].state]
	for back, recent := range s.recent[:min(at, len(s.recent))] {
		action := e.steps[at-1-back].action
		sum += actionWeights[back] * recent.scores[action]
		if s.forms[action].verb == recent.verb {
			sum += verbWeights[back]
		}
	}
	if s.depth == 0 && at > 0 {
		sum *= 1 - midRun
	}
	return sum / s.total
}

// examine asks whether what was done at a step would make sense now.
//
// An action takes its words from somewhere: the thing that the task names, the
// thing in view, the thing handled a moment ago. If the query lacks a word in
// the place where the step found it, the step is about something else, however
// alike the rest is. And two runs are at the same stage when about as much of
// their tasks shows in their states and in what they have done.
func (s *situation) examine(c *candidate) {
	task, state := s.tasks.terms[c.task], s.states.terms[c.step().state]
	action := s.actions.terms[c.step().action]
	past, mass := s.pastOf(c)
	c.score += historyWeight * s.history.cosine(past, mass) / s.total

	ground := func(source []int32, now *probe, lostWeight, keptWeight float32) {
		lost := s.share(&s.actions, action, func(t int32) bool { return !now.has(t) && slices.Contains(source, t) })
		kept := s.share(&s.actions, action, func(t int32) bool { return now.has(t) && slices.Contains(source, t) })
		c.score *= 1 - lostWeight*lost
		c.support += keptWeight * kept
	}
	stage := func(source []int32, now, weight float32) {
		if s.hasTask {
			then := s.share(&s.tasks, task, func(t int32) bool { return slices.Contains(source, t) })
			c.score *= 1 - weight*max(then-now, now-then)
		}
	}
	if s.hasTask {
		ground(task, s.task, lostFromTask, keptFromTask)
	}
	if s.hasState {
		ground(state, s.state, lostFromState, keptFromState)
		stage(state, s.inState, stateProgress)
	}
	if s.depth > 0 {
		ground(past, s.history, lostFromHistory, 0)
		stage(past, s.inHistory, historyProgress)
	}
	c.score = lift(c.score, c.support)
}

// pastOf returns the terms of as many actions before a step as the query has, and their mass.
func (s *situation) pastOf(c *candidate) (terms []int32, mass float32) {
	s.past = s.past[:0]
	for _, step := range c.steps[max(0, c.at-s.depth):c.at] {
		s.past = append(s.past, s.actions.terms[step.action]...)
	}
	slices.Sort(s.past)
	terms = slices.Compact(s.past)
	for _, t := range terms {
		mass += s.actions.weights[t]
	}
	return terms, mass
}

// share returns the part of some terms' weight that passes a test. Numbers do not count.
func (s *situation) share(c *corpus, terms []int32, test func(int32) bool) float32 {
	var part, whole float32
	for _, t := range terms {
		if s.vocabulary.keys[t].isNumber() {
			continue
		}
		if whole += c.weights[t]; test(t) {
			part += c.weights[t]
		}
	}
	if part == 0 {
		return 0
	}
	return part / whole
}

// vote lifts the steps whose action other good matches took as well, which
// tells a habit from a whim. The candidates come best first.
func (s *situation) vote(candidates []candidate) {
	votes := map[uint64]float32{}
	var all float32
	for _, c := range candidates {
		vote := float32(math.Exp(float64(sharpness * (c.score - candidates[0].score))))
		votes[s.forms[c.step().action].shape] += vote
		all += vote
	}
	for i, c := range candidates {
		candidates[i].score = lift(c.score, votes[s.forms[c.step().action].shape]/all)
	}
}

// lift raises a score by a support of 0 to 1. It leaves 0 and 1 where they
// are, so that nothing overtakes a perfect match or makes a match of nothing.
func lift(score, support float32) float32 {
	score = min(score, 1)
	return score + support*score*(1-score)
}
