// Package graph holds the vocabulary of the Cue-Tag-Content graph: what names
// its parts, the kinds of content and link, and the days that they concern. It
// imports nothing but the standard library.
//
//	(Cue) ──▶ (Tag) ──▶ (Content) ──▶ (Message) ──next──▶ (Message)
//	  └────────────────────▲  └── link, supersedes, in topic ──▶ (Content)
//
// Messages, episodes, corrections and tombstones are the truth. Everything
// else is derived from them and can be rebuilt.
package graph

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
)

// ID names something within a space. It is derived from what it names, holds
// no text, and is the same in every space and store.
type ID string

// NewID derives an ID from parts: 24 hexadecimal digits.
func NewID(parts ...string) ID {
	buf := make([]byte, 0, 256)
	for _, p := range parts {
		buf = append(binary.AppendUvarint(buf, uint64(len(p))), p...)
	}
	sum := sha256.Sum256(buf)
	return ID(hex.EncodeToString(sum[:12]))
}

// The roles that a message can have.
const (
	RoleUser      = "user"
	RoleAssistant = "assistant"
	RoleSystem    = "system"
	RoleTool      = "tool"
)

// DocumentPrefix begins the conversation that holds a document. Its messages
// are the document's sections, in the tool role.
const DocumentPrefix = "document:"

// Source names a message by the caller's own ids.
type Source struct {
	Conversation string `json:"conversation"`
	Message      string `json:"message"`
}

// Key returns the ID under which the message is stored.
func (s Source) Key() ID { return NewID("message", s.Conversation, s.Message) }

// Kind says what a content is.
type Kind string

// The kinds of content. All but passages are notes, written by a model.
const (
	Passage Kind = "passage" // a message verbatim, or a part of a long one
	Event   Kind = "event"   // a self-contained statement of what happened
	Fact    Kind = "fact"    // a stable statement about a subject
	Topic   Kind = "topic"   // a summary over related events or passages
)

// Kinds lists the kinds of content. Search entries store a kind by its place here.
var Kinds = []Kind{Passage, Event, Fact, Topic}

// NoteKinds lists all kinds but Passage.
var NoteKinds = Kinds[1:]

// Label is a cue, a tag or a subject. Spellings that mean the same share an ID.
type Label struct {
	ID   ID     `json:"id"`
	Name string `json:"name"`
}

// Interval is a run of calendar days, written YYYY-MM-DD, both ends included.
// An empty end is open or unknown.
type Interval struct {
	From string `json:"from,omitempty" doc:"The first day, as YYYY-MM-DD; absent if open."`
	To   string `json:"to,omitempty" doc:"The last day, likewise."`
}

// LinkKind says how two contents are joined.
type LinkKind string

// The kinds of link.
const (
	Related    LinkKind = "related"    // from the newer content to the older
	Supersedes LinkKind = "supersedes" // from a fact to the one that it closed
	InTopic    LinkKind = "in_topic"   // from a member to its topic
)

// Link joins two contents. There is at most one for a From, To and Kind.
type Link struct {
	From     ID       `json:"from"`
	To       ID       `json:"to"`
	Kind     LinkKind `json:"kind"`
	Relation string   `json:"relation,omitempty"`
}
