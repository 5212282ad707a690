package notes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/internal/text/dates"
)

// Relations of the links that projection makes.
const (
	corrects    = "corrects" // from a person's fact to the wrong one
	contradicts = "contradicts"
)

// reconcile turns the statements of a slot, sorted by when they were said, into
// facts. Each run of one value is a fact, closed by the next value to hold.
func (s Set) reconcile(slot graph.ID, statements []Statement) []Note {
	var valid []Statement
	retracted := map[graph.ID][]Statement{} // by correction
	for _, st := range statements {
		if c, ok := s.CorrectionOf(st); ok {
			retracted[c.ID] = append(retracted[c.ID], st)
		} else {
			valid = append(valid, s.marked(st))
		}
	}
	var facts []Note
	for _, bearer := range namesakes(valid) {
		for _, rivals := range byDeed(bearer) {
			facts = append(facts, succession(rivals)...)
		}
	}
	corrected := map[graph.ID]graph.ID{} // from a person's fact to the wrong one
	for id, statements := range retracted {
		fact := factOf(statements)
		fact.Content.Retracted = true
		if right, ok := s.Statements[s.Corrections[id].Replacement]; ok {
			fact.Content.SupersededBy, corrected[right.ID] = right.ID, fact.Content.ID
		}
		facts = append(facts, fact)
	}
	// A fact that joined the slot goes by the slot's name for the attribute.
	own := slices.IndexFunc(statements, func(st Statement) bool { return st.Claim.InOwnPlace(s.Names) })
	for i := range facts {
		c := &facts[i].Content
		c.Slot = slot
		if own >= 0 && !facts[i].History.Statements[0].Claim.InOwnPlace(s.Names) {
			c.Attribute = statements[own].Claim.Attribute
		}
		if wrong, ok := corrected[c.ID]; ok {
			facts[i].History.Closes = append(facts[i].History.Closes, Link{To: wrong, Kind: graph.Supersedes, Relation: corrects})
		}
	}
	return facts
}

// succession makes the facts of statements that nobody has retracted.
func succession(statements []Statement) (facts []Note) {
	line, outdatedBy := timeline(statements)
	runs := runsOf(line, outdatedBy)
	factID := map[graph.ID]graph.ID{} // by statement
	for _, r := range runs {
		facts = append(facts, factOf(r))
		for _, st := range r {
			factID[st.ID] = r[0].ID
		}
	}
	for i := range runs {
		// Values that contradict each other both stay, until a third closes them.
		next := i + 1
		for next < len(runs) && (runs[next].contradicts(runs[next-1]) || runs[next-1].contradicts(runs[next])) {
			next++
		}
		if next < len(runs) {
			facts[i].closeBy(runs[next][0])
			facts[next].History.Closes = append(facts[next].History.Closes, Link{To: runs[i][0].ID, Kind: graph.Supersedes})
		}
	}
	for _, st := range statements {
		if by, ok := outdatedBy[st.ID]; ok {
			fact := factOf(run{st})
			fact.Content.SupersededBy, fact.Content.Until = cmp.Or(factID[by], by), ""
			facts = append(facts, fact)
		}
	}
	return facts
}

// factOf makes a fact in the words of a run's first statement.
func factOf(r run) Note {
	wording := r[0]
	for _, st := range r {
		if st.Claim.Single && changesCase(st.Text, wording.Text) { // which may be what the speaker set right
			wording = st
		}
	}
	fact := noteOf(r[0].ID, wording, r)
	c := &fact.Content
	c.Happened, c.Until = graph.Interval{From: r[0].Happened.From, To: r.end()}, r.end()
	c.Standing = slices.ContainsFunc(r, func(st Statement) bool { return st.Standing })
	if r[0].planned() {
		c.Status = graph.Planned
	}
	mark := MarkOf(r)
	if c.Standing = *cmp.Or(mark.Standing, &c.Standing); mark.Ended != "" {
		c.Status, c.Happened.To = graph.Done, max(c.Happened.From, min(mark.Ended, cmp.Or(c.Happened.To, mark.Ended)))
	}
	return fact
}

// changesCase reports whether later has a word of earlier in another case only.
func changesCase(later, earlier string) bool {
	words := text.Words(earlier)
	return slices.ContainsFunc(text.Words(later), func(w text.Word) bool {
		return !w.Opens && !strings.Contains(earlier, w.Text) &&
			slices.ContainsFunc(words, func(e text.Word) bool { return !e.Opens && strings.EqualFold(e.Text, w.Text) })
	})
}

// closeBy ends a fact on the day when the next began to hold or, if that is not
// known to follow its own start, was said. It stays current until a plan begins.
func (n *Note) closeBy(next Statement) {
	c := &n.Content
	c.SupersededBy, c.Until = next.ID, ""
	if start, ok := dates.ParseDay(next.Happened.From); ok && next.planned() {
		eve := (start - 1).String()
		c.Until = min(eve, cmp.Or(c.Happened.To, eve))
	}
	end := next.Happened.From
	if end <= c.Happened.From {
		end = next.saidDay()
	}
	if end > c.Happened.From {
		c.Happened.To = min(end, cmp.Or(c.Happened.To, end))
	}
}

// relate marks both ends of what statements say of other notes: that they
// contradict them, or that they are later news of a planned event.
func relate(all []Note) {
	byID := map[graph.ID]*Note{}
	for i := range all {
		byID[all[i].Content.ID] = &all[i]
	}
	for i := range all {
		n := &all[i]
		for _, st := range n.History.Statements {
			if other := byID[st.Contradicts]; other != nil && other != n && !other.Content.Retracted && !n.Content.Retracted {
				n.Content.Contradicts = sortedSet(append(n.Content.Contradicts, other.Content.ID))
				other.Content.Contradicts = sortedSet(append(other.Content.Contradicts, n.Content.ID))
				n.Links = append(n.Links, graph.Link{From: n.Content.ID, To: other.Content.ID, Kind: graph.Related, Relation: contradicts})
			}
			if old := byID[st.Replaces]; old != nil && st.Kind == graph.Event {
				old.Content.SupersededBy = n.Content.ID
				n.History.Closes = append(n.History.Closes, Link{To: old.Content.ID, Kind: graph.Supersedes})
			}
		}
	}
}
