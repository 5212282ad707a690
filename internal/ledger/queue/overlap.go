package queue

import (
	"context"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

// Windows that are with the model at the same time see none of each other's
// notes. So a space's first window runs alone, as a seed for the others, and the
// notes of windows that overlapped are reconciled afterwards.
const (
	reconcileMessages = 160 // whose notes one reconciling job compares
	reconcileTokens   = 50  // that each of them adds to its prompt, roughly
)

// Seeded reports whether a space has had a window committed.
func Seeded(ctx context.Context, r storage.Reader) (bool, error) {
	n, err := readNumbers(ctx, r)
	return n.Seeded, err
}

// BeginWindow records that a window was claimed, and returns a mark for EndWindow.
func BeginWindow(ctx context.Context, tx storage.Tx) (mark int64, err error) {
	n, err := changeNumbers(ctx, tx, func(n *numbers) { n.Moves++ })
	return n.Moves, err
}

// EndWindow records that a window was committed, and reports whether another was
// claimed or committed since its mark.
func EndWindow(ctx context.Context, tx storage.Tx, mark int64) (overlapped bool, err error) {
	n, err := changeNumbers(ctx, tx, func(n *numbers) { n.Moves, n.Seeded = n.Moves+1, true })
	return n.Moves != mark+1, err
}

// Reconcile queues the notes of some messages to be compared with the others.
// They gather in the job with the SingleID, and what that cannot take gets a job
// of its own.
func Reconcile(ctx context.Context, tx storage.Tx, keys []graph.ID, now time.Time) error {
	job := func(id graph.ID, keys []graph.ID) storage.Job {
		return storage.Job{ID: id, Kind: storage.ReconcileJob, Messages: keys, Tokens: reconcileTokens * len(keys), Created: now, Due: now}
	}
	separate := func(keys []graph.ID) storage.Job { return job(graph.NewID("job", "reconcile", string(keys[0])), keys) }
	id := SingleID(storage.ReconcileJob)
	open, err := tx.Jobs(ctx, []graph.ID{id})
	switch {
	case err != nil || len(open) > 0 && len(keys) == 0:
		return err
	case len(open) == 0:
		return tx.PutJobs(ctx, []storage.Job{job(id, keys)})
	case !Fresh(open[0]):
		return tx.PutJobs(ctx, []storage.Job{separate(keys)})
	case len(open[0].Messages) > 0 && len(open[0].Messages)+len(keys) > reconcileMessages:
		return tx.PutJobs(ctx, []storage.Job{separate(open[0].Messages), job(id, keys)})
	}
	return tx.PutJobs(ctx, []storage.Job{job(id, append(open[0].Messages, keys...))})
}
