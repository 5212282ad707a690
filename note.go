package recollect

import (
	"cmp"
	"context"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/ledger/notes"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
)

// linkTextBytes is how much of a linked content a NoteLink shows.
const linkTextBytes = 300

// Note is a unit of memory: a passage, an event, a fact or a topic.
type Note struct {
	ID       string         `json:"id"`
	Kind     graph.Kind     `json:"kind"`
	Text     string         `json:"text"`
	Context  string         `json:"context,omitempty"`
	Role     string         `json:"role,omitempty"`
	Speaker  string         `json:"speaker,omitempty"`
	SaidAt   time.Time      `json:"said_at,omitzero"`
	Happened graph.Interval `json:"happened,omitzero" doc:"When it happened or, for a fact, when it holds."`
	Cues     []string       `json:"cues"`
	Tags     []string       `json:"tags"` // a fact's first is its aspect
	Sources  []graph.Source `json:"sources"`

	// Events and facts.
	Status       graph.Status `json:"status,omitempty" enum:"planned,done,cancelled" doc:"Of an event, when it was spoken of. A fact is planned until it begins."`
	Outdated     bool         `json:"outdated,omitempty" doc:"It has ended, or is superseded or retracted."`
	SupersededBy string       `json:"superseded_by,omitempty" doc:"The next value of a fact, which may not have begun, or later news of an event."`
	Contradicts  []string     `json:"contradicts,omitempty" doc:"The ids of notes that cannot be true together with this one."`

	// Facts only.
	Subject   string `json:"subject,omitempty"`
	Attribute string `json:"attribute,omitempty"`
	Slot      string `json:"slot,omitempty" doc:"Shared by the facts that succeed each other."`
	Standing  bool   `json:"standing,omitempty" doc:"It should shape what an assistant does unasked."`
	Retracted bool   `json:"retracted,omitempty" doc:"A person said that it is wrong."`
}

// NoteDetail is a note with all that stands behind it.
type NoteDetail struct {
	Note
	Messages   []Message     `json:"messages"`   // its sources
	Statements []NoteVersion `json:"statements"` // each time that it was said, oldest first
	Revisions  []NoteVersion `json:"revisions"`  // changes made to it since, oldest first
	Links      []NoteLink    `json:"links"`
	History    []Note        `json:"history" doc:"For a fact, all the values that its attribute has had, its own too, oldest first."`
}

// NoteVersion is one statement of a note, or one revision. A revision holds only
// what it changed, and its sources are its cause.
type NoteVersion struct {
	Text     string         `json:"text,omitempty"`
	Context  string         `json:"context,omitempty"`
	Tags     []string       `json:"tags,omitempty"`
	SaidAt   time.Time      `json:"said_at,omitzero"`
	Sources  []graph.Source `json:"sources"`
	ByPerson bool           `json:"by_person,omitempty"` // it is a correction, or was added by hand
}

// NoteLink is a link as seen from one of its ends.
type NoteLink struct {
	Link     graph.LinkKind `json:"link" enum:"related,supersedes,in_topic"`
	Relation string         `json:"relation,omitempty"`
	Incoming bool           `json:"incoming,omitempty" doc:"The link starts at the other end."`
	ID       string         `json:"id" doc:"Of the other end, whose kind and opening come with it."`
	Kind     graph.Kind     `json:"kind"`
	Text     string         `json:"text"` // its opening
}

