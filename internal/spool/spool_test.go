package spool

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAQueueKeepsItsOrderPastItsMemory(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	var q Queue[string]
	for _, values := range [][]string{{"a", strings.Repeat("b", memoryBytes), "c"}, {"used again"}} {
		for _, v := range values {
			require.NoError(t, q.Push(v))
		}
		assert.Equal(t, len(values) > 1, q.buffer.file != nil)
		var got []string
		require.NoError(t, q.Drain(func(v string) error {
			got = append(got, v)
			return nil
		}))
		assert.Equal(t, values, got)
		assert.Zero(t, q.Len())
	}
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestOnlyMuchDataNeedsAFolder(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "absent"))
	var b Buffer
	defer b.Discard()
	_, err := b.Write(make([]byte, memoryBytes))
	require.NoError(t, err)
	_, err = b.Write([]byte{1})
	assert.ErrorContains(t, err, "TMPDIR")
}
