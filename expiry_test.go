package recollect_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	lt "github.com/recollect/recollect/internal/ledger/ledgertest"
	"github.com/recollect/recollect/internal/model/llm/llmtest"
)

// codeWord matches a word that only one message holds.
var codeWord = regexp.MustCompile(`zq\d+x`)

// inFiles returns the code words in a SQLite store's files.
func inFiles(t *testing.T, path string) []string {
	t.Helper()
	files, err := filepath.Glob(path + "*")
	require.NoError(t, err)
	var words []string
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		words = append(words, codeWord.FindAllString(string(data), -1)...)
	}
	return words
}

// readers are the ways to get text out of a space.
func readers(t *testing.T, s *recollect.Space) []func() (any, error) {
	ctx, all := t.Context(), recollect.Paging{Limit: 1000}
	return []func() (any, error){
		func() (any, error) {
			return s.Recall(ctx, recollect.Query{Question: "What does Ada like?", Mode: recollect.Fast, Limit: 200})
		},
		func() (any, error) {
			return s.Recall(ctx, recollect.Query{Question: "What does Ada like?", Mode: recollect.Deep})
		},
		func() (any, error) { return s.Context(ctx, recollect.Turn{Message: "What does Ada like?"}) },
		func() (any, error) { return s.Contents(ctx, recollect.ContentQuery{Paging: all}) },
		func() (any, error) { return s.Facts(ctx, recollect.FactQuery{Outdated: true, Paging: all}) },
		func() (any, error) { return s.Profile(ctx, "Ada") },
		func() (any, error) { return s.Conversations(ctx, all) },
		func() (any, error) { return s.Messages(ctx, recollect.MessageQuery{Conversation: "c", Paging: all}) },
		func() (any, error) { return s.Outline(ctx, all) },
		func() (any, error) { return s.Timeline(ctx, recollect.TimelineQuery{Limit: 200}) },
		func() (any, error) { return s.Branches(ctx, []string{"Ada"}, 200) },
		func() (any, error) {
			var out bytes.Buffer
			err := s.Export(ctx, &out)
			return out.String(), err
		},
	}
}

// Each reader in turn, and then the workers, is the first to enter the space after something has expired.
func TestExpiredTextIsInNoReplyPromptExportOrFile(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		ctx, random, w := t.Context(), rand.New(rand.NewPCG(15, 8)), lt.New(t, url)
		var hour atomic.Int64
		at := func(h int64) time.Time { return lt.Day("2025-06-01").Add(time.Duration(h) * time.Hour) }
		ends, given := map[string]int64{}, atomic.Pointer[[]string]{}
		given.Store(new([]string))
		model := llmtest.NewServer(t, func(req llmtest.Request) llmtest.Reply {
			for old := given.Load(); !given.CompareAndSwap(old, new(append(codeWord.FindAllString(req.User, -1), *old...))); {
				old = given.Load()
			}
			return llmtest.Reply{Text: `{"events": []}`}
		})
		memory := openForIngest(t, recollect.Options{
			Store: url, LLM: recollect.LLMOptions{Model: "mock", URL: model.URL}, Now: func() time.Time { return at(hour.Load()) },
		})
		space, err := memory.Space(w.Name())
		require.NoError(t, err)
		seen := map[string]int{}
		check := func(where string, words []string) {
			for _, word := range words {
				seen[where]++
				require.Greater(t, ends[word], hour.Load(), "%s is in %s", word, where)
			}
		}
		newWord := func(life int64) (string, time.Time) {
			word := fmt.Sprintf("zq%dx", len(ends))
			ends[word] = hour.Load() + life
			return word, at(ends[word])
		}
		read := readers(t, space)
		for round := range len(read) + 2 {
			for _, life := range []int64{1, 1 + random.Int64N(4), 1000} {
				word, end := newWord(life)
				w.Put(recollect.Message{Conversation: "c", Content: "Ada likes " + word, ExpiresAt: end})
			}
			if round%2 == 0 && round < len(read) {
				w.Drain(lt.Distil)
			}
			word, end := newWord(1 + random.Int64N(2))
			_, err := space.AddFact(ctx, recollect.NewFact{Text: "Always give Ada " + word, Subject: "Ada", Tag: word, ExpiresAt: end})
			require.NoError(t, err)

			*w.Clock = at(hour.Add(1))
			if round < len(read) {
				reply, err := read[round]()
				require.NoError(t, err)
				data, err := json.Marshal(reply)
				require.NoError(t, err)
				check("a reply", codeWord.FindAllString(string(data), -1))
			}
			if round%3 == 0 || round >= len(read) {
				_, err = memory.Work(ctx, recollect.WorkOptions{Space: w.Name()})
				require.NoError(t, err)
				check("a file", inFiles(t, url))
			}
			check("a prompt", *given.Swap(new([]string)))
		}
		assert.Positive(t, seen["a reply"])
		assert.Positive(t, seen["a prompt"])
		assert.Equal(t, !strings.Contains(url, "://"), seen["a file"] > 0)
		export := w.Exported()
		for word, end := range ends {
			assert.Equal(t, end > hour.Load(), strings.Contains(export, word), word)
		}
		w.Audit()
		status, err := memory.Status(ctx, w.Name())
		require.NoError(t, err)
		assert.Zero(t, status.Pending, "a timer is no pending work")
	})
}

