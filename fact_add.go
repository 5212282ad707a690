package recollect

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/internal/text/standing"
)

// maxFactCues bounds the cues of a fact that is added by hand.
const maxFactCues = 16

// NewFact is a fact to add by hand. Only Text is required.
type NewFact struct {
	Text      string   `json:"text" doc:"One sentence that makes sense by itself."`
	Subject   string   `json:"subject,omitempty" doc:"Whom or what it is about. By default the speaker, or else user."`
	Attribute string   `json:"attribute,omitempty" doc:"What it settles, such as city. A later value supersedes this one."`
	Value     string   `json:"value,omitempty" doc:"How it settles that. By default the text."`
	Single    *bool    `json:"single,omitempty" doc:"False if the attribute's values add up, as allergies and likes do by default."`
	Tag       string   `json:"tag,omitempty" doc:"One to three words to file it under. By default the attribute."`
	Cues      []string `json:"cues,omitempty" doc:"Names and things to find it by. By default they are picked from the text."`
	Standing  *bool    `json:"standing,omitempty" doc:"Whether it should shape what an assistant does unasked. By default its wording decides."`

	Holds    graph.Interval `json:"holds,omitzero" doc:"When it holds, if that is known."`
	Replaces string         `json:"replaces,omitempty" doc:"The id of a fact about the same subject that it supersedes."`

	// These describe the message that is stored as the fact's source.
	Conversation string         `json:"conversation,omitempty" doc:"Where its source message is kept: facts by default."`
	Speaker      string         `json:"speaker,omitempty"`
	Time         time.Time      `json:"time,omitzero" doc:"When it was said, if not now."`
	Metadata     map[string]any `json:"metadata,omitempty"`
	ExpiresAt    time.Time      `json:"expires_at,omitzero" doc:"When it is to be forgotten; never by default."`
}

// AddFact stores a fact with no model, and returns it. Its text also becomes a
// message, which is its source: forget that to forget the fact. It outlasts a
// rebuild. A fact that repeats a current one adds a source to it.
func (s *Space) AddFact(ctx context.Context, f NewFact) (NoteDetail, error) {
	if err := f.check(); err != nil {
		return NoteDetail{}, err
	}
	if !f.ExpiresAt.IsZero() && !f.ExpiresAt.After(s.memory.now()) {
		return NoteDetail{}, invalid.Field("expires_at", "has passed")
	}
	m, err := s.memory.messageLimits().CheckOne(graph.Message{
		Conversation: cmp.Or(f.Conversation, "facts"), Speaker: f.Speaker, Content: f.Text, Time: f.Time, Metadata: f.Metadata,
		ExpiresAt: f.ExpiresAt,
	})
	if err != nil {
		return NoteDetail{}, err
	}
	st := ledger.Statement{
		Text: m.Text, Subject: text.Cue(cmp.Or(f.Subject, f.Speaker, graph.RoleUser)), Attribute: f.Attribute, Value: f.Value,
		Cues: mapSlice(f.Cues, text.Cue), Tags: []graph.Label{text.Tag(f.Tag)}, Happened: f.Holds, Replaces: graph.ID(f.Replaces),
		Standing: *cmp.Or(f.Standing, new(standing.InNote(m.Text, f.Tag) || standing.Find(m.Text).Kind > standing.Release)),
	}
	id, err := s.memory.ledger().AddFact(ctx, s.store, ledger.HandFact{Statement: st, Message: m, Single: f.Single})
	if err != nil {
		return NoteDetail{}, err
	}
	s.memory.wake()
	return s.Note(ctx, string(id))
}

func (f NewFact) check() error {
	err := cmp.Or(
		invalid.Text("text", f.Text, ledger.FactBytes), invalid.Text("value", f.Value, ledger.FactBytes),
		invalid.Text("attribute", f.Attribute, ledger.NameBytes), invalid.Text("tag", f.Tag, ledger.NameBytes),
		checkDay("holds.from", f.Holds.From), checkDay("holds.to", f.Holds.To),
	)
	_, badSubject := ledger.Name("subject", cmp.Or(f.Subject, graph.RoleUser))
	for _, cue := range f.Cues {
		_, badCue := ledger.Name("cues", cue)
		err = cmp.Or(err, badCue)
	}
	switch {
	case strings.TrimSpace(f.Text) == "":
		return invalid.Field("text", "is empty: give the fact as a sentence")
	case len(f.Cues) > maxFactCues:
		return invalid.Field("cues", "holds %d, and the limit is %d", len(f.Cues), maxFactCues)
	case f.Tag != "" && (text.Tag(f.Tag).ID == "" || len(strings.Fields(f.Tag)) > 3):
		return invalid.Field("tag", "must be one to three words")
	case err == nil && f.Holds.To != "" && f.Holds.To < f.Holds.From:
		return invalid.Field("holds.to", "is before holds.from")
	}
	return cmp.Or(err, badSubject)
}

// EndFact records that a fact was true, and holds no longer. Unlike Retract, it
// does not bring back the value before it.
func (s *Space) EndFact(ctx context.Context, id string) error {
	return s.memory.ledger().Mark(ctx, s.store, graph.ID(id), nil, true)
}

// SetStanding says whether a fact should shape what an assistant does unasked.
// It overrules a model, also after a rebuild.
func (s *Space) SetStanding(ctx context.Context, id string, standing bool) error {
	return s.memory.ledger().Mark(ctx, s.store, graph.ID(id), &standing, false)
}
