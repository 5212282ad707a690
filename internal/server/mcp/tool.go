package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// effect is what a tool does to the memory.
type effect int

const (
	reads effect = iota
	adds
	destroys
)

type tool struct {
	effect effect
	addTo  func(*sdk.Server, *client)
}

// tools are built on first use, so that other commands do not pay for their schemas.
var tools = sync.OnceValue(func() []tool {
	return []tool{
		define("remember", "Remember", adds, (*client).remember,
			"Store something for later conversations: a fact, preference, decision or event. Write it so that it makes sense by itself, "+
				"with names in place of pronouns. When something has changed, remember the new state: the old one need not be forgotten."),
		define("recall", "Recall", reads, (*client).recall,
			"Search long-term memory with a question in plain language. Start here for anything about the past or about the user. "+
				"Returns the evidence, best first, with who said it and when. Where two items disagree, the later one usually holds."),
		define("forget", "Forget", destroys, (*client).forget,
			"Permanently erase one message, one conversation or one episode, and all that was derived from it. Use it only when the user asks. "+
				"Find the ids with recall first: to erase a piece of evidence, forget each of its sources."),
		define("profile", "Profile of a subject", reads, (*client).profile,
			"List what currently holds of one person or thing, by aspect (home, work, ...). For an overview; use recall for a particular question."),
		define("list_tags", "List the tags of cues", reads, (*client).listTags,
			"See what is filed under some cues (names, things, places) without reading it: each path is a cue, a tag, a count and a span of days. "+
				"Use it when recall missed or you need everything on a subject, then read the promising paths with open_tag."),
		define("open_tag", "Open a tag", reads, (*client).openTag,
			"Read what is filed under a cue and a tag from list_tags, the latest first."),
		define("read_messages", "Read messages", reads, (*client).readMessages,
			"Read a conversation word for word, around a source of some evidence. Use it to see what a message replied to, or to read a clipped one in full."),
		define("timeline", "Timeline", reads, (*client).timeline,
			"List what happened or was said within some days, oldest first. For questions about a period rather than a subject."),
		define("record_episode", "Record an episode", adds, (*client).recordEpisode,
			"Store how you carried out a task, step by step, and how well it went, so that next_steps can guide later attempts. Failures are worth recording too."),
		define("next_steps", "Next steps", reads, (*client).nextSteps,
			"Find where recorded episodes stood as you stand now in a task, and see what was done next and whether it succeeded."),
	}
})

// define describes a tool whose arguments are an In, and whose result is an Out.
func define[In, Out any](name, title string, e effect, run func(*client, context.Context, In) (Out, error), description string) tool {
	spec := &sdk.Tool{
		Name: name, Title: title, Description: description, InputSchema: argumentsOf[In](),
		Annotations: &sdk.ToolAnnotations{
			Title: title, ReadOnlyHint: e == reads, DestructiveHint: new(e == destroys), IdempotentHint: e != adds, OpenWorldHint: new(false),
		},
	}
	return tool{effect: e, addTo: func(server *sdk.Server, c *client) {
		sdk.AddTool(server, spec, func(ctx context.Context, _ *sdk.CallToolRequest, in In) (_ *sdk.CallToolResult, out Out, err error) {
			ctx, cancel := context.WithTimeout(ctx, c.Timeout)
			defer cancel()
			defer context.AfterFunc(c.present, cancel)()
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

// argumentsOf returns the schema of a tool's arguments. An argument's name
// means the same in every tool, and so decides its constraints.
func argumentsOf[In any]() *jsonschema.Schema {
	schema, err := jsonschema.For[In](nil)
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
