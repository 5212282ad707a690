// Package graph holds the types of the Cue-Tag-Content graph and the contracts
// of the stores that keep it. It imports no driver.
//
//	(Cue) ──▶ (Tag) ──▶ (Content) ──▶ (Message) ──next──▶ (Message)
//	  └────────────────────▲  └── link, supersedes, in topic ──▶ (Content)
//
// Messages, episodes, corrections and tombstones are the truth. Everything
// else is derived from them and can be rebuilt. A store keeps and walks the
// graph; it ranks nothing and decides nothing.
//
// Every time comes back from a store as it went in: the same instant, to the
// microsecond, with the same offset from UTC. The zero time means unknown.
// Every string comes back byte for byte, provided that it is valid UTF-8.
package graph

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"time"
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

// Source names a message by the caller's own ids.
type Source struct {
	Conversation string `json:"conversation"`
	Message      string `json:"message"`
}

// Key returns the ID under which the message is stored.
func (s Source) Key() ID { return NewID("message", s.Conversation, s.Message) }

// Message is one turn of a conversation, verbatim.
type Message struct {
	Source
	Role, Speaker, Text string
	SaidAt, StoredAt    time.Time
	Metadata            json.RawMessage // a JSON object, or nil
	Position            int             // order in its conversation, from 0; forgetting leaves gaps
	Ordinal             int64           // order of arrival in the space, from 1
}

// Kind says what a content is.
type Kind string

// The kinds of content. All but passages are notes, written by a model.
const (
	Passage Kind = "passage" // a message verbatim, or a part of a long one
	Event   Kind = "event"   // a self-contained statement of what happened
	Fact    Kind = "fact"    // a stable statement about a subject
	Topic   Kind = "topic"   // a summary over related events or passages
)

// Label is a cue, a tag or a subject. Spellings that mean the same share an ID.
type Label struct {
	ID   ID     `json:"id"`
	Name string `json:"name"`
}

// Interval is a run of calendar days, written YYYY-MM-DD, both ends included.
// An empty end is open or unknown.
type Interval struct {
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
}

// Content is a unit of memory, filed under each pair of its cues and tags.
type Content struct {
	ID            ID
	Kind          Kind
	Text          string
	Context       string // a note's line on where it belongs
	Role, Speaker string // who said it
	SaidAt        time.Time
	Happened      Interval // when it happened; for a fact, when it holds
	Cues, Tags    []Label  // each without repeats; the first tag is the main one
	Sources       []Source // the messages it rests on
	Influences    []ID     // keys of all other messages that shaped its words
	Generation    int      // the rebuild that made it

	// Facts only. The facts of one slot succeed each other in time.
	Subject      Label
	Attribute    string
	Slot         ID
	SupersededBy ID   // empty while the fact is current
	Retracted    bool // a person said that it is wrong

	History  json.RawMessage // a note's statements and revisions, opaque to the store
	Entry    []byte          // the packed search entry, opaque to the store
	VectorOf ID              // identifies the text that its vector is to be made from
}

// Embedding is the packed vector of a content.
type Embedding struct {
	Content ID
	Of      ID     // the content's VectorOf when the vector was made
	Model   string // vectors of different models are never compared
	Vector  []byte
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

// Record is a small document that is read and written whole: an alias, a
// correction, a space's counters, an API key.
type Record struct {
	Kind string
	ID   ID
	Data json.RawMessage
}
