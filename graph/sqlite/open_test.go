package sqlite

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

func TestOpenLeavesOtherFilesAlone(t *testing.T) {
	text := func(content string) func(*testing.T, string) {
		return func(t *testing.T, path string) { require.NoError(t, os.WriteFile(path, []byte(content), 0o600)) }
	}
	database := func(sql string) func(*testing.T, string) {
		return func(t *testing.T, path string) {
			db := outsider(t, path)
			mustExec(t, db, sql)
			require.NoError(t, db.Close())
		}
	}
	for name, test := range map[string]struct {
		create func(*testing.T, string)
		want   error
	}{
		"one byte":          {text("\n"), errNotDatabase},
		"short text":        {text("notes"), errNotDatabase},
		"long text":         {text(strings.Repeat(`{"role": "user"}`, 999)), errNotDatabase},
		"other tables":      {database(`CREATE TABLE spaces (x)`), errForeign},
		"other application": {database(`PRAGMA application_id = 7`), errForeign},
		"other with a log":  {database(`PRAGMA journal_mode = WAL; PRAGMA user_version = 1`), errForeign},
		"newer store": {
			database(fmt.Sprintf(`PRAGMA application_id = %d; PRAGMA user_version = 999`, applicationID)),
			storage.ErrNewerStore,
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := tempPath(t)
			test.create(t, path)
			before, err := os.ReadFile(path)
			require.NoError(t, err)

			s, err := Open(t.Context(), path)
			require.Nil(t, s)
			require.ErrorIs(t, err, test.want)
			require.ErrorContains(t, err, filepath.Base(path))
			after, err := os.ReadFile(path)
			require.NoError(t, err)
			require.Equal(t, before, after)
			require.NoFileExists(t, path+"-wal")
		})
	}
}

func TestOpenNamesABadPath(t *testing.T) {
	_, err := Open(t.Context(), "")
	require.ErrorContains(t, err, "path is empty")
	_, err = Open(t.Context(), t.TempDir())
	require.ErrorContains(t, err, "is a folder")
}

func TestOpenAndReadNeedNoWriteLock(t *testing.T) {
	path := tempPath(t)
	require.NoError(t, touch(t.Context(), mustOpen(t, path), "a"))
	mustExec(t, outsider(t, path), `BEGIN IMMEDIATE`)
	heads, err := mustOpen(t, path).Spaces(t.Context(), "", "", 10)
	require.NoError(t, err)
	require.Len(t, heads, 1)
}

func TestMigrationByANewerProcessStopsWrites(t *testing.T) {
	path := tempPath(t)
	s := mustOpen(t, path)
	require.NoError(t, s.Ping(t.Context()))
	require.NoError(t, touch(t.Context(), s, "a"))
	mustExec(t, outsider(t, path), `PRAGMA user_version = 999`)
	require.ErrorIs(t, s.Ping(t.Context()), storage.ErrNewerStore)
	require.ErrorIs(t, touch(t.Context(), s, "a"), storage.ErrNewerStore)
}

func TestClosedStoreIsUnavailable(t *testing.T) {
	ctx, s := t.Context(), mustOpen(t, tempPath(t))
	require.NoError(t, s.Ping(ctx))
	require.NoError(t, s.Close())
	require.ErrorIs(t, s.Ping(ctx), storage.ErrUnavailable)
	require.ErrorIs(t, touch(ctx, s, "a"), storage.ErrUnavailable)
	require.ErrorIs(t, s.Scrub(ctx), storage.ErrUnavailable)
}

func TestDamagedRowIsAnError(t *testing.T) {
	path, b := tempPath(t), newChat(1).batch(1)
	space, db := mustOpen(t, path).Space("a"), outsider(t, path)
	require.NoError(t, b.add(t.Context(), space))
	mustExec(t, db, `UPDATE contents SET details = substr(details, 1, 9)`)
	_, err := space.Contents(t.Context(), []graph.ID{b.contents[0].ID})
	require.ErrorIs(t, err, errDamaged)
}

func FuzzUnpack(f *testing.F) {
	k := newChat(1).batch(1).contents[0]
	f.Add(packDetails(&k))
	f.Add(packLabels(k.Cues))
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, second storage.Content
		c := &call{ctx: context.Background()}
		if c.unpackDetails(data, &first); c.err == nil {
			c.unpackDetails(packDetails(&first), &second)
			require.NoError(t, c.err)
			require.Equal(t, packDetails(&first), packDetails(&second))
		}
		labels := new(call).unpackLabels(data)
		require.Equal(t, labels, c.unpackLabels(packLabels(labels)))
	})
}
