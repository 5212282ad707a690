package ledgertest

import (
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/ledger/notes"
	"github.com/recollect/recollect/internal/ledger/passage"
	"github.com/recollect/recollect/internal/storage"
)

// Audit fails the test on an orphan, a stale passage, a message that waits in
// two windows, or a slot that has not exactly one current fact.
func (w *World) Audit() {
	w.T.Helper()
	t, ctx := w.T, w.T.Context()
	exists := map[graph.ID]bool{}
	var passages []storage.Content
	require.NoError(t, ledger.EachMessagePage(ctx, w.Graph, func(messages []storage.Message) error {
		for _, m := range messages {
			exists[m.Key()] = true
		}
		passages = append(passages, passage.Derive(messages)...)
		return nil
	}))
	contents := map[graph.ID]storage.Content{}
	require.NoError(t, ledger.EachContentPage(ctx, w.Graph, storage.ContentQuery{}, func(page []storage.Content) error {
		for _, c := range page {
			contents[c.ID] = c
		}
		return nil
	}))
	derived := map[graph.ID]bool{}
	groups, err := ledger.ReadGroups(ctx, w.Graph)
	require.NoError(t, err)
	for _, want := range passages {
		derived[want.ID] = true
		require.Equal(t, want.Entry, contents[want.ID].Entry, "the entry of passage %q", want.Text)
		if tag := contents[want.ID].Tags[0]; tag != passage.Unsorted {
			require.Equal(t, groups.ByTag[tag.ID].Name, tag.Name, "the tag of passage %q", want.Text)
		}
	}
	standing, current := map[graph.ID]bool{}, map[graph.ID]int{}
	for _, c := range contents {
		require.Equal(t, c.Kind == graph.Passage, derived[c.ID], "%s %q", c.Kind, c.Text)
		h, err := notes.HistoryOf(c)
		require.NoError(t, err)
		for _, o := range append(h.Origins(), notes.Origin{Sources: c.Sources, Influences: c.Influences}) {
			require.NotEmpty(t, o.Sources, "the sources of %q", c.Text)
			for _, key := range append(o.SourceKeys(), o.Influences...) {
				require.True(t, exists[key], "%q rests on a message that is gone", c.Text)
			}
		}
		if c.SupersededBy != "" {
			require.Contains(t, contents, c.SupersededBy)
			require.Equal(t, c.Slot, contents[c.SupersededBy].Slot, "the successor of %q", c.Text)
		}
		if c.Kind == graph.Fact && !c.Retracted {
			if standing[c.Slot] = true; c.SupersededBy == "" && !slices.ContainsFunc(c.Contradicts, func(id graph.ID) bool { return id < c.ID && contents[id].Slot == c.Slot }) {
				current[c.Slot]++
			}
		}
	}
	for slot := range standing {
		require.Equal(t, 1, current[slot], "current facts in slot %s", slot)
	}
	for _, job := range w.Windows() {
		for _, key := range job.Messages {
			require.True(t, exists[key], "a window holds a message that is gone, or that another holds")
			delete(exists, key)
		}
	}
}
