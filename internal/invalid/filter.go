package invalid

import (
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Range refuses a filter whose times leave nothing between them. A zero time is open.
func Range(after, before time.Time) error {
	if !after.IsZero() && !before.IsZero() && !after.Before(before) {
		return Field("filter.after", "must be earlier than filter.before, which is exclusive: for one day, give the next day as before")
	}
	return nil
}

// operators are the words with which other systems' filters compare and combine.
var operators = []string{"eq", "ne", "lt", "lte", "gt", "gte", "in", "nin", "contains", "icontains", "and", "or", "not"}

// Operators refuses a filter on metadata that holds an operator, such as
// {"priority": {"$gte": 3}}. It would be compared for equality, and match nothing.
func Operators(metadata []byte, advice string) error {
	for key, value := range gjson.ParseBytes(metadata).Map() {
		var inner []string
		for name := range value.Map() {
			inner = append(inner, name)
		}
		isValue := func(name string) bool { return !strings.HasPrefix(name, "$") && !slices.Contains(operators, name) }
		combines := value.Type == gjson.JSON && slices.Contains([]string{"and", "or", "not", "nor"}, strings.ToLower(strings.TrimPrefix(key, "$")))
		if combines || len(inner) > 0 && !slices.ContainsFunc(inner, isValue) {
			return Field("filter.metadata", "holds an operator at %.80q, but only tests for equal values: %s", key, advice)
		}
	}
	return nil
}
