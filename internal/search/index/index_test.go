package index

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/graph/sqlite"
	"github.com/recollect/recollect/internal/search/vec"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
)

// space counts the changes that are fetched from it.
type space struct {
	storage.Space
	t       *testing.T
	changes int
	said    int
}

func newSpace(t *testing.T, name string) *space {
	store, err := sqlite.Open(t.Context(), t.TempDir()+"/memory.db")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, store.Close()) })
	return &space{Space: store.Space(name), t: t}
}

func (s *space) Changes(ctx context.Context, after int64, limit int) (storage.Head, []storage.Change, error) {
	head, changes, err := s.Space.Changes(ctx, after, limit)
	s.changes += len(changes)
	return head, changes, err
}

func (s *space) update(fn func(context.Context, storage.Tx) error) {
	require.NoError(s.t, s.Update(s.t.Context(), func(tx storage.Tx) error { return fn(s.t.Context(), tx) }))
}

func (s *space) say(conversation, words string, vector ...float32) graph.ID {
	s.said++
	m := storage.Message{Source: graph.Source{Conversation: conversation, Message: fmt.Sprint(s.said)}, Text: words, Position: s.said, Ordinal: int64(s.said)}
	c := storage.Content{ID: graph.NewID(words), Kind: graph.Passage, Text: words, Sources: []graph.Source{m.Source}}
	FinishPassage(&c, m, 0, text.Words(words))
	s.update(func(ctx context.Context, tx storage.Tx) error {
		require.NoError(s.t, tx.PutMessages(ctx, []storage.Message{m}))
		require.NoError(s.t, tx.PutContents(ctx, []storage.Content{c}))
		if vector == nil {
			return nil
		}
		return tx.PutEmbeddings(ctx, []storage.Embedding{{Content: c.ID, Of: c.VectorOf, Model: "m", Vector: vec.Pack(vector)}})
	})
	return c.ID
}

func (s *space) view(c *Cache) *View {
	v, err := c.View(s.t.Context(), s, "m")
	require.NoError(s.t, err)
	return v
}

func TestCatchesUpWithoutReloading(t *testing.T) {
	s, cache := newSpace(t, "a"), NewCache(1<<20)
	first, second := s.say("c", "green tea"), s.say("c", "black tea")
	before := s.view(cache)
	s.changes = 0

	third := s.say("c", "white tea")
	s.update(func(ctx context.Context, tx storage.Tx) error { return tx.DeleteContents(ctx, []graph.ID{second}) })
	after := s.view(cache)

	assert.Equal(t, 2, s.changes)
	assert.Equal(t, 2, after.Frequency(HashOf("tea")))
	assert.Zero(t, after.Frequency(HashOf("black")))
	assert.Equal(t, Neighbours{None, None, after.Find(first), after.Find(third), None}, after.Around(after.Find(first)))
	assert.Zero(t, before.Frequency(HashOf("white")), "an older view does not grow")
}

func TestASpaceMadeAnewStartsEmpty(t *testing.T) {
	s, cache := newSpace(t, "a"), NewCache(1<<20)
	s.say("c", "old secret")
	require.Equal(t, 1, s.view(cache).Count())
	s.update(func(ctx context.Context, tx storage.Tx) error { return tx.BeginErase(ctx) })
	assert.Zero(t, s.view(NewCache(1<<20)).Count(), "nothing is seen while it is being erased")
	for done := false; !done; {
		s.update(func(ctx context.Context, tx storage.Tx) (err error) { done, err = tx.Purge(ctx, 100); return err })
	}
	s.say("c", "new one")
	s.say("c", "new two")

	v := s.view(cache)
	assert.Equal(t, 2, v.Frequency(HashOf("new")))
	assert.Zero(t, v.Frequency(HashOf("secret")))
}

func TestCacheIsBounded(t *testing.T) {
	cache := NewCache(10_000)
	for i := range 10 {
		s := newSpace(t, fmt.Sprint("s", i))
		s.say("c", "some words")
		assert.Equal(t, 1, s.view(cache).Count())
		assert.LessOrEqual(t, cache.Bytes(), int64(10_000))
	}
	assert.Positive(t, cache.Bytes())
}

func TestSimilarNeedsRareTermsAndNearness(t *testing.T) {
	s := newSpace(t, "a")
	near := s.say("one", "the oboe reed split", 1, 0.1)
	s.say("one", "an oboe was on the radio", 0, 1)
	s.say("one", "woodwind trouble", 1, 0)
	s.say("two", "my oboe squeaks", 1, 0)
	own := s.say("two", "the oboe needs a reed", 1, 0)
	s.say("three", "a later oboe reed", 1, 0)

	v := s.view(NewCache(1 << 20))
	assert.Equal(t, []graph.ID{near}, v.Similar(own))
	assert.Equal(t, []graph.ID{near}, v.Nearest([]string{"split"}, nil, 5))
	assert.Empty(t, v.Nearest([]string{"split"}, nil, 5, graph.Fact))
}

func FuzzUnpack(f *testing.F) {
	c := storage.Content{Kind: graph.Fact, Text: "Ada lives in Graz.", SupersededBy: "abc", Sources: []graph.Source{{}}}
	FinishNote(&c, 1, false)
	f.Add(c.Entry)
	f.Add(c.Entry[:len(c.Entry)-1])
	f.Fuzz(func(t *testing.T, entry []byte) {
		x := newIndex("e", "")
		if x.apply([]storage.Change{{Seq: 1, Content: "id", Entry: entry}}) != nil {
			require.Empty(t, x.docs)
			return
		}
		require.NoError(t, x.apply([]storage.Change{{Seq: 2, Content: "id"}}))
		require.Zero(t, x.view().Count())
		require.Zero(t, x.terms)
	})
}

func TestForgettingLeavesNoTermOrVectorAndLoadsNothingAgain(t *testing.T) {
	s, cache := newSpace(t, "a"), NewCache(1<<20)
	s.say("c", "green tea", 1, 0)
	gone := s.say("c", "xylograph tea", 0, 1)
	s.view(cache)
	s.update(func(ctx context.Context, tx storage.Tx) error { // which leaves an earlier version in the index
		contents, err := tx.Contents(ctx, []graph.ID{gone})
		require.NoError(t, err)
		contents[0].Tags = []graph.Label{text.Tag("xylograph")}
		return tx.PutContents(ctx, contents)
	})
	before, term := s.view(cache), HashOf(text.Terms("xylograph")[0])
	x, ref := before.x, before.Find(gone)
	require.Contains(t, x.postings, term)

	s.changes = 0
	s.update(func(ctx context.Context, tx storage.Tx) error { return tx.DeleteContents(ctx, []graph.ID{gone}) })
	cache.Forget(t.Context(), s)
	assert.NotContains(t, x.postings, term)
	assert.Empty(t, x.tagOf)
	require.Len(t, x.docs, 3)
	for i := 1; i < len(x.docs); i++ {
		assert.Equal(t, Doc{details: &details{Kind: graph.Passage, Position: 2, lists: noLists}}, x.docs[i])
		assert.Nil(t, x.vectors.Row(i))
	}
	assert.True(t, before.Holds(ref, term), "a view in use keeps its docs")
	assert.Equal(t, 1, s.view(cache).Frequency(HashOf("tea")))
	assert.Equal(t, 1, s.changes)
}
