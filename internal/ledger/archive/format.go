// Package archive writes a space as JSON Lines, and reads it back.
//
// The format is described in docs/export.md. Every later release must read it,
// so a field of these types may be added, but never renamed or given another
// meaning.
package archive

import (
	"encoding/json"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger/notes"
	"github.com/recollect/recollect/internal/storage"
)

const (
	formatName = "recollect-export"
	version    = 2
)

// header is the first line. It alone may differ between two exports of the
// same data, and the checksum does not cover it.
type header struct {
	Format     string    `json:"format"`
	Version    int       `json:"version"`
	Space      string    `json:"space"`
	ExportedAt time.Time `json:"exported_at"`
	Linked     bool      `json:"linked"` // no passage was waiting to be linked
}

// record is a line between the header and the end.
type record interface {
	// check refuses a record that is unsound, or that those before it contradict.
	check(*checker) error
	// addTo puts a sound record into a batch.
	addTo(*batch) error
}

// typed opens every line but the header.
type typed struct {
	Type string `json:"type"`
}

const (
	typeSpace      = "space"
	typeTombstone  = "tombstone"
	typeMessage    = "message"
	typeNote       = "note"
	typeVector     = "vector"
	typeLinks      = "links"
	typeCorrection = "correction"
	typeAlias      = "alias"
	typeUndone     = "undone_alias"
	typeGaps       = "gaps"
	typeEpisode    = "episode"
	typeStep       = "step"
	typeEnd        = "end"
)

// types gives each type its section. Sections come in order, so that a record
// follows all that it refers to.
var types = map[string]struct {
	section int
	make    func() record
}{
	typeSpace:      {0, func() record { return new(space) }},
	typeTombstone:  {1, func() record { return new(tombstone) }},
	typeMessage:    {2, func() record { return new(message) }},
	typeNote:       {3, func() record { return new(note) }},
	typeVector:     {4, func() record { return new(vector) }},
	typeLinks:      {4, func() record { return new(links) }},
	typeCorrection: {5, func() record { return new(correction) }},
	typeAlias:      {6, func() record { return new(alias) }},
	typeUndone:     {7, func() record { return new(undone) }},
	typeGaps:       {8, func() record { return new(gaps) }},
	typeEpisode:    {9, func() record { return new(episode) }},
	typeStep:       {9, func() record { return new(step) }},
}

type space struct {
	typed
	Ordinal    int64 `json:"ordinal"`
	Generation int   `json:"generation"`
}

type tombstone struct {
	typed
	Key graph.ID `json:"key"`
}

type message struct {
	typed
	Conversation string          `json:"conversation"`
	ID           string          `json:"id"`
	Role         string          `json:"role"`
	Speaker      string          `json:"speaker,omitempty"`
	Content      string          `json:"content"`
	Time         time.Time       `json:"time,omitzero"`
	Metadata     json.RawMessage `json:"metadata,omitempty"`
	StoredAt     time.Time       `json:"stored_at"`
	Position     int             `json:"position"`
	Ordinal      int64           `json:"ordinal"`
	Pending      bool            `json:"pending,omitempty"`
}

func messageOf(m storage.Message, pending bool) message {
	return message{typed{typeMessage}, m.Conversation, m.Message, m.Role, m.Speaker, m.Text, m.SaidAt, m.Metadata, m.StoredAt, m.Position, m.Ordinal, pending}
}

func (m *message) stored() storage.Message {
	return storage.Message{
		Source: graph.Source{Conversation: m.Conversation, Message: m.ID}, Role: m.Role, Speaker: m.Speaker, Text: m.Content,
		SaidAt: m.Time, StoredAt: m.StoredAt, Metadata: m.Metadata, Position: m.Position, Ordinal: m.Ordinal,
	}
}

