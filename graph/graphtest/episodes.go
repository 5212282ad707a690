package graphtest

import (
	"math"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/storage"
)

func testEpisodes(f *fixture) {
	whole, unknown, zero, negative := f.dataset("ada", "text", noon).episode, episode(2, 0), episode(3, 0), episode(4, 0)
	zero.Reward, negative.Reward = new(0.0), new(-1.0/3)
	f.put(negative, unknown, whole, zero, steps(1, 1))
	got(f.space.Episodes(f.ctx, ids(3, 9, 1, 3, 2))).is(f, zero, whole, unknown)
	got(f.space.ListEpisodes(f.ctx, "", noLimit)).is(f, whole, unknown, zero, negative)
	got(f.space.ListEpisodes(f.ctx, id(1), 2)).is(f, unknown, zero)

	// A replacement keeps nothing of the old fields.
	f.put(episode(1, 0))
	f.apply(storage.Tx.DeleteEpisodes, id(2), id(9), id(3))
	got(f.space.Episodes(f.ctx, ids(1, 2, 3))).is(f, episode(1, 0))
	got(f.space.ListEpisodes(f.ctx, "", 2)).is(f, episode(1, 0), negative)
}

func testSteps(f *fixture) {
	read := func(spans ...storage.StepSpan) result[storage.Step] { return got(f.space.Steps(f.ctx, spans)) }
	span := func(episode, from, to int) storage.StepSpan {
		return storage.StepSpan{Episode: id(episode), From: from, To: to}
	}
	one, two := steps(1, 12), steps(2, 2)
	f.put(episode(1, 3), episode(2, 2), two, one[2], one[0], one[1])
	f.put(episode(1, 12), one[3:])
	read(span(1, 0, math.MaxInt)).is(f, one...)
	read(span(2, 1, 5), span(9, 0, 5), span(1, 9, 11), span(1, -3, 1), span(1, 4, 4)).is(f, two[1], one[9], one[10], one[0])

	one[1] = storage.Step{Episode: id(1), Index: 1, Action: "stir"}
	f.put(episode(1, 12), one[1])
	read(span(1, 0, 12)).is(f, one...)

	// Steps that were cut off do not come back when the episode grows again.
	f.put(episode(1, 2))
	read(span(1, 0, 12)).is(f, one[:2]...)
	one[2].Action = "pour"
	f.put(episode(1, 3), one[2])
	read(span(1, 0, 12)).is(f, one[:3]...)

	f.apply(storage.Tx.DeleteEpisodes, id(1))
	read(span(1, 0, 12), span(2, 0, 12)).is(f, two...)
	f.put(episode(1, 1), one[0])
	read(span(1, 0, 12)).is(f, one[0])
}

func testEpisodeChanges(f *fixture) {
	since := func(after int64, limit int) result[storage.EpisodeChange] {
		head, changes, err := f.space.EpisodeChanges(f.ctx, after, limit)
		require.Equal(f, f.head(), head)
		return got(changes, err)
	}
	change := func(seq int64, e storage.Episode) storage.EpisodeChange {
		return storage.EpisodeChange{Seq: seq, Key: e.Key, Episode: &e}
	}
	one, two := episode(1, 0), episode(2, 2)
	f.put(two, one, steps(2, 2))
	since(0, noLimit).is(f, change(1, two), change(2, one))
	since(0, 1).is(f, change(1, two))
	since(2, noLimit).is(f)

	// A content with an episode's ID has its own log, on the same sequence.
	f.put(plainPassage(1))
	one.Reward = new(1.0)
	f.put(one)
	since(2, 1).is(f, change(4, one))

	f.apply(storage.Tx.DeleteEpisodes, id(9), id(1))
	f.apply(storage.Tx.DeleteEpisodes, id(1))
	since(4, noLimit).is(f, storage.EpisodeChange{Seq: 5, Key: id(1)})
	gotChanges(f.space.Changes(f.ctx, 0, noLimit)).is(f, storage.Change{Seq: 3, Content: id(1), Entry: plainPassage(1).Entry, Tags: ids(1)})
	f.put(one)
	since(5, noLimit).is(f, change(6, one))
}
