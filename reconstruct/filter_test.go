package reconstruct_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/reconstruct"
)

func where(key, op string, value any) reconstruct.Filter {
	return reconstruct.Filter{Where: []reconstruct.Condition{{Key: key, Op: op, Value: value}}}
}

func TestWhere(t *testing.T) {
	eachMemory(t, func(t *testing.T, m *memory) {
		a, b, bare := m.message("c", 1, "tea a"), m.message("c", 2, "tea b"), m.message("c", 3, "tea bare")
		a.Metadata = []byte(`{"n":2.0,"id":9007199254740993,"labels":["hot",7],"due":"2024-03-01T00:30:00+02:00","by":{"team":"ops"},"x.y*":true}`)
		b.Metadata = []byte(`{"n":10,"id":9007199254740992,"labels":"hotel","due":"2024-02-29T23:00:00Z","by":null}`)
		m.add(a, b, bare)
		m.note(graph.Fact, b, "tea b noted", "drinks")
		onlyA, onlyB := []string{"tea a"}, []string{"tea b", "tea b noted"}
		both := where("n", "gte", 2)
		both.Where = append(both.Where, where("n", "lt", 10).Where...)
		for _, c := range []struct {
			filter reconstruct.Filter
			want   []string
		}{
			{where("n", "eq", 2), onlyA},
			{where("n", "eq", "2"), nil},
			{where("n", "ne", 10), []string{"tea a", "tea bare"}},
			{where("n", "gt", 2), onlyB},
			{where("n", "lte", 2), onlyA},
			{where("n", "lt", "z"), nil},
			{both, onlyA},
			{where("id", "gt", 9007199254740992), onlyA},
			{where("n", "in", []any{10, "2"}), onlyB},
			{where("labels", "contains", 7), onlyA},
			{where("labels", "contains", "ho"), onlyB},
			{where("due", "lt", "2024-02-29T22:45:00Z"), onlyA},
			{where("due", "lt", "2024-03-01"), onlyB},
			{where("by.team", "eq", "ops"), onlyA},
			{where("by", "eq", map[string]any{"team": "ops"}), onlyA},
			{where("by", "eq", nil), onlyB},
			{where("x.y*", "eq", true), onlyA},
			{where("*", "eq", 2), nil},
		} {
			assert.ElementsMatch(t, c.want, texts(m.ask(reconstruct.Query{Question: "tea", Filter: c.filter}, nil).Evidence), "%+v", c.filter.Where)
		}
	})
}

func TestAFilterThatCannotMatchIsRefused(t *testing.T) {
	type object = map[string]any
	later := newYear.AddDate(0, 0, 1)
	for _, c := range []struct {
		field string
		query reconstruct.Query
	}{
		{"filter.after", reconstruct.Query{Filter: reconstruct.Filter{After: later, Before: newYear}}},
		{"filter.after", reconstruct.Query{Filter: reconstruct.Filter{After: later, Before: later}}},
		{"filter.after", reconstruct.Query{Filter: reconstruct.Filter{After: later}, AsOf: newYear}},
		{"filter.metadata", reconstruct.Query{Filter: reconstruct.Filter{Metadata: object{"n": object{"$gte": 3}}}}},
		{"filter.metadata", reconstruct.Query{Filter: reconstruct.Filter{Metadata: object{"n": object{"gt": 1, "lt": 3}}}}},
		{"filter.metadata", reconstruct.Query{Filter: reconstruct.Filter{Metadata: object{"OR": []object{{"n": 1}}}}}},
		{"filter.where[0].op", reconstruct.Query{Filter: where("n", ">", 1)}},
		{"filter.where[0].key", reconstruct.Query{Filter: where("", "eq", 1)}},
		{"filter.where[0].value", reconstruct.Query{Filter: where("n", "in", 1)}},
		{"filter.where[0].value", reconstruct.Query{Filter: where("n", "gt", nil)}},
		{"filter.where", reconstruct.Query{Filter: where("n", "in", make([]int, 100))}},
	} {
		var refusal *invalid.Error
		require.ErrorAs(t, reconstruct.CheckFilter(c.query, 100), &refusal, "%+v", c.query.Filter)
		assert.Equal(t, c.field, refusal.Field)
	}
	plain := reconstruct.Filter{After: newYear, Metadata: object{"shift": object{"in": "9:00", "out": "17:00"}, "$id": 1, "or": "gold"}}
	assert.NoError(t, reconstruct.CheckFilter(reconstruct.Query{Filter: plain, AsOf: newYear}, 100))
}
