package httpapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/ingest/formats"
	"github.com/recollect/recollect/internal/invalid"
)

type addParams struct {
	IdempotencyKey string `header:"Idempotency-Key" maxLength:"1024" doc:"Makes any retry safe for seven days. The same key with other messages is a conflict."`
}

type addRequest struct {
	Conversation string       `json:"conversation,omitempty" doc:"Of the messages that name none; default if empty."`
	Wait         bool         `json:"wait,omitempty" doc:"Reply only once embedding and distillation have ended, or the server's wait has timed out."`
	Messages     []newMessage `json:"messages" minItems:"1"`
}

type newMessage struct {
	ID           string         `json:"id,omitempty" doc:"Unique in the conversation. The same id with the same text changes nothing, and with another text it is an edit."`
	Conversation string         `json:"conversation,omitempty" doc:"Overrides the request's."`
	Role         string         `json:"role,omitempty" doc:"user (the default), assistant, system or tool."`
	Speaker      string         `json:"speaker,omitempty"`
	Name         string         `json:"name,omitempty" doc:"Stands in for speaker, as in OpenAI's messages."`
	Time         time.Time      `json:"time,omitzero" doc:"When it was said, best with the speaker's offset. By default the time of arrival."`
	Content      content        `json:"content,omitempty" doc:"Text, or a list of OpenAI-style parts. Required, unless the message calls a tool or answers one."`
	Metadata     map[string]any `json:"metadata,omitempty" doc:"Can be filtered by, and means nothing else."`
	ToolCalls    any            `json:"tool_calls,omitempty" doc:"Not stored. A message with this and no text is passed over."`
	FunctionCall any            `json:"function_call,omitempty" doc:"Like tool_calls."`
	ToolCallID   any            `json:"tool_call_id,omitempty" doc:"Like tool_calls."`
}

// content is a string or a list of parts, as it was sent.
type content struct{ json.RawMessage }

func (content) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{AnyOf: []*huma.Schema{{Type: huma.TypeString}, {Type: huma.TypeArray, Items: &huma.Schema{}}, {Type: "null"}}}
}

// textless reports whether a message without text is an ordinary part of a
// transcript, such as a tool call or a picture, and not a mistake.
func (m newMessage) textless() bool {
	raw := m.Content.RawMessage
	hasParts := bytes.HasPrefix(raw, []byte("[")) && bytes.Contains(raw, []byte(`"type"`))
	return hasParts || m.ToolCalls != nil || m.FunctionCall != nil || m.ToolCallID != nil
}

type addReply struct {
	Stored       int                    `json:"stored" doc:"New or edited."`
	Unchanged    int                    `json:"unchanged"`
	Forgotten    int                    `json:"forgotten,omitempty" doc:"Passed over, since they repeat messages of this conversation that were forgotten."`
	Skipped      int                    `json:"skipped,omitempty" doc:"Tool calls and pictures that had no text."`
	IDs          []string               `json:"ids" doc:"One for each message sent; empty for one that was skipped."`
	Distillation recollect.Distillation `json:"distillation"`
}

func init() {
	handleJSON(tagRemember.route("add-messages", "POST S/messages", "Add messages",
		"Stores all of the messages or none. Once the reply has come they are durable and can be recalled. "+
			"Without ids, a request that repeats the stored conversation from its start adds only its new tail."), addMessages)
}

func addMessages(c *call, p *addParams, req addRequest) (addReply, error) {
	messages, places, err := req.messages()
	if err != nil {
		return addReply{}, err
	}
	added, err := c.space.Add(c.ctx, messages, recollect.AddOptions{IdempotencyKey: p.IdempotencyKey})
	if err != nil {
		return addReply{}, renumber(err, places)
	}
	ids := make([]string, len(req.Messages))
	for i, id := range added.IDs {
		ids[places[i]] = id
	}
	return addReply{
		Stored: added.Stored, Unchanged: added.Unchanged, Forgotten: added.Forgotten, Skipped: len(req.Messages) - len(messages),
		IDs: ids, Distillation: c.distillation(req.Wait),
	}, nil
}

// messages returns those to store, and the place of each in the request.
func (req addRequest) messages() (messages []recollect.Message, places []int, err error) {
	if len(req.Messages) == 0 {
		return nil, nil, invalid.Field("messages", "is empty")
	}
	for i, m := range req.Messages {
		var text string
		if raw := m.Content.RawMessage; len(raw) > 0 {
			if text, err = formats.ContentText(raw); err != nil || !strings.ContainsRune(`"[n`, rune(raw[0])) {
				return nil, nil, invalid.Field(fmt.Sprintf("messages[%d].content", i), "must be a string or a list of parts")
			}
		}
		if strings.TrimSpace(text) == "" && m.textless() {
			continue
		}
		places = append(places, i)
		messages = append(messages, recollect.Message{
			ID: m.ID, Conversation: cmp.Or(m.Conversation, req.Conversation), Role: m.Role, Speaker: cmp.Or(m.Speaker, m.Name),
			Content: text, Time: m.Time, Metadata: m.Metadata,
		})
	}
	return messages, places, nil
}

// renumber makes a refusal name a message by its place in the request.
func renumber(err error, places []int) error {
	if refusal, ok := errors.AsType[*recollect.InputError](err); ok {
		var i int
		if n, _ := fmt.Sscanf(refusal.Field, "messages[%d]", &i); n == 1 && i < len(places) {
			_, rest, _ := strings.Cut(refusal.Field, "]")
			refusal.Field = fmt.Sprintf("messages[%d]%s", places[i], rest)
		}
	}
	return err
}

// distillation reports on a space's background work after a write. The write
// is durable by now, so a failure here must not fail the request.
func (c *call) distillation(wait bool) recollect.Distillation {
	ctx, ask := c.ctx, c.space.Distillation
	if wait {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.cfg.WaitTimeout)
		defer cancel()
		defer context.AfterFunc(c.waits, cancel)()
		ask = c.space.Wait
	}
	state, err := ask(ctx)
	if err != nil {
		if ctx.Err() == nil {
			traceOf(ctx).cause = err
		}
		return recollect.Distillation{State: recollect.DistillationPending}
	}
	return state
}
