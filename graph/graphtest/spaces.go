package graphtest

import (
	"context"
	"errors"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

var errRefused = errors.New("refused by the test")

func testAbsentSpace(f *fixture) {
	require.NoError(f, f.store.Ping(f.ctx))
	require.Equal(f, "any name", f.store.Space("any name").Name())
	w := f.dataset("ada", "text", noon)
	f.requireAbsent(w)

	// None of this writes anything but a tombstone.
	f.update(func(storage.Tx) error { return nil })
	f.update(func(tx storage.Tx) error {
		w.check(f, tx, false)
		return errors.Join(
			w.remove(f.ctx, tx), tx.BeginErase(f.ctx),
			tx.PutMessages(f.ctx, nil), tx.PutContents(f.ctx, nil), tx.PutEpisodes(f.ctx, nil),
			tx.PutSteps(f.ctx, nil), tx.PutRecords(f.ctx, nil), tx.PutJobs(f.ctx, nil),
			tx.PutEmbeddings(f.ctx, nil), tx.PutTombstones(f.ctx, ids(1, 2)), tx.DeleteTombstones(f.ctx, ids(2)),
		)
	})
	f.requireAbsent(w)
	got(f.space.Tombstones(f.ctx, "", noLimit)).is(f, id(1))
	f.apply(storage.Tx.DeleteTombstones, id(1))
}

func testExistence(f *fixture) {
	epochs := map[string]bool{"": true}
	for _, thing := range []any{message("a", 0, 1), plainPassage(1), episode(1, 0), record("k", 1, "1"), f.job(1, "conformance")} {
		f := f.in(unique())
		f.put(thing)
		head := f.head()
		require.False(f, epochs[head.Epoch], "a %T must give the space an epoch of its own", thing)
		epochs[head.Epoch] = true
		require.False(f, head.Erasing)
		f.put(thing)
		require.Equal(f, head.Epoch, f.head().Epoch)
	}

	f.put(message("a", 0, 1), record("k", 1, "1"), f.job(1, "conformance"))
	require.Zero(f, f.head().Seq, "only contents, episodes and Touch advance the sequence")
	f.update(func(tx storage.Tx) error { return tx.Touch(f.ctx) })
	require.EqualValues(f, 1, f.head().Seq)
	gotChanges(f.space.Changes(f.ctx, 0, noLimit)).is(f)
}

func testSpaceListing(f *fixture) {
	prefix := f.space.Name() + "_"
	var heads []storage.Head
	for _, suffix := range []string{"", "%", "B", "a", "a/b", "b", "é"} {
		f := f.in(prefix + suffix)
		f.put(plainPassage(1))
		if suffix == "a" {
			f.update(func(tx storage.Tx) error { return tx.BeginErase(f.ctx) })
		}
		heads = append(heads, f.head())
	}
	f.in(f.space.Name() + "x").put(plainPassage(1))
	require.True(f, heads[3].Erasing)

	got(f.store.Spaces(f.ctx, prefix, "", noLimit)).is(f, heads...)
	got(f.store.Spaces(f.ctx, prefix, "", 2)).is(f, heads[:2]...)
	got(f.store.Spaces(f.ctx, prefix, prefix, 1)).is(f, heads[1])
	got(f.store.Spaces(f.ctx, prefix, prefix+"a", noLimit)).is(f, heads[4:]...)
	got(f.store.Spaces(f.ctx, prefix, prefix+"é", noLimit)).is(f)
	got(f.store.Spaces(f.ctx, prefix+"a", "", noLimit)).is(f, heads[3:5]...)
	got(f.store.Spaces(f.ctx, prefix+"%", "", noLimit)).is(f, heads[1])
	got(f.store.Spaces(f.ctx, "", prefix, 2)).is(f, heads[1:3]...)
}

func testRollback(f *fixture) {
	w := f.dataset("ada", "text", noon)
	err := f.space.Update(f.ctx, func(tx storage.Tx) error {
		require.NoError(f, errors.Join(w.write(f.ctx, tx), tx.PutTombstones(f.ctx, ids(1))))
		return errRefused
	})
	require.ErrorIs(f, err, errRefused)
	require.NotErrorIs(f, err, storage.ErrUnavailable)
	f.requireAbsent(w)
	got(f.space.Tombstones(f.ctx, "", noLimit)).is(f)

	f.update(func(tx storage.Tx) error { return w.write(f.ctx, tx) })
	before := f.head()
	err = f.space.Update(f.ctx, func(tx storage.Tx) error {
		require.NoError(f, errors.Join(w.remove(f.ctx, tx), tx.Touch(f.ctx), tx.BeginErase(f.ctx)))
		return errRefused
	})
	require.ErrorIs(f, err, errRefused)
	require.Panics(f, func() {
		_ = f.space.Update(f.ctx, func(tx storage.Tx) error {
			require.NoError(f, w.remove(f.ctx, tx))
			panic("in the transaction")
		})
	})
	w.check(f, f.space, true)
	require.Equal(f, before, f.head())
	f.put(plainPassage(9)) // the lock was released
}

// A transaction reads its own writes, and nobody else does until it commits.
func testIsolation(f *fixture) {
	f.put(record("other", 1, "1"))
	w, before := f.dataset("ada", "text", noon), f.head()
	outside := f.store.Space(f.space.Name())
	var inside storage.Head
	f.update(func(tx storage.Tx) error {
		require.NoError(f, w.write(f.ctx, tx))
		w.check(f, tx, true)
		head, changes, err := tx.Changes(f.ctx, 0, noLimit)
		require.NoError(f, err)
		require.NotEmpty(f, changes)
		inside, err = tx.Head(f.ctx)
		require.NoError(f, err)
		require.Equal(f, inside, head)

		w.check(f, outside, false)
		head, err = outside.Head(f.ctx)
		require.Equal(f, before, head)
		return err
	})
	require.Equal(f, storage.Head{Name: before.Name, Epoch: before.Epoch, Seq: 4}, inside)
	require.Equal(f, inside, f.head())
	w.check(f, outside, true)

	// All writes can be repeated.
	f.update(func(tx storage.Tx) error { return w.write(f.ctx, tx) })
	w.check(f, f.space, true)
	for range 2 {
		f.update(func(tx storage.Tx) error {
			err := w.remove(f.ctx, tx)
			w.check(f, tx, false)
			return err
		})
	}
	w.check(f, f.space, false)
}

func testCancellation(f *fixture) {
	f.put(plainPassage(1))
	ctx, cancel := context.WithCancel(f.ctx)
	defer cancel()
	err := f.space.Update(ctx, func(tx storage.Tx) error {
		require.NoError(f, put(ctx, tx, plainPassage(2)))
		cancel()
		return put(ctx, tx, plainPassage(3))
	})
	require.ErrorIs(f, err, context.Canceled)
	require.ErrorIs(f, f.space.Update(ctx, func(tx storage.Tx) error { return put(ctx, tx, plainPassage(4)) }), context.Canceled)
	_, err = f.space.Contents(ctx, ids(1))
	require.ErrorIs(f, err, context.Canceled)

	f.put(plainPassage(5))
	got(f.space.Contents(f.ctx, ids(1, 2, 3, 4, 5))).is(f, plainPassage(1), plainPassage(5))
}

// Spaces with similar names hold different things under the same IDs.
func testSeparateSpaces(f *fixture) {
	base := f.space.Name()
	kept, emptied, purged := f.in(base+"a"), f.in(base+"A"), f.in(base+"a ")
	ours := kept.build("ada", "kept", noon)
	theirs := emptied.build("ada", "emptied", noon)
	third := purged.build("ada", "purged", noon)
	head, changes := kept.head(), gotChanges(kept.space.Changes(f.ctx, 0, noLimit)).must(f)
	theirs.check(f, emptied.space, true)
	third.check(f, purged.space, true)
	f.in(base + "b").requireAbsent(ours)

	// A link cannot reach a content that only another space has.
	emptied.put(plainPassage(3))
	kept.setLinks(ids(2), link(2, 3, graph.Related))
	got(emptied.space.Links(f.ctx, ids(3))).is(f)
	emptied.apply(storage.Tx.DeleteContents, id(3))

	emptied.update(func(tx storage.Tx) error { return theirs.remove(f.ctx, tx) })
	require.NoError(f, purge(f.ctx, purged.space, 2))
	theirs.check(f, emptied.space, false)
	purged.requireAbsent(third)
	ours.check(f, kept.space, true)
	require.Equal(f, head, kept.head())
	gotChanges(kept.space.Changes(f.ctx, 0, noLimit)).is(f, changes...)
}
