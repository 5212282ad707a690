package httpapi

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
	"github.com/tidwall/gjson"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/ingest/formats"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/server/access"
)

type contextRequest struct {
	recollect.Turn
	Recent []recentTurn `json:"recent,omitempty" doc:"The turns before it, oldest first, as texts or as messages. They say what 'that one' is, and are not recalled again."`
}

// recentTurn is a text, or a message in any shape that can be added.
type recentTurn struct{ json.RawMessage }

func (recentTurn) Schema(r huma.Registry) *huma.Schema {
	return &huma.Schema{AnyOf: []*huma.Schema{{Type: huma.TypeString}, r.Schema(reflect.TypeFor[newMessage](), true, "")}}
}

func init() {
	handleJSON(tagRecall.route("get-context", "POST S/context", "Get the block for a turn",
		"What to put into the prompt before answering a message: the standing instructions and constraints, "+
			"and then what bears on the message, which may be nothing. No chat model is called.").needs(access.Read), getContext)
}

func getContext(c *call, _ *none, req contextRequest) (recollect.Block, error) {
	if err := c.mayRead(req.Also); err != nil {
		return recollect.Block{}, err
	}
	for i, turn := range req.Recent {
		if value := gjson.ParseBytes(turn.RawMessage); value.Type == gjson.String {
			req.Turn.Recent = append(req.Turn.Recent, value.Str)
			continue
		}
		_, messages, err := formats.ParseMessage(turn.RawMessage)
		if err != nil {
			return recollect.Block{}, invalid.Field(fmt.Sprintf("recent[%d]", i), "is neither a text nor a message: %v", err)
		}
		for _, m := range messages {
			req.Turn.Recent = append(req.Turn.Recent, m.Text)
		}
	}
	return c.space.Context(c.ctx, req.Turn)
}
