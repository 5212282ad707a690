// Package rank scores contents against a question from the search index alone,
// with no content's text. Package reconstruct asks it where to enter the graph,
// and what each content that the walk reaches is worth.
//
// A [Question] is what can be told from a question's wording. A [Match] is that
// question compared with a whole space, by terms and by meaning. A [Candidate]
// is one content, and its score is a weighted sum of signals, each of which is
// one reason to think that it bears on the question. A score is the logarithm
// of the content's odds, but for a constant.
//
// The signals are listed in signals.go. Their weights are in weights.json,
// which `recollect eval fit` writes. All other numbers are in constants.go.
package rank

import (
	"context"

	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/search/vec"
)

// Match is a question compared with every content of a space: the raw material
// of the signals. Its slices are by Ref, unless said otherwise.
type Match struct {
	Question
	view    *index.View
	without Without
	trainer *Trainer // nil unless weights are being fitted
	weights Weights

	share         []float32      // by term: its part of the question's weight
	holds         []termSet      // the question's terms that a content holds
	lexical       []float32      // BM25, as a share of the best
	cosine        []float32      // 0 where there is no vector
	near          []float32      // cosine in standard deviations above the space's mean
	conversations []conversation // by the view's number
	tags          []tag          // by the view's number
	best          []entry

	sample     []index.Ref // passages that stand for the space
	centre     vec.Vector  // of the space; nil if vectors are not compared
	centrality statistics  // the cosines of passages with it
}

// Without switches groups of signals off, to measure what they add.
type Without struct{ Neighbours, Tags bool }

// NewMatch compares a question with a space. vector is that of q.Gist, or nil.
func NewMatch(ctx context.Context, view *index.View, q Question, vector vec.Vector, without Without) *Match {
	m := &Match{Question: q, view: view, without: without, weights: shipped}
	if m.trainer = trainerOf(ctx); m.trainer != nil {
		m.weights = m.trainer.Weights
	}
	m.matchTerms()
	m.matchVector(vector)
	m.matchConversations()
	m.matchTags()
	return m
}

// NoQuestion returns a Match that can locate contents, but not score them.
func NoQuestion(view *index.View) *Match {
	return &Match{view: view, without: Without{Neighbours: true}}
}

// The grounds on which a content may bear on a question.
const (
	ByTerms   = "terms"
	ByVector  = "vector"
	ByTime    = "time"
	BySpeaker = "speaker"
	ByTag     = "tag"
)

// Grounds says why a content might bear on the question, or "" if it does not.
func (m *Match) Grounds(ref index.Ref) string {
	d := m.view.Doc(ref)
	switch {
	case m.holds[ref] != 0:
		return ByTerms
	case m.inWindow(d) > 0.5:
		return ByTime
	case !m.specific && m.speaker(d) > 0: // the question is about a speaker and nothing more
		return BySpeaker
	case m.cosine[ref] >= faintCosine:
		return ByVector
	}
	return ""
}

// Rough returns a positive score that is cheap enough to take for a whole space.
func (m *Match) Rough(ref index.Ref) float32 {
	d := m.view.Doc(ref)
	return roughBase + roughTerms*m.lexical[ref] + roughMeaning*m.near[ref] +
		roughSpeaker*m.speaker(d) + roughWindow*m.inWindow(d) + roughSide*m.fromAskersSide(d)
}

// Entries returns where to enter the graph in order to find so many results:
// the contents with grounds to be scored, by their rough scores. It returns none
// if nothing in the space is about the question.
func (m *Match) Entries(results int) []index.Ref {
	rough := make([]float32, m.view.Len())
	related := false
	for ref := range index.Ref(len(rough)) {
		if !m.view.Visible(ref) {
			continue
		}
		if grounds := m.Grounds(ref); grounds != "" {
			related = related || grounds != ByVector || m.cosine[ref] >= relatedCosine
			rough[ref] = m.Rough(ref)
		}
	}
	if !related {
		return nil
	}
	k := max(minEntries, 2*results)
	entries := m.view.Top(rough, k)
	if m.thinRepeats(entries, rough) {
		entries = m.view.Top(rough, k)
	}
	m.best = nil
	for _, ref := range entries[:min(len(entries), recencySample)] {
		m.best = append(m.best, entry{m.view.Doc(ref), Odds(rough[ref], rough[entries[0]])})
	}
	return entries
}

// Search returns the k best contents that allow accepts, without walking the graph.
func (m *Match) Search(k int, allow func(index.Ref) bool) []index.Ref {
	scores := make([]float32, m.view.Len())
	for _, ref := range m.Entries(k) {
		if allow(ref) {
			scores[ref] = 100 + m.Score(m.Locate(ref)) // Top takes only positive scores
		}
	}
	return m.view.Top(scores, k)
}

// Relevance is how well a content matches in absolute terms. A score is
// relative: the best content of a space scores high even if it is beside the point.
type Relevance struct {
	Cosine  float32 // with the question, on the built-in model's scale; 0 if either has no vector
	Meaning float32 // that cosine in standard deviations above the space's mean
	// Terms is the share of the question's terms that the content holds, each
	// weighted by its rarity. A term that the space lacks counts as the rarest.
	Terms     float32
	RareTerms int  // how many of the terms that it holds are no everyday words
	InWindow  bool // it was said, or is set, in the days that the question names
}

// Relevance returns the absolute measures of a content.
func (m *Match) Relevance(ref index.Ref) Relevance {
	r := Relevance{Cosine: m.cosine[ref], Meaning: m.near[ref], Terms: m.coverage(m.holds[ref]), InWindow: m.inWindow(m.view.Doc(ref)) > 0.5}
	for i, t := range m.terms {
		if !t.common && m.holds[ref]&(1<<i) != 0 {
			r.RareTerms++
		}
	}
	return r
}
