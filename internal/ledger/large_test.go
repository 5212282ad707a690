package ledger_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger"
	lt "github.com/recollect/recollect/internal/ledger/ledgertest"
	"github.com/recollect/recollect/internal/ledger/passage"
	"github.com/recollect/recollect/internal/storage"
)

// spied calls before ahead of each transaction, and sees some of what that writes.
type spied struct {
	storage.Space
	before func()
	spy    spy
}

type spy struct {
	storage.Tx
	putContents    func() error
	deleteMessages func([]graph.ID)
}

func (s spied) Update(ctx context.Context, fn func(storage.Tx) error) error {
	s.before()
	return s.Space.Update(ctx, func(tx storage.Tx) error {
		s.spy.Tx = tx
		return fn(s.spy)
	})
}

func (s spy) PutContents(ctx context.Context, contents []storage.Content) error {
	if s.putContents != nil && len(contents) > 0 {
		if err := s.putContents(); err != nil {
			return err
		}
	}
	return s.Tx.PutContents(ctx, contents)
}

func (s spy) DeleteMessages(ctx context.Context, keys []graph.ID) error {
	s.deleteMessages(keys)
	return s.Tx.DeleteMessages(ctx, keys)
}

func allocations() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.Mallocs
}

func TestALargeBatchIsDerivedOutsideTheLockAndFinishedByARetry(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		add := func(sp storage.Space, name string) error {
			_, err := w.Ledger.Add(t.Context(), sp, []storage.Message{
				{Source: graph.Source{Conversation: "c", Message: "prompt"}, Role: graph.RoleSystem, Text: strings.Repeat("x", storage.PageBytes)},
				{Source: graph.Source{Conversation: "c", Message: "m"}, Role: graph.RoleUser, Text: strings.Repeat(name+" sailed to Oslo on 3 May 2024. ", 4000)},
			}, ledger.AddOptions{})
			return err
		}
		var start, locked uint64
		var failure error
		watched := spied{Space: w.Graph, before: func() { start = allocations() }, spy: spy{putContents: func() error {
			locked = allocations() - start
			return failure
		}}}
		failure = storage.ErrUnavailable
		require.ErrorIs(t, add(watched, "Ada"), failure)
		messages, err := w.Graph.ListConversation(t.Context(), "c", 0, 1)
		require.NoError(t, err)
		require.Len(t, messages, 1, "the messages are stored whole")
		require.Empty(t, w.Notes(graph.Passage))

		failure = nil
		require.NoError(t, add(watched, "Ada"))
		w.Audit()
		start = allocations()
		passage.Derive(messages)
		assert.Less(t, locked, (allocations()-start)/2)

		// An edit that is cut off is finished by a worker, once the caller's lease has run out.
		failure = storage.ErrUnavailable
		require.ErrorIs(t, add(watched, "Bo"), failure)
		jobs, err := w.Ledger.Store.Jobs(t.Context(), storage.JobQuery{Space: w.Name(), Kind: storage.PassageJob, Limit: 9})
		require.NoError(t, err)
		require.Len(t, jobs, 1)
		jobs[0].Due = jobs[0].Created
		require.NoError(t, w.Graph.Update(t.Context(), func(tx storage.Tx) error { return tx.PutJobs(t.Context(), jobs) }))
		_, err = w.Memory.Work(t.Context(), recollect.WorkOptions{Space: w.Name()})
		require.NoError(t, err)
		w.Audit()
	})
}

// Prompts have no passages, which makes large ones quick to store.
func largePrompts(n int) (messages []recollect.Message) {
	for i := range n {
		messages = append(messages, recollect.Message{Conversation: "c", ID: fmt.Sprint(i), Role: "system", Content: strings.Repeat("x", 600<<10)})
	}
	return messages
}

func TestALargeForgetGoesInTransactionsBoundedByBytes(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		for _, s := range []ledger.Selection{{Conversation: "c"}, {Before: lt.Day("2030-01-01")}} {
			_, err := w.Add(t.Context(), largePrompts(5), recollect.AddOptions{Restore: true})
			require.NoError(t, err)
			var sizes []int
			watched := spied{Space: w.Graph, before: func() {}, spy: spy{deleteMessages: func(keys []graph.ID) { sizes = append(sizes, len(keys)) }}}
			_, err = w.Ledger.Forget(t.Context(), watched, s)
			require.NoError(t, err)
			assert.Equal(t, []int{2, 2, 1}, sizes)
		}
	})
}

func TestTheLargestRequestIsStoredAndForgotten(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		messages := largePrompts(52)
		var text strings.Builder
		for i := 0; text.Len() < 1<<20-100; i++ {
			text.WriteString(strings.Repeat(fmt.Sprint("Ada sailed to Port", i, " with Bo. "), 3))
		}
		messages[0].Role, messages[0].Content = graph.RoleUser, text.String()
		require.Equal(t, 52, w.Put(messages...).Stored)
		gone := w.Drop(recollect.Forget{Conversation: "c"})
		assert.Equal(t, 52, gone.Messages)
		assert.Greater(t, gone.Passages, 100)
	})
}

type outOfMemory struct{ storage.Space }

func (outOfMemory) Update(context.Context, func(storage.Tx) error) error {
	return errors.Join(storage.ErrUnavailable, storage.ErrNoMemory)
}

func TestABatchThatTheStoreHasNoMemoryForIsRefusedByName(t *testing.T) {
	w := lt.New(t, t.TempDir()+"/memory.db")
	full := outOfMemory{w.Graph}
	m := storage.Message{Role: graph.RoleSystem, Text: strings.Repeat("x", storage.PageBytes+1)}
	_, err := w.Ledger.Add(t.Context(), full, []storage.Message{m}, ledger.AddOptions{})
	var refusal *recollect.InputError
	require.ErrorAs(t, err, &refusal)
	assert.Equal(t, "messages", refusal.Field)
	m.Text = "x"
	_, err = w.Ledger.Add(t.Context(), full, []storage.Message{m}, ledger.AddOptions{})
	assert.ErrorIs(t, err, storage.ErrUnavailable, "others have taken the memory")
}
