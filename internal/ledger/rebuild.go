package ledger

import (
	"context"

	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/storage"
)

// Rebuild derives a space's passages again and queues all its messages for the
// model, in place of the windows that were waiting. Each note stays until the
// window of its sources is committed, so recall works meanwhile.
func (l Ledger) Rebuild(ctx context.Context, sp storage.Space) error {
	if live, err := Live(ctx, sp); err != nil || !live {
		return err
	}
	err := EachMessagePage(ctx, sp, func(listed []storage.Message) error {
		return l.change(ctx, sp, func(tx storage.Tx, _ *State) (bool, error) {
			messages, err := tx.Messages(ctx, keysOf(listed))
			if err != nil || len(messages) == 0 {
				return false, err
			}
			return true, l.derivePassages(ctx, tx, messages)
		})
	})
	if err != nil {
		return err
	}
	// One transaction, so that no message is left out of the queue by a crash.
	return l.change(ctx, sp, func(tx storage.Tx, state *State) (bool, error) {
		if state.Ordinal == 0 {
			return false, nil
		}
		state.Generation++
		state.LinkCursor = 0
		if err := queue.Clear(ctx, tx); err != nil {
			return false, err
		}
		if err := EachMessagePage(ctx, tx, func(messages []storage.Message) error { return l.Windows.Enqueue(ctx, tx, messages, l.now()) }); err != nil {
			return false, err
		}
		return true, queue.Ensure(ctx, tx, storage.IndexJob, l.now())
	})
}
