package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/recollect/recollect/internal/server/access"
)

type tool struct {
	action access.Action
	spec   func() *sdk.Tool
	addTo  func(*sdk.Server, *client)
}

var tools = map[string]tool{}

// define adds a tool whose arguments are an In, and whose result is an Out.
func define[In, Out any](name, title string, action access.Action, run func(*client, context.Context, In) (Out, error), description string) {
	// The schema is built on first use, so that other commands do not pay for it.
	spec := sync.OnceValue(func() *sdk.Tool {
		return &sdk.Tool{Name: name, Title: title, Description: description, InputSchema: argumentsOf[In](), Annotations: &sdk.ToolAnnotations{
			Title: title, ReadOnlyHint: action == access.Read, DestructiveHint: new(action == access.Forget), IdempotentHint: action != access.Write, OpenWorldHint: new(false),
		}}
	})
	tools[name] = tool{action, spec, func(server *sdk.Server, c *client) {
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
			if out, err = run(c, ctx, in); err == nil {
				out, err = masked(out)
			}
			if err != nil {
				return nil, out, err
			}
			result, err := asText(out)
			return result, out, err
		})
	}}
}

// asText writes a result as the SDK would, but leaves <, > and & legible.
func asText(out any) (*sdk.CallToolResult, error) {
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	err := enc.Encode(out)
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: strings.TrimSpace(b.String())}}}, err
}
