package ledger

import (
	"context"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

// KeepOnly removes the messages of a conversation that are not among current,
// as when a document has lost sections, and counts them. Unlike forgetting, it
// lets them be stored again.
func (l Ledger) KeepOnly(ctx context.Context, sp storage.Space, conversation string, current []storage.Message, dryRun bool) (removed int, err error) {
	keep := setOf(keysOf(current))
	err = Selection{Conversation: conversation}.eachMessagePage(ctx, sp, func(stored []storage.Message) error {
		gone := slices.DeleteFunc(stored, func(m storage.Message) bool { return keep[m.Key()] })
		if removed += len(gone); len(gone) == 0 || dryRun {
			return nil
		}
		marks := make([]graph.ID, len(gone))
		for i, m := range gone {
			marks[i] = tombstone(m)
		}
		return l.change(ctx, sp, func(tx storage.Tx, state *State) (bool, error) {
			if changed, err := l.forgetMessages(ctx, tx, state, keysOf(gone)); err != nil || !changed {
				return false, err
			}
			return true, tx.DeleteTombstones(ctx, marks)
		})
	})
	return removed, err
}
