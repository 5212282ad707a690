package neo4j_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/graph/neo4j"
	"github.com/recollect/recollect/internal/storage"
)

// These tests look at what a person sees in Neo4j Browser, which the store's own reads do not show.

// nodes starts a query with n bound to each node of the space $key.
const nodes = `CALL () {
		MATCH (n:Content {rc_space: $key}) WHERE n.id IS NOT NULL RETURN n UNION ALL
		MATCH (n:Cue {rc_space: $key}) WHERE n.id IS NOT NULL RETURN n UNION ALL
		MATCH (n:Tag {rc_space: $key}) WHERE n.id IS NOT NULL RETURN n UNION ALL
		MATCH (n:Message {rc_space: $key}) WHERE n.id IS NOT NULL RETURN n UNION ALL
		MATCH (n:Episode {rc_space: $key}) WHERE n.id IS NOT NULL RETURN n UNION ALL
		MATCH (n:Step {rc_space: $key}) WHERE n.episode_id IS NOT NULL AND n.position IS NOT NULL RETURN n
	} `

// edges lists the relationships of a space, as "from TYPE to".
func (b browser) edges(space storage.Space) []any {
	return b.column(nodes+`MATCH (n)-[r]->(m)
		RETURN coalesce(n.name, n.text, n.action) + ' ' + type(r) + ' ' + coalesce(m.name, m.text, m.action)`,
		map[string]any{"key": neo4j.SpaceKey(space.Name())})
}

func TestCuesLeadThroughTagsToContents(t *testing.T) {
	space, browser := newSpace(t)
	first, second := message("c", 0, "m1"), message("c", 1, "m2")
	a, b := passage(first, "music", "Tomasz", "oboe"), passage(second, "music", "TOMASZ")
	a.Text, b.Text, b.Influences = "a", "b", []graph.ID{first.Key()}
	update(t, space, func(ctx context.Context, tx storage.Tx) error {
		require.NoError(t, tx.PutMessages(ctx, []storage.Message{second, first}))
		require.NoError(t, tx.PutContents(ctx, []storage.Content{a}))
		require.NoError(t, tx.PutContents(ctx, []storage.Content{b, a}))
		return tx.SetLinks(ctx, []graph.ID{b.ID}, []graph.Link{{From: b.ID, To: a.ID, Kind: graph.Supersedes}})
	})
	assert.ElementsMatch(t, []any{
		"Tomasz LEADS_TO music", "oboe LEADS_TO music", "music FILES a", "music FILES b",
		"Tomasz APPEARS_IN a", "oboe APPEARS_IN a", "Tomasz APPEARS_IN b",
		"a RESTS_ON m1", "b RESTS_ON m2", "b INFLUENCED_BY m1", "b SUPERSEDES a", "m1 NEXT m2",
	}, browser.edges(space))

	update(t, space, func(ctx context.Context, tx storage.Tx) error { return tx.DeleteContents(ctx, []graph.ID{a.ID}) })
	assert.ElementsMatch(t, []any{
		"TOMASZ LEADS_TO music", "music FILES b", "TOMASZ APPEARS_IN b", "b RESTS_ON m2", "b INFLUENCED_BY m1", "m1 NEXT m2",
	}, browser.edges(space), "the cue is no longer spelt as the deleted content had it")

	// The cue and the tag both live on, but not the path between them.
	a = passage(first, "music", "oboe")
	a.Text, b.Tags, b.Influences = "a", []graph.Label{label("family")}, nil
	update(t, space, func(ctx context.Context, tx storage.Tx) error { return tx.PutContents(ctx, []storage.Content{a, b}) })
	assert.ElementsMatch(t, []any{
		"TOMASZ LEADS_TO family", "family FILES b", "TOMASZ APPEARS_IN b", "b RESTS_ON m2",
		"oboe LEADS_TO music", "music FILES a", "oboe APPEARS_IN a", "a RESTS_ON m1", "m1 NEXT m2",
	}, browser.edges(space))
}

