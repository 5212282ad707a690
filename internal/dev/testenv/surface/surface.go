// Package surface holds tests to the promise that a program written against a
// release keeps working. A file lists what programs can rely on, a line each.
package surface

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var promise = flag.Bool("promise", false, "add what is new in the public surface to its lists")

// Keep fails if a line of the file is no longer offered, or if something is
// offered that the file lacks. With -promise it adds that; it never removes.
func Keep(t *testing.T, file string, offered []string) {
	t.Helper()
	raw, err := os.ReadFile(file)
	require.NoError(t, err)
	promised := strings.FieldsFunc(string(raw), func(r rune) bool { return r == '\n' || r == '\r' })
	if *promise {
		promised = slices.Compact(slices.Sorted(slices.Values(slices.Concat(promised, offered))))
		require.NoError(t, os.WriteFile(file, []byte(strings.Join(promised, "\n")+"\n"), 0o644))
	}
	assert.Empty(t, without(promised, offered), "%s promises these, and programs rely on them", file)
	assert.Empty(t, without(offered, promised), "these would be public for ever: if that is meant, run this test with -promise")
}

func without(lines, others []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) }), "\n")
}
