// Package surface holds tests to the promise that a program written against a
// release's manual keeps working. A file lists what it can rely on, a line each.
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

var promise = flag.Bool("promise", false, "add what the manual has come to show to the lists of promised names")

// Keep fails if a line of the file is no longer offered. With -promise it first
// adds the offered lines that shown accepts, or all if shown is nil.
func Keep(t *testing.T, file string, offered []string, shown func(line string) bool) {
	t.Helper()
	raw, err := os.ReadFile(file)
	require.NoError(t, err)
	promised := strings.FieldsFunc(string(raw), func(r rune) bool { return r == '\n' || r == '\r' })
	if *promise {
		for _, line := range offered {
			if shown == nil || shown(line) {
				promised = append(promised, line)
			}
		}
		promised = slices.Compact(slices.Sorted(slices.Values(promised)))
		require.NoError(t, os.WriteFile(file, []byte(strings.Join(promised, "\n")+"\n"), 0o644))
	}
	gone := slices.DeleteFunc(promised, func(line string) bool { return slices.Contains(offered, line) })
	assert.Empty(t, strings.Join(gone, "\n"), "%s promises these, and programs rely on them", file)
}
