package neo4j_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/recollect/recollect/graph/neo4j"
	"github.com/recollect/recollect/internal/dev/testenv"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	"github.com/recollect/recollect/internal/storage"
)

// TestOwnServer holds what cannot be done to a server that others use. Its
// parts run in order, from an empty database.
func TestOwnServer(t *testing.T) {
	if testing.Short() {
		testenv.Missing(t, "a run without -short, since it starts a server of its own")
	}
	t.Parallel()
	const password = "correct-horse"
	server := storetest.StartNeo4j(t, "RECOLLECT_TEST_NEO4J_PASSWORD="+password)
	as := func(credentials string) string { return strings.Replace(server.URL, "://", "://"+credentials, 1) }
	url := as("neo4j:" + password + "@")
	browser := browse(t, url)

	// Somebody else's nodes, with our labels, our ids and repeats that our constraints would refuse.
	theirs := func() []any {
		return browser.column(`MATCH (n {theirs: true}) RETURN [labels(n), properties(n), COUNT { (n)--() }]`, nil)
	}
	browser(`UNWIND ['Space', 'Message', 'Content', 'Cue', 'Tag', 'Job', 'Episode', 'Step', 'Record'] AS label
		CREATE (:$(label) $properties)-[:LEADS_TO]->(:$(label) $properties)`, map[string]any{"properties": map[string]any{
		"theirs": true, "id": label("shared").ID, "name": "forgetful", "space": "forgetful", "kind": "window", "parked": false,
	}})
	before := theirs()
	require.Len(t, before, 18)

	t.Run("processes start together on an empty database", func(t *testing.T) {
		var group errgroup.Group
		for range 4 {
			group.Go(func() error {
				store, err := neo4j.Open(t.Context(), url)
				if err != nil {
					return err
				}
				defer store.Close()
				return store.Space("first").Update(t.Context(), func(tx storage.Tx) error { return tx.Touch(t.Context()) })
			})
		}
		require.NoError(t, group.Wait())
		heads, err := storetest.Open(t, url).Spaces(t.Context(), "", "", 10)
		require.NoError(t, err)
		require.Len(t, heads, 1)
		assert.EqualValues(t, 4, heads[0].Seq)
	})
	store := storetest.Open(t, url+"/neo4j")

	t.Run("plans for an empty database", func(t *testing.T) { checkPlans(t, browser) })
	t.Run("forgotten text is nowhere", func(t *testing.T) { checkForgetting(t, store, browser) })

	t.Run("other people's nodes are left alone", func(t *testing.T) {
		purge(t, store.Space("forgetful"))
		stats, err := store.JobStats(t.Context(), "")
		require.NoError(t, err)
		assert.Empty(t, stats)
		assert.ElementsMatch(t, before, theirs())
	})

	t.Run("a wrong URL names its fault", func(t *testing.T) {
		for url, fault := range map[string]string{
			as("neo4j:wrong-horse@"): "refused the user or password",
			as(""):                   "refused the user or password",
			url + "/absent":          `no database "absent"`,
			strings.Replace(url, "neo4j:", "bolt:", 1) + "/absent": `no database "absent"`,
		} {
			_, err := neo4j.Open(t.Context(), url)
			require.ErrorContains(t, err, fault)
			assert.NotErrorIs(t, err, storage.ErrUnavailable)
			assert.NotContains(t, err.Error(), "horse")
		}
	})

	t.Run("a newer store is refused", func(t *testing.T) {
		const bump = `MATCH (v:RecollectSchema) SET v.version = v.version + $by`
		browser(bump, map[string]any{"by": 1})
		defer browser(bump, map[string]any{"by": -1})
		_, err := neo4j.Open(t.Context(), url)
		assert.ErrorIs(t, err, storage.ErrNewerStore)
		assert.ErrorIs(t, store.Ping(t.Context()), storage.ErrNewerStore)
		err = store.Space("first").Update(t.Context(), func(tx storage.Tx) error { return tx.Touch(t.Context()) })
		assert.ErrorIs(t, err, storage.ErrNewerStore)
	})

	t.Run("a restart loses nothing", func(t *testing.T) {
		restarted := make(chan error, 1)
		go func() { restarted <- server.Restart() }()
		space := store.Space("first")
		var refused int
		for ; len(restarted) == 0; time.Sleep(20 * time.Millisecond) {
			for _, err := range []error{store.Ping(t.Context()), space.Update(t.Context(), func(storage.Tx) error { return nil })} {
				if err != nil {
					assert.ErrorIs(t, err, storage.ErrUnavailable)
					refused++
				}
			}
		}
		require.NoError(t, <-restarted)
		assert.NotZero(t, refused, "the store was never away")
		update(t, space, func(ctx context.Context, tx storage.Tx) error { return tx.Touch(ctx) })
		head, err := space.Head(t.Context())
		require.NoError(t, err)
		assert.EqualValues(t, 5, head.Seq)
	})
}
