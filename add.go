package recollect

import (
	"context"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/ledger/queue"
)

// Message is one turn of a conversation. Package graph documents its fields.
type Message = graph.Message

// AddOptions say how messages are to be taken. The zero value suits an agent
// that adds them as they are said.
type AddOptions struct {
	// IdempotencyKey makes a retry safe for seven days: the same messages with
	// the same key are stored once. Other messages with it are ErrConflict.
	IdempotencyKey string
	// History marks messages that are read from a file, perhaps not for the
	// first time. A missing time stays unknown, and a stored message takes on a
	// changed time, speaker or metadata.
	History bool
	// Restore stores messages again that have been forgotten. Without it they
	// are passed over, and counted.
	Restore bool
	// NoForget is for a caller who may not forget. Editing a stored message, or
	// shortening its life, is then ErrConflict.
	NoForget bool
	// DryRun reports what would happen, and writes nothing.
	DryRun bool
}

// Added is what became of the messages.
type Added struct {
	Stored    int      `json:"stored"`           // new or edited
	Edited    int      `json:"edited,omitempty"` // those of Stored that replaced a message of the same ID
	Unchanged int      `json:"unchanged"`
	Forgotten int      `json:"forgotten,omitempty"` // passed over, since they had been forgotten
	IDs       []string `json:"ids"`                 // one for each message given
	// Changed holds the indexes of the messages that this call stored, or would.
	Changed []int `json:"-"`
}

// Add stores messages of any number of conversations: all of them or none.
// When it returns they are durable and can be recalled, and the work of
// embedding and distilling them is queued.
//
// A conversation without ids may be sent whole each time: if it repeats what is
// stored from the start, only its new tail is added.
func (s *Space) Add(ctx context.Context, messages []Message, opts AddOptions) (Added, error) {
	checked, err := s.memory.messageLimits().Check(messages)
	if err != nil {
		return Added{}, err
	}
	added, err := s.memory.ledger().Add(ctx, s.store, checked, ledger.AddOptions{
		IdempotencyKey: opts.IdempotencyKey, History: opts.History, Restore: opts.Restore, DryRun: opts.DryRun,
		NoForget: opts.NoForget,
	})
	if len(added.Changed) > 0 && !opts.DryRun {
		s.memory.wake()
	}
	return Added{added.Stored, added.Edited, added.Unchanged, added.Forgotten, added.IDs, added.Changed}, err
}

func (m *Memory) ledger() ledger.Ledger {
	d := m.opts.Distill
	return ledger.Ledger{Store: m.store, Windows: queue.Windows{Tokens: d.WindowTokens, Gather: d.Gather}, Now: m.now}
}

func (m *Memory) messageLimits() ledger.Limits {
	l := m.opts.Limits
	return ledger.Limits{MessageBytes: l.MessageBytes, MetadataBytes: l.MetadataBytes, MetadataDepth: l.MetadataDepth, MaskStored: m.opts.MaskStored}
}
