package storage

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/recollect/recollect/graph"
)

// Message is one turn of a conversation, verbatim.
type Message struct {
	graph.Source
	Role, Speaker, Text string
	SaidAt, StoredAt    time.Time
	ExpiresAt           time.Time       // zero for never
	Metadata            json.RawMessage // a JSON object, or nil
	Position            int             // order in its conversation, from 0; forgetting leaves gaps
	Ordinal             int64           // order of arrival in the space, from 1
}

// Size returns the bytes of its text and metadata.
func (m Message) Size() int { return len(m.Text) + len(m.Metadata) }

// PageBytes is the size at which a page of messages ends early.
const PageBytes = 1 << 20

// Conversation sums up the messages that share a conversation id. It exists
// as long as one of them does.
type Conversation struct {
	ID       string
	Messages int
	Next     int // one more than the highest position among them
}

// Span is the messages of a conversation at positions From up to, not
// including, To.
type Span struct {
	Conversation string
	From, To     int
}

// MessageReader reads messages. Conversation ids are at most 1,024 bytes.
type MessageReader interface {
	// Messages returns the messages with these keys, in the order asked.
	Messages(ctx context.Context, keys []graph.ID) ([]Message, error)
	// Spans returns the messages of each span by position, span after span.
	// The spans do not overlap.
	Spans(ctx context.Context, spans []Span) ([]Message, error)
	// ListMessages lists up to limit messages after an ordinal, by ordinal. It
	// stops early once they hold about PageBytes, so only an empty page is the last.
	ListMessages(ctx context.Context, after int64, limit int) ([]Message, error)
	// ListConversation is ListMessages for one conversation, by position.
	ListConversation(ctx context.Context, id string, after int64, limit int) ([]Message, error)
	// Conversations returns the conversations with these ids, in the order
	// asked, at a cost that does not grow with their length.
	Conversations(ctx context.Context, ids []string) ([]Conversation, error)
	// ListConversations lists up to limit conversations after an id, in an
	// order that is the store's own but stable.
	ListConversations(ctx context.Context, after string, limit int) ([]Conversation, error)
}

// MessageWriter writes messages, identified by their keys.
type MessageWriter interface {
	// PutMessages stores messages. A new one has a higher position than any
	// stored before in its conversation, and a higher ordinal than any in the
	// space; a replaced one keeps both. Contents that rest on it are left alone.
	PutMessages(ctx context.Context, messages []Message) error
	// DeleteMessages removes messages. The caller has already removed or
	// rewritten the contents that depend on them.
	DeleteMessages(ctx context.Context, keys []graph.ID) error
}

const factPrefix = "fact:"

// FactMessageID returns the id of the message that a fact added by hand rests on.
func FactMessageID(unique graph.ID) string { return factPrefix + string(unique) }

// HoldsFact reports whether the message was stored as the source of a fact added by hand.
func (m Message) HoldsFact() bool {
	return strings.HasPrefix(m.Message, factPrefix) && len(m.Message) == len(factPrefix)+24
}
