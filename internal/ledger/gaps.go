package ledger

import (
	"context"
	"maps"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

const (
	gapsKind = "gaps"
	// MaxGaps is how many gaps a conversation keeps, the latest to be made. It
	// bounds a record that is read whole.
	MaxGaps = 4096
)

// Gap is what stays of a forgotten message that came without an id, so that it
// is known in a transcript. Unlike a tombstone, it goes with its conversation.
type Gap struct {
	ID      string   `json:"id"` // the one that was made for it
	Ordinal int64    `json:"ordinal"`
	Says    graph.ID `json:"says"`
	System  bool     `json:"system,omitempty"` // it was a system prompt
}

func gapsID(conversation string) graph.ID { return graph.NewID(gapsKind, conversation) }

func gapOf(m storage.Message) Gap { return Gap{m.Message, m.Ordinal, saying(m), isSystem(m)} }

// saying is equal for messages that repeat each other.
func saying(m storage.Message) graph.ID { return graph.NewID("says", m.Role, m.Speaker, m.Text) }

// Gaps returns the gaps of all conversations, by a hash of the conversation's id.
func Gaps(ctx context.Context, r storage.Reader) (map[graph.ID][]Gap, error) {
	return readRecords[[]Gap](ctx, r, gapsKind)
}

// PutGaps stores what Gaps returned.
func PutGaps(ctx context.Context, tx storage.Tx, gaps map[graph.ID][]Gap) error {
	return writeRecords(ctx, tx, gapsKind, gaps)
}

// leaveGaps notes the gaps of messages that have just been deleted, and drops
// those of the conversations that are gone with them.
func leaveGaps(ctx context.Context, tx storage.Tx, deleted []storage.Message) error {
	left := map[string][]Gap{}
	for _, m := range deleted {
		gaps := left[m.Conversation]
		if madeIDForm.MatchString(m.Message) || hashedID.MatchString(m.Message) {
			gaps = append(gaps, gapOf(m))
		}
		left[m.Conversation] = gaps
	}
	remaining, err := tx.Conversations(ctx, slices.Sorted(maps.Keys(left)))
	if err != nil {
		return err
	}
	records := map[graph.ID][]Gap{}
	for _, c := range remaining {
		if len(left[c.ID]) > 0 {
			gaps, _, err := readRecord[[]Gap](ctx, tx, gapsKind, gapsID(c.ID))
			if err != nil {
				return err
			}
			gaps = append(gaps, left[c.ID]...)
			records[gapsID(c.ID)] = gaps[max(0, len(gaps)-MaxGaps):]
		}
		delete(left, c.ID)
	}
	var ended []graph.ID
	for conversation := range left {
		ended = append(ended, gapsID(conversation))
	}
	if err := tx.DeleteRecords(ctx, gapsKind, ended); err != nil {
		return err
	}
	return PutGaps(ctx, tx, records)
}
