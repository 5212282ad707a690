package rank

import (
	"math"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/index"
)

// Candidate is a content in its surroundings. A note has those of the passage
// that matches best among its sources.
type Candidate struct {
	// What walking the graph has told of it:
	Cues float32 // paths from the question's cues that converge on it
	Hop  float32 // paths from the cues of evidence

	ref          index.Ref
	doc          *index.Doc
	around       index.Neighbours
	thread       int // the view's number for its conversation, or -1
	conversation conversation
	resembles    float32 // how near it is to evidence from other conversations

	// What is too costly to work out each time that it is scored:
	typical, distinctive, recency float32
	replaced, rule, change        bool
}

// Locate returns a content as a candidate.
func (m *Match) Locate(ref index.Ref) *Candidate {
	c := &Candidate{ref: ref, doc: m.view.Doc(ref), around: index.Neighbours{index.None, index.None, ref, index.None, index.None}}
	passage := ref
	if c.doc.Kind != graph.Passage {
		for _, source := range m.view.Passages(ref) {
			if passage == ref || m.near != nil && m.Rough(source) > m.Rough(passage) {
				passage = source
			}
		}
	}
	if c.thread = m.view.Thread(passage); c.thread >= 0 && !m.without.Neighbours {
		c.around, c.conversation = m.view.Around(passage), m.conversations[c.thread]
	}
	if m.near == nil {
		return c
	}
	c.typical, c.distinctive = m.typical(ref), m.view.RareShare(ref, distinctiveSample, distinctiveHolders)
	c.replaced = !m.AsksPast && m.view.Outdated(ref, m.today)
	c.rule = m.requests && c.doc.Is(index.ByPerson) && (c.doc.Is(index.Standing|index.Lasting) || m.holdsAny(ref, ruleTerms))
	c.recency, c.change = m.recency(c.doc), m.asksCurrent && m.holdsAny(ref, changeTerms)
	return c
}

// Score returns the weighted sum of a candidate's signals.
func (m *Match) Score(c *Candidate) (sum float32) {
	if c.doc.Is(index.NotEnglish) != m.notEnglish {
		sum = otherLanguageWeight * max(0, m.near[c.ref])
	}
	for i, s := range signals {
		sum += m.weights[i] * s.value(m, c)
	}
	return sum
}

// Compare tells candidates how near they are to a piece of evidence, so that
// what is read steers what is read next, even where no word is shared. odds are
// those of the evidence against the best.
func (m *Match) Compare(candidates []*Candidate, evidence *Candidate, odds float32) {
	vector := m.view.Vector(evidence.ref)
	for _, c := range candidates {
		cosine := float32(sameConversationCosine)
		if c.thread != evidence.thread {
			cosine = m.view.Cosine(vector, c.ref)
		}
		c.resembles = max(c.resembles, cosine*(1+odds)/2)
	}
}

// HopCost returns how far a content stays behind the evidence that led to it
// through a cue. The evidence's odds are shared out among its hops: this one
// has weight, and all of them have total. So where evidence leads to just one
// content, and does not itself answer the question, that content follows close behind.
func (m *Match) HopCost(evidence, to *Candidate, weight, total float32) float32 {
	answered := m.coverage(m.holds[evidence.ref])
	// Long evidence speaks of many things, and a cue may be of any of them.
	share := weight / (total + hopDilution*float32(evidence.doc.Length))
	return hopAnsweredCost*answered*answered + hopDistanceCost*max(0, hopNear-m.near[to.ref]) - float32(math.Log(float64(share)))
}

// Odds returns how likely a score is against a better one, from 0 to 1.
func Odds(score, best float32) float32 { return float32(math.Exp(float64(min(0, score-best)))) }

// Confidence maps a score onto 0 to 1 for people to read.
func Confidence(score float32) float64 {
	return math.Round(1e4/(1+math.Exp(float64(confidenceMiddle-score)/confidenceSpread))) / 1e4
}