// Note reads any content by its id, or returns ErrNotFound.
func (s *Space) Note(ctx context.Context, id string) (NoteDetail, error) {
	if invalid.Text("id", id, ledger.NameBytes) != nil {
		return NoteDetail{}, ledger.NoNote(graph.ID(id))
	}
	found, err := whileLive(ctx, s, func() ([]storage.Content, error) { return s.store.Contents(ctx, []graph.ID{graph.ID(id)}) })
	if err != nil || len(found) == 0 {
		return NoteDetail{}, cmp.Or(err, ledger.NoNote(graph.ID(id)))
	}
	c := found[0]
	h, err := notes.HistoryOf(c)
	if err != nil {
		return NoteDetail{}, err
	}
	messages, err := s.store.Messages(ctx, mapSlice(c.Sources, graph.Source.Key))
	if err != nil {
		return NoteDetail{}, err
	}
	d := NoteDetail{Note: s.noteOf(c), Messages: mapSlice(messages, messageOf)}
	d.Statements = mapSlice(h.Statements, func(st notes.Statement) NoteVersion {
		return NoteVersion{st.Text, st.Context, labelNames(st.Tags), st.SaidAt, st.Sources, st.ByPerson || st.ByHand}
	})
	d.Revisions = mapSlice(h.Revisions, func(r notes.Revision) NoteVersion {
		return NoteVersion{Text: r.Text, Context: r.Context, Tags: labelNames(r.Tags), SaidAt: r.SaidAt, Sources: r.Sources}
	})
	if d.Links, err = s.linksOf(ctx, c.ID); err != nil {
		return NoteDetail{}, err
	}
	d.History, err = s.valuesOf(ctx, c.Slot)
	return d, err
}

func (s *Space) linksOf(ctx context.Context, id graph.ID) ([]NoteLink, error) {
	links, err := s.store.Links(ctx, []graph.ID{id})
	if err != nil {
		return nil, err
	}
	otherEnd := func(l graph.Link) graph.ID {
		if l.From == id {
			return l.To
		}
		return l.From
	}
	ends, err := s.store.Contents(ctx, mapSlice(links, otherEnd))
	byID := map[graph.ID]storage.Content{}
	for _, c := range ends {
		byID[c.ID] = c
	}
	shown := []NoteLink{}
	for _, l := range links {
		if end, ok := byID[otherEnd(l)]; ok {
			shown = append(shown, NoteLink{l.Kind, l.Relation, l.From != id, string(end.ID), end.Kind, text.Head(end.Text, linkTextBytes)})
		}
	}
	return shown, err
}

func (s *Space) valuesOf(ctx context.Context, slot graph.ID) ([]Note, error) {
	if slot == "" {
		return []Note{}, nil
	}
	facts, err := s.store.Slots(ctx, []graph.ID{slot})
	if err != nil {
		return nil, err
	}
	var openings []notes.Statement // a fact has the ID of its first statement
	byID := map[graph.ID]storage.Content{}
	for _, c := range facts {
		h, err := notes.HistoryOf(c)
		if err != nil {
			return nil, err
		}
		openings, byID[h.Statements[0].ID] = append(openings, h.Statements[0]), c
	}
	return mapSlice(notes.ByHolding(openings), func(st notes.Statement) Note { return s.noteOf(byID[st.ID]) }), nil
}

// today returns the day by which facts count as current.
func (s *Space) today() string { return s.memory.now().UTC().Format(time.DateOnly) }

func (s *Space) noteOf(c storage.Content) Note {
	n := Note{
		ID: string(c.ID), Kind: c.Kind, Text: c.Text, Context: c.Context, Role: c.Role, Speaker: c.Speaker,
		SaidAt: c.SaidAt, Happened: c.Happened, Cues: labelNames(c.Cues), Tags: labelNames(c.Tags), Sources: c.Sources,
		Subject: c.Subject.Name, Attribute: c.Attribute, Slot: string(c.Slot), Standing: c.Standing,
		Outdated: c.OutdatedOn(s.today()), SupersededBy: string(c.SupersededBy), Retracted: c.Retracted,
	}
	if c.Kind == graph.Event || c.UpcomingOn(s.today()) {
		n.Status = c.Status
	}
	for _, id := range c.Contradicts {
		n.Contradicts = append(n.Contradicts, string(id))
	}
	return n
}

func labelNames(labels []graph.Label) []string {
	return mapSlice(labels, func(l graph.Label) string { return l.Name })
}

func (s *Space) pageOfNotes(contents []storage.Content, limit int) Page[Note] {
	return pageOf(contents, limit, func(c storage.Content) string { return string(c.ID) }, s.noteOf)
}
