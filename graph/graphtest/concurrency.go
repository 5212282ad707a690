package graphtest

import (
	"context"
	"slices"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

// appendMessage adds a message to conversation x with a content that rests on
// it. Two writers that did not take turns would both write the same message.
func appendMessage(ctx context.Context, tx storage.Tx, k storage.Content) error {
	found, err := tx.Conversations(ctx, []string{"x"})
	if err != nil {
		return err
	}
	next := 0
	if len(found) > 0 {
		next = found[0].Next
	}
	m := message("x", next, int64(next+1))
	k.Sources = []graph.Source{m.Source}
	return put(ctx, tx, m, k)
}

// Sixteen writers start on a space that does not exist, and file contents under
// the same two cues in opposite orders.
func testOppositeWriters(f *fixture) {
	const writers, rounds, total = 16, 3, 16 * 3
	var group errgroup.Group
	for w := range writers {
		group.Go(func() error {
			cues, tags := labels(1, 2), labels(7, 8)
			if w%2 == 1 {
				slices.Reverse(cues)
				slices.Reverse(tags)
			}
			space := f.store.Space(f.space.Name())
			for round := range rounds {
				k := passage(w*rounds+round, cues, tags)
				if err := space.Update(f.ctx, func(tx storage.Tx) error { return appendMessage(f.ctx, tx, k) }); err != nil {
					return err
				}
			}
			return nil
		})
	}
	require.NoError(f, group.Wait())

	whole := func(cue int) storage.Fan {
		return fan(cue, total,
			storage.Branch{Cue: id(cue), Tag: label(7), Contents: upTo(total)},
			storage.Branch{Cue: id(cue), Tag: label(8), Contents: upTo(total)})
	}
	got(f.space.Walk(f.ctx, ids(1, 2), noLimit)).is(f, whole(1), whole(2))
	got(f.space.Conversations(f.ctx, []string{"x"})).is(f, storage.Conversation{ID: "x", Messages: total, Next: total})
	got(f.store.Spaces(f.ctx, f.space.Name(), "", noLimit)).is(f, f.head())
	require.EqualValues(f, total, f.head().Seq)
}

// follower keeps an index of a space up to date from its change log.
type follower struct {
	seq   int64
	index map[graph.ID]storage.Change
}

func (x *follower) catchUp(ctx context.Context, t tester, r storage.Reader, limit int) {
	t.Helper()
	for {
		head, changes, err := r.Changes(ctx, x.seq, limit)
		require.NoError(t, err)
		require.LessOrEqual(t, len(changes), limit)
		for _, change := range changes {
			require.Greater(t, change.Seq, x.seq)
			x.seq, x.index[change.Content] = change.Seq, change
			if change.Entry == nil {
				delete(x.index, change.Content)
			}
		}
		if len(changes) < limit {
			x.seq = max(x.seq, head.Seq)
			return
		}
	}
}

// replay builds an index from the whole change log, in pages.
func replay(ctx context.Context, t tester, r storage.Reader, limit int) map[graph.ID]storage.Change {
	t.Helper()
	x := follower{index: map[graph.ID]storage.Change{}}
	x.catchUp(ctx, t, r, limit)
	return x.index
}

// A reader that follows the log while contents come, change and go misses nothing.
func testChangesUnderWrites(f *fixture) {
	const writers, rounds = 3, 10
	var group errgroup.Group
	for w := range writers {
		group.Go(func() error {
			for round := range rounds {
				n := 100*w + 2*round
				busy := plainPassage(999)
				busy.Entry = []byte{byte(w), byte(round)}
				err := f.space.Update(f.ctx, func(tx storage.Tx) error {
					if err := put(f.ctx, tx, plainPassage(n), busy, plainPassage(n+1), embedding(plainPassage(n-2), "m")); err != nil {
						return err
					}
					return tx.DeleteContents(f.ctx, ids(n-1))
				})
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	finished := make(chan error, 1)
	go func() { finished <- group.Wait() }()
	f.Cleanup(func() { _ = group.Wait() }) // also if the reader fails first

	x := follower{index: map[graph.ID]storage.Change{}}
	for last := false; !last; {
		last = len(finished) > 0
		x.catchUp(f.ctx, f, f.space, 7)
	}
	require.NoError(f, <-finished)
	require.Equal(f, f.head().Seq, x.seq)
	require.Len(f, x.index, writers*(rounds+1)+1)
	require.Equal(f, replay(f.ctx, f, f.space, noLimit), x.index)
}
