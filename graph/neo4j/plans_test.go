package neo4j_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/recollect/recollect/graph/neo4j"
)

var (
	// wasteful matches a scan, a join of two whole sets, a search among the
	// relationships of two nodes, a bound that is checked after the seek and not
	// by it, and a subquery whose plan is not shown.
	wasteful = regexp.MustCompile(`\+\w*Scan|\+\w*HashJoin|\+\w*Expand\(Into\)|\+Filter .*cache\[\w+\.(seq|position|ordinal|id|rc_due)\]|(COLLECT|COUNT|EXISTS) \{`)
	sorting  = regexp.MustCompile(`\+(Partial)?(Sort|Top)`)
)

// sorts names the queries that may sort, and what it is that they sort.
var sorts = map[string]string{
	"messages_append": "the messages given",
	"embeddings_put":  "the embeddings given",
	"open":            "the contents of one path",
	"queue_stats":     "the sums",
}

// checkPlans plans every query for the database as it is now.
func checkPlans(t *testing.T, browser browser) {
	for name, query := range neo4j.Queries {
		if name == "schema_lock_constraint" || name == "schema_pending_indexes" {
			continue // these are about the schema, and read no node
		}
		summary := browser("CYPHER replan=force EXPLAIN "+query, map[string]any{"p": map[string]any{"limit": 100}}).Summary
		for _, notice := range summary.Notifications() {
			assert.NotEqual(t, "DEPRECATION", notice.RawCategory(), "%s: %s", name, notice.Description())
		}
		// The table is read, not the tree: this driver repeats the last child of each operator in place of the others.
		table, _ := summary.Plan().Arguments()["string-representation"].(string)
		assert.Contains(t, table, "+ProduceResults", name)
		assert.Empty(t, wasteful.FindAllString(table, -1), "%s is planned as\n%s", name, table)
		if sorts[name] == "" {
			assert.Empty(t, sorting.FindAllString(table, -1), "%s is planned as\n%s", name, table)
		}
	}
}
