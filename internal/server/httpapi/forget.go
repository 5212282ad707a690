package httpapi

import (
	"context"
	"time"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/server/access"
)

// ForgetParams are the parameters of every route that forgets.
type ForgetParams struct {
	DryRun bool `query:"dry_run" doc:"Count, and change nothing."`
}

type (
	forgetConversationParams struct {
		Conversation string `path:"conversation"`
		ForgetParams
	}
	forgetMessageParams struct {
		Conversation string `path:"conversation"`
		ID           string `path:"id"`
		ForgetParams
	}
	forgetEpisodeParams struct {
		ID string `path:"id"`
		ForgetParams
	}
	retentionRequest struct {
		Days *int `json:"days" required:"true" minimum:"0" doc:"Counted from when each message or episode was stored; 0 is for ever."`
	}
	forgetRequest struct {
		Before       time.Time `json:"before" doc:"What was said before this goes, or stored before it if the time of saying is unknown."`
		Conversation string    `json:"conversation,omitempty" doc:"Only in this conversation. Without it, older episodes go too."`
		DryRun       bool      `json:"dry_run,omitempty" doc:"Count, and change nothing."`
	}
)

func init() {
	at := func(id, line, summary string) route {
		const doc = "All that was derived from it goes too. Forgetting what is not there is no error, so the call can be repeated."
		return tagForget.route(id, line, summary, doc).needs(access.Forget).withoutTimeout()
	}
	handle(at("forget-space", "DELETE S", "Forget a space"),
		func(c *call, p *ForgetParams) (recollect.Forgotten, error) {
			return c.forget(c.ctx, recollect.Forget{All: true, DryRun: p.DryRun})
		})
	handle(at("forget-conversation", "DELETE S/conversations/{conversation}", "Forget a conversation"),
		func(c *call, p *forgetConversationParams) (recollect.Forgotten, error) {
			return c.forget(c.ctx, recollect.Forget{Conversation: p.Conversation, DryRun: p.DryRun})
		})
	handle(at("forget-message", "DELETE S/conversations/{conversation}/messages/{id}", "Forget a message"),
		func(c *call, p *forgetMessageParams) (recollect.Forgotten, error) {
			return c.forget(c.ctx, recollect.Forget{Conversation: p.Conversation, Message: p.ID, DryRun: p.DryRun})
		})
	handle(at("forget-episode", "DELETE S/episodes/{id}", "Forget an episode"),
		func(c *call, p *forgetEpisodeParams) (recollect.Forgotten, error) {
			return c.forget(c.ctx, recollect.Forget{Episode: p.ID, DryRun: p.DryRun})
		})
	handleJSON(tagForget.route("preview-forget", "POST S/forget/preview", "Show what forgetting would do",
		"Changes nothing, and names the notes that would be deleted and those that would be cut back.").needs(access.Forget),
		func(c *call, _ *none, f recollect.Forget) (recollect.ForgetPreview, error) {
			return c.space.PreviewForget(c.ctx, f)
		})
	handleJSON(at("forget-older", "POST S/forget", "Forget what is older than a time"),
		func(c *call, _ *none, f forgetRequest) (recollect.Forgotten, error) {
			if f.Before.IsZero() { // which would leave the whole conversation selected
				return recollect.Forgotten{}, invalid.Field("before", "is required, and must be later than the start of year 1")
			}
			return c.forget(c.ctx, recollect.Forget{Before: f.Before, Conversation: f.Conversation, DryRun: f.DryRun})
		})
	handle(tagForget.route("get-retention", "GET S/retention", "Read the retention period", ""),
		func(c *call, _ *none) (recollect.Retention, error) { return c.space.Retention(c.ctx) })
	handleJSON(tagForget.route("set-retention", "PUT S/retention", "Set the retention period",
		"What is older is forgotten at once, and the rest as it comes of age.").needs(access.Forget).withoutTimeout(),
		func(c *call, _ *none, req retentionRequest) (recollect.Retention, error) {
			if req.Days == nil {
				return recollect.Retention{}, invalid.Field("days", "is missing: give a number, or 0 for ever")
			}
			r := recollect.Retention{Days: *req.Days}
			err := c.space.SetRetention(c.ctx, r)
			c.audit("retention", err, "days", r.Days)
			return r, err
		})
}

func (c *call) mayForget() bool { return c.key.May(access.Forget, c.space.Name()) }

// forget serves all forgetting, MCP's too.
func (c *call) forget(ctx context.Context, f recollect.Forget) (recollect.Forgotten, error) {
	gone, err := c.space.Forget(ctx, f)
	if !f.DryRun {
		c.audit("forget", err, "whole_space", f.All, "messages", gone.Messages, "episodes", gone.Episodes)
	}
	return gone, err
}
