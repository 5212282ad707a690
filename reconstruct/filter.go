package reconstruct

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"github.com/tidwall/gjson"

	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/search/index"
)

// maxConditions bounds the work of a filter: each is tested on every passage.
const maxConditions = 32

// CheckFilter refuses a filter that is malformed, that no message could pass,
// or whose values take more than maxBytes.
func CheckFilter(q Query, maxBytes int) error {
	f, err := q.indexFilter()
	if err != nil {
		return err
	}
	if !q.AsOf.IsZero() && q.Filter.After.After(q.AsOf) {
		return invalid.Field("filter.after", "is later than as_of, so no time is in the range")
	}
	size := 0
	for _, c := range f.Where {
		size += len(c.Key) + len(c.Value.Raw)
	}
	return cmp.Or(
		invalid.Size("filter.metadata", len(f.Metadata), maxBytes), invalid.Size("filter.where", size, maxBytes),
		invalid.Range(q.Filter.After, q.Filter.Before), invalid.Operators(f.Metadata, "use filter.where"),
	)
}

// indexFilter returns the filter and AsOf as the index applies them.
func (q Query) indexFilter() (index.Filter, error) {
	f := index.Filter{Conversations: q.Filter.Conversations, Speakers: q.Filter.Speakers, After: q.Filter.After, Before: q.Filter.Before}
	if end := q.AsOf.Add(time.Microsecond); !q.AsOf.IsZero() && (f.Before.IsZero() || end.Before(f.Before)) {
		f.Before = end
	}
	var err error
	if f.Metadata, err = json.Marshal(q.Filter.Metadata); err != nil {
		return f, invalid.Field("filter.metadata", "is not JSON: %v", err)
	}
	if len(q.Filter.Where) > maxConditions {
		return f, invalid.Field("filter.where", "has %d conditions, past the limit of %d", len(q.Filter.Where), maxConditions)
	}
	f.Where = make([]index.Condition, len(q.Filter.Where))
	for i, c := range q.Filter.Where {
		if f.Where[i], err = c.parse(fmt.Sprintf("filter.where[%d]", i)); err != nil {
			return f, err
		}
	}
	return f, nil
}

func (c Condition) parse(field string) (parsed index.Condition, err error) {
	raw, err := json.Marshal(c.Value)
	if err != nil {
		return parsed, invalid.Field(field+".value", "is not JSON: %v", err)
	}
	if c.Key == "" {
		return parsed, invalid.Field(field+".key", "is empty")
	}
	value := gjson.ParseBytes(raw)
	switch c.Op {
	case "eq", "ne", "contains":
	case "in":
		if !value.IsArray() {
			return parsed, invalid.Field(field+".value", "must be a list for in")
		}
	case "lt", "lte", "gt", "gte":
		if value.Type != gjson.Number && value.Type != gjson.String {
			return parsed, invalid.Field(field+".value", "must be a number or a string for %s", c.Op)
		}
	default:
		return parsed, invalid.Field(field+".op", "must be eq, ne, lt, lte, gt, gte, in or contains")
	}
	return index.Condition{Key: c.Key, Op: c.Op, Value: value}, nil
}
