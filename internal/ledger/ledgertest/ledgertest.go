// Package ledgertest gives tests a space on a real store, with a distiller that
// needs no model, and an audit of all that must hold of any space.
package ledgertest

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/storage"
)

// WindowTokens makes windows of about four short messages.
const WindowTokens = 45

// T is what a World needs of a test, or of one case of a property test.
type T interface {
	require.TestingT
	Helper()
	Context() context.Context
}

// World is one space, reached both through the public API and directly.
type World struct {
	*recollect.Space
	T      T
	URL    string
	Memory *recollect.Memory
	Ledger ledger.Ledger
	Graph  storage.Space
	Clock  *time.Time // the present, which only the test moves
}

// Each runs fn in a new space on each kind of store.
func Each(t *testing.T, fn func(*testing.T, *World)) {
	t.Helper()
	storetest.Each(t, func(t *testing.T, url string) { fn(t, New(t, url)) })
}

// New returns a new space in the store at url.
func New(t testing.TB, url string) *World {
	t.Helper()
	w := &World{URL: url, Clock: new(Day("2025-06-01"))}
	w.Ledger = ledger.Ledger{Store: storetest.Open(t, url), Windows: queue.Windows{Tokens: WindowTokens}, Now: func() time.Time { return *w.Clock }}
	w.T = t
	w.Memory = w.Open()
	t.Cleanup(func() { require.NoError(t, w.Memory.Close()) })
	return w.In(t, storetest.SpaceName(t))
}

// Open opens the store once more, as a new process would. The caller closes it.
func (w *World) Open() *recollect.Memory {
	m, err := recollect.Open(w.T.Context(), recollect.Options{
		Store: w.URL, Now: w.Ledger.Now, Embedder: recollect.EmbedderOptions{Source: "none"},
		Distill: recollect.DistillOptions{WindowTokens: WindowTokens},
	})
	require.NoError(w.T, err)
	return m
}

// In returns a space of the same store.
func (w *World) In(t T, name string) *World {
	other := *w
	space, err := w.Memory.Space(name)
	require.NoError(t, err)
	other.T, other.Space, other.Graph = t, space, w.Ledger.Store.Space(name)
	return &other
}

// Day returns noon of a day written YYYY-MM-DD.
func Day(day string) time.Time {
	t, err := time.Parse(time.DateOnly, day)
	if err != nil {
		panic(err)
	}
	return t.Add(12 * time.Hour)
}

// Said returns a person's message, named "conversation/id".
func Said(name, day, content string) recollect.Message {
	conversation, id, _ := strings.Cut(name, "/")
	m := recollect.Message{Conversation: conversation, ID: id, Content: content}
	if day != "" {
		m.Time = Day(day)
	}
	return m
}

// Put adds messages.
func (w *World) Put(messages ...recollect.Message) recollect.Added {
	w.T.Helper()
	added, err := w.Add(w.T.Context(), messages, recollect.AddOptions{})
	require.NoError(w.T, err)
	return added
}

// Tell adds messages and distils all that is queued.
func (w *World) Tell(messages ...recollect.Message) ledger.Outcome {
	w.T.Helper()
	w.Put(messages...)
	return w.Drain(Distil)
}

// Drop forgets.
func (w *World) Drop(f recollect.Forget) recollect.Forgotten {
	w.T.Helper()
	forgotten, err := w.Forget(w.T.Context(), f)
	require.NoError(w.T, err)
	return forgotten
}

// Notes returns the contents of a kind, by text and then by time.
func (w *World) Notes(kind graph.Kind) []recollect.Note {
	w.T.Helper()
	page, err := w.Contents(w.T.Context(), recollect.ContentQuery{Kind: kind, Paging: recollect.Paging{Limit: 1000}})
	require.NoError(w.T, err)
	slices.SortFunc(page.Items, func(a, b recollect.Note) int {
		return strings.Compare(a.Text+a.SaidAt.String(), b.Text+b.SaidAt.String())
	})
	return page.Items
}

// Current returns the texts of the current facts, sorted.
func (w *World) Current() []string {
	w.T.Helper()
	texts := []string{}
	for _, n := range w.Notes(graph.Fact) {
		if !n.Outdated && n.Status != graph.Planned {
			texts = append(texts, n.Text)
		}
	}
	return texts
}

// Find returns the earliest note with a text.
func (w *World) Find(text string) recollect.NoteDetail {
	w.T.Helper()
	all := w.Notes("")
	at := slices.IndexFunc(all, func(n recollect.Note) bool { return n.Text == text && n.Kind != graph.Passage })
	require.GreaterOrEqual(w.T, at, 0, "no note says %q", text)
	detail, err := w.Note(w.T.Context(), all[at].ID)
	require.NoError(w.T, err)
	return detail
}

// Exported returns the space's export.
func (w *World) Exported() string {
	w.T.Helper()
	var out bytes.Buffer
	require.NoError(w.T, w.Export(w.T.Context(), &out))
	return out.String()
}

// Body returns an export without its header.
func Body(export string) string {
	_, body, _ := strings.Cut(export, "\n")
	return body
}
