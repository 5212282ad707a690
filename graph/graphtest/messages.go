package graphtest

import (
	"math"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

func testMessages(f *fixture) {
	a, b, c := message("x", 0, 1), message("y", 0, 2), message("x", 1, 5)
	f.put(a, b)
	f.put(c)
	got(f.space.Messages(f.ctx, []graph.ID{c.Key(), id(9), a.Key(), c.Key(), b.Key()})).is(f, c, a, b)
	got(f.space.ListMessages(f.ctx, 0, noLimit)).is(f, a, b, c)
	got(f.space.ListMessages(f.ctx, 1, 1)).is(f, b)
	got(f.space.ListMessages(f.ctx, 3, noLimit)).is(f, c)
	got(f.space.ListMessages(f.ctx, 5, noLimit)).is(f)

	// A replacement keeps nothing of the old fields, and leaves contents alone.
	rests := plainPassage(1)
	rests.Sources = []graph.Source{a.Source}
	f.put(rests)
	edited := storage.Message{Source: a.Source, Role: graph.RoleAssistant, Text: "edited", Ordinal: a.Ordinal}
	d := message("x", 2, 6)
	f.put(edited, d)
	got(f.space.ListMessages(f.ctx, 0, noLimit)).is(f, edited, b, c, d)
	got(f.space.Dependents(f.ctx, []graph.ID{a.Key()})).is(f, rests)
	got(f.space.Conversations(f.ctx, []string{"x"})).is(f, storage.Conversation{ID: "x", Messages: 3, Next: 3})

	f.apply(storage.Tx.DeleteMessages, b.Key(), id(9), c.Key())
	got(f.space.ListMessages(f.ctx, 0, noLimit)).is(f, edited, d)
	got(f.space.Messages(f.ctx, []graph.ID{b.Key(), c.Key()})).is(f)
}

func testSpans(f *fixture) {
	var x, y []storage.Message
	for i := range 12 {
		x, y = append(x, message("x", i, int64(2*i+1))), append(y, message("y", i, int64(2*i+2)))
	}
	f.put(x, y)
	f.apply(storage.Tx.DeleteMessages, x[9].Key())
	spans := func(spans ...storage.Span) result[storage.Message] { return got(f.space.Spans(f.ctx, spans)) }
	span := func(conversation string, from, to int) storage.Span {
		return storage.Span{Conversation: conversation, From: from, To: to}
	}
	spans(span("y", 1, 3), span("x", 8, 12), span("z", 0, 9), span("x", -2, 1)).is(f, y[1], y[2], x[8], x[10], x[11], x[0])
	spans(span("y", 0, math.MaxInt)).is(f, y...)
	spans(span("x", 3, 3), span("x", 6, 5), span("x", 9, 10), span("x", 12, 20)).is(f)
	spans(span("x", 3, 4), span("x", 3, 4)).is(f, x[3])
}

func testConversations(f *fixture) {
	names := []string{"x", "X", "x ", "ü", strings.Repeat("長", 341) + "."} // the last has 1,024 bytes
	var want []storage.Conversation
	var messages []storage.Message
	for _, name := range names {
		for _, position := range []int{0, 1, 4, 5} {
			messages = append(messages, message(name, position, int64(len(messages)+1)))
		}
		want = append(want, storage.Conversation{ID: name, Messages: 4, Next: 6})
	}
	f.put(messages)
	got(f.space.Conversations(f.ctx, []string{names[4], "none", "x", names[4]})).is(f, want[4], want[0])

	listed := got(f.space.ListConversations(f.ctx, "", noLimit)).must(f)
	require.ElementsMatch(f, want, listed)
	got(f.space.ListConversations(f.ctx, "", 2)).is(f, listed[:2]...)
	got(f.space.ListConversations(f.ctx, listed[1].ID, 2)).is(f, listed[2:4]...)
	got(f.space.ListConversations(f.ctx, listed[4].ID, 2)).is(f)

	x := func() result[storage.Conversation] { return got(f.space.Conversations(f.ctx, []string{"x"})) }
	f.apply(storage.Tx.DeleteMessages, messages[0].Key())
	x().is(f, storage.Conversation{ID: "x", Messages: 3, Next: 6})
	f.apply(storage.Tx.DeleteMessages, messages[2].Key(), messages[3].Key(), messages[0].Key())
	x().is(f, storage.Conversation{ID: "x", Messages: 1, Next: 2})
	f.apply(storage.Tx.DeleteMessages, messages[1].Key())
	x().is(f)

	// Paging goes on from a conversation that has been deleted meanwhile.
	for i, c := range listed {
		if c.ID == "x" {
			got(f.space.ListConversations(f.ctx, "x", noLimit)).is(f, listed[i+1:]...)
		}
	}
	require.ElementsMatch(f, want[1:], got(f.space.ListConversations(f.ctx, "", noLimit)).must(f))
	f.put(message("x", 0, 99))
	x().is(f, storage.Conversation{ID: "x", Messages: 1, Next: 1})
}

func testMessagePages(f *fixture) {
	a, other, b, c := message("x", 0, 1), message("y", 0, 2), message("x", 1, 3), message("x", 4, 4)
	b.Text = strings.Repeat("b", storage.PageBytes)
	f.put(a, other, b, c)
	got(f.space.ListMessages(f.ctx, 0, noLimit)).is(f, a, other, b)
	got(f.space.ListConversation(f.ctx, "x", -1, noLimit)).is(f, a, b)
	got(f.space.ListConversation(f.ctx, "x", -1, 1)).is(f, a)
	got(f.space.ListConversation(f.ctx, "x", 1, noLimit)).is(f, c)
	got(f.space.ListConversation(f.ctx, "x", 4, noLimit)).is(f)
}

func testSnapshot(f *fixture) {
	a, written := message("x", 0, 1), make(chan error, 1)
	f.put(a)
	write := func(space storage.Space) error {
		return space.Update(f.ctx, func(tx storage.Tx) error { return tx.PutMessages(f.ctx, []storage.Message{message("x", 1, 2)}) })
	}
	require.NoError(f, f.space.Snapshot(f.ctx, func(r storage.Reader) error {
		go func() { written <- write(f.space) }()
		require.NoError(f, write(f.store.Space(f.space.Name()+"-other")), "another space need not wait")
		got(r.ListMessages(f.ctx, 0, noLimit)).is(f, a)
		return nil
	}))
	require.NoError(f, <-written)
}
