package notes

import (
	"cmp"
	"slices"
	"time"

	"github.com/recollect/recollect/graph"
)

// saidDay returns the speaker's day, or "" if it is unknown.
func (s Statement) saidDay() string {
	if s.SaidAt.IsZero() {
		return ""
	}
	return s.SaidAt.Format(time.DateOnly)
}

// knownDay returns the day on which s was said or, failing that, stored.
func (s Statement) knownDay() string { return cmp.Or(s.saidDay(), s.Order.At.Format(time.DateOnly)) }

// planned reports whether a fact had not begun to hold when it was said.
func (s Statement) planned() bool { return s.Happened.From > s.knownDay() }

// timeline takes the statements of a slot sorted by when they were said, and orders them
// by when they held. It leaves out the plans that were called off, and maps
// each of those to the statement that did so.
func timeline(statements []Statement) (line []Statement, calledOff map[graph.ID]graph.ID) {
	calledOff = map[graph.ID]graph.ID{}
	for _, st := range statements {
		line = slices.DeleteFunc(line, func(plan Statement) bool {
			if !st.callsOff(plan) {
				return false
			}
			calledOff[plan.ID] = st.ID
			st.Claim.Replaces = false // it ends the plan, and not the value that holds
			return true
		})
		line = insertByHolding(line, st)
	}
	return line, calledOff
}

// insertByHolding adds st, which was said last, after all that held before it.
func insertByHolding(line []Statement, st Statement) []Statement {
	at := len(line)
	for at > 0 && st.heldBefore(line[at-1]) {
		at--
	}
	return slices.Insert(line, at, st)
}

// ByHolding returns the statements of a slot in the order in which they held.
func ByHolding(statements []Statement) (line []Statement) {
	for _, st := range slices.SortedFunc(slices.Values(statements), InTime) {
		line = insertByHolding(line, st)
	}
	return line
}

// callsOff reports whether s denies, moves or replaces a plan that has not begun.
func (s Statement) callsOff(plan Statement) bool {
	if plan.Happened.From <= s.knownDay() {
		return false
	}
	moved := s.planned() && (s.Happened.From > cmp.Or(plan.BeganBy, plan.Happened.From) || cmp.Or(s.BeganBy, s.Happened.From) < plan.Happened.From)
	denied := s.Claim.Negated && !plan.Claim.Negated && s.Happened.From <= plan.Happened.From
	repeated := s.Claim.sameValue(plan.Claim)
	return denied && s.Claim.ValueKey == plan.Claim.ValueKey || repeated && moved ||
		!repeated && s.Replaces == plan.ID && s.Happened.From <= plan.Happened.From
}

// heldBefore reports whether s held before other, although it was said after it.
// Where the dates leave that open, what was said later holds later.
func (s Statement) heldBefore(other Statement) bool {
	began := cmp.Or(s.BeganBy, s.Happened.From)
	switch {
	case other.planned() && began == "":
		return s.knownDay() < other.Happened.From
	case s.Happened.To != "" && s.Happened.To < cmp.Or(other.Happened.To, other.saidDay()) && (other.Happened.To == "" || began == ""):
		return true
	case began == "":
		return false
	case other.Happened.From != "":
		return began < other.Happened.From
	}
	// The other is known to hold only on the day when it was said, and may have been wrong.
	return other.Happened.To == "" && began < other.saidDay() && !s.Claim.Replaces
}

// run is consecutive statements of one value, which make one fact.
type run []Statement

// end returns the last day on which the value is said to hold, if any.
func (r run) end() (day string) {
	for _, st := range r {
		day = cmp.Or(st.Happened.To, day)
	}
	return day
}

// continuedBy reports whether st repeats the value while it still holds.
func (r run) continuedBy(st Statement) bool {
	ended := r.end() != "" && r.end() < cmp.Or(st.Happened.To, st.knownDay()) && (st.Happened.To == "" || r.end() < st.Happened.From)
	return r[0].Claim.sameValue(st.Claim) && !st.ByPerson && !ended && st.Mark.Ended == r[len(r)-1].Mark.Ended
}

// contradicts reports whether a statement of r was marked as contradicting one of other.
func (r run) contradicts(other run) bool {
	return slices.ContainsFunc(r, func(st Statement) bool {
		return slices.ContainsFunc(other, func(o Statement) bool { return st.Contradicts == o.ID })
	})
}

// runsOf groups a timeline into runs. A denial of some other value ends
// nothing: "I no longer live in Paris" leaves Rome current. Such a denial is
// entered in outdatedBy, with the first statement of the run that it fell into.
func runsOf(line []Statement, outdatedBy map[graph.ID]graph.ID) (runs []run) {
	for _, st := range line {
		if len(runs) == 0 {
			runs = append(runs, run{st})
			continue
		}
		latest := &runs[len(runs)-1]
		held, claim := (*latest)[0], st.Claim
		deniesOther := claim.Negated && !held.Claim.Negated && claim.ValueKey != "" && claim.ValueKey != held.Claim.ValueKey
		switch {
		case latest.continuedBy(st):
			*latest = append(*latest, st)
		case deniesOther && !claim.Replaces && st.Contradicts == "" && !held.ByPerson:
			outdatedBy[st.ID] = held.ID
		default:
			runs = append(runs, run{st})
		}
	}
	return runs
}
