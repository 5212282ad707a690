package recollect

import (
	"cmp"
	"context"
	"strings"

	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/reconstruct"
)

// The types of the per-turn block. Package reconstruct documents their fields.
type (
	// Turn is a new message of a conversation. Only Message is required.
	Turn = reconstruct.Turn
	// Block is what an assistant should know before it answers a turn.
	Block = reconstruct.Block
)

// Context returns the block to put into the prompt for a turn: the standing
// instructions and constraints, and then what bears on the message, which may
// be nothing. It calls no chat model.
func (s *Space) Context(ctx context.Context, t Turn) (Block, error) {
	m := s.memory
	switch {
	case strings.TrimSpace(t.Message) == "":
		return Block{}, invalid.Field("message", "is empty")
	case t.MaxTokens < 0:
		return Block{}, invalid.Field("max_tokens", "must be positive")
	}
	limits := m.opts.Limits
	err := cmp.Or(checkLimit(t.Limit, maxEvidence), invalid.Text("message", t.Message, limits.MessageBytes), reconstruct.CheckFilter(Query{Filter: t.Filter}, limits.MetadataBytes))
	if err != nil {
		return Block{}, err
	}
	also, err := s.partsOfOthers(t.Also)
	if err != nil {
		return Block{}, err
	}
	if t.MaxTokens, t.Limit = cmp.Or(t.MaxTokens, 1500), cmp.Or(t.Limit, 24); t.Now.IsZero() {
		t.Now = m.now()
	}
	return reconstruct.Prepare(ctx, append([]reconstruct.Config{s.parts()}, also...), t)
}
