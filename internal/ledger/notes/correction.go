package notes

import (
	"cmp"
	"slices"
	"time"

	"github.com/recollect/recollect/graph"
)

// Correction is a person's word that a fact is wrong. It recognises the fact
// when a rebuild words it differently, and holds only hashes to do so.
type Correction struct {
	ID          graph.ID   `json:"id"`
	At          time.Time  `json:"at"`
	Replacement graph.ID   `json:"replacement,omitempty"` // the person's statement; empty for a retraction
	Statements  []graph.ID `json:"statements"`            // those that were retracted
	Sources     []graph.ID `json:"sources"`               // their sources' keys
	Subject     graph.ID   `json:"subject"`
	Attribute   graph.ID   `json:"attribute,omitempty"`
	Value       graph.ID   `json:"value,omitempty"`
	Single      bool       `json:"single,omitempty"`
	Terms       []graph.ID `json:"terms,omitempty"`
	Spared      []graph.ID `json:"spared,omitempty"` // the other claims that the same messages made
	Edited      bool       `json:"edited,omitempty"` // a source now says something else
	Mark        Mark       `json:"mark,omitzero"`    // if set, the fact is not wrong, and gets this mark
}

// Mark is what a person says of a fact that is not wrong.
type Mark struct {
	Standing *bool  `json:"standing,omitempty"`
	Ended    string `json:"ended,omitempty"` // the day on which they ended it
}

// MarkOf returns the mark that the statements of one fact have between them.
func MarkOf(statements []Statement) (m Mark) {
	for _, st := range statements {
		m = Mark{cmp.Or(st.Mark.Standing, m.Standing), cmp.Or(st.Mark.Ended, m.Ended)}
	}
	return m
}

// marked returns a statement with the latest mark that a person has given its fact.
func (s Set) marked(st Statement) Statement {
	var latest Correction
	for _, c := range s.Corrections {
		if c.Mark != (Mark{}) && c.Strikes(st, s.Names) && cmp.Or(c.At.Compare(latest.At), cmp.Compare(c.ID, latest.ID)) > 0 {
			latest, st.Mark = c, c.Mark
		}
	}
	return st
}

// NewCorrection retracts the statements of one fact. Others are the statements
// of the other facts that share a source with it.
func NewCorrection(retracted, others []Statement, at time.Time) Correction {
	first := retracted[0]
	c := Correction{
		ID: CorrectionID(first.ID), At: at, Terms: termKeys(first),
		Subject: first.Claim.Subject.ID, Attribute: first.Claim.AttributeKey, Value: first.Claim.ValueKey, Single: first.Claim.Single,
	}
	if first.ByPerson {
		c.Subject = "" // no rebuild rewords it, so nothing else is to be taken for it
	}
	for _, s := range retracted {
		c.Statements, c.Sources = append(c.Statements, s.ID), append(c.Sources, s.SourceKeys()...)
	}
	for _, s := range others {
		if s.Claim.AttributeKey != c.Attribute || s.Claim.ValueKey != c.Value {
			c.Spared = append(c.Spared, claimKey(s.Claim))
		}
	}
	c.Sources, c.Spared = sortedSet(c.Sources), sortedSet(c.Spared)
	return c
}

// Strikes reports whether s is the fact that was corrected, in any wording.
// The same thing said in a later message is a new fact.
func (c Correction) Strikes(s Statement, names Names) bool {
	if slices.Contains(c.Statements, s.ID) {
		return true
	}
	claim := s.Claim
	if s.ByPerson || !names.Same(claim.Subject.ID, c.Subject) || slices.Contains(c.Spared, claimKey(claim)) ||
		!slices.ContainsFunc(s.SourceKeys(), func(key graph.ID) bool { return slices.Contains(c.Sources, key) }) {
		return false
	}
	sameValue := claim.ValueKey == c.Value
	if sameValue || c.Edited {
		return sameValue
	}
	return c.Single && claim.AttributeKey == c.Attribute || similar(termKeys(s), c.Terms)
}

// CorrectionOf returns the correction that retracts a statement: the one that
// names it, or else the earliest that recognises it.
func (s Set) CorrectionOf(st Statement) (found Correction, ok bool) {
	for _, c := range s.Corrections {
		if c.Mark != (Mark{}) || !c.Strikes(st, s.Names) || s.takenBack(c) {
			continue
		}
		byName := last(slices.Contains(found.Statements, st.ID), slices.Contains(c.Statements, st.ID))
		if !ok || cmp.Or(byName, c.At.Compare(found.At), cmp.Compare(c.ID, found.ID)) < 0 {
			found, ok = c, true
		}
	}
	return found, ok
}

// takenBack reports whether the text that c put in a fact's place has been
// retracted in turn, which restores that fact.
func (s Set) takenBack(c Correction) bool {
	later, ok := s.Corrections[CorrectionID(c.Replacement)]
	return ok && later.Replacement == ""
}

// CorrectionID returns the ID of the correction of a fact.
func CorrectionID(fact graph.ID) graph.ID { return graph.NewID("correction", string(fact)) }

func claimKey(c Claim) graph.ID { return graph.NewID(string(c.AttributeKey), string(c.ValueKey)) }

func termKeys(s Statement) []graph.ID {
	var keys []graph.ID
	for _, term := range termsBeyond(s.Text, s.Claim.Subject.Name) {
		keys = append(keys, graph.NewID("term", term))
	}
	return sortedSet(keys)
}

// similar reports whether two sets have at least half their union in common.
func similar(a, b []graph.ID) bool {
	union := len(sortedSet(slices.Concat(a, b)))
	return union > 0 && 2*(len(a)+len(b)-union) >= union
}

func sortedSet(ids []graph.ID) []graph.ID {
	slices.Sort(ids)
	return slices.Compact(ids)
}
