package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

func tempPath(t testing.TB) string { return filepath.Join(t.TempDir(), "memory.db") }

func mustOpen(t testing.TB, path string) *store {
	t.Helper()
	s, err := open(t.Context(), path)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

// outsider opens the file as another program would.
func outsider(t testing.TB, path string) *sql.DB {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

func mustExec(t testing.TB, db *sql.DB, sql string) {
	t.Helper()
	_, err := db.ExecContext(t.Context(), sql)
	require.NoError(t, err)
}

func requireIntact(t testing.TB, path string) {
	t.Helper()
	var verdict string
	require.NoError(t, outsider(t, path).QueryRowContext(t.Context(), `PRAGMA integrity_check`).Scan(&verdict))
	require.Equal(t, "ok", verdict)
}

func touch(ctx context.Context, s storage.Store, space string) error {
	return s.Space(space).Update(ctx, func(tx storage.Tx) error { return tx.Touch(ctx) })
}

// chat makes messages like an import's: each is one passage with six cues out
// of a Zipf-distributed vocabulary, and a tag that lasts for a few turns.
type chat struct {
	words *rand.Zipf
	tag   graph.Label
	count int
}

func newChat(seed uint64) *chat {
	return &chat{words: rand.NewZipf(rand.New(rand.NewPCG(seed, 1)), 1.1, 8, 50_000)}
}

func (c *chat) label() graph.Label {
	name := fmt.Sprint("word", c.words.Uint64())
	return graph.Label{ID: graph.NewID("label", name), Name: name}
}

type batch struct {
	messages []storage.Message
	contents []storage.Content
}

func (c *chat) batch(size int) (b batch) {
	const conversationLength, tagLength = 40, 5
	for range size {
		if c.count%tagLength == 0 {
			c.tag = c.label()
		}
		var cues []graph.Label
		for len(cues) < 6 {
			cues = distinct(append(cues, c.label()))
		}
		position := c.count % conversationLength
		m := storage.Message{
			Source: graph.Source{Conversation: fmt.Sprint("chat-", c.count/conversationLength), Message: fmt.Sprint(position)},
			Role:   graph.RoleUser, Speaker: "Ada", Text: strings.Repeat(cues[0].Name+" and so on, ", 8),
			SaidAt: time.Unix(1_700_000_000+int64(c.count), 0), Position: position, Ordinal: int64(c.count + 1),
		}
		b.messages = append(b.messages, m)
		b.contents = append(b.contents, storage.Content{
			ID: graph.NewID("passage", string(m.Key())), Kind: graph.Passage, Text: m.Text, Role: m.Role, Speaker: m.Speaker,
			SaidAt: m.SaidAt, Cues: cues, Tags: []graph.Label{c.tag}, Sources: []graph.Source{m.Source},
			Entry: make([]byte, 200), VectorOf: graph.NewID(m.Text),
		})
		c.count++
	}
	return b
}

// add stores the batch after the look-ups that an import makes.
func (b batch) add(ctx context.Context, space storage.Space) error {
	keys := make([]graph.ID, len(b.messages))
	for i, m := range b.messages {
		keys[i] = m.Key()
	}
	return space.Update(ctx, func(tx storage.Tx) error {
		_, forgotten := tx.Tombstoned(ctx, keys)
		_, known := tx.Messages(ctx, keys)
		return errors.Join(forgotten, known, tx.PutMessages(ctx, b.messages), tx.PutContents(ctx, b.contents))
	})
}
