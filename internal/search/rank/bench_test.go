package rank

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/search/vec"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
)

// changeLog is as much of a space as an index needs.
type changeLog struct {
	storage.Space
	changes []storage.Change
}

func (changeLog) Name() string { return "bench" }

func (l changeLog) Changes(_ context.Context, after int64, limit int) (storage.Head, []storage.Change, error) {
	return storage.Head{Epoch: "1", Seq: int64(len(l.changes))}, l.changes[after:min(int(after)+limit, len(l.changes))], nil
}

func (changeLog) ListRecords(context.Context, string, graph.ID, int) ([]storage.Record, error) {
	return nil, nil
}

// BenchmarkRanking is the part of a fast recall that grows with the space: no
// store is asked, and no question is embedded.
func BenchmarkRanking(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	zipf := rand.NewZipf(random, 1.1, 2, 50_000)
	sentence := func(words int) string {
		var s strings.Builder
		for range words {
			fmt.Fprintf(&s, "w%dx ", zipf.Uint64())
		}
		return s.String()
	}
	vector := func() vec.Vector {
		floats := make([]float32, 384)
		for i := range floats {
			floats[i] = random.Float32() - 0.4
		}
		return vec.Pack(floats)
	}
	var log changeLog
	for i := range 100_000 {
		m := storage.Message{Source: graph.Source{Conversation: fmt.Sprint(i / 20), Message: fmt.Sprint(i)}, Position: i % 20, Ordinal: int64(i)}
		c := storage.Content{ID: m.Key(), Kind: graph.Passage, Role: graph.RoleUser, Text: sentence(20), Sources: []graph.Source{m.Source}}
		index.FinishPassage(&c, m, 0, text.Words(c.Text))
		tags := []graph.ID{graph.ID(fmt.Sprint(i % 100))}
		log.changes = append(log.changes, storage.Change{Seq: int64(i + 1), Content: c.ID, Entry: c.Entry, Tags: tags, Model: "m", Vector: vector()})
	}
	indexes := index.NewCache(1 << 30)
	_, err := indexes.View(b.Context(), log, "m")
	require.NoError(b, err)
	for b.Loop() {
		view, err := indexes.View(b.Context(), log, "m")
		require.NoError(b, err)
		m := NewMatch(b.Context(), view, Parse("What did I say of "+sentence(4), time.Now(), view), vector(), Without{})
		for _, entry := range append(m.Entries(10), m.Through()...) {
			for _, ref := range view.Around(entry) {
				if ref != index.None {
					m.Score(m.Locate(ref))
				}
			}
		}
	}
}
