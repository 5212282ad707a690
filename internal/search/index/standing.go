package index

import (
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text/dates"
	"github.com/recollect/recollect/internal/text/standing"
)

// standingTraits returns what the wording of a passage of m lays down for later turns.
func standingTraits(passage string, m storage.Message) Traits {
	if m.Role != graph.RoleUser {
		return 0
	}
	whole := standing.Find(m.Text)
	kind := whole.Kind
	if kind != standing.None && len(passage) < len(m.Text) {
		// Read alone, a passage of what was pasted would pass for the person's own words.
		part := standing.Find(passage)
		if kind = min(kind, part.Kind); !part.Within(whole) {
			kind = min(kind, standing.Lasting)
		}
	}
	switch kind {
	case standing.None:
		return 0
	case standing.Lasting:
		return Lasting
	}
	return Lasting | Standing
}

// lastingFact returns Lasting for a fact that reads as an instruction or a constraint.
func lastingFact(c storage.Content) Traits {
	if c.Kind == graph.Fact && len(c.Tags) > 0 && standing.InNote(c.Text, c.Tags[0].Name) {
		return Lasting
	}
	return 0
}

// Noted is what the facts that were drawn from a message say about it.
type Noted struct {
	Current, Outdated int
	Lasting           bool // one of them is an instruction or a constraint
}

// NotedOn tells, for each passage, of the visible facts that were drawn from its message.
func (v *View) NotedOn(day dates.Day) map[Ref]Noted {
	byPassage := map[Ref]Noted{}
	for ref := range Ref(len(v.docs)) {
		d := &v.docs[ref]
		if v.threads[ref] >= 0 || !v.visible[ref] || d.Kind != graph.Fact {
			continue
		}
		outdated := v.Outdated(ref, day)
		for _, passage := range v.Passages(ref) {
			noted := byPassage[passage]
			if noted.Lasting = noted.Lasting || d.Is(Lasting|Standing); outdated {
				noted.Outdated++
			} else {
				noted.Current++
			}
			byPassage[passage] = noted
		}
	}
	return byPassage
}
