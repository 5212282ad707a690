//go:build unix

package sqlite

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOpenCreatesPrivateFilesAtAnyPath(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{"new/a b#c%41%/猫?mode=ro&x.db", "other/:memory:", "file:x/y.db"} {
		s := mustOpen(t, path)
		require.NoError(t, touch(t.Context(), s, "a"))
		for name, want := range map[string]os.FileMode{
			filepath.Dir(path): 0o700, path: 0o600, path + "-wal": 0o600, path + "-shm": 0o600,
		} {
			info, err := os.Stat(name)
			require.NoError(t, err)
			require.Equal(t, want, info.Mode().Perm(), name)
		}
		require.NoError(t, s.Close())
		head, err := mustOpen(t, path).Space("a").Head(t.Context())
		require.NoError(t, err)
		require.EqualValues(t, 1, head.Seq)
	}
}