func TestNextIsMended(t *testing.T) {
	space, browser := newSpace(t)
	var m []storage.Message
	for i := range 9 {
		m = append(m, message("c", i, fmt.Sprint(i)))
	}
	m[4].Metadata = fmt.Appendf(nil, `{"size":"%0*d"}`, storage.PageBytes/2, 0)
	m[5].Metadata = m[4].Metadata // so that a page ends here
	update(t, space, func(ctx context.Context, tx storage.Tx) error {
		require.NoError(t, tx.PutMessages(ctx, m[:3]))
		require.NoError(t, tx.PutMessages(ctx, m[2:8]))
		return tx.DeleteMessages(ctx, []graph.ID{m[3].Key(), m[7].Key(), m[0].Key(), m[2].Key(), m[5].Key()})
	})
	assert.ElementsMatch(t, []any{"1 NEXT 4", "4 NEXT 6"}, browser.edges(space))

	update(t, space, func(ctx context.Context, tx storage.Tx) error { return tx.PutMessages(ctx, m[8:]) })
	assert.ElementsMatch(t, []any{"1 NEXT 4", "4 NEXT 6", "6 NEXT 8"}, browser.edges(space))
}

func TestStepsAreChained(t *testing.T) {
	space, browser := newSpace(t)
	put := func(total int, indexes ...int) {
		update(t, space, func(ctx context.Context, tx storage.Tx) error {
			require.NoError(t, tx.PutEpisodes(ctx, []storage.Episode{{Key: "e", ID: "run", Steps: total}}))
			var steps []storage.Step
			for _, i := range indexes {
				steps = append(steps, storage.Step{Episode: "e", Index: i, Action: fmt.Sprint(i)})
			}
			return tx.PutSteps(ctx, steps)
		})
	}
	put(2, 1, 0)
	put(4, 0, 1, 3, 2)
	assert.ElementsMatch(t, []any{"run STARTS_WITH 0", "0 NEXT 1", "1 NEXT 2", "2 NEXT 3"}, browser.edges(space))
	put(2)
	assert.ElementsMatch(t, []any{"run STARTS_WITH 0", "0 NEXT 1"}, browser.edges(space))
}

// checkForgetting reads every node and relationship, so it needs a small database.
func checkForgetting(t *testing.T, store storage.Store, browser browser) {
	const marker = "zanzibarite"
	traces := func() (found []any) {
		all := browser.column(`MATCH (n) RETURN properties(n) AS p UNION ALL MATCH ()-[r]->() RETURN properties(r) AS p`, nil)
		for _, properties := range all {
			if text := fmt.Sprintf("%s", properties); strings.Contains(text, marker) {
				found = append(found, text)
			}
		}
		return found
	}
	secret, plain := message(marker, 0, marker), message("c", 1, "plain")
	doomed, kept := passage(secret, marker, marker, "shared"), passage(plain, "tag", "shared")
	doomed.Cues[1].Name = "shared " + marker
	fill := func(ctx context.Context, tx storage.Tx) error {
		return errors.Join(
			tx.PutMessages(ctx, []storage.Message{secret, plain}),
			tx.PutContents(ctx, []storage.Content{doomed, kept}),
			tx.SetLinks(ctx, []graph.ID{kept.ID}, []graph.Link{{From: kept.ID, To: doomed.ID, Kind: graph.Related, Relation: marker}}),
			tx.PutEpisodes(ctx, []storage.Episode{{Key: "e", ID: marker, Task: marker, Steps: 1}}),
			tx.PutSteps(ctx, []storage.Step{{Episode: "e", Action: marker}}),
			tx.PutTombstones(ctx, []graph.ID{secret.Key()}),
		)
	}
	forget := func(ctx context.Context, tx storage.Tx) error {
		return errors.Join(
			tx.DeleteContents(ctx, []graph.ID{doomed.ID}),
			tx.DeleteMessages(ctx, []graph.ID{secret.Key()}),
			tx.DeleteEpisodes(ctx, []graph.ID{"e"}),
		)
	}

	space := store.Space("forgetful")
	update(t, space, fill)
	require.NotEmpty(t, traces())
	update(t, space, forget)
	assert.Empty(t, traces(), "after deleting")

	space = store.Space(marker)
	update(t, space, fill)
	update(t, space, forget)
	update(t, space, fill)
	update(t, space, func(ctx context.Context, tx storage.Tx) error {
		return errors.Join(
			tx.DeleteContents(ctx, []graph.ID{kept.ID}),
			tx.PutRecords(ctx, []storage.Record{{Kind: "alias", ID: "a", Data: json.RawMessage(`"` + marker + `"`)}}),
			tx.PutJobs(ctx, []storage.Job{{ID: "w", Kind: storage.WindowJob}, {ID: "e", Kind: storage.EraseJob}}),
		)
	})
	purge(t, space)
	assert.Empty(t, traces(), "after purging")
	assert.Equal(t, []any{"Tombstone"},
		browser.column(`MATCH (n {rc_space: $key}) RETURN labels(n)[0]`, map[string]any{"key": neo4j.SpaceKey(marker)}))
}
