package httpapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/tidwall/gjson"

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
	Restore      bool         `json:"restore,omitempty" doc:"Store messages again that were forgotten. Without it they stay forgotten."`
	ExpiresAt    time.Time    `json:"expires_at,omitzero" doc:"When the messages that name no such time are to be forgotten."`
	Messages     []rawMessage `json:"messages" minItems:"1"`
}

// rawMessage is a message as it was sent, for the reader that files use too.
type rawMessage struct{ json.RawMessage }

// newMessage documents the usual fields of a rawMessage.
type newMessage struct {
	recollect.Message
	Content content `json:"content,omitempty" doc:"Text, or a list of OpenAI or Anthropic parts. Required, unless the message only calls a tool."`
	Name    string  `json:"name,omitempty" doc:"Stands in for speaker, as in OpenAI's messages."`
}

func (rawMessage) Schema(r huma.Registry) *huma.Schema {
	return r.Schema(reflect.TypeFor[newMessage](), true, "")
}

type content struct{}

func (content) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{AnyOf: []*huma.Schema{{Type: huma.TypeString}, {Type: huma.TypeArray, Items: &huma.Schema{}}, {Type: "null"}}}
}

type addReply struct {
	recollect.Added
	Skipped      int                    `json:"skipped,omitempty" doc:"Tool calls and pictures that had no text. Their ids are empty."`
	Distillation recollect.Distillation `json:"distillation"`
}

func init() {
	handleJSON(tagRemember.route("add-messages", "POST S/messages", "Add messages",
		"Stores all of the messages or none. Once the reply has come they are durable and can be recalled. "+
			"Without ids, a request that repeats the stored conversation from its start adds only its new tail."), addMessages)
}

func addMessages(c *call, p *addParams, req addRequest) (reply addReply, err error) {
	if len(req.Messages) == 0 {
		return reply, invalid.Field("messages", "is empty")
	}
	// One message as sent may hold none or several, such as tool results before the user's words.
	var messages []recollect.Message
	var sentAt []int
	for i, raw := range req.Messages {
		conversation, parts, err := formats.ParseMessage(raw.RawMessage)
		if max(len(req.Messages), len(messages)+len(parts)) > c.cfg.MaxMessages {
			return reply, fieldProblem(http.StatusRequestEntityTooLarge, "messages",
				"are past the limit of %d in a request: send them in several, or as a history file", c.cfg.MaxMessages)
		}
		if err != nil {
			return reply, inMessage(i, err)
		}
		// A session_id or the like does not overrule the request.
		conversation = cmp.Or(gjson.GetBytes(raw.RawMessage, "conversation").Str, req.Conversation, conversation)
		if len(parts) == 0 {
			reply.Skipped++
		}
		for _, m := range parts {
			sentAt = append(sentAt, i)
			messages = append(messages, recollect.Message{
				ID: m.ID, Conversation: conversation, Role: m.Role, Speaker: m.Speaker, Content: m.Text, Time: m.Time, Metadata: m.Metadata,
				ExpiresAt: cmp.Or(m.ExpiresAt, req.ExpiresAt),
			})
		}
	}
	reply.Added, err = c.space.Add(c.ctx, messages, recollect.AddOptions{
		IdempotencyKey: p.IdempotencyKey, Restore: req.Restore, NoForget: !c.mayForget(),
	})
	if refusal, ok := errors.AsType[*recollect.InputError](err); ok {
		var i int
		if n, _ := fmt.Sscanf(refusal.Field, "messages[%d].%s", &i, &refusal.Field); n == 2 {
			err = inMessage(sentAt[i], err)
		}
	}
	if err != nil {
		return reply, err
	}
	ids := make([]string, len(req.Messages))
	for i, id := range reply.IDs {
		ids[sentAt[i]] = id
	}
	reply.IDs, reply.Distillation = ids, c.distillation(req.Wait)
	return reply, nil
}

// inMessage makes the refusal of a field name its message in the request.
func inMessage(i int, err error) error {
	if refusal, ok := errors.AsType[*recollect.InputError](err); ok {
		refusal.Field = fmt.Sprintf("messages[%d].%s", i, refusal.Field)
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
