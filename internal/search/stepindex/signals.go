package stepindex

import (
	"math"
	"slices"
)

// The weights of a step's similarity to the query. Only the fields that a query has count.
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

// The largest share of a step's score that each penalty takes. See rescore.
const (
	taskMissPenalty        = 0.55
	stateMissPenalty       = 0.55
	historyMissPenalty     = 0.2
	stateProgressPenalty   = 0.25
	historyProgressPenalty = 0.12
	// midRunPenalty counts against later steps when the query names no actions.
	midRunPenalty = 0.1
)

// The bonuses that separate steps of about equal similarity.
const (
	taskMatchBonus  = 0.5
	stateMatchBonus = 0.4
	// voteDecay is how fast a step's vote fades as its score falls below the best.
	voteDecay = 20
)

// stepScorer is a query, prepared for scoring steps.
type stepScorer struct {
	*Index
	task, state, history    *queryField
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

func (x *Index) stepScorer(q Query) *stepScorer {
	actions := q.Actions[max(0, len(q.Actions)-history):]
	s := &stepScorer{
		Index: x, hasTask: q.Task != "", hasState: q.State != "", depth: len(actions),
		task:    x.queryField(&x.tasks, q.TaskVector, q.Task),
		state:   x.queryField(&x.states, q.StateVector, q.State),
		history: x.queryField(&x.actions, nil, actions...),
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
		s.recent = append(s.recent, recentAction{formOf(action).verb, x.queryField(&x.actions, nil, action).similarities()})
		s.total += actionWeights[back] + verbWeights[back]
	}
	s.inState = s.share(&x.tasks, s.task.known, s.state.has)
	s.inHistory = s.share(&x.tasks, s.task.known, s.history.has)
	return s
}

// recentScore compares one of the query's actions with the one as far back from a step.
func (s *stepScorer) recentScore(e *episode, at, back int) float32 {
	if back >= len(s.recent) || back >= at {
		return 0
	}
	return s.recent[back].scores[e.steps[at-1-back].action]
}

// coarseScore scores a step by its task, its state and the actions just before
// it. It is cheap, since each distinct text has been compared with the query once.
func (s *stepScorer) coarseScore(e *episode, at int) float32 {
	sum := taskWeight*s.taskScores[e.task] + stateWeight*s.stateScores[e.steps[at].state]
	for back, recent := range s.recent[:min(at, len(s.recent))] {
		action := e.steps[at-1-back].action
		sum += actionWeights[back] * recent.scores[action]
		if s.forms[action].verb == recent.verb {
			sum += verbWeights[back]
		}
	}
	if s.depth == 0 && at > 0 {
		sum *= 1 - midRunPenalty
	}
	return sum / s.total
}

// rescore adjusts a step's score by whether its action would make sense now.
//
// Overlap: an action repeats words from its task, its state or the actions before
// it, as "open fridge" does from a state that shows a fridge. Each such word earns
// a bonus if the same field of the query has it, and a penalty if not.
//
// Progress: the share of a task's words that occur in the state, or in the actions
// so far, shows how far a run has come. A difference from the query is penalised.
func (s *stepScorer) rescore(c *candidate) {
	task, state := s.tasks.terms[c.task], s.states.terms[c.step().state]
	action := s.actions.terms[c.step().action]
	past, weightSum := s.historyOf(c)
	c.score += historyWeight * s.history.cosine(past, weightSum) / s.total

	checkOverlap := func(source []int32, now *queryField, penalty, bonus float32) {
		missing := s.share(&s.actions, action, func(t int32) bool { return !now.has(t) && slices.Contains(source, t) })
		shared := s.share(&s.actions, action, func(t int32) bool { return now.has(t) && slices.Contains(source, t) })
		c.score *= 1 - penalty*missing
		c.bonus += bonus * shared
	}
	checkProgress := func(source []int32, now, weight float32) {
		if s.hasTask {
			then := s.share(&s.tasks, task, func(t int32) bool { return slices.Contains(source, t) })
			c.score *= 1 - weight*max(then-now, now-then)
		}
	}
	if s.hasTask {
		checkOverlap(task, s.task, taskMissPenalty, taskMatchBonus)
	}
	if s.hasState {
		checkOverlap(state, s.state, stateMissPenalty, stateMatchBonus)
		checkProgress(state, s.inState, stateProgressPenalty)
	}
	if s.depth > 0 {
		checkOverlap(past, s.history, historyMissPenalty, 0)
		checkProgress(past, s.inHistory, historyProgressPenalty)
	}
	c.score = boost(c.score, c.bonus)
}

// historyOf returns the terms of as many actions before a step as the query has, and the sum of their weights.
func (s *stepScorer) historyOf(c *candidate) (terms []int32, weightSum float32) {
	s.past = s.past[:0]
	for _, step := range c.steps[max(0, c.at-s.depth):c.at] {
		s.past = append(s.past, s.actions.terms[step.action]...)
	}
	slices.Sort(s.past)
	terms = slices.Compact(s.past)
	for _, t := range terms {
		weightSum += s.actions.weights[t]
	}
	return terms, weightSum
}

// share returns the part of some terms' weight that passes a test. Numbers do not count.
func (s *stepScorer) share(c *corpus, terms []int32, test func(int32) bool) float32 {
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

// vote boosts the steps whose action other good matches took as well, so that
// a usual action beats a rare one. The candidates come best first.
func (s *stepScorer) vote(candidates []candidate) {
	votes := map[uint64]float32{}
	var all float32
	for _, c := range candidates {
		vote := float32(math.Exp(float64(voteDecay * (c.score - candidates[0].score))))
		votes[s.forms[c.step().action].shape] += vote
		all += vote
	}
	for i, c := range candidates {
		candidates[i].score = boost(c.score, votes[s.forms[c.step().action].shape]/all)
	}
}

// boost raises a score by a bonus of 0 to 1. It leaves 0 and 1 where they
// are, so that nothing overtakes a perfect match or makes a match of nothing.
func boost(score, bonus float32) float32 {
	score = min(score, 1)
	return score + bonus*score*(1-score)
}
