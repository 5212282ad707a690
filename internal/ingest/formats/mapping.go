package formats

import (
	"slices"
	"strings"

	"github.com/recollect/recollect/internal/invalid"
)

// replyKey holds the assistant's reply in a record that Options.Fields has mapped.
const replyKey = "mapped reply"

// fieldKeys lists the fields that Options.Fields can map, with their usual names.
var fieldKeys = map[string][]string{
	"text": textKeys, "role": roleKeys, "speaker": speakerKeys, "time": timeKeys, "id": idKeys,
	"conversation": conversationKeys, "space": {"space"}, "reply": {replyKey},
}

// ParseFields reads pairs such as "text=Ticket Description" for Options.Fields.
func ParseFields(pairs []string) (map[string]string, error) {
	fields := map[string]string{}
	for _, pair := range pairs {
		name, column, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, invalid.Field("map", "is %.60q: write FIELD=NAME, as in text=Description", pair)
		}
		fields[strings.ToLower(strings.TrimSpace(name))] = strings.TrimSpace(column)
	}
	return fields, Options{Fields: fields}.Validate()
}

// mapped gives a record's fields the names that Options.Fields asks for. A key
// inside an object is written with dots. It also reports whether all were there.
func (f *file) mapped(o object) (_ object, complete bool) {
	if len(f.opts.Fields) == 0 {
		return o, true
	}
	var named object
	rest, complete := slices.Clone(o), true
	for name, column := range f.opts.Fields {
		value := o.get(columnKeys([]string{column})...)
		if outer, inner, nested := strings.Cut(column, "."); nested && !value.Exists() {
			value = o.get(foldKey(outer)).Get(inner)
		}
		if column != "" && value.Exists() {
			named = append(named, field{fieldKeys[name][0], value})
		}
		complete = complete && (column == "" || value.Exists())
		rest = slices.DeleteFunc(rest, func(f field) bool { return slices.Contains(fieldKeys[name], f.key) || f.key == foldKey(column) })
	}
	return append(named, rest...), complete
}
