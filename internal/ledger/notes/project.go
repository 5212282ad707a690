package notes

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

// topicCues bounds the cues that a topic gathers as it grows.
const topicCues = 24

// Set is statements with all that bears on them. For each fact it holds every
// statement of that fact's slot, and for each topic all of the topic's.
type Set struct {
	Statements  map[graph.ID]Statement
	Revisions   map[graph.ID]Revision
	Corrections map[graph.ID]Correction
	Names       Names
}

// Note is a projection. Its content lacks only what the search index adds.
type Note struct {
	Content storage.Content
	History History
	Links   []graph.Link // all that start at it
}

// Project returns the notes that a set comes to, by ID.
func (s Set) Project() ([]Note, error) {
	groups := map[graph.ID][]Statement{}
	for _, st := range s.Statements {
		key := cmp.Or(st.Topic, st.ID)
		if st.Kind == graph.Fact {
			key = st.Slot(s.Names)
		}
		groups[key] = append(groups[key], st)
	}
	var all []Note
	for key, group := range groups {
		slices.SortFunc(group, InTime)
		if group[0].Kind == graph.Fact {
			all = append(all, s.reconcile(key, group)...)
		} else {
			all = append(all, noteOf(key, group[len(group)-1], group))
		}
	}
	slices.SortFunc(all, func(a, b Note) int { return cmp.Compare(a.Content.ID, b.Content.ID) })
	relate(all)
	revisions := map[graph.ID][]Revision{}
	for _, r := range s.Revisions {
		revisions[r.Of] = append(revisions[r.Of], r)
	}
	for i := range all {
		all[i].revise(revisions)
		if err := all[i].finish(); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// noteOf makes a note of statements, in the words of one of them.
func noteOf(id graph.ID, wording Statement, statements []Statement) Note {
	c := storage.Content{
		ID: id, Kind: wording.Kind, Text: wording.Text, Context: wording.Context,
		Role: wording.Role, Speaker: wording.Speaker, SaidAt: wording.SaidAt, Happened: wording.Happened,
		Cues: wording.Cues, Tags: wording.Tags, Sources: slices.Clone(wording.Sources),
		Subject: wording.Claim.Subject, Attribute: wording.Claim.Attribute, Status: wording.Status,
	}
	for _, st := range statements {
		c.Sources = append(c.Sources, st.Sources...)
		c.Generation = max(c.Generation, st.Generation)
	}
	if c.Kind == graph.Topic {
		for _, st := range slices.Backward(statements) {
			if len(c.Cues) < topicCues {
				c.Cues = Labels(c.Cues, st.Cues)
			}
		}
		c.Cues = c.Cues[:min(len(c.Cues), topicCues)]
	}
	return Note{Content: c, History: History{Statements: statements, Basis: len(wording.Sources)}}
}

// revise applies the note's revisions, oldest first.
func (n *Note) revise(revisions map[graph.ID][]Revision) {
	c, h := &n.Content, &n.History
	for _, st := range h.Statements {
		h.Revisions = append(h.Revisions, revisions[st.ID]...)
	}
	if c.Kind == graph.Topic {
		h.Revisions = append(h.Revisions, revisions[c.ID]...)
	}
	slices.SortFunc(h.Revisions, func(a, b Revision) int { return cmp.Or(a.Order.Compare(b.Order), cmp.Compare(a.ID, b.ID)) })
	mainTag := c.Tags[:min(len(c.Tags), 1)]
	latest := h.Statements[len(h.Statements)-1].Order
	for _, r := range h.Revisions {
		if c.Kind == graph.Topic && r.Order.Compare(latest) < 0 {
			continue // the topic has been summed up again since
		}
		c.Context = cmp.Or(r.Context, c.Context)
		if len(r.Tags) > 0 {
			c.Tags = Labels(r.Tags, mainTag)
		}
		if r.Text != "" && c.Kind == graph.Topic {
			// The new summary speaks for its cause as well as for the old one's sources.
			basis := unique(slices.Concat(r.Sources, c.Sources[:h.Basis]), graph.Source.Key)
			c.Text, c.SaidAt, c.Sources, h.Basis = r.Text, r.SaidAt, slices.Concat(basis, c.Sources), len(basis)
		}
	}
}

// finish gathers the note's links, and packs its history.
func (n *Note) finish() error {
	c, h := &n.Content, n.History
	c.Sources = unique(c.Sources, func(s graph.Source) graph.Source { return s })
	links := slices.Clone(h.Closes)
	for _, st := range h.Statements {
		links = append(links, st.Links...)
	}
	for _, l := range links {
		if l.To != c.ID {
			n.Links = append(n.Links, graph.Link{From: c.ID, To: l.To, Kind: l.Kind, Relation: l.Relation})
		}
	}
	n.Links = unique(n.Links, func(l graph.Link) Link { return Link{To: l.To, Kind: l.Kind} })
	return h.Attach(c)
}

// Origins returns the origins of the statements and the revisions.
func (h History) Origins() []Origin {
	var origins []Origin
	for _, st := range h.Statements {
		origins = append(origins, st.Origin)
	}
	for _, r := range h.Revisions {
		origins = append(origins, r.Origin)
	}
	return origins
}

// Attach gives a content this history, and as its influences every message
// that the history depends on and that is not one of its sources.
func (h History) Attach(c *storage.Content) (err error) {
	influences := map[graph.ID]bool{}
	for _, o := range h.Origins() {
		for _, key := range append(o.SourceKeys(), o.Influences...) {
			influences[key] = true
		}
	}
	for _, source := range c.Sources {
		delete(influences, source.Key())
	}
	c.Influences = slices.Sorted(maps.Keys(influences))
	if c.History, err = json.Marshal(h); err != nil {
		return fmt.Errorf("write the history of note %s: %w", c.ID, err)
	}
	return nil
}