type note struct {
	typed
	ID           graph.ID       `json:"id"`
	Kind         graph.Kind     `json:"kind"`
	Text         string         `json:"text"`
	Context      string         `json:"context,omitempty"`
	Role         string         `json:"role,omitempty"`
	Speaker      string         `json:"speaker,omitempty"`
	SaidAt       time.Time      `json:"said_at,omitzero"`
	Happened     graph.Interval `json:"happened,omitzero"`
	Cues         []graph.Label  `json:"cues,omitempty"`
	Tags         []graph.Label  `json:"tags"`
	Sources      []graph.Source `json:"sources"`
	Generation   int            `json:"generation,omitempty"`
	Subject      graph.Label    `json:"subject,omitzero"`
	Attribute    string         `json:"attribute,omitempty"`
	Slot         graph.ID       `json:"slot,omitempty"`
	SupersededBy graph.ID       `json:"superseded_by,omitempty"`
	Retracted    bool           `json:"retracted,omitempty"`
	Status       graph.Status   `json:"status,omitempty"`
	Contradicts  []graph.ID     `json:"contradicts,omitempty"`
	Until        string         `json:"until,omitempty"`
	Standing     bool           `json:"standing,omitempty"`
	History      notes.History  `json:"history"`
}

func noteOf(c storage.Content) (note, error) {
	h, err := notes.HistoryOf(c)
	return note{
		typed{typeNote}, c.ID, c.Kind, c.Text, c.Context, c.Role, c.Speaker, c.SaidAt, c.Happened, c.Cues, c.Tags, c.Sources,
		c.Generation, c.Subject, c.Attribute, c.Slot, c.SupersededBy, c.Retracted, c.Status, c.Contradicts, c.Until, c.Standing, h,
	}, err
}

func (n *note) stored() (storage.Content, error) {
	c := storage.Content{
		ID: n.ID, Kind: n.Kind, Text: n.Text, Context: n.Context, Role: n.Role, Speaker: n.Speaker, SaidAt: n.SaidAt, Happened: n.Happened,
		Cues: n.Cues, Tags: n.Tags, Sources: n.Sources, Generation: n.Generation,
		Subject: n.Subject, Attribute: n.Attribute, Slot: n.Slot, SupersededBy: n.SupersededBy, Retracted: n.Retracted,
		Status: n.Status, Contradicts: n.Contradicts, Until: n.Until, Standing: n.Standing,
	}
	err := n.History.Attach(&c)
	return c, err
}

type vector struct {
	typed
	Content graph.ID `json:"content"`
	Of      graph.ID `json:"of"`
	Model   string   `json:"model"`
	Vector  []byte   `json:"vector"`
}

type links struct {
	typed
	From  graph.ID     `json:"from"`
	Links []notes.Link `json:"links"`
}

type correction struct {
	typed
	notes.Correction
}

type alias struct {
	typed
	notes.Alias
}

type undone struct {
	typed
	ID graph.ID `json:"id"`
}

// gaps is a line of format 1 that says nothing which its tombstones do not.
type gaps struct {
	typed
	Of   graph.ID        `json:"of"`
	Gaps json.RawMessage `json:"gaps"`
}

type episode struct {
	typed
	ID       string          `json:"id"`
	Task     string          `json:"task"`
	Reward   *float64        `json:"reward,omitempty"`
	Time     time.Time       `json:"time,omitzero"`
	Metadata json.RawMessage `json:"metadata,omitempty"`
	StoredAt time.Time       `json:"stored_at"`
	Steps    int             `json:"steps"`
	Revision graph.ID        `json:"revision,omitempty"`
	Embedded int             `json:"embedded,omitempty"`
	Model    string          `json:"model,omitempty"`
	Vector   []byte          `json:"vector,omitempty"`
}

func episodeOf(e storage.Episode) episode {
	return episode{typed{typeEpisode}, e.ID, e.Task, e.Reward, e.Time, e.Metadata, e.StoredAt, e.Steps, e.Revision, e.Embedded, e.Model, e.Vector}
}

func (e *episode) stored() storage.Episode {
	return storage.Episode{
		Key: graph.NewID("episode", e.ID), ID: e.ID, Task: e.Task, Reward: e.Reward, Time: e.Time, StoredAt: e.StoredAt, Metadata: e.Metadata,
		Steps: e.Steps, Revision: e.Revision, Embedded: e.Embedded, Model: e.Model, Vector: e.Vector,
	}
}

// step belongs to the episode before it.
type step struct {
	typed
	Index       int             `json:"index"`
	State       string          `json:"state"`
	Action      string          `json:"action"`
	Observation string          `json:"observation,omitempty"`
	Time        time.Time       `json:"time,omitzero"`
	Metadata    json.RawMessage `json:"metadata,omitempty"`
	Vector      []byte          `json:"vector,omitempty"`
}

// end is the last line.
type end struct {
	typed
	Records int    `json:"records"`
	SHA256  string `json:"sha256"` // of the records' lines, each ended by a line feed
}
