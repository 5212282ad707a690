package sqlite_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph/graphtest"
	"github.com/recollect/recollect/graph/sqlite"
	"github.com/recollect/recollect/internal/storage"
)

func TestConformance(t *testing.T) {
	// One file for all, so that each test meets the row numbers that others freed.
	path := filepath.Join(t.TempDir(), "memory.db")
	graphtest.Run(t, func(t *testing.T) storage.Store {
		store, err := sqlite.Open(t.Context(), path)
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, store.Close()) })
		return store
	})
}
