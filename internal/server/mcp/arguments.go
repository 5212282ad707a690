package mcp

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/recollect/recollect"
)

// argumentsOf returns the schema of a tool's arguments. An argument's name
// means the same in every tool, and so decides its constraints.
func argumentsOf[In any]() *jsonschema.Schema {
	schema, err := jsonschema.For[In](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[recollect.Step](): stepSchema}})
	if err != nil {
		panic(err) // a mistake in a type of this package
	}
	for name, p := range schema.Properties {
		// Some providers refuse a list of types.
		if types := slices.DeleteFunc(p.Types, func(t string) bool { return t == "null" }); len(types) == 1 {
			p.Type, p.Types = types[0], nil
		}
		switch name {
		case "limit":
			p.Minimum, p.Maximum = new(1.0), new(float64(maxItems))
		case "offset":
			p.Minimum = new(0.0)
		case "role":
			p.Enum = []any{"user", "assistant", "tool"}
		case "mode":
			p.Enum = []any{"fast", "deep"}
		}
	}
	return schema
}

// lenientArguments is middleware that converts a tool's arguments before the SDK validates them.
func lenientArguments(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		if call, ok := req.(*sdk.CallToolRequest); ok && call.Params != nil {
			t, known := tools[call.Params.Name]
			if arguments, isJSON := parse(string(call.Params.Arguments)); known && isJSON {
				call.Params.Arguments, _ = json.Marshal(convert(arguments, t.spec().InputSchema.(*jsonschema.Schema))) // it came from JSON
			}
		}
		return next(ctx, method, req)
	}
}

// convert reads a value as models write them: null or "" for what they mean to
// leave out, a number or a list inside a string, a number for an id, and one
// item for a list. What it cannot convert it leaves for validation to refuse.
func convert(v any, schema *jsonschema.Schema) any {
	if schema.Type == "" { // any value is right as it is
		return v
	}
	if s, ok := v.(string); ok && schema.Type != "string" {
		if parsed, ok := parse(s); ok {
			v = parsed
		} else if schema.Type == "array" && strings.HasPrefix(strings.TrimSpace(s), "[") {
			return v // a broken list is not one item
		}
	}
	if number, ok := v.(json.Number); ok && schema.Type == "string" {
		return number.String()
	}
	if schema.Type == "array" && v != nil && v != "" {
		list, ok := v.([]any)
		if !ok {
			list = []any{v}
		}
		for i := range list {
			list[i] = convert(list[i], schema.Items)
		}
		return list
	}
	object, _ := v.(map[string]any)
	for name, value := range object {
		p := schema.Properties[name]
		if p == nil || p.Type == "" || slices.Contains(schema.Required, name) && value == nil {
			continue
		}
		switch object[name] = convert(value, p); {
		case object[name] != nil && object[name] != "":
		case p.Type == "string" && p.Enum == nil:
			object[name] = "" // forget tells an empty message from none
		default:
			delete(object, name)
		}
	}
	return v
}

// parse keeps all the digits of numbers.
func parse(s string) (v any, ok bool) {
	dec := json.NewDecoder(strings.NewReader(s))
	dec.UseNumber()
	ok = json.Valid([]byte(s)) && dec.Decode(&v) == nil
	return v, ok
}
