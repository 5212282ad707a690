package neo4j

import (
	"encoding/json"
	"time"
	"unicode/utf8"

	"github.com/recollect/recollect/graph"
)

// params are a query's arguments, or a node's properties on their way in.
type params = map[string]any

// row is one map of a result. What it lacks reads as the zero value.
type row map[string]any

func first(rows []row) row {
	if len(rows) == 0 {
		return nil
	}
	return rows[0]
}

func as[T any](v any) T {
	t, _ := v.(T)
	return t
}

func asRows(v any) []row {
	return each(as[[]any](v), func(v any) row { return as[map[string]any](v) })
}

func (r row) str(key string) string    { return as[string](r[key]) }
func (r row) id(key string) graph.ID   { return graph.ID(r.str(key)) }
func (r row) int64(key string) int64   { return as[int64](r[key]) }
func (r row) int(key string) int       { return int(r.int64(key)) }
func (r row) bool(key string) bool     { return as[bool](r[key]) }
func (r row) bytes(key string) []byte  { return as[[]byte](r[key]) }
func (r row) strs(key string) []string { return each(as[[]any](r[key]), as[string]) }

func (r row) ids(key string) []graph.ID {
	return each(as[[]any](r[key]), func(v any) graph.ID { return graph.ID(as[string](v)) })
}

func rowID(r row) graph.ID { return r.id("id") }

// optional turns a zero value into null, which leaves the property out.
func optional[T comparable](v T) any {
	var zero T
	if v == zero {
		return nil
	}
	return v
}

func optionalList[T any](list []T) any {
	if len(list) == 0 {
		return nil
	}
	return list
}

// encodeJSON keeps a document readable, unless a string could not hold it.
func encodeJSON(doc json.RawMessage) any {
	if !utf8.Valid(doc) {
		return []byte(doc)
	}
	return optional(string(doc))
}

func (r row) json(key string) json.RawMessage {
	if text := r.str(key); text != "" {
		return json.RawMessage(text)
	}
	return r.bytes(key)
}

// encodeTime makes a DateTime. Neo4j has none with an offset beyond 18 hours,
// so such a time is kept as its microseconds and offset.
func encodeTime(t time.Time) any {
	const widest = 18 * 60 * 60
	if t.IsZero() {
		return nil
	}
	_, offset := t.Zone()
	if offset < -widest || offset > widest {
		return []int64{t.UnixMicro(), int64(offset)}
	}
	// By this name the driver knows a fixed offset from a region.
	return time.UnixMicro(t.UnixMicro()).In(time.FixedZone("Offset", offset))
}

func (r row) time(key string) time.Time {
	var micros int64
	var offset int
	switch v := r[key].(type) {
	case time.Time:
		micros = v.UnixMicro()
		_, offset = v.Zone()
	case []any:
		if len(v) == 2 {
			micros, offset = as[int64](v[0]), int(as[int64](v[1]))
		}
	default:
		return time.Time{}
	}
	if offset == 0 {
		return time.UnixMicro(micros).UTC()
	}
	return time.UnixMicro(micros).In(time.FixedZone("", offset))
}

// micros reads a time that is kept as a number, for an index to order.
func (r row) micros(key string) time.Time { return time.UnixMicro(r.int64(key)).UTC() }

// zip pairs two lists that were stored side by side.
func zip[T any](a, b []string, pair func(a, b string) T) []T {
	var pairs []T
	for i := range min(len(a), len(b)) {
		pairs = append(pairs, pair(a[i], b[i]))
	}
	return pairs
}
