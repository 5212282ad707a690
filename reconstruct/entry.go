package reconstruct

import (
	"github.com/recollect/recollect/internal/search/index"
)

// Cosines of the built-in model. Larger models score unrelated texts higher,
// and so only open the gate more easily.
const (
	relatedCosine = 0.25 // shows that a content is about the question
	faintCosine   = 0.12 // makes it worth scoring, once another is
)

const minEntries = 120

// enter finds where to enter the graph: the question's own cues, and the
// contents that match it best.
func (r *run) enter() {
	for _, l := range r.probe.cues {
		r.activate(l, fromQuestion, nil)
	}
	for _, ref := range r.probe.entries(max(minEntries, 2*r.query.Limit)) {
		r.reach(ref, way{via: r.probe.grounds(ref)})
		if r.probe.neighbours {
			for _, near := range r.view.Around(ref) {
				if near != ref {
					r.reach(near, way{via: viaNeighbour})
				}
			}
		}
	}
}

// entries returns up to k contents that have grounds to be scored, by a rough
// score that is cheap enough for a whole space. It returns none if nothing in
// the space is about the question.
func (p *probe) entries(k int) []index.Ref {
	rough := make([]float32, p.view.Len())
	related := false
	for i := range rough {
		ref := index.Ref(i)
		if !p.view.Visible(ref) {
			continue
		}
		grounds := p.grounds(ref)
		if grounds == "" {
			continue
		}
		related = related || grounds != viaVector || p.cosine[i] >= relatedCosine
		d := p.view.Doc(ref)
		rough[i] = 10 + 3*p.lexical[i] + p.near[i] + 1.5*p.speaker(d) + 3*p.inWindow(d) + p.fromAskersSide(d)
	}
	if !related {
		return nil
	}
	return p.view.Top(rough, k)
}

// grounds says why a content might bear on the question, or "" if it does not.
func (p *probe) grounds(ref index.Ref) string {
	d := p.view.Doc(ref)
	switch {
	case p.holds[ref] != 0:
		return viaTerms
	case p.inWindow(d) > 0.5:
		return viaTime
	case p.onlyNames() && p.speaker(d) > 0:
		return viaSpeaker
	case p.cosine[ref] >= faintCosine:
		return viaVector
	}
	return ""
}

// onlyNames reports whether a question asks about a speaker and nothing more.
func (p *probe) onlyNames() bool { return len(p.speakers) > 0 && !p.specific }
