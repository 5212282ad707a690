package reconstruct

import (
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/text/dates"
)

// A signal is one reason to think that a content bears on a question, told
// from index data alone. A content's score is the weighted sum of the signals:
// the logarithm of its odds, but for a constant. The weights were fitted to
// questions with known evidence; docs/evaluation.md gives the method.
type signal struct {
	name   string
	weight float32
	value  func(*probe, *place) float32
}

// place is a content in its surroundings. A note stands where the best of its
// source passages does.
type place struct {
	ref          index.Ref
	doc          *index.Doc
	around       index.Neighbours
	conversation int // by the view's number
	thread       thread
	trail        trail
}

// trail is what walking the graph has told of a content.
type trail struct {
	cues      float32 // paths from the question's cues that converge on it
	tag       float32 // how well the tag of its best path matches the question
	hop       float32 // paths from the cues of evidence
	link      float32 // links from evidence
	resembles float32 // how near it is to evidence from other conversations
}

var signals = []signal{
	{"terms", 0.75, func(p *probe, at *place) float32 { return p.lexical[at.ref] }},
	{"meaning", 0.55, func(p *probe, at *place) float32 { return p.near[at.ref] }},

	{"terms nearby", 2.7, (*probe).coverageNearby},
	{"terms before", 0.75, func(p *probe, at *place) float32 { return at.beside(-1, p.lexical) }},
	{"terms two before", 0.45, func(p *probe, at *place) float32 { return at.beside(-2, p.lexical) }},
	{"meaning before", -0.2, func(p *probe, at *place) float32 { return at.beside(-1, p.near) }},
	{"meaning after", 0.1, func(p *probe, at *place) float32 { return at.beside(1, p.near) }},
	{"meaning two before", 0.2, func(p *probe, at *place) float32 { return at.beside(-2, p.near) }},
	{"replies by terms", 0.6, func(p *probe, at *place) float32 { return p.replies(at) * at.beside(-1, p.lexical) }},
	{"replies by meaning", 0.35, func(p *probe, at *place) float32 { return p.replies(at) * at.beside(-1, p.near) }},
	{"brings it up", 1.6, (*probe).bringsUp},

	{"conversation's terms", 1, func(_ *probe, at *place) float32 { return at.thread.lexical }},
	{"subject's terms there", 0.85, func(p *probe, at *place) float32 { return p.coverage(at.thread.holds) }},
	{"subject's drift there", 0.2, func(_ *probe, at *place) float32 { return at.thread.nearSum / (at.thread.subjectSaid + 2) }},
	{"conversation's meaning", 0.75, func(_ *probe, at *place) float32 { return at.thread.near }},

	{"named speaker", 2.85, func(p *probe, at *place) float32 { return p.speaker(at.doc) }},
	{"asker's side", 2.25, func(p *probe, at *place) float32 { return p.fromAskersSide(at.doc) }},
	{"asker's own account", 1.35, func(p *probe, at *place) float32 { return is(p.byAsker(at.doc) && ownAccount(at.doc)) }},
	{"asker's own terms", 0.85, func(p *probe, at *place) float32 { return is(p.byAsker(at.doc)) * p.lexical[at.ref] }},

	{"in the window", 3.25, func(p *probe, at *place) float32 { return p.inWindow(at.doc) }},
	{"happened in the window", 1.65, func(p *probe, at *place) float32 { return p.happenedInWindow(at.doc) }},

	{"first person", 0.3, func(_ *probe, at *place) float32 { return is(ownAccount(at.doc)) }},
	{"asks", -0.35, trait(index.EndsAsking)},
	{"dated news", 0.2, func(p *probe, at *place) float32 { return is(p.bySubject(at.doc) && at.doc.Is(index.Dated)) }},
	{"names", 0.65, trait(index.Names)},
	{"opens", 0.75, func(_ *probe, at *place) float32 { return is(at.doc.Kind == graph.Passage && at.doc.Position < 2) }},
	{"gives a date", 1.9, func(p *probe, at *place) float32 { return is(p.asksWhen && at.doc.Is(index.Dated)) }},
	{"gives a number", 0.85, func(p *probe, at *place) float32 { return is(p.asksCount && at.doc.Is(index.Counts)) }},
	{"gives a name", 1.2, func(p *probe, at *place) float32 { return is(p.asksName && at.doc.Is(index.Names)) }},

	{"converging cues", 0.15, func(_ *probe, at *place) float32 { return at.trail.cues }},
	{"tag", 0.15, func(_ *probe, at *place) float32 { return at.trail.tag }},
	{"hop", 1.1, func(_ *probe, at *place) float32 { return min(at.trail.hop, 1) }},
	{"link", 0.15, func(_ *probe, at *place) float32 { return min(at.trail.link, 1) }},
	{"resembles evidence", 1.55, func(_ *probe, at *place) float32 { return at.trail.resembles }},
}

