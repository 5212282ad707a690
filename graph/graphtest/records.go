package graphtest

import (
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

func testRecords(f *fixture) {
	checkRecords(f, f.space, func(write func(storage.RecordWriter) error) {
		f.update(func(tx storage.Tx) error { return write(tx) })
	})
}

func testSharedRecords(f *fixture) {
	shared := f.store.Shared()
	checkRecords(f, shared, func(write func(storage.RecordWriter) error) { require.NoError(f, write(shared)) })

	kind := unique()
	outside, inside := record(kind, 1, `"shared"`), record(kind, 1, `"own"`)
	require.NoError(f, shared.PutRecords(f.ctx, []storage.Record{outside}))
	got(f.space.ListRecords(f.ctx, kind, "", noLimit)).is(f)
	f.put(inside, record(kind, 2, "2"))
	got(f.space.Records(f.ctx, kind, ids(1))).is(f, inside)
	got(shared.ListRecords(f.ctx, kind, "", noLimit)).is(f, outside)
	require.NoError(f, purge(f.ctx, f.space, noLimit))
	got(shared.Records(f.ctx, kind, ids(1))).is(f, outside)
	require.NoError(f, shared.DeleteRecords(f.ctx, kind, ids(1)))
}

func checkRecords(f *fixture, r storage.RecordReader, update func(func(storage.RecordWriter) error)) {
	put := func(records ...storage.Record) {
		update(func(w storage.RecordWriter) error { return w.PutRecords(f.ctx, records) })
	}
	remove := func(kind string, gone ...graph.ID) {
		update(func(w storage.RecordWriter) error { return w.DeleteRecords(f.ctx, kind, gone) })
	}
	kind := unique()
	one, two, three := record(kind, 1, `{"b": 1.50, "a":null}`), record(kind, 2, `[]`), record(kind, 3, `"three"`)
	other := record(kind+"s", 2, "4")
	put(three, other, one, two)
	got(r.Records(f.ctx, kind, ids(3, 9, 1, 3))).is(f, three, one)
	got(r.ListRecords(f.ctx, kind, "", noLimit)).is(f, one, two, three)
	got(r.ListRecords(f.ctx, kind, id(1), 1)).is(f, two)
	got(r.ListRecords(f.ctx, kind, id(3), noLimit)).is(f)

	one = record(kind, 1, "true")
	put(one)
	put()
	remove(kind, id(2), id(9))
	remove(kind)
	got(r.ListRecords(f.ctx, kind, "", noLimit)).is(f, one, three)
	got(r.ListRecords(f.ctx, other.Kind, "", noLimit)).is(f, other)
	remove(kind, id(1), id(3))
	remove(other.Kind, id(2))
}
