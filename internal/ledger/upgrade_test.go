package ledger_test

import (
	"log/slog"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger"
	lt "github.com/recollect/recollect/internal/ledger/ledgertest"
	"github.com/recollect/recollect/internal/storage"
)

// failingStore breaks each space's connection after some transactions.
type failingStore struct {
	storage.Store
	left int
}

func (f failingStore) Space(name string) storage.Space { return &failing{f.Store.Space(name), f.left} }

// The samples of format 1 are opened in internal/dev/compat, on both stores.
func TestAnUpgradeThatIsCutOffGoesOn(t *testing.T) {
	w, ctx, log := lt.New(t, filepath.Join(t.TempDir(), "memory.db")), t.Context(), slog.New(slog.DiscardHandler)
	w.Tell(lt.Said("a/1", "2025-01-01", "Ada lives in Paris"), lt.Said("a/2", "2025-02-01", "Ada lives in Rome"))
	want := w.Exported()
	stale, err := w.Graph.ListContents(ctx, storage.ContentQuery{Limit: 10})
	require.NoError(t, err)
	for i := range stale {
		stale[i].Cues, stale[i].SupersededBy = nil, ""
	}
	require.NoError(t, w.Graph.Update(ctx, func(tx storage.Tx) error { return tx.PutContents(ctx, stale) }))
	require.NoError(t, w.Ledger.Store.Shared().PutRecords(ctx, []storage.Record{{Kind: "upgrade", ID: graph.ID(w.Name()), Data: []byte("{}")}}))

	cutOff := ledger.Ledger{Store: failingStore{w.Ledger.Store, 1}, Now: w.Ledger.Now}
	require.ErrorIs(t, cutOff.Upgrade(ctx, log), storage.ErrUnavailable)
	assert.Len(t, w.Current(), 2, "the passages are done, and the notes are not")
	require.NoError(t, cutOff.Upgrade(ctx, log), "one transaction is left")
	assert.Equal(t, strings.Split(want, "\n"), strings.Split(w.Exported(), "\n"))
	w.Audit()
	require.NoError(t, ledger.Ledger{Store: failingStore{w.Ledger.Store, 0}}.Upgrade(ctx, log), "nothing is left")
}