// match returns the weighted sum of the signals.
func (p *probe) match(at *place) (sum float32) {
	for i := range signals {
		sum += signals[i].weight * signals[i].value(p, at)
	}
	return sum
}

func (p *probe) place(ref index.Ref) place {
	at := place{ref: ref, doc: p.view.Doc(ref), around: index.Neighbours{index.None, index.None, ref, index.None, index.None}}
	stands := ref
	if at.doc.Kind != graph.Passage {
		for _, source := range p.view.Passages(ref) {
			// A single move has no question to tell the sources apart by.
			if stands == ref || p.near != nil && p.near[source]+3*p.lexical[source] > p.near[stands]+3*p.lexical[stands] {
				stands = source
			}
		}
	}
	if at.conversation = p.view.Thread(stands); at.conversation >= 0 && p.neighbours {
		at.around, at.thread = p.view.Around(stands), p.threads[at.conversation]
	}
	return at
}

// beside returns the value of the passage so many places away, or 0.
func (at *place) beside(offset int, values []float32) float32 {
	if ref := at.around[index.Reach+offset]; ref != index.None {
		return values[ref]
	}
	return 0
}

// coverageNearby is how much of the question a content and its neighbours
// cover between them: an exchange names its subject once, then goes on about it.
func (p *probe) coverageNearby(at *place) float32 {
	holds := p.holds[at.ref]
	for _, ref := range at.around {
		if ref != index.None {
			holds |= p.holds[ref]
		}
	}
	return p.coverage(holds)
}

// bringsUp is how much of the question a content says that the two before it
// did not: who raises a subject tells the news, and who echoes it does not.
func (p *probe) bringsUp(at *place) float32 {
	holds := p.holds[at.ref]
	for _, ref := range at.around[:index.Reach] {
		if ref != index.None {
			holds &^= p.holds[ref]
		}
	}
	return p.coverage(holds)
}

// replies is 1 if the passage before asks a question.
func (p *probe) replies(at *place) float32 {
	before := at.around[index.Reach-1]
	return is(before != index.None && p.view.Doc(before).Is(index.Asks))
}

// speaker is how central to the question a content's speaker is.
func (p *probe) speaker(d *index.Doc) float32 {
	if len(p.speakers) == 0 {
		return 0
	}
	return p.speakers[d.Speaker]
}

// fromAskersSide favours people's own words, unless the question is about what
// the assistant said.
func (p *probe) fromAskersSide(d *index.Doc) float32 {
	return is(p.aboutListener || d.Is(index.ByPerson))
}

// byAsker reports whether a question is about its asker, and a person said a content.
func (p *probe) byAsker(d *index.Doc) bool {
	return p.aboutAsker && !p.aboutListener && d.Is(index.ByPerson)
}

// bySubject reports whether a content was said by someone whom the question is about.
func (p *probe) bySubject(d *index.Doc) bool {
	if len(p.speakers) > 0 {
		return p.speaker(d) == 1
	}
	return p.fromAskersSide(d) > 0
}

// inWindow is 1 for a content said or set in the days that the question asks
// about, and fades with distance. It fades more slowly afterwards, since
// people tell of things some days after they happen.
func (p *probe) inWindow(d *index.Doc) (best float32) {
	if len(p.windows) == 0 {
		return 0
	}
	for _, w := range p.windows {
		if d.Is(index.Timed) {
			halfLife := float32(2)
			if d.SaidDay > w.To {
				halfLife = 6
			}
			gap := float32(w.Gap(dates.Span{From: d.SaidDay, To: d.SaidDay})) / halfLife
			best = max(best, 1/(1+gap*gap))
		}
	}
	return max(best, p.happenedInWindow(d))
}

// happenedInWindow is 1 if a content dates something inside the question's
// days, and less if its date is much vaguer than they are.
func (p *probe) happenedInWindow(d *index.Doc) (best float32) {
	for _, w := range p.windows {
		if d.Is(index.Dated) && w.Gap(d.Happened) <= 1 {
			best = max(best, min(1, float32(w.To-w.From+8)/float32(d.Happened.To-d.Happened.From+1)))
		}
	}
	return best
}

// ownAccount reports whether a speaker tells of themselves. A note has put
// their name in place of "I".
func ownAccount(d *index.Doc) bool { return d.Is(index.FirstPerson) || d.Kind != graph.Passage }

func trait(t index.Traits) func(*probe, *place) float32 {
	return func(_ *probe, at *place) float32 { return is(at.doc.Is(t)) }
}

func is(b bool) float32 {
	if b {
		return 1
	}
	return 0
}
