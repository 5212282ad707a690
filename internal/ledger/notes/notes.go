// Package notes says what events, facts and topics are made of. It reads and
// writes nothing.
//
// A statement is what a model, or a person, said once. A note is a projection
// of statements and of the revisions made to them: a pure function of the set,
// whatever the order in which they came. So taking a statement away and
// projecting again leaves no trace of it.
//
// A fact's claim is its subject, attribute and value. Facts that can end each
// other share a slot: one for each single-valued attribute of a subject, and one
// for each value of any other. A place names a slot before aliases are followed.
// A correction retracts the statements of a fact that a person says is wrong.
//
// The JSON of these types is stored, and is part of the export format. Fields
// may be added, but never renamed or given another meaning. Adding one takes a
// migration of both stores, if only an empty one: its number keeps out earlier
// releases, which would drop the field when they rewrite a note.
package notes

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

// Origin is where generated words came from.
type Origin struct {
	Sources    []graph.Source `json:"sources"`
	Influences []graph.ID     `json:"influences,omitempty"` // keys of the other messages that shaped them
	SaidAt     time.Time      `json:"said_at,omitzero"`     // of the latest source
	Order      Order          `json:"order"`
	Generation int            `json:"generation,omitempty"`
}

// Order is a place in a space's timeline.
type Order struct {
	At      time.Time `json:"at"` // when it was said or, failing that, stored
	Ordinal int64     `json:"ordinal"`
}

// OrderOf returns a message's place.
func OrderOf(m storage.Message) Order {
	if m.SaidAt.IsZero() {
		return Order{m.StoredAt.UTC(), m.Ordinal}
	}
	return Order{m.SaidAt.UTC(), m.Ordinal}
}

// Compare orders by time, and then by arrival.
func (o Order) Compare(p Order) int {
	return cmp.Or(o.At.Compare(p.At), cmp.Compare(o.Ordinal, p.Ordinal))
}

// SourceKeys returns the keys of the sources.
func (o Origin) SourceKeys() []graph.ID {
	keys := make([]graph.ID, len(o.Sources))
	for i, s := range o.Sources {
		keys[i] = s.Key()
	}
	return keys
}

// RestsOn reports whether a source is among keys.
func (o Origin) RestsOn(keys map[graph.ID]bool) bool {
	return slices.ContainsFunc(o.Sources, func(s graph.Source) bool { return keys[s.Key()] })
}

// DependsOn reports whether a source or an influence is among keys.
func (o Origin) DependsOn(keys map[graph.ID]bool) bool {
	return o.RestsOn(keys) || slices.ContainsFunc(o.Influences, func(key graph.ID) bool { return keys[key] })
}

// Statement is an event, a fact or a topic as it was stated once.
type Statement struct {
	ID       graph.ID       `json:"id"`
	Kind     graph.Kind     `json:"kind"`
	Text     string         `json:"text"`
	Context  string         `json:"context,omitempty"`
	Cues     []graph.Label  `json:"cues,omitempty"`
	Tags     []graph.Label  `json:"tags,omitempty"`
	Happened graph.Interval `json:"happened,omitzero"`
	Role     string         `json:"role,omitempty"`
	Speaker  string         `json:"speaker,omitempty"`
	Links    []Link         `json:"links,omitempty"`
	Topic    graph.ID       `json:"topic,omitempty"`     // topics only: the note that its title names
	Claim    Claim          `json:"claim,omitzero"`      // facts only
	ByPerson bool           `json:"by_person,omitempty"` // it is a correction
	ByHand   bool           `json:"by_hand,omitempty"`   // a caller added it

	Status      graph.Status `json:"status,omitempty"`   // events only
	Standing    bool         `json:"standing,omitempty"` // facts only
	BeganBy     string       `json:"began_by,omitempty"` // facts only: the last day of the period that starts at Happened.From
	Mark        Mark         `json:"mark,omitzero"`      // facts only
	Replaces    graph.ID     `json:"replaces,omitempty"` // the note that it makes untrue
	Contradicts graph.ID     `json:"contradicts,omitempty"`
	Origin
}

// Link is a statement's link to a content.
type Link struct {
	To       graph.ID       `json:"to"`
	Kind     graph.LinkKind `json:"kind"`
	Relation string         `json:"relation,omitempty"`
}

// Revision is a change to a note's context, tags or summary. Its sources are
// its cause. It lasts as long as what it revises.
type Revision struct {
	ID      graph.ID      `json:"id"`
	Of      graph.ID      `json:"of"` // a statement, or a topic
	Text    string        `json:"text,omitempty"`
	Context string        `json:"context,omitempty"`
	Tags    []graph.Label `json:"tags,omitempty"`
	Origin
}

// History is all that a note is projected from, oldest first.
type History struct {
	Statements []Statement `json:"statements"`
	Revisions  []Revision  `json:"revisions,omitempty"`
	Closes     []Link      `json:"closes,omitempty"` // the facts that this one took over from
	Basis      int         `json:"basis"`            // how many of the note's first sources gave its text
}

// IsCorrection reports whether a person put the note in the place of a wrong one.
func (h History) IsCorrection() bool { return len(h.Statements) > 0 && h.Statements[0].ByPerson }

// HistoryOf returns the history of a stored content. A passage's is empty.
func HistoryOf(c storage.Content) (h History, err error) {
	if len(c.History) == 0 {
		return h, nil
	}
	if err := json.Unmarshal(c.History, &h); err != nil {
		return h, fmt.Errorf("read the history of note %s: %w", c.ID, err)
	}
	return h, nil
}

// TopicID returns the ID of the topic whose title is this cue.
func TopicID(title graph.Label) graph.ID { return graph.NewID("topic", string(title.ID)) }

// Identify gives a statement the ID that its words and sources come to.
func (s *Statement) Identify() {
	parts := []string{string(s.Kind), s.Text, string(s.Topic), string(s.Claim.Subject.ID), string(s.Claim.Key), string(s.Claim.ValueKey), fmt.Sprint(s.Claim.Negated)}
	s.ID = identify(parts, s.Origin)
}

// Identify gives a revision the ID that its words and sources come to.
func (r *Revision) Identify() {
	parts := []string{"revision", string(r.Of), r.Text, r.Context}
	for _, tag := range r.Tags {
		parts = append(parts, string(tag.ID))
	}
	r.ID = identify(parts, r.Origin)
}

func identify(parts []string, o Origin) graph.ID {
	for _, key := range slices.Sorted(slices.Values(o.SourceKeys())) {
		parts = append(parts, string(key))
	}
	return graph.NewID(parts...)
}

// Labels joins lists of labels, without repeats or blanks.
func Labels(lists ...[]graph.Label) []graph.Label {
	all := slices.DeleteFunc(slices.Concat(lists...), func(l graph.Label) bool { return l.ID == "" || l.Name == "" })
	return unique(all, func(l graph.Label) graph.ID { return l.ID })
}

// unique keeps the first of the items that share a key, in place.
func unique[T any, K comparable](items []T, key func(T) K) []T {
	seen := make(map[K]bool, len(items))
	return slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[key(item)]
		seen[key(item)] = true
		return repeated
	})
}
