// Package storetest gives tests a store of each kind.
//
// The Neo4j server is shared with other tests, perhaps of other processes. So
// a test keeps to spaces named by SpaceName, and limits workers and listings
// to them. A server started here stops when the test binary ends; with this in
// a package, it has stopped before then:
//
//	func TestMain(m *testing.M) { storetest.Main(m) }
package storetest

import (
	"crypto/rand"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph/neo4j"
	"github.com/recollect/recollect/graph/sqlite"
	"github.com/recollect/recollect/internal/storage"
)

// Each runs fn as the subtests "sqlite", with the path of a new file, and
// "neo4j", with the URL of the shared server.
func Each(t *testing.T, fn func(t *testing.T, url string)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { fn(t, filepath.Join(t.TempDir(), "recollect.db")) })
	t.Run("neo4j", func(t *testing.T) { fn(t, Neo4jURL(t)) })
}

// Open opens the store at a Neo4j URL or a file path until the test ends.
func Open(t testing.TB, url string) storage.Store {
	t.Helper()
	open := sqlite.Open
	if strings.Contains(url, "://") {
		open = neo4j.Open
	}
	store, err := open(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, store.Close()) })
	return store
}

// SpaceName returns a new name at each call, which no other name starts with.
func SpaceName(testing.TB) string {
	return "test-" + strings.ToLower(rand.Text()[:16])
}
