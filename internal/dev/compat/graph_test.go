package compat_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"
	"github.com/stretchr/testify/require"
)

// dump is a whole Neo4j database, with nothing of Recollect's code in between.
type dump struct {
	Schema        []string
	Nodes         []element
	Relationships []element
}

// element is a node with its labels, or a relationship with its type and ends.
type element struct {
	Labels     string
	From, To   int `json:",omitempty"` // indexes of nodes
	Properties map[string]value
}

// value is a property, which keeps its type in JSON.
type value struct {
	String *string    `json:",omitempty"`
	Int    *int64     `json:",omitempty"`
	Float  *float64   `json:",omitempty"`
	Bool   *bool      `json:",omitempty"`
	Bytes  *[]byte    `json:",omitempty"`
	Time   *time.Time `json:",omitempty"`
	List   *[]value   `json:",omitempty"`
}

func typed(t *testing.T, v any) value {
	switch v := v.(type) {
	case string:
		return value{String: &v}
	case int64:
		return value{Int: &v}
	case float64:
		return value{Float: &v}
	case bool:
		return value{Bool: &v}
	case []byte:
		return value{Bytes: &v}
	case time.Time:
		return value{Time: &v}
	case []any:
		list := make([]value, len(v))
		for i, item := range v {
			list[i] = typed(t, item)
		}
		return value{List: &list}
	}
	require.FailNow(t, fmt.Sprintf("a property of type %T cannot be recorded", v))
	return value{}
}

func (v value) plain() any {
	switch {
	case v.String != nil:
		return *v.String
	case v.Int != nil:
		return *v.Int
	case v.Float != nil:
		return *v.Float
	case v.Bool != nil:
		return *v.Bool
	case v.Bytes != nil:
		return *v.Bytes
	case v.Time != nil:
		_, offset := v.Time.Zone()
		return v.Time.In(time.FixedZone("Offset", offset)) // the driver's name for a bare offset
	}
	list := make([]any, len(*v.List))
	for i, item := range *v.List {
		list[i] = item.plain()
	}
	return list
}

func convert[A, B any](properties map[string]A, each func(A) B) map[string]B {
	out := map[string]B{}
	for name, v := range properties {
		out[name] = each(v)
	}
	return out
}

// connect returns a function that runs a query, and returns its first column.
func connect(t *testing.T, url string) func(query string, params map[string]any) []any {
	driver, err := neo4j.NewDriverWithContext(url, neo4j.NoAuth())
	require.NoError(t, err)
	t.Cleanup(func() { _ = driver.Close(t.Context()) })
	return func(query string, params map[string]any) (column []any) {
		result, err := neo4j.ExecuteQuery(t.Context(), driver, query, params, neo4j.EagerResultTransformer)
		require.NoError(t, err, query)
		for _, record := range result.Records {
			column = append(column, record.Values[0])
		}
		return column
	}
}

func dumpGraph(t *testing.T, url string) []byte {
	run, keep := connect(t, url), func(v any) value { return typed(t, v) }
	var d dump
	for _, query := range []string{
		"SHOW CONSTRAINTS YIELD createStatement",
		"SHOW INDEXES YIELD createStatement, type, owningConstraint WHERE type <> 'LOOKUP' AND owningConstraint IS NULL RETURN createStatement",
	} {
		for _, statement := range run(query, nil) {
			d.Schema = append(d.Schema, statement.(string))
		}
	}
	number := map[string]int{}
	for i, v := range run("MATCH (n) RETURN n", nil) {
		n := v.(neo4j.Node)
		number[n.ElementId] = i
		d.Nodes = append(d.Nodes, element{Labels: strings.Join(n.Labels, ":"), Properties: convert(n.Props, keep)})
	}
	for _, v := range run("MATCH ()-[r]->() RETURN r", nil) {
		r := v.(neo4j.Relationship)
		d.Relationships = append(d.Relationships, element{Labels: r.Type, From: number[r.StartElementId], To: number[r.EndElementId], Properties: convert(r.Props, keep)})
	}
	data, err := json.Marshal(d)
	require.NoError(t, err)
	return data
}

func restoreGraph(t *testing.T, url string, data []byte) {
	var d dump
	require.NoError(t, json.Unmarshal(data, &d))
	run := connect(t, url)
	for _, statement := range d.Schema {
		run(statement, nil)
	}
	run("CALL db.awaitIndexes()", nil)
	var ids []any
	for _, n := range d.Nodes {
		ids = append(ids, run("CREATE (n:"+n.Labels+" $p) RETURN elementId(n)", map[string]any{"p": convert(n.Properties, value.plain)})...)
	}
	for _, r := range d.Relationships {
		run("MATCH (a) WHERE elementId(a) = $from MATCH (b) WHERE elementId(b) = $to CREATE (a)-[:"+r.Labels+" $p]->(b)",
			map[string]any{"from": ids[r.From], "to": ids[r.To], "p": convert(r.Properties, value.plain)})
	}
}
