package ledger_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	lt "github.com/recollect/recollect/internal/ledger/ledgertest"
)

func TestMain(m *testing.M) {
	// The same few cases on every run, unless the command line asks for others.
	for name, value := range map[string]string{"rapid.seed": "7", "rapid.checks": "6", "rapid.steps": "25", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	storetest.Main(m)
}

// transcript makes messages without ids. A text that starts with S is a system prompt.
func transcript(texts ...string) []recollect.Message {
	var messages []recollect.Message
	for _, s := range texts {
		m := recollect.Message{Content: s}
		if s[0] == 'S' {
			m.Role = graph.RoleSystem
		}
		if text, id, named := strings.Cut(s, "#"); named {
			m.Content, m.ID, m.Role = text, "reply-"+id, graph.RoleAssistant
		}
		messages = append(messages, m)
	}
	return messages
}

func listed(t *testing.T, w *lt.World, conversation string) (messages []recollect.Message, texts string) {
	t.Helper()
	page, err := w.Messages(t.Context(), recollect.MessageQuery{Conversation: conversation})
	require.NoError(t, err)
	for _, m := range page.Items {
		texts += " " + m.Content
	}
	return page.Items, strings.TrimSpace(texts)
}

func TestTheSameMessageChangesNothingAndAnotherTextIsAnEdit(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		w.Tell(lt.Said("c/1", "2025-01-01", "Ada lives in Paris"), lt.Said("c/2", "2025-01-02", "Ada likes figs"))
		before := w.Exported()
		added := w.Put(lt.Said("c/1", "2025-05-05", "Ada lives in Paris"), lt.Said("c/2", "", "Ada likes figs"))
		assert.Equal(t, recollect.Added{Unchanged: 2, IDs: []string{"1", "2"}}, added)
		assert.Equal(t, before, w.Exported())

		assert.Equal(t, 1, w.Put(lt.Said("c/1", "", "Ada lives in Porto")).Stored)
		assert.NotContains(t, w.Exported(), "Paris")
		w.Drain(lt.Distil)
		assert.Equal(t, []string{"Ada likes figs", "Ada lives in Porto"}, w.Current())
		assert.True(t, w.Find("Ada lives in Porto").SaidAt.Equal(lt.Day("2025-01-01")), "an edit keeps the time")
		w.Audit()
	})
}

func TestAHistoryKeepsTimesUnknownAndMayMendThem(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		read := func(m ...recollect.Message) recollect.Added {
			added, err := w.Add(t.Context(), m, recollect.AddOptions{History: true})
			require.NoError(t, err)
			return added
		}
		read(lt.Said("c/1", "", "a draft"), lt.Said("c/1", "", "I adopted a dog yesterday"))
		w.Put(lt.Said("c/2", "", "now"))
		messages, texts := listed(t, w, "c")
		assert.Equal(t, "I adopted a dog yesterday now", texts)
		assert.Zero(t, messages[0].Time)
		assert.True(t, messages[1].Time.Equal(*w.Clock))

		dated := lt.Said("c/1", "", "I adopted a dog yesterday")
		dated.Time = time.Date(2023, 3, 10, 0, 30, 0, 0, time.FixedZone("", 9*3600))
		assert.Equal(t, 1, read(dated).Stored)
		assert.Equal(t, 1, read(dated).Unchanged)
		assert.Equal(t, graph.Interval{From: "2023-03-09", To: "2023-03-09"}, w.Notes(graph.Passage)[0].Happened)
		w.Audit()
	})
}

func TestATimeMustBeWritableInUTCToo(t *testing.T) {
	w := lt.New(t, filepath.Join(t.TempDir(), "memory.db"))
	late := time.Date(9999, 12, 31, 23, 0, 0, 0, time.FixedZone("", -5*3600))
	_, err := w.Add(t.Context(), []recollect.Message{{Content: "Ada likes figs", Time: late}}, recollect.AddOptions{})
	assert.ErrorContains(t, err, "year 10000", "no note of it could be stored, so its window would be parked for good")
}

