package ledger

import (
	"context"
	"errors"

	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/storage"
)

// purgeBatch is about how many deletions one transaction of an erasure makes.
const purgeBatch = 5000

// errErased ends an erasure that someone else has finished.
var errErased = errors.New("the space is erased")

// forgetSpace hides the space in one small transaction, and then erases it.
func (l Ledger) forgetSpace(ctx context.Context, sp storage.Space, dryRun bool) (total Forgotten, err error) {
	if dryRun {
		if live, err := Live(ctx, sp); err != nil || !live {
			return total, err
		}
		return countAll(ctx, sp)
	}
	err = sp.Update(ctx, func(tx storage.Tx) error {
		if live, err := Live(ctx, tx); err != nil || !live {
			return err
		}
		if err := queue.Clear(ctx, tx); err != nil {
			return err
		}
		if err := queue.Ensure(ctx, tx, storage.EraseJob, l.now()); err != nil {
			return err
		}
		return tx.BeginErase(ctx)
	})
	if err != nil {
		return total, err
	}
	if total, err = countAll(ctx, sp); err != nil {
		return total, err
	}
	return total, l.Erase(ctx, sp)
}

// countAll counts what a space holds.
func countAll(ctx context.Context, r storage.Reader) (total Forgotten, err error) {
	err = EachMessagePage(ctx, r, func(messages []storage.Message) error {
		total.Messages += len(messages)
		return nil
	})
	if err != nil {
		return total, err
	}
	err = EachContentPage(ctx, r, storage.ContentQuery{}, func(contents []storage.Content) error {
		for _, c := range contents {
			if isNote(c) {
				total.Notes++
			} else {
				total.Passages++
			}
		}
		return nil
	})
	if err != nil {
		return total, err
	}
	err = EachEpisodePage(ctx, r, func(episodes []storage.Episode) error {
		total.Episodes += len(episodes)
		return nil
	})
	return total, err
}

// Erase removes the data of a space that has been forgotten, its EraseJob
// included, and scrubs the store. It takes up an erasure that was cut off, and
// any number of callers may run it at once. It leaves a live space alone.
func (l Ledger) Erase(ctx context.Context, sp storage.Space) error {
	head, err := sp.Head(ctx)
	if err != nil {
		return err
	}
	if head.Erasing {
		if err := erase(ctx, sp, head.Epoch); err != nil && !errors.Is(err, errErased) {
			return err
		}
	}
	return l.Store.Scrub(ctx)
}

func erase(ctx context.Context, sp storage.Space, epoch string) error {
	// The name may be in use again by the time a slow caller takes its next step.
	step := func(fn func(storage.Tx) error) error {
		return sp.Update(ctx, func(tx storage.Tx) error {
			head, err := tx.Head(ctx)
			if err != nil {
				return err
			}
			if head.Epoch != epoch {
				return errErased
			}
			return fn(tx)
		})
	}
	// Purge goes in no set order, so every tombstone is in place before it starts.
	err := EachMessagePage(ctx, sp, func(messages []storage.Message) error {
		return step(func(tx storage.Tx) error { return bury(ctx, tx, messages) })
	})
	if err != nil {
		return err
	}
	err = EachEpisodePage(ctx, sp, func(episodes []storage.Episode) error {
		return step(func(tx storage.Tx) error { return tx.PutTombstones(ctx, idsOf(episodes, episodeKey)) })
	})
	for done := false; err == nil && !done; {
		err = step(func(tx storage.Tx) (err error) {
			done, err = tx.Purge(ctx, purgeBatch)
			return err
		})
	}
	return err
}
