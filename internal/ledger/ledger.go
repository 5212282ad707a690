// Package ledger applies every change to a space's messages and notes: adding
// and editing, committing what a model proposes, people's corrections and
// aliases, forgetting and rebuilding. Its rules are written once, over storage.Tx.
//
// Beside messages and contents it stores these records:
//
//	state         the space's counters
//	groups        the tags that passages are grouped under
//	expiry        when a message is to expire, listed by that time
//	request       the outcome of a request that had an idempotency key
//	correction    which facts a person has retracted, corrected or marked, as hashes
//	alias         two names that mean the same, and who says so
//	alias_undone  the hash of a pair of names that a person says are not aliases
//
// A record has no version of its own: the store's schema version covers it.
package ledger

import (
	"context"
	"errors"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/storage"
)

// page is how many things are listed or written at a time.
const page = 1000

// Ledger changes the spaces of one store. It holds no state of its own.
type Ledger struct {
	Store   storage.Store
	Windows queue.Windows
	Now     func() time.Time

	prepared map[graph.ID]prepared // by message key; set on a copy by Prepare
}

// now returns the time as stores keep it, and free of the server's zone.
func (l Ledger) now() time.Time { return l.Now().UTC().Truncate(time.Microsecond) }

var errErasing = errors.New("the space is being erased")

// Update is Space.Update for whoever brings new data to a space. If the space
// has been forgotten, it first finishes the erasure, which would otherwise
// take the new data along. It refuses a space whose import has not finished.
func (l Ledger) Update(ctx context.Context, sp storage.Space, fn func(storage.Tx) error) error {
	return l.UpdateState(ctx, sp, func(tx storage.Tx, state State) error {
		if err := state.Import.Refuse(sp.Name()); err != nil {
			return err
		}
		return fn(tx)
	})
}

// UpdateState is Update for a caller that checks for an unfinished import itself.
func (l Ledger) UpdateState(ctx context.Context, sp storage.Space, fn func(storage.Tx, State) error) error {
	for {
		err := sp.Update(ctx, func(tx storage.Tx) error {
			head, err := tx.Head(ctx)
			if err != nil {
				return err
			}
			if head.Erasing {
				return errErasing
			}
			state, err := ReadState(ctx, tx)
			if err != nil {
				return err
			}
			return fn(tx, state)
		})
		if !errors.Is(err, errErasing) {
			return err
		}
		if err := l.Erase(ctx, sp); err != nil {
			return err
		}
	}
}

// change is Update for a function that needs the space's state. If fn reports a change, the
// state is saved and the change sequence advanced.
func (l Ledger) change(ctx context.Context, sp storage.Space, fn func(storage.Tx, *State) (bool, error)) error {
	return l.UpdateState(ctx, sp, func(tx storage.Tx, state State) error {
		if err := state.Import.Refuse(sp.Name()); err != nil {
			return err
		}
		if changed, err := fn(tx, &state); err != nil || !changed {
			return err
		}
		state.Import = Import{}
		if err := state.Write(ctx, tx); err != nil {
			return err
		}
		return tx.Touch(ctx)
	})
}

// Live reports whether a space exists and has not been forgotten.
func Live(ctx context.Context, r storage.Reader) (bool, error) {
	head, err := r.Head(ctx)
	return err == nil && head.Epoch != "" && !head.Erasing, err
}

// EachMessagePage visits all messages of a space, by ordinal.
func EachMessagePage(ctx context.Context, r storage.Reader, visit func([]storage.Message) error) error {
	return eachBoundedPage(func(m storage.Message) int64 { return m.Ordinal },
		func(after int64) ([]storage.Message, error) { return r.ListMessages(ctx, after, page) }, visit)
}

// eachBoundedPage is eachPage for messages, whose pages may end early.
func eachBoundedPage(cursor func(storage.Message) int64, list func(int64) ([]storage.Message, error), visit func([]storage.Message) error) error {
	for after := int64(-1); ; {
		messages, err := list(after)
		if err != nil || len(messages) == 0 {
			return err
		}
		after = cursor(messages[len(messages)-1])
		if err := visit(messages); errors.Is(err, errStop) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// EachContentPage visits all contents that q selects, by ID.
func EachContentPage(ctx context.Context, r storage.Reader, q storage.ContentQuery, visit func([]storage.Content) error) error {
	return eachPage(q.After, func(c storage.Content) graph.ID { return c.ID }, func(after graph.ID) ([]storage.Content, error) {
		q.After, q.Limit = after, page
		return r.ListContents(ctx, q)
	}, visit)
}

// EachNotePage visits all events, facts and topics of a space.
func EachNotePage(ctx context.Context, r storage.Reader, visit func([]storage.Content) error) error {
	for _, kind := range graph.NoteKinds {
		if err := EachContentPage(ctx, r, storage.ContentQuery{Kind: kind}, visit); err != nil {
			return err
		}
	}
	return nil
}

// EachEpisodePage visits all episodes of a space, by key.
func EachEpisodePage(ctx context.Context, r storage.Reader, visit func([]storage.Episode) error) error {
	return eachPage("", episodeKey,
		func(after graph.ID) ([]storage.Episode, error) { return r.ListEpisodes(ctx, after, page) }, visit)
}

// EachTombstonePage visits all tombstones of a space, in order.
func EachTombstonePage(ctx context.Context, r storage.Reader, visit func([]graph.ID) error) error {
	return eachPage("", func(key graph.ID) graph.ID { return key },
		func(after graph.ID) ([]graph.ID, error) { return r.Tombstones(ctx, after, page) }, visit)
}

var errStop = errors.New("stop")

// StopIf is what a visitor of pages returns to end the visit early, with no error.
func StopIf(done bool) error {
	if done {
		return errStop
	}
	return nil
}

func eachPage[T, C any](after C, cursor func(T) C, list func(C) ([]T, error), visit func([]T) error) error {
	for {
		items, err := list(after)
		if err != nil || len(items) == 0 {
			return err
		}
		after = cursor(items[len(items)-1])
		if err := visit(items); errors.Is(err, errStop) {
			return nil
		} else if err != nil || len(items) < page {
			return err
		}
	}
}

func keysOf(messages []storage.Message) []graph.ID { return idsOf(messages, storage.Message.Key) }

func episodeKey(e storage.Episode) graph.ID { return e.Key }

func idsOf[T any](items []T, id func(T) graph.ID) []graph.ID {
	ids := make([]graph.ID, len(items))
	for i, item := range items {
		ids[i] = id(item)
	}
	return ids
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// messagesByKey reads those of the messages that exist.
func messagesByKey(ctx context.Context, r storage.Reader, keys []graph.ID) (map[graph.ID]storage.Message, error) {
	messages, err := r.Messages(ctx, keys)
	found := make(map[graph.ID]storage.Message, len(messages))
	for _, m := range messages {
		found[m.Key()] = m
	}
	return found, err
}
