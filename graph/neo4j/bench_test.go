package neo4j_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

const batch = 500 // messages in a transaction

// chat makes up messages, each with a passage that has six cues and one tag.
// One cue is the speaker, a hub; the others and the tags follow Zipf's law.
type chat struct {
	cues, tags *rand.Zipf
	tag        string
	contents   []storage.Content // the first batch, to read back
	sent       int
}

func newChat() *chat {
	random := rand.New(rand.NewPCG(1, 2))
	return &chat{cues: rand.NewZipf(random, 1.1, 8, 50_000), tags: rand.NewZipf(random, 1.1, 4, 20_000)}
}

func (c *chat) next() (storage.Message, storage.Content) {
	if c.sent%6 == 0 {
		c.tag = fmt.Sprint("tag ", c.tags.Uint64())
	}
	cues := []string{fmt.Sprint("speaker", c.sent%2)}
	for len(cues) < 6 {
		if cue := fmt.Sprint("cue", c.cues.Uint64()); !slices.Contains(cues, cue) {
			cues = append(cues, cue)
		}
	}
	now := time.Now()
	m := storage.Message{
		Source: graph.Source{Conversation: fmt.Sprint("chat-", c.sent/40), Message: fmt.Sprint(c.sent)},
		Role:   graph.RoleUser, Speaker: cues[0], Text: strings.Repeat(strings.Join(cues, " and ")+". ", 2),
		SaidAt: now, StoredAt: now, Position: c.sent % 40, Ordinal: int64(c.sent + 1),
	}
	c.sent++
	content := passage(m, c.tag, cues...)
	content.Role, content.Speaker, content.SaidAt, content.VectorOf = m.Role, m.Speaker, now, content.ID
	if len(c.contents) < batch {
		c.contents = append(c.contents, content)
	}
	return m, content
}

// store adds n messages in one transaction, with the reads that an import makes first.
func (c *chat) store(t testing.TB, space storage.Space, n int) {
	messages, contents, keys := make([]storage.Message, n), make([]storage.Content, n), make([]graph.ID, n)
	for i := range n {
		messages[i], contents[i] = c.next()
		keys[i] = messages[i].Key()
	}
	update(t, space, func(ctx context.Context, tx storage.Tx) error {
		if _, err := tx.Tombstoned(ctx, keys); err != nil {
			return err
		}
		if _, err := tx.Messages(ctx, keys); err != nil {
			return err
		}
		if err := tx.PutMessages(ctx, messages); err != nil {
			return err
		}
		return tx.PutContents(ctx, contents)
	})
}

func purge(t testing.TB, space storage.Space) {
	ctx := context.Background() // a test's own is over when it cleans up
	for done := false; !done; {
		require.NoError(t, space.Update(ctx, func(tx storage.Tx) (err error) {
			done, err = tx.Purge(ctx, 5000)
			return err
		}))
	}
}

// BenchmarkImport grows one space. With -benchtime 200x it reaches 100,000
// messages, and the rates of its last tenth and of the whole should be alike.
func BenchmarkImport(b *testing.B) {
	space, _ := newSpace(b)
	b.Cleanup(func() { purge(b, space) })
	c := newChat()
	c.store(b, space, batch) // has the queries planned
	var ends []time.Duration
	for b.Loop() {
		c.store(b, space, batch)
		ends = append(ends, b.Elapsed())
	}
	b.ReportMetric(float64(b.N*batch)/b.Elapsed().Seconds(), "messages/s")
	if tenth := b.N / 10; tenth > 0 {
		b.ReportMetric(float64(tenth*batch)/(ends[b.N-1]-ends[b.N-1-tenth]).Seconds(), "last-messages/s")
	}
}

// BenchmarkCalls times the calls of a recall, and one small write, in a space of 5,000 messages.
func BenchmarkCalls(b *testing.B) {
	space, _ := newSpace(b)
	b.Cleanup(func() { purge(b, space) })
	c := newChat()
	for range 10 {
		c.store(b, space, batch)
	}
	ctx := b.Context()
	head, err := space.Head(ctx)
	require.NoError(b, err)

	var turn int
	some := func(n int) (ids, cues []graph.ID, paths []storage.Path) {
		for range n {
			turn++
			content := c.contents[turn*7%batch]
			cue := content.Cues[turn%6].ID
			ids, cues, paths = append(ids, content.ID), append(cues, cue), append(paths, storage.Path{Cue: cue, Tag: content.Tags[0].ID})
		}
		return ids, cues, paths
	}
	for _, call := range []struct {
		name string
		run  func() error
	}{
		{"NoChanges", func() error { _, _, err := space.Changes(ctx, head.Seq, 1000); return err }},
		{"Changes1000", func() error { _, _, err := space.Changes(ctx, 0, 1000); return err }},
		{"Walk10", func() error { _, cues, _ := some(10); _, err := space.Walk(ctx, cues, 100); return err }},
		{"Open10", func() error { _, _, paths := some(10); _, err := space.Open(ctx, paths, 20); return err }},
		{"Filings20", func() error { ids, _, _ := some(20); _, err := space.Filings(ctx, ids); return err }},
		{"Links20", func() error { ids, _, _ := some(20); _, err := space.Links(ctx, ids); return err }},
		{"Contents20", func() error { ids, _, _ := some(20); _, err := space.Contents(ctx, ids); return err }},
		{"AddOne", func() error { c.store(b, space, 1); return nil }},
	} {
		b.Run(call.name, func(b *testing.B) {
			require.NoError(b, call.run())
			for b.Loop() {
				require.NoError(b, call.run())
			}
		})
	}
}
