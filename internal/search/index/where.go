package index

import (
	"cmp"
	"encoding/binary"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Condition compares one member of a message's metadata with a value.
type Condition struct {
	Key   string // dots reach into nested objects
	Op    string // eq, ne, lt, lte, gt, gte, in or contains
	Value gjson.Result
}

// metadata returns the JSON that follows the lists of a passage's entry.
func (d *Doc) metadata() []byte {
	rest := d.lists
	for range listCount {
		rest = rest[4+8*int(binary.LittleEndian.Uint32(rest)):]
	}
	return rest
}

func (c Condition) holds(metadata []byte) bool {
	have := member(gjson.ParseBytes(metadata), c.Key)
	switch c.Op {
	case "eq":
		return equal(have, c.Value)
	case "ne":
		return !equal(have, c.Value)
	case "in":
		return among(have, c.Value)
	case "contains":
		return among(c.Value, have) || have.Type == gjson.String && c.Value.Type == gjson.String && strings.Contains(have.Str, c.Value.Str)
	}
	if have.Type != c.Value.Type {
		return false
	}
	order := compare(have, c.Value)
	return order < 0 && strings.HasPrefix(c.Op, "lt") || order > 0 && strings.HasPrefix(c.Op, "gt") || order == 0 && strings.HasSuffix(c.Op, "e")
}

// member looks a key up as it is written, and then as a path of keys with dots between them.
func member(object gjson.Result, key string) gjson.Result {
	found := object.Get(gjson.Escape(key))
	if first, rest, nested := strings.Cut(key, "."); nested && !found.Exists() {
		return member(object.Get(gjson.Escape(first)), rest)
	}
	return found
}

func among(item, list gjson.Result) bool {
	return list.IsArray() && slices.ContainsFunc(list.Array(), func(other gjson.Result) bool { return equal(item, other) })
}

func equal(a, b gjson.Result) bool {
	if a.Type == gjson.JSON {
		return reflect.DeepEqual(a.Value(), b.Value())
	}
	return a.Exists() && b.Exists() && a.Type == b.Type && compare(a, b) == 0
}

// compare orders two numbers or two strings. Times go by their instants,
// whatever their offsets, and integers too long for a float stay exact.
func compare(a, b gjson.Result) int {
	if a.Type != gjson.String {
		return cmp.Or(cmp.Compare(a.Num, b.Num), cmp.Compare(a.Int(), b.Int()))
	}
	if second, err := time.Parse(time.RFC3339, b.Str); err == nil {
		if first, err := time.Parse(time.RFC3339, a.Str); err == nil {
			return first.Compare(second)
		}
	}
	return cmp.Compare(a.Str, b.Str)
}
