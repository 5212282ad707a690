package storage

import (
	"context"
	"encoding/json"
	"time"

	"github.com/recollect/recollect/graph"
)

// Content is a unit of memory, filed under each pair of its cues and tags. The
// JSON names of this and the other stored types are those of the export format.
type Content struct {
	ID         graph.ID       `json:"id"`
	Kind       graph.Kind     `json:"kind"`
	Text       string         `json:"text"`
	Context    string         `json:"context,omitempty"` // a note's line on where it belongs
	Role       string         `json:"role,omitempty"`
	Speaker    string         `json:"speaker,omitempty"`
	SaidAt     time.Time      `json:"said_at,omitzero"`
	Happened   graph.Interval `json:"happened,omitzero"`    // when it happened; for a fact, when it holds
	Cues       []graph.Label  `json:"cues,omitempty"`       // without repeats
	Tags       []graph.Label  `json:"tags"`                 // likewise; the first is the main one
	Sources    []graph.Source `json:"sources"`              // the messages it rests on
	Influences []graph.ID     `json:"-"`                    // keys of all other messages that shaped its words
	Generation int            `json:"generation,omitempty"` // the rebuild that made it

	// Events and facts.
	Status       graph.Status `json:"status,omitempty"`        // of a fact: Planned if it had not begun when it was said, Done if a person ended it
	SupersededBy graph.ID     `json:"superseded_by,omitempty"` // the next value of a fact, or later news of an event
	Contradicts  []graph.ID   `json:"contradicts,omitempty"`   // the notes that cannot be true together with this one

	// Facts only. The facts of one slot succeed each other in time.
	Subject   graph.Label `json:"subject,omitzero"`
	Attribute string      `json:"attribute,omitempty"`
	Slot      graph.ID    `json:"slot,omitempty"`
	Until     string      `json:"until,omitempty"`     // the last day on which it is current, if it has an end or a planned successor
	Standing  bool        `json:"standing,omitempty"`  // it should shape what an assistant does unasked
	Retracted bool        `json:"retracted,omitempty"` // a person said that it is wrong

	History  json.RawMessage `json:"-"` // a note's statements and revisions, opaque to the store
	Entry    []byte          `json:"-"` // the packed search entry, opaque to the store
	VectorOf graph.ID        `json:"-"` // identifies the text that its vector is to be made from
}

// OutdatedOn reports whether a note is retracted, or has ended or been replaced
// by a day, which is written YYYY-MM-DD.
func (c Content) OutdatedOn(day string) bool {
	switch {
	case c.Retracted || c.Kind == graph.Fact && c.Status == graph.Done:
		return true
	case c.Until != "":
		return day > c.Until
	}
	return c.SupersededBy != ""
}

// UpcomingOn reports whether a note is a plan for after a day.
func (c Content) UpcomingOn(day string) bool {
	return c.Status == graph.Planned && day < c.Happened.From
}

// Embedding is the packed vector of a content.
type Embedding struct {
	Content graph.ID `json:"content"`
	Of      graph.ID `json:"of"`    // the content's VectorOf when the vector was made
	Model   string   `json:"model"` // vectors of different models are never compared
	Vector  []byte   `json:"vector"`
}

// ContentQuery selects a page of contents: of one subject if Subject is set,
// else of one kind if Kind is set, else all.
type ContentQuery struct {
	Kind    graph.Kind
	Subject graph.ID
	After   graph.ID
	Limit   int
}

// Change is the latest state of one content, as the search index needs it.
type Change struct {
	Seq     int64
	Content graph.ID
	Entry   []byte     // nil if, and only if, the content was deleted
	Tags    []graph.ID // as the content has them
	Model   string     // of Vector; empty if there is none
	Vector  []byte
}

// ContentReader reads contents.
type ContentReader interface {
	// Contents returns the contents with these IDs, whole, in the order asked.
	Contents(ctx context.Context, ids []graph.ID) ([]Content, error)
	// ListContents lists a page of contents by ID.
	ListContents(ctx context.Context, q ContentQuery) ([]Content, error)
	// Slots returns all the facts in these slots, by ID.
	Slots(ctx context.Context, slots []graph.ID) ([]Content, error)
	// Dependents returns the contents that have any of these message keys
	// among their sources or influences, by ID.
	Dependents(ctx context.Context, keys []graph.ID) ([]Content, error)
	// Unembedded returns up to limit contents that have no vector of this
	// model, in any order, at a cost that does not grow with those that have.
	Unembedded(ctx context.Context, model string, limit int) ([]Content, error)
	// Embeddings returns the vectors that these contents have, in the order asked.
	Embeddings(ctx context.Context, ids []graph.ID) ([]Embedding, error)
	// Changes returns the head, and up to limit changes after a sequence
	// number, in order. Each change has a number of its own. When fewer than
	// limit come back, none up to the head's Seq is missing. A content that
	// changed several times may be listed just once, at its latest number.
	Changes(ctx context.Context, after int64, limit int) (Head, []Change, error)
}

// ContentWriter writes contents and the graph around them. Each content that
// is put, deleted or given a vector takes the next number of the change
// sequence. What is passed over takes none.
type ContentWriter interface {
	// PutContents stores contents, files each under every pair of its cues and
	// tags, and joins it to its sources and influences, which exist. A replaced
	// content keeps its links, and keeps its vector if VectorOf is unchanged.
	// Cues, tags and paths that lead to no content any more are removed.
	PutContents(ctx context.Context, contents []Content) error
	// DeleteContents removes contents, their links in both directions, and the
	// cues, tags and paths that led only to them.
	DeleteContents(ctx context.Context, ids []graph.ID) error
	// PutEmbeddings stores vectors, passing over those whose content is gone
	// or has another VectorOf by now.
	PutEmbeddings(ctx context.Context, embeddings []Embedding) error
	// SetLinks replaces all links from these contents by links, each of which
	// starts at one of them. A link with a missing end is passed over.
	SetLinks(ctx context.Context, from []graph.ID, links []graph.Link) error
}
