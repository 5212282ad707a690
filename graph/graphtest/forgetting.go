package graphtest

import (
	"sync"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

func testTombstones(f *fixture) {
	other := f.in(unique())
	f.update(func(tx storage.Tx) error {
		err := tx.PutTombstones(f.ctx, ids(3, 1))
		got(tx.Tombstoned(f.ctx, ids(1, 2))).is(f, id(1))
		return err
	})
	f.apply(storage.Tx.PutTombstones, id(2), id(3))
	got(f.space.Tombstoned(f.ctx, ids(3, 9, 1, 3))).is(f, id(3), id(1))
	got(f.space.Tombstones(f.ctx, "", noLimit)).is(f, ids(1, 2, 3)...)
	got(f.space.Tombstones(f.ctx, id(1), 1)).is(f, id(2))

	got(other.space.Tombstoned(f.ctx, ids(1, 2, 3))).is(f)
	got(other.space.Tombstones(f.ctx, "", noLimit)).is(f)
	other.apply(storage.Tx.DeleteTombstones, id(1))
	f.apply(storage.Tx.DeleteTombstones, id(2), id(9))
	got(f.space.Tombstones(f.ctx, "", noLimit)).is(f, id(1), id(3))
	f.apply(storage.Tx.DeleteTombstones, id(1), id(3))
}

// beginErase forgets the space, with a job that no worker will take.
func (f *fixture) beginErase() storage.Job {
	job := f.job(99, storage.EraseJob)
	f.update(func(tx storage.Tx) error {
		if err := tx.BeginErase(f.ctx); err != nil {
			return err
		}
		return put(f.ctx, tx, job)
	})
	return job
}

func testPurge(f *fixture) {
	const size, limit = 30, 20
	w := f.build("ada", "text", noon)
	var things []any
	for i := 10; i < 10+size; i++ {
		m, k := message("x", i, int64(i)), passage(i, labels(2, i), labels(i))
		k.Sources = []graph.Source{m.Source}
		things = append(things, m, k, embedding(k, "m"), record("k", i, "1"), f.job(i, "conformance"))
	}
	f.put(append(things, episode(2, size), episode(3, 0), steps(2, size))...)
	f.apply(storage.Tx.DeleteContents, id(10))
	f.apply(storage.Tx.DeleteEpisodes, id(3))
	f.apply(storage.Tx.PutTombstones, id(1))
	epoch, job := f.head().Epoch, f.beginErase()

	batches := 0
	for done := false; !done; batches++ {
		head := f.head()
		require.True(f, head.Erasing && head.Epoch == epoch, "the head goes last")
		got(f.space.Jobs(f.ctx, []graph.ID{job.ID})).is(f, job)
		require.Less(f, batches, 100, "Purge makes no progress")
		f.update(func(tx storage.Tx) (err error) {
			done, err = tx.Purge(f.ctx, limit)
			return err
		})
	}
	require.Greater(f, batches, 3, "Purge ignores its limit")
	require.NoError(f, f.store.Scrub(f.ctx))
	f.requireAbsent(w)
	got(f.space.Tombstoned(f.ctx, ids(1))).is(f, id(1))

	// The space starts afresh, and nothing of its past shows through.
	f.build("ada", "again", noon).check(f, f.space, true)
	head := f.head()
	require.NotEqual(f, epoch, head.Epoch)
	require.Equal(f, storage.Head{Name: head.Name, Epoch: head.Epoch, Seq: 4}, head)
	got(f.space.Walk(f.ctx, ids(2, 11), noLimit)).is(f)
	got(f.space.Steps(f.ctx, []storage.StepSpan{{Episode: id(2), To: size}})).is(f)
	require.Len(f, gotChanges(f.space.EpisodeChanges(f.ctx, 0, noLimit)).must(f), 1)
	for _, change := range gotChanges(f.space.Changes(f.ctx, 0, noLimit)).must(f) {
		require.Contains(f, ids(1, 2), change.Content)
	}
	got(f.space.Tombstones(f.ctx, "", noLimit)).is(f, id(1))
	f.apply(storage.Tx.DeleteTombstones, id(1))
}

// Writers that wait while the space's last batch goes must land in one new
// space, and still take turns.
func testPurgeWithWaitingWriters(f *fixture) {
	const writers = 4
	f.put(plainPassage(99))
	epoch := f.head().Epoch
	f.beginErase()

	var group errgroup.Group
	startWriters := sync.OnceFunc(func() {
		var started sync.WaitGroup
		for i := range writers {
			started.Add(1)
			group.Go(func() error {
				started.Done()
				return f.space.Update(f.ctx, func(tx storage.Tx) error { return appendMessage(f.ctx, tx, plainPassage(i)) })
			})
		}
		started.Wait()
	})
	f.update(func(tx storage.Tx) error {
		_, err := tx.Head(f.ctx)
		startWriters()
		for range 5 { // round trips, during which the writers reach the lock
			got(f.store.Space(f.space.Name()).Contents(f.ctx, ids(99))).is(f, plainPassage(99))
		}
		for done := false; !done && err == nil; {
			done, err = tx.Purge(f.ctx, noLimit)
		}
		return err
	})
	require.NoError(f, group.Wait())

	head := f.head()
	require.NotContains(f, []string{"", epoch}, head.Epoch)
	require.Equal(f, storage.Head{Name: head.Name, Epoch: head.Epoch, Seq: writers}, head)
	got(f.store.Spaces(f.ctx, head.Name, "", noLimit)).is(f, head)
	got(f.space.Conversations(f.ctx, []string{"x"})).is(f, storage.Conversation{ID: "x", Messages: writers, Next: writers})
	got(f.space.Walk(f.ctx, ids(1), noLimit)).is(f, fan(1, writers, branch(1, 1, 0, 1, 2, 3)))
}