func TestAnIdempotencyKeyMakesARetrySafe(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		keyed := recollect.AddOptions{IdempotencyKey: "k"}
		var group sync.WaitGroup
		ids := make([][]string, 4)
		for i := range ids {
			group.Go(func() {
				added, err := w.Add(t.Context(), transcript("ok"), keyed)
				assert.NoError(t, err)
				assert.Equal(t, 1, added.Stored)
				ids[i] = added.IDs
			})
		}
		group.Wait()
		messages, _ := listed(t, w, "")
		require.Len(t, messages, 1)
		assert.Equal(t, slices.Repeat([][]string{{messages[0].ID}}, 4), ids)

		_, err := w.Add(t.Context(), transcript("other"), keyed)
		assert.ErrorIs(t, err, recollect.ErrConflict)

		*w.Clock = w.Clock.AddDate(0, 0, 8)
		for i := range 20 {
			_, err := w.Add(t.Context(), transcript("later"), recollect.AddOptions{IdempotencyKey: fmt.Sprint(i)})
			require.NoError(t, err)
		}
		records, err := w.Graph.ListRecords(t.Context(), "request", "", 100)
		require.NoError(t, err)
		assert.Len(t, records, 20, "the expired key is swept")
	})
}

func TestBatchingChangesNeitherPassagesNorWindows(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		var messages []recollect.Message
		for i := range 20 {
			messages = append(messages, lt.Said(fmt.Sprintf("c%d/%d", i%2, i), "2025-01-01", fmt.Sprintf("The harbour crane %d lifts timber", i)))
		}
		w.Put(messages...)
		other := w.In(t, storetest.SpaceName(t))
		for batch := range slices.Chunk(messages, 3) {
			other.Put(batch...)
		}
		assert.Equal(t, w.Notes(""), other.Notes(""))
		members := func(w *lt.World) (all [][]graph.ID) {
			for _, job := range w.Windows() {
				all = append(all, job.Messages)
			}
			return all
		}
		assert.ElementsMatch(t, members(w), members(other))
		other.Audit()
	})
}

func TestSpacesThatWriteAtOnceHoldOnlyTheirOwn(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		var worlds []*lt.World
		var group sync.WaitGroup
		for i := range 20 {
			own := w.In(t, storetest.SpaceName(t))
			worlds = append(worlds, own)
			m := lt.Said("c/1", "2025-01-01", fmt.Sprintf("Ada lives in Town%dx", i))
			m.Metadata = map[string]any{"space": w.Name(), "user_id": w.Name()}
			group.Go(func() {
				_, err := own.Add(t.Context(), []recollect.Message{m}, recollect.AddOptions{})
				assert.NoError(t, err)
			})
		}
		group.Wait()
		for i, own := range worlds {
			own.Drain(lt.Distil)
			export := own.Exported()
			assert.Equal(t, []string{fmt.Sprintf("Ada lives in Town%dx", i)}, own.Current())
			assert.Equal(t, strings.Count(export, "Town"), strings.Count(export, fmt.Sprintf("Town%dx", i)))
		}
		assert.Empty(t, w.Notes(""), "metadata picks no space")
	})
}

// BenchmarkAdd imports b.N chat-sized messages in batches of 500: give it
// -benchtime 10000x and then 100000x to see that it is linear.
func BenchmarkAdd(b *testing.B) {
	words := strings.Fields("the a my of to and we was in garden harbour Ada Porto timber crane yesterday recipe violin train " +
		"painted bought visited sister coffee mountain deadline Northwind museum kayak doctor")
	for _, store := range []string{"sqlite", "neo4j"} {
		b.Run(store, func(b *testing.B) {
			url := filepath.Join(b.TempDir(), "recollect.db")
			if store == "neo4j" {
				url = storetest.Neo4jURL(b)
			}
			m, err := recollect.Open(b.Context(), recollect.Options{Store: url, Embedder: recollect.EmbedderOptions{Source: "none"}})
			require.NoError(b, err)
			defer m.Close()
			space, err := m.Space(storetest.SpaceName(b))
			require.NoError(b, err)
			random := rand.New(rand.NewPCG(1, 2))
			messages := make([]recollect.Message, b.N)
			for i := range messages {
				content := fmt.Sprintf("About item%d:", random.IntN(5000))
				for range 22 {
					content += " " + words[random.IntN(len(words))]
				}
				messages[i] = lt.Said(fmt.Sprintf("c%d/%d", i/40, i), "2025-01-01", content)
			}
			b.ResetTimer()
			for batch := range slices.Chunk(messages, 500) {
				_, err := space.Add(b.Context(), batch, recollect.AddOptions{History: true})
				require.NoError(b, err)
			}
			b.StopTimer()
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "messages/s")
		})
	}
}
