package neo4j

import (
	"cmp"
	"context"
	"slices"

	"github.com/recollect/recollect/graph"
)

// reader asks about one space, inside or outside a transaction.
type reader struct {
	runner runner
	name   string
	key    string // rc_space: what indexes and tombstones hold in place of the name
}

func newReader(r runner, name string) reader {
	return reader{runner: r, name: name, key: spaceKey(name)}
}

func spaceKey(name string) string { return string(graph.NewID("space", name)) }

// ask runs a query on the space.
func (r reader) ask(ctx context.Context, query string, p params) ([]row, error) {
	p["space"], p["name"] = r.key, optional(r.name)
	return r.runner.run(ctx, query, p)
}

// do runs a query that returns nothing.
func (r reader) do(ctx context.Context, query string, p params) error {
	_, err := r.ask(ctx, query, p)
	return err
}

// about runs a query on each of ids once, unless there are none.
func (r reader) about(ctx context.Context, query string, ids []graph.ID, p params) ([]row, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	p["ids"] = distinct(ids)
	return r.ask(ctx, query, p)
}

// get is about, with the rows in the order of ids.
func (r reader) get(ctx context.Context, query string, ids []graph.ID, p params) ([]row, error) {
	rows, err := r.about(ctx, query, ids, p)
	return inOrder(rows, ids, rowID), err
}

// run is the positions from up to, not including, to of a conversation or an episode.
type run struct {
	id       graph.ID
	from, to int
}

// spans runs a query on runs of positions, and orders its rows span after span.
func (r reader) spans(ctx context.Context, query string, spans []run) ([]row, error) {
	var list []any
	for n, s := range distinct(spans) {
		if s.from < s.to {
			list = append(list, params{"n": n, "id": s.id, "from": s.from, "to": s.to})
		}
	}
	if len(list) == 0 {
		return nil, nil
	}
	rows, err := r.ask(ctx, query, params{"spans": list})
	slices.SortFunc(rows, func(a, b row) int {
		return cmp.Or(cmp.Compare(a.int("span"), b.int("span")), cmp.Compare(a.int("position"), b.int("position")))
	})
	return rows, err
}

// inOrder returns the row of each key that has one, once.
func inOrder[K comparable](rows []row, keys []K, keyOf func(row) K) []row {
	byKey := make(map[K]row, len(rows))
	for _, r := range rows {
		byKey[keyOf(r)] = r
	}
	ordered := rows[:0]
	for _, key := range keys {
		if r, ok := byKey[key]; ok {
			ordered = append(ordered, r)
			delete(byKey, key)
		}
	}
	return ordered
}

func distinct[T comparable](list []T) []T {
	seen := make(map[T]bool, len(list))
	unique := make([]T, 0, len(list))
	for _, item := range list {
		if !seen[item] {
			seen[item] = true
			unique = append(unique, item)
		}
	}
	return unique
}

// each converts a list. An empty one becomes nil.
func each[A, B any](list []A, convert func(A) B) []B {
	if len(list) == 0 {
		return nil
	}
	converted := make([]B, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

func setOf[T comparable](list []T) map[T]bool {
	set := make(map[T]bool, len(list))
	for _, item := range list {
		set[item] = true
	}
	return set
}
