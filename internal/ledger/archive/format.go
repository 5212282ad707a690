// Package archive writes a space as JSON Lines, and reads it back.
//
// The format is described in docs/export.md. Every later release must read it,
// so a JSON field of these types, and of those that they embed, may be added but
// never renamed or given another meaning.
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

// record is a line between the header and the end. Its first field is "type".
type record interface {
	// check refuses a record that is invalid, or that those before it contradict.
	check(*checker) error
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
	Ordinal       int64 `json:"ordinal"`
	Generation    int   `json:"generation"`
	RetentionDays int   `json:"retention_days,omitempty"`
}

type tombstone struct {
	Key graph.ID `json:"key"`
}

type message struct {
	Conversation string          `json:"conversation"`
	ID           string          `json:"id"`
	Role         string          `json:"role"`
	Speaker      string          `json:"speaker,omitempty"`
	Content      string          `json:"content"`
	Time         time.Time       `json:"time,omitzero"`
	Metadata     json.RawMessage `json:"metadata,omitempty"`
	StoredAt     time.Time       `json:"stored_at"`
	ExpiresAt    time.Time       `json:"expires_at,omitzero"`
	Position     int             `json:"position"`
	Ordinal      int64           `json:"ordinal"`
	Pending      bool            `json:"pending,omitempty"`
}

func messageOf(m storage.Message, pending bool) message {
	return message{m.Conversation, m.Message, m.Role, m.Speaker, m.Text, m.SaidAt, m.Metadata, m.StoredAt, m.ExpiresAt, m.Position, m.Ordinal, pending}
}

func (m *message) stored() storage.Message {
	return storage.Message{
		Source: graph.Source{Conversation: m.Conversation, Message: m.ID}, Role: m.Role, Speaker: m.Speaker, Text: m.Content,
		SaidAt: m.Time, StoredAt: m.StoredAt, ExpiresAt: m.ExpiresAt.UTC().Truncate(time.Microsecond), Metadata: m.Metadata, Position: m.Position, Ordinal: m.Ordinal,
	}
}

type note struct {
	storage.Content
	History notes.History `json:"history"`
}

type vector storage.Embedding

type links struct {
	From  graph.ID     `json:"from"`
	Links []notes.Link `json:"links"`
}

type correction notes.Correction

type alias notes.Alias

type undone struct {
	ID graph.ID `json:"id"`
}

// gaps is a record of format 1. It is ignored, since the tombstones say the same.
type gaps struct{}

type episode storage.Episode

// step belongs to the episode before it.
type step storage.Step

// end is the last line.
type end struct {
	Records int    `json:"records"`
	SHA256  string `json:"sha256"` // of the records' lines, each ended by a line feed
}
