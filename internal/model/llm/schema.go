package llm

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// limitKeywords are the schema keywords that some providers refuse.
var limitKeywords = []string{
	"maxItems", "minItems", "uniqueItems", "maxLength", "minLength",
	"maximum", "minimum", "exclusiveMaximum", "exclusiveMinimum", "multipleOf",
}

// member is one entry of a JSON object. Schemas are edited as lists of them,
// since a map would lose the order in which the model is to write.
type member struct {
	name  string
	value json.RawMessage
}

// members returns nil for anything but an object.
func members(object json.RawMessage) []member {
	dec := json.NewDecoder(bytes.NewReader(object))
	if open, _ := dec.Token(); open != json.Delim('{') {
		return nil
	}
	var list []member
	for dec.More() {
		key, _ := dec.Token()
		name, _ := key.(string)
		var value json.RawMessage
		if dec.Decode(&value) != nil {
			return nil
		}
		list = append(list, member{name, value})
	}
	return list
}

func joinMembers(list []member) json.RawMessage {
	out := []byte{'{'}
	for i, m := range list {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(append(out, encode(m.name)...), ':'), m.value...)
	}
	return append(out, '}')
}

// withoutLimits moves a schema's limit keywords into its descriptions, where
// the model still reads them.
func withoutLimits(schema json.RawMessage) json.RawMessage {
	all := members(schema)
	if all == nil {
		return schema
	}
	var kept []member
	var description string
	var limits []string
	for _, m := range all {
		switch m.name {
		case "description":
			_ = json.Unmarshal(m.value, &description) // one that is no string is dropped
			continue
		case "items":
			m.value = withoutLimits(m.value)
		case "properties", "$defs":
			named := members(m.value)
			for i := range named {
				named[i].value = withoutLimits(named[i].value)
			}
			m.value = joinMembers(named)
		case "anyOf":
			var choices []json.RawMessage
			if json.Unmarshal(m.value, &choices) == nil {
				for i := range choices {
					choices[i] = withoutLimits(choices[i])
				}
				m.value = encode(choices)
			}
		}
		if slices.Contains(limitKeywords, m.name) {
			limits = append(limits, m.name+" "+string(m.value))
		} else {
			kept = append(kept, m)
		}
	}
	if len(limits) > 0 {
		description = strings.TrimSpace(description + " (" + strings.Join(limits, ", ") + ")")
	}
	if description != "" {
		kept = append(kept, member{"description", encode(description)})
	}
	return joinMembers(kept)
}

// encode marshals, compactly, a value that is known to be marshallable.
func encode(v any) json.RawMessage {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(v)
	return bytes.TrimSpace(buf.Bytes())
}
