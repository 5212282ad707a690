package notes

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/text"
)

// Claim is what a fact settles.
type Claim struct {
	Subject      graph.Label `json:"subject"`
	Attribute    string      `json:"attribute,omitempty"`
	AttributeKey graph.ID    `json:"attribute_key"`
	ValueKey     graph.ID    `json:"value_key,omitempty"` // empty if it denies that there is any value
	Single       bool        `json:"single,omitempty"`
	Negated      bool        `json:"negated,omitempty"`
	Key          graph.ID    `json:"key"`            // its place among the facts of its subject
	Joins        Place       `json:"joins,omitzero"` // the place of a fact that it replaces, if that is another
	Replaces     bool        `json:"replaces,omitempty"`
	Introduction graph.ID    `json:"introduction,omitempty"` // tells the subject from its namesakes
}

// Place identifies a slot, before aliases are followed.
type Place struct {
	Subject graph.ID `json:"subject"`
	Key     graph.ID `json:"key"`
}

// Subject returns the label of a subject. It is the zero Label if name is blank.
func Subject(name string) graph.Label {
	identity := text.Identity(name)
	if identity == "" {
		return graph.Label{}
	}
	return graph.Label{ID: graph.NewID("subject", identity), Name: name}
}

// NewClaim makes a claim.
func NewClaim(subject graph.Label, attribute, value string, single, negated bool) Claim {
	c := Claim{Subject: subject, Attribute: attribute, AttributeKey: text.Cue(attribute).ID, ValueKey: valueKey(value), Negated: negated}
	c.Single = single && c.AttributeKey != ""
	c.Key = c.ownKey()
	return c
}

// ownKey gives a single-valued attribute one place, and any other a place for
// each value, where only its denial can succeed it.
func (c Claim) ownKey() graph.ID {
	if c.Single {
		return c.AttributeKey
	}
	return graph.NewID(string(c.AttributeKey), string(c.ValueKey))
}

// valueKey evens out the first letters of plain words, and little else: to take
// two values for one would hide a change, as from "B+" to "B-" or "10 Mb" to "10 MB".
func valueKey(value string) graph.ID {
	words := valueWords(norm.NFKC.String(value))
	if len(words) == 0 {
		return ""
	}
	for i, w := range words {
		if first, size := utf8.DecodeRuneInString(w); numbers(value) == "" {
			words[i] = string(unicode.ToLower(first)) + w[size:]
		}
	}
	return graph.NewID("value", strings.Join(words, " "))
}

// valueWords splits a value, without a leading article or a final stop.
func valueWords(value string) []string {
	words := strings.Fields(strings.TrimRight(strings.TrimSpace(value), ".。!"))
	if len(words) > 1 && slices.Contains([]string{"a", "an", "the", "An", "The"}, words[0]) {
		return words[1:]
	}
	return words
}

// sameValue reports whether two claims say the same.
func (c Claim) sameValue(other Claim) bool {
	return c.AttributeKey == other.AttributeKey && c.ValueKey == other.ValueKey && c.Negated == other.Negated
}

// Place returns where the claim stands. It leaves a place that it joined if
// the two subjects are no longer aliases.
func (c Claim) Place(names Names) Place {
	if c.Joins != (Place{}) && names.Same(c.Joins.Subject, c.Subject.ID) {
		return c.Joins
	}
	return Place{c.Subject.ID, c.Key}
}

// InOwnPlace reports whether the claim stands in its own place.
func (c Claim) InOwnPlace(names Names) bool { return c.Place(names).Key == c.Key }

// Slot returns the ID that all the facts of a place share, under all the
// subject's names.
func (p Place) Slot(names Names) graph.ID {
	return graph.NewID("slot", string(names.Main(p.Subject)), string(p.Key))
}

// Slot returns the slot of a fact's statement.
func (s Statement) Slot(names Names) graph.ID { return s.Claim.Place(names).Slot(names) }

// MayReplace reports whether code agrees with a model that s and old cannot both
// hold. Two facts must have one subject, and apply the same attribute or speak of
// the same value. An event can only be later news of a plan, or call an event off.
//
// Compared says that the model was asked about this very pair. It may then also
// find that two attributes are one.
func MayReplace(s, old Statement, names Names, compared bool) bool {
	if s.Kind == graph.Event && old.Kind == graph.Event {
		open := old.Status == graph.Planned || old.Status == "" && (old.planned() || s.Status == graph.Cancelled)
		return open && old.Order.Compare(s.Order) <= 0 && old.Replaces != s.ID && shareTerm(s.Text, old.Text, s.Speaker+" user")
	}
	a, b := s.Claim, old.Claim
	if s.Kind != graph.Fact || old.Kind != graph.Fact || !names.Same(a.Subject.ID, b.Subject.ID) {
		return false
	}
	sameAttribute := a.AttributeKey == b.AttributeKey
	if a.ValueKey == b.ValueKey && a.ValueKey != "" || sameAttribute && (a.Single || b.Single) || compared && a.Single && b.Single {
		return true
	}
	// "Likes olives" and "likes figs" have nothing in common but the attribute.
	beside := a.Subject.Name + " " + b.Subject.Name
	if sameAttribute {
		beside += " " + a.Attribute
	} else if !a.Negated && !b.Negated && !compared {
		return false
	}
	// Of several things of a kind, those with different numbers are different things.
	x, y := numbers(s.Text), numbers(old.Text)
	apart := !a.Single && !b.Single && x != "" && y != "" && x != y
	return shareTerm(s.Text, old.Text, beside) && !apart
}

// shareTerm reports whether a and b have a term in common that beside lacks.
func shareTerm(a, b, beside string) bool {
	theirs := termsBeyond(b, beside)
	return slices.ContainsFunc(termsBeyond(a, beside), func(term string) bool { return slices.Contains(theirs, term) })
}

// termsBeyond returns the distinct terms of s that are not terms of beside.
func termsBeyond(s, beside string) []string {
	known := text.Terms(beside)
	terms := slices.DeleteFunc(text.Terms(s), func(term string) bool { return slices.Contains(known, term) })
	slices.Sort(terms)
	return slices.Compact(terms)
}

// InTime orders the statements of a note or a slot. Of those said together,
// what has ended comes first and a person's word last.
func InTime(a, b Statement) int {
	return cmp.Or(
		a.Order.Compare(b.Order), last(a.ByPerson, b.ByPerson),
		last(a.Happened.To == "", b.Happened.To == ""), last(!a.Claim.Negated, !b.Claim.Negated),
		cmp.Compare(a.Happened.From, b.Happened.From), last(a.Claim.Replaces, b.Claim.Replaces), cmp.Compare(a.ID, b.ID),
	)
}

// last sorts true after false.
func last(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
