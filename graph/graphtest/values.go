package graphtest

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

func testOddText(f *fixture) {
	for _, text := range []string{
		"before\x00after\x00",
		"`tick` 'single' \"double\" \\u0060 \\ $param ?1 {a: b} %_* -- ; /* AND",
		"👩🏽‍🚀 我的猫 e\u0301 é \u202e \ufeff \ufffd \U0010ffff",
		" \t\r\n ",
		"007",
		"2024-03-09 12:00:00",
	} {
		f := f.in(unique() + text)
		f.build(text, text, noon).check(f, f.space, true)
		got(f.store.Spaces(f.ctx, f.space.Name(), "", noLimit)).is(f, f.head())
		require.Equal(f, f.space.Name(), f.head().Name)
	}
}

func testLongText(f *fixture) {
	const mebibyte = 1 << 20
	f.build(strings.Repeat("ü", 512), strings.Repeat("fourteen bytesé", mebibyte/16), noon).check(f, f.space, true)
}

func testTimes(f *fixture) {
	for _, at := range []time.Time{
		{},
		time.Unix(0, 0).UTC(),
		time.Date(1969, 12, 31, 23, 59, 59, 999999000, time.FixedZone("", -(3*3600+1800))),
		time.Date(1492, 10, 12, 2, 0, 0, 1000, time.FixedZone("LMT", 3208)),
		time.Date(9999, 12, 31, 23, 59, 59, 999999000, time.FixedZone("", 14*3600)),
		noon.Local(),
	} {
		f.build("ada", "text", at).check(f, f.space, true)
	}

	m := message("x", 0, 2)
	m.SaidAt = noon.Add(400 * time.Nanosecond)
	f.put(m)
	m.SaidAt = noon
	got(f.space.Messages(f.ctx, []graph.ID{m.Key()})).is(f, m)
}

// An empty slice comes back as nil, and every list may be empty.
func testEmptyValues(f *fixture) {
	empty := []byte{}
	m := storage.Message{Source: graph.Source{Conversation: "x", Message: "m"}, Ordinal: 1}
	k := storage.Content{ID: id(1), Kind: graph.Passage}
	e, s := storage.Episode{Key: id(1), ID: "run", Steps: 1}, storage.Step{Episode: id(1)}
	r, j := storage.Record{Kind: "k", ID: id(1)}, f.job(1, "conformance")
	m2, k2, e2, s2, r2, j2 := m, k, e, s, r, j
	m2.Metadata, k2.History, k2.Entry, r2.Data = empty, empty, empty, empty
	e2.Metadata, e2.Vector, s2.Metadata, s2.Vector = empty, empty, empty, empty
	k2.Cues, k2.Tags, k2.Sources = []graph.Label{}, []graph.Label{}, []graph.Source{}
	k2.Influences, j2.Messages = []graph.ID{}, []graph.ID{}
	f.put(m2, k2, e2, s2, r2, j2)

	ctx, space := f.ctx, f.space
	got(space.ListMessages(ctx, 0, noLimit)).is(f, m)
	got(space.Contents(ctx, ids(1))).is(f, k)
	got(space.Filings(ctx, ids(1))).is(f, storage.Filing{Content: id(1)})
	got(space.Episodes(ctx, ids(1))).is(f, e)
	got(space.Steps(ctx, []storage.StepSpan{{Episode: id(1), To: 1}})).is(f, s)
	got(space.Records(ctx, "k", ids(1))).is(f, r)
	got(space.Jobs(ctx, ids(1))).is(f, j)
	// The one exception: here nil would say that the content was deleted.
	gotChanges(space.Changes(ctx, 0, noLimit)).is(f, storage.Change{Seq: 1, Content: id(1), Entry: empty})

	got(space.Messages(ctx, nil)).is(f)
	got(space.Spans(ctx, nil)).is(f)
	got(space.Conversations(ctx, nil)).is(f)
	got(space.Contents(ctx, nil)).is(f)
	got(space.Slots(ctx, nil)).is(f)
	got(space.Dependents(ctx, nil)).is(f)
	got(space.Embeddings(ctx, nil)).is(f)
	got(space.Walk(ctx, nil, noLimit)).is(f)
	got(space.Open(ctx, nil, noLimit)).is(f)
	got(space.Filings(ctx, nil)).is(f)
	got(space.Links(ctx, nil)).is(f)
	got(space.Episodes(ctx, nil)).is(f)
	got(space.Steps(ctx, nil)).is(f)
	got(space.Records(ctx, "k", nil)).is(f)
	got(space.Jobs(ctx, nil)).is(f)
	got(space.Tombstoned(ctx, nil)).is(f)
	got(space.ListMessages(ctx, 0, math.MaxInt32)).is(f, m)
}

func testLongLists(f *fixture) {
	const stored, asked = 300, 33_000 // more than SQLite binds in one statement
	var contents []storage.Content
	for i := range stored {
		contents = append(contents, plainPassage(i))
	}
	f.put(contents)
	wanted := upTo(asked)
	slices.Reverse(wanted)
	slices.Reverse(contents)
	got(f.space.Contents(f.ctx, wanted)).is(f, contents...)
	f.apply(storage.Tx.DeleteContents, upTo(2 * stored)[1:]...)
	got(f.space.Walk(f.ctx, ids(1), 1)).is(f, fan(1, 1, branch(1, 1, 0)))
}
