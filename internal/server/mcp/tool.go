package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/server/access"
)

// tools each add one tool to a client's server, if its key allows that.
var tools []func(*sdk.Server, *client)

// define adds a tool whose arguments are an In, and whose result is an Out.
func define[In, Out any](name, title string, action access.Action, run func(*client, context.Context, In) (Out, error), description string) {
	// The schema is built on first use, so that other commands do not pay for it.
	spec := sync.OnceValue(func() *sdk.Tool {
		return &sdk.Tool{Name: name, Title: title, Description: description, InputSchema: argumentsOf[In](), Annotations: &sdk.ToolAnnotations{
			Title: title, ReadOnlyHint: action == access.Read, DestructiveHint: new(action == access.Forget), IdempotentHint: action != access.Write, OpenWorldHint: new(false),
		}}
	})
	tools = append(tools, func(server *sdk.Server, c *client) {
		if !c.key.May(action, c.space.Name()) {
			return
		}
		sdk.AddTool(server, spec(), func(ctx context.Context, _ *sdk.CallToolRequest, in In) (_ *sdk.CallToolResult, out Out, err error) {
			ctx, cancel := context.WithTimeout(ctx, cmp.Or(c.Timeout, 10*time.Minute))
			defer cancel()
			defer context.AfterFunc(c.connected, cancel)()
			defer func() {
				// The SDK calls tools on goroutines of its own, where a panic would end the process.
				if cause := recover(); cause != nil {
					err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
				}
				if err != nil {
					err = c.explain(name, err)
				}
			}()
			if out, err = run(c, ctx, in); err != nil {
				return nil, out, err
			}
			result, err := asText(out)
			return result, out, err
		})
	})
}

// asText writes a result as the SDK would, but leaves <, > and & legible.
func asText(out any) (*sdk.CallToolResult, error) {
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	err := enc.Encode(out)
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: strings.TrimSpace(b.String())}}}, err
}

// argumentsOf returns the schema of a tool's arguments. An argument's name
// means the same in every tool, and so decides its constraints.
func argumentsOf[In any]() *jsonschema.Schema {
	schema, err := jsonschema.For[In](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[recollect.Step](): stepSchema}})
	if err != nil {
		panic(err) // a mistake in a type of this package
	}
	for name, p := range schema.Properties {
		// Some providers refuse a list of types, and a null must not pass for an id.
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