func texts(w *lt.World) (all []string) {
	for _, n := range w.Notes("passage") {
		all = append(all, n.Text)
	}
	return all
}

func TestAnExpiryCanBeMovedAndOutlastsAnExport(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		until := func(id, day string) recollect.Message {
			return recollect.Message{ID: id, Content: id, ExpiresAt: lt.Day(day)}
		}
		w.Put(until("tea", "2025-06-02"), until("rum", "2025-06-09"), recollect.Message{ID: "gin", Content: "gin"})
		careful := recollect.AddOptions{NoForget: true}
		for _, m := range []recollect.Message{until("rum", "2025-06-03"), until("gin", "2030-01-01")} {
			_, err := w.Add(t.Context(), []recollect.Message{m}, careful)
			require.ErrorIs(t, err, recollect.ErrConflict)
		}
		_, err := w.Add(t.Context(), []recollect.Message{until("tea", "2025-06-05")}, careful)
		require.NoError(t, err)
		assert.Equal(t, 1, w.Put(until("rum", "2025-06-03"), recollect.Message{ID: "tea", Content: "tea"}).Edited)

		copied := w.In(t, storetest.SpaceName(t))
		_, err = copied.Import(t.Context(), strings.NewReader(w.Exported()))
		require.NoError(t, err)
		for _, step := range [][]string{{"2025-06-02", "gin", "rum", "tea"}, {"2025-06-03", "gin", "tea"}, {"2025-06-05", "gin"}} {
			*w.Clock = lt.Day(step[0])
			assert.Equal(t, step[1:], texts(w))
			assert.Equal(t, step[1:], texts(copied))
		}
		assert.Equal(t, 1, w.Put(recollect.Message{ID: "tea", Content: "tea"}).Forgotten)
	})
}

func TestARetentionPeriodTakesMessagesAndEpisodes(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		ctx := t.Context()
		store := func(day, word string) {
			*w.Clock = lt.Day(day)
			w.Put(lt.Said("c/"+word, "2001-01-01", word))
			_, err := w.RecordEpisodes(ctx, recollect.RecordEpisodesRequest{Episodes: []recollect.Episode{{ID: word, Task: word, Steps: []recollect.Step{{Action: "go"}}}}})
			require.NoError(t, err)
		}
		holds := func(w *lt.World, want ...string) {
			t.Helper()
			episodes, err := w.Episodes(ctx, recollect.Paging{})
			require.NoError(t, err)
			assert.Len(t, episodes.Items, len(want))
			assert.Equal(t, want, texts(w))
		}
		store("2025-06-01", "gin")
		store("2025-06-20", "rum")
		require.NoError(t, w.SetRetention(ctx, recollect.Retention{Days: 10}))
		holds(w, "rum")
		store("2025-06-25", "tea")
		export := w.Exported()
		*w.Clock = lt.Day("2025-06-30")
		holds(w, "tea")

		copied := w.In(t, storetest.SpaceName(t))
		_, err := copied.Import(ctx, strings.NewReader(export))
		require.NoError(t, err)
		holds(copied, "tea")
		require.NoError(t, w.SetRetention(ctx, recollect.Retention{}))
		*w.Clock = lt.Day("2025-08-01")
		holds(w, "tea")
		holds(copied)
	})
}
