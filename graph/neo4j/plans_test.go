package neo4j_test

import (
	"fmt"
	"strings"
	"testing"

	driver "github.com/neo4j/neo4j-go-driver/v5/neo4j"
	"github.com/stretchr/testify/assert"

	"github.com/recollect/recollect/graph/neo4j"
)

func TestPlans(t *testing.T) {
	_, browser := newSpace(t)
	checkPlans(t, browser)
}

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
		assert.Empty(t, faults(summary.Plan(), sorts[name] != ""), "%s is planned as\n%s", name, draw(summary.Plan(), ""))
	}
}

func faults(plan driver.Plan, maySort bool) (found []string) {
	operator, _, _ := strings.Cut(plan.Operator(), "@")
	banned := []string{"Scan", "HashJoin", "Expand(Into)"}
	if !maySort {
		banned = append(banned, "Sort", "Top")
	}
	for _, word := range banned {
		if strings.Contains(operator, word) {
			found = append(found, operator)
		}
	}
	for _, child := range plan.Children() {
		found = append(found, faults(child, maySort)...)
	}
	return found
}

func draw(plan driver.Plan, indent string) string {
	text := fmt.Sprintf("%s%s %v\n", indent, plan.Operator(), plan.Arguments()["Details"])
	for _, child := range plan.Children() {
		text += draw(child, indent+" ")
	}
	return text
}
