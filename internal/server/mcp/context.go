package mcp

import (
	"context"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/server/access"
)

func init() {
	define("context", "Context for a turn", access.Read, (*client).turnContext,
		"Call this with the user's new message before you act on it. Returns their standing instructions and constraints, "+
			"and whatever else in memory bears on the message, which may be nothing.")
}

type contextArgs struct {
	Message   string   `json:"message" jsonschema:"What the user has just said."`
	Recent    []string `json:"recent,omitempty" jsonschema:"The last turn or two before it, oldest first, if the message refers to them."`
	MaxTokens int      `json:"max_tokens,omitempty" jsonschema:"The size of the result; 1,500 by default."`
}

type turnBlock struct {
	Context  string   `json:"context"`
	LeftOut  int      `json:"left_out,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

func (c *client) turnContext(ctx context.Context, in contextArgs) (turnBlock, error) {
	const mostTokens = 6000
	block, err := c.space.Context(ctx, recollect.Turn{Message: in.Message, Recent: in.Recent, MaxTokens: min(in.MaxTokens, mostTokens), Also: c.Also})
	return turnBlock{block.Context, block.LeftOut, block.Warnings}, err
}
