package graphtest

import (
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

func testContents(f *fixture) {
	a, b, c, d := message("x", 0, 1), message("x", 1, 2), message("y", 0, 3), message("y", 1, 4)
	whole := f.dataset("ada", "text", noon).fact
	whole.Cues, whole.Tags = labels(3, 1, 2), labels(9, 4)
	whole.Sources, whole.Influences = []graph.Source{b.Source, a.Source}, []graph.ID{d.Key(), c.Key()}
	f.put(a, b, c, d, plainPassage(2), whole)
	got(f.space.Contents(f.ctx, ids(2, 9, 1, 2))).is(f, plainPassage(2), whole)

	// A replacement keeps nothing of the old fields.
	f.put(plainPassage(1))
	got(f.space.Contents(f.ctx, ids(1))).is(f, plainPassage(1))
	got(f.space.Slots(f.ctx, []graph.ID{whole.Slot})).is(f)
	got(f.space.ListContents(f.ctx, storage.ContentQuery{Subject: whole.Subject.ID, Limit: noLimit})).is(f)
	got(f.space.ListContents(f.ctx, storage.ContentQuery{Kind: graph.Fact, Limit: noLimit})).is(f)

	f.apply(storage.Tx.DeleteContents, id(1), id(9))
	got(f.space.Contents(f.ctx, ids(1, 2))).is(f, plainPassage(2))
	f.put(whole)
	got(f.space.Contents(f.ctx, ids(1))).is(f, whole)
}

func testContentListing(f *fixture) {
	topic := plainPassage(5)
	topic.Kind = graph.Topic
	k := []storage.Content{plainPassage(0), fact(1, 7, 70), plainPassage(2), fact(3, 8, 80), fact(4, 7, 71), topic, fact(6, 7, 70)}
	f.put(k[6], k[2], k[4], k[0], k[5], k[3], k[1], plainPassage(7), fact(8, 7, 70))
	f.apply(storage.Tx.DeleteContents, id(7), id(8))
	list := func(q storage.ContentQuery) result[storage.Content] { return got(f.space.ListContents(f.ctx, q)) }

	list(storage.ContentQuery{Limit: noLimit}).is(f, k...)
	list(storage.ContentQuery{After: id(1), Limit: 3}).is(f, k[2:5]...)
	list(storage.ContentQuery{After: id(6), Limit: 3}).is(f)
	list(storage.ContentQuery{Kind: graph.Passage, Limit: noLimit}).is(f, k[0], k[2])
	list(storage.ContentQuery{Kind: graph.Passage, After: id(0), Limit: 1}).is(f, k[2])
	list(storage.ContentQuery{Kind: graph.Fact, After: id(1), Limit: 2}).is(f, k[3], k[4])
	list(storage.ContentQuery{Kind: graph.Topic, Limit: 1}).is(f, topic)
	list(storage.ContentQuery{Kind: graph.Event, Limit: noLimit}).is(f)
	list(storage.ContentQuery{Subject: id(7), Limit: noLimit}).is(f, k[1], k[4], k[6])
	list(storage.ContentQuery{Subject: id(7), Kind: graph.Topic, After: id(1), Limit: 1}).is(f, k[4])

	got(f.space.Slots(f.ctx, ids(80, 99, 70, 80))).is(f, k[1], k[3], k[6])
	got(f.space.Slots(f.ctx, []graph.ID{""})).is(f)
}

func testDependents(f *fixture) {
	a, b, c := message("x", 0, 1), message("x", 1, 2), message("x", 2, 3)
	one, two, three := plainPassage(1), plainPassage(2), plainPassage(3)
	one.Sources, one.Influences = []graph.Source{b.Source}, []graph.ID{a.Key()}
	two.Sources = []graph.Source{c.Source}
	three.Sources = []graph.Source{a.Source, b.Source}
	f.put(a, b, c)
	f.put(three, two, one, plainPassage(4))
	of := func(keys ...graph.ID) result[storage.Content] { return got(f.space.Dependents(f.ctx, keys)) }
	of(a.Key()).is(f, one, three)
	of(c.Key(), b.Key(), id(9), a.Key(), c.Key()).is(f, one, two, three)

	// An influence becomes a source, and a source is dropped.
	one.Sources, one.Influences = []graph.Source{a.Source}, []graph.ID{c.Key()}
	f.put(one)
	of(a.Key()).is(f, one, three)
	of(b.Key()).is(f, three)
	of(c.Key()).is(f, one, two)

	// A message that is forgotten and added again starts afresh.
	f.apply(storage.Tx.DeleteContents, id(3))
	f.apply(storage.Tx.DeleteMessages, b.Key())
	b.Position, b.Ordinal = 3, 4
	f.put(b, plainPassage(3))
	of(b.Key()).is(f)
	of(a.Key()).is(f, one)
}

func testEmbeddings(f *fixture) {
	one, two, three := plainPassage(1), plainPassage(2), plainPassage(3)
	f.put(one, two, three)
	unembedded := func(model string, want ...storage.Content) {
		f.Helper()
		found := got(f.space.Unembedded(f.ctx, model, noLimit)).must(f)
		require.ElementsMatch(f, withPlainZones(want), withPlainZones(found))
	}
	vectors := func() result[storage.Embedding] { return got(f.space.Embeddings(f.ctx, ids(2, 9, 3, 1, 2))) }
	unembedded("m", one, two, three)
	vectors().is(f)

	stale := embedding(three, "m")
	stale.Of = id(9)
	before := f.head().Seq
	f.put(embedding(one, "m"), embedding(two, "z"), stale, embedding(plainPassage(9), "m"))
	require.Equal(f, before+2, f.head().Seq, "a vector that is passed over takes no number")
	vectors().is(f, embedding(two, "z"), embedding(one, "m"))
	unembedded("m", two, three)
	unembedded("z", one, three)
	unembedded("n", one, two, three)
	require.Len(f, got(f.space.Unembedded(f.ctx, "n", 2)).must(f), 2)

	f.put(embedding(two, "m"), embedding(three, "m"))
	unembedded("m")
	unembedded("z", one, two, three)

	one.Context, two.VectorOf = "the vector stays", id(99)
	f.put(one, two)
	vectors().is(f, embedding(three, "m"), embedding(one, "m"))
	unembedded("m", two)

	f.apply(storage.Tx.DeleteContents, id(2), id(3))
	f.put(embedding(three, "m"))
	unembedded("m")
	f.put(three)
	vectors().is(f, embedding(one, "m"))
	unembedded("m", three)
}

func testChanges(f *fixture) {
	since := func(after int64, limit int) result[storage.Change] {
		head, changes, err := f.space.Changes(f.ctx, after, limit)
		require.Equal(f, f.head(), head)
		return got(changes, err)
	}
	change := func(seq int64, k storage.Content) storage.Change {
		return storage.Change{Seq: seq, Content: k.ID, Entry: k.Entry, Tags: tagIDs(k)}
	}
	one, two, three := plainPassage(1), plainPassage(2), plainPassage(3)
	f.put(three, one, two)
	since(0, noLimit).is(f, change(1, three), change(2, one), change(3, two))
	since(0, 2).is(f, change(1, three), change(2, one))
	since(2, 2).is(f, change(3, two))
	since(3, noLimit).is(f)
	since(99, noLimit).is(f)

	vector := embedding(one, "m")
	f.put(vector)
	embedded := storage.Change{Seq: 4, Content: one.ID, Entry: one.Entry, Tags: tagIDs(one), Model: "m", Vector: vector.Vector}
	since(3, noLimit).is(f, embedded)

	one.Entry = []byte("revised")
	f.put(one)
	embedded.Seq, embedded.Entry = 5, one.Entry
	since(4, noLimit).is(f, embedded)

	f.apply(storage.Tx.DeleteContents, id(9), id(1))
	f.apply(storage.Tx.DeleteContents, id(1))
	since(5, noLimit).is(f, storage.Change{Seq: 6, Content: one.ID})
	require.EqualValues(f, 6, f.head().Seq, "deleting what is absent takes no number")

	// Other changes leave gaps, which do not count against the limit.
	f.update(func(tx storage.Tx) error { return tx.Touch(f.ctx) })
	f.put(episode(1, 0))
	f.put(one)
	since(6, 1).is(f, change(9, one))
	require.Equal(f, map[graph.ID]storage.Change{
		one.ID: change(9, one), two.ID: change(3, two), three.ID: change(1, three),
	}, replay(f.ctx, f, f.space, 2))
}
