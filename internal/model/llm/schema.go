package llm

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// limitKeywords are the schema keywords that some providers refuse.
var limitKeywords = []string{
	"maxItems", "minItems", "uniqueItems", "maxLength", "minLength",
	"maximum", "minimum", "exclusiveMaximum", "exclusiveMinimum", "multipleOf",
}

// withoutLimits moves a schema's limit keywords into its descriptions, where
// the model still reads them. It keeps the order in which the model is to write.
func withoutLimits(schema gjson.Result) json.RawMessage {
	if !schema.IsObject() && !schema.IsArray() {
		return json.RawMessage(schema.Raw)
	}
	var kept, limits []string
	var description string
	for key, value := range schema.ForEach {
		switch {
		case schema.IsArray():
			kept = append(kept, string(withoutLimits(value)))
		case key.Str == "description" && !value.IsObject(): // an object is a property of that name
			description = value.Str
		case slices.Contains(limitKeywords, key.Str) && !value.IsObject():
			limits = append(limits, key.Str+" "+value.Raw)
		default:
			kept = append(kept, key.Raw+":"+string(withoutLimits(value)))
		}
	}
	if len(limits) > 0 {
		description = strings.TrimSpace(description + " (" + strings.Join(limits, ", ") + ")")
	}
	if description != "" {
		kept = append(kept, `"description":`+string(encode(description)))
	}
	if schema.IsArray() {
		return json.RawMessage("[" + strings.Join(kept, ",") + "]")
	}
	return json.RawMessage("{" + strings.Join(kept, ",") + "}")
}

// encode marshals, compactly, a value that is known to be marshallable.
func encode(v any) json.RawMessage {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(v)
	return bytes.TrimSpace(buf.Bytes())
}
