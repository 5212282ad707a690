package index

import (
	"cmp"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/text/dates"
)

// Outdated reports whether a note has ended or been replaced by a day. A
// successor that the view hides replaces nothing.
func (v *View) Outdated(ref Ref, day dates.Day) bool {
	d := &v.docs[ref]
	switch {
	case d.Is(Ended):
		return true
	case d.Successor != "" && v.Find(d.Successor) == None:
		return false
	case d.Until != 0:
		return day > d.Until
	}
	return d.Successor != ""
}

// Upcoming reports whether a note is a plan for after a day.
func (d *Doc) Upcoming(day dates.Day) bool {
	return d.Is(Planned) && d.Is(Dated) && day < d.Happened.From
}

// Standing returns the visible standing facts that hold on a day, in order of saying.
func (v *View) Standing(day dates.Day) []Ref {
	var refs []Ref
	for i := range v.docs {
		if d := &v.docs[i]; d.Is(Standing) && v.visible[i] && !d.Is(Retracted) && !d.Upcoming(day) && !v.Outdated(Ref(i), day) {
			refs = append(refs, Ref(i))
		}
	}
	slices.SortFunc(refs, func(a, b Ref) int {
		return cmp.Or(cmp.Compare(v.docs[a].SaidAt, v.docs[b].SaidAt), cmp.Compare(v.docs[a].ID, v.docs[b].ID))
	})
	return refs
}

// Retractions counts the facts that were drawn from a passage's message: those
// that a person has retracted or corrected, and the others.
func (v *View) Retractions(passage Ref) (retracted, others int) {
	if v.retracted == 0 || v.docs[passage].Kind != graph.Passage {
		return 0, 0
	}
	if v.factCounts == nil {
		v.factCounts = v.countFacts()
	}
	counts := v.factCounts[v.docs[passage].list(sourceList).at(0)]
	return counts.retracted, counts.others
}

type factCount struct{ retracted, others int }

// countFacts counts facts by message, whether or not the view hides them. A
// correction rests on the wrong fact's messages, but is not what they say.
func (v *View) countFacts() map[Hash]factCount {
	v.x.mu.RLock()
	defer v.x.mu.RUnlock()
	counts := map[Hash]factCount{}
	for i := range v.docs {
		d := &v.docs[i]
		if d.Kind != graph.Fact || v.x.state[i].dead || d.Is(Correction) {
			continue
		}
		for j, sources := 0, d.list(sourceList); j < sources.len(); j++ {
			count := counts[sources.at(j)]
			if d.Is(Retracted) {
				count.retracted++
			} else {
				count.others++
			}
			counts[sources.at(j)] = count
		}
	}
	return counts
}
