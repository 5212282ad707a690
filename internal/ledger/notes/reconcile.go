package notes

import (
	"cmp"
	"slices"
	"time"

	"github.com/recollect/recollect/graph"
)

// corrects is the relation of the link from a person's fact to the wrong one.
const corrects = "corrects"

// reconcile turns the statements of a slot, which come in order of saying,
// into facts. Each run of one value is a fact, closed by the next. So exactly
// one is current, unless a person has struck them all.
func (s Set) reconcile(slot graph.ID, statements []Statement) []Note {
	var facts []Note
	var standing []Statement
	struck := map[graph.ID][]Statement{}
	for _, st := range statements {
		if c, ok := s.Striking(st); ok {
			struck[c.ID] = append(struck[c.ID], st)
		} else {
			standing = append(standing, st)
		}
	}
	runs, asides := runsOf(standing)
	for i, run := range runs {
		fact := noteOf(run[0].ID, run[0], run)
		if i > 0 {
			fact.History.Closes = []Link{{To: runs[i-1][0].ID, Kind: graph.Supersedes}}
		}
		if i+1 < len(runs) {
			fact.closeBy(runs[i+1][0])
		}
		for _, st := range asides[i] {
			aside := noteOf(st.ID, st, []Statement{st})
			aside.Content.SupersededBy = run[0].ID
			facts = append(facts, aside)
		}
		facts = append(facts, fact)
	}
	corrected := map[graph.ID]graph.ID{} // from a person's fact to the wrong one
	for id, run := range struck {
		fact := noteOf(run[0].ID, run[0], run)
		fact.Content.Retracted = true
		if right, ok := s.Statements[s.Corrections[id].Replacement]; ok {
			fact.Content.SupersededBy, corrected[right.ID] = right.ID, run[0].ID
		}
		facts = append(facts, fact)
	}
	// A fact that joined the slot goes by the slot's name for the attribute.
	home := slices.IndexFunc(statements, func(st Statement) bool { return st.Claim.AtHome(s.Names) })
	for i := range facts {
		c := &facts[i].Content
		c.Slot = slot
		if home >= 0 && !facts[i].History.Statements[0].Claim.AtHome(s.Names) {
			c.Attribute = statements[home].Claim.Attribute
		}
		if wrong, ok := corrected[c.ID]; ok {
			facts[i].History.Closes = append(facts[i].History.Closes, Link{To: wrong, Kind: graph.Supersedes, Relation: corrects})
		}
	}
	return facts
}

// Striking returns the correction that strikes a statement: the one that
// names it, or else the earliest that recognises it.
func (s Set) Striking(st Statement) (found Correction, ok bool) {
	for _, c := range s.Corrections {
		if !c.Strikes(st, s.Names) {
			continue
		}
		byName := last(slices.Contains(found.Statements, st.ID), slices.Contains(c.Statements, st.ID))
		if !ok || cmp.Or(byName, c.At.Compare(found.At), cmp.Compare(c.ID, found.ID)) < 0 {
			found, ok = c, true
		}
	}
	return found, ok
}

// runsOf groups statements that repeat one value. A denial of some other value
// ends nothing: "I no longer live in Paris" leaves Rome current. It is set
// aside under the index of the run during which it was said.
func runsOf(statements []Statement) (runs [][]Statement, asides map[int][]Statement) {
	asides = map[int][]Statement{}
	for _, st := range statements {
		at := len(runs) - 1
		if at < 0 {
			runs = append(runs, []Statement{st})
			continue
		}
		held, claim := runs[at][0], st.Claim
		sameValue := held.Claim.ValueKey == claim.ValueKey
		switch {
		case sameValue && held.Claim.Negated == claim.Negated && held.Claim.AttributeKey == claim.AttributeKey && !st.ByPerson:
			runs[at] = append(runs[at], st)
		case claim.Negated && !held.Claim.Negated && !sameValue && claim.ValueKey != "" && !claim.Replaces && !held.ByPerson:
			asides[at] = append(asides[at], st)
		default:
			runs = append(runs, []Statement{st})
		}
	}
	return runs, asides
}

// closeBy ends a fact on the day when the next began to hold, or was said.
func (n *Note) closeBy(next Statement) {
	c := &n.Content
	c.SupersededBy = next.ID
	end := next.Happened.From
	if (end == "" || end < c.Happened.From) && !next.SaidAt.IsZero() {
		end = next.SaidAt.Format(time.DateOnly)
	}
	if end != "" && (c.Happened.To == "" || end < c.Happened.To) {
		c.Happened.To = max(end, c.Happened.From)
	}
}
