package ledger

import (
	"cmp"
	"context"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

// turn is a place in a conversation: a stored message, or the gap of a forgotten one.
type turn struct {
	Gap
	stored *storage.Message // nil for a gap
}

func isSystem(m storage.Message) bool { return m.Role == graph.RoleSystem }

// matchTranscript recognises a conversation that is sent again without ids:
// members, the batch's messages of c, that repeat two or more of its turns from
// its start. What they repeat is not new, and what was forgotten of it stays so,
// unless it is to be restored: then it only gets back its id.
func (b *batch) matchTranscript(ctx context.Context, r storage.Reader, c storage.Conversation, members []int) error {
	if len(members) < 2 || slices.ContainsFunc(members, func(i int) bool { return b.messages[i].Message != "" }) {
		return nil
	}
	var sent []storage.Message
	for _, i := range members {
		sent = append(sent, b.messages[i])
	}
	turns, err := turnsIfOpenedBy(ctx, r, c, sent)
	if err != nil {
		return err
	}
	for n, t := range align(turns, sent) {
		switch i := members[n]; {
		case t.stored != nil:
			b.messages[i], b.verdicts[i] = *t.stored, isUnchanged
		case b.History && b.Restore:
			b.messages[i].Message = t.ID
		default:
			b.messages[i].Message, b.verdicts[i] = t.ID, isForgotten
		}
	}
	return nil
}

// turnsIfOpenedBy returns the turns of c in order, if sent opens as c does, with
// or without system prompts. A caller that sends each turn once, the usual case,
// costs short reads.
func turnsIfOpenedBy(ctx context.Context, r storage.Reader, c storage.Conversation, sent []storage.Message) ([]turn, error) {
	gaps, _, err := readRecord[[]Gap](ctx, r, gapsKind, gapsID(c.ID))
	if err != nil {
		return nil, err
	}
	upTo := func(position int) ([]turn, error) {
		messages, err := r.Spans(ctx, []storage.Span{{Conversation: c.ID, To: position}})
		var turns []turn
		for i, m := range messages {
			turns = append(turns, turn{gapOf(m), &messages[i]})
		}
		for _, gap := range gaps {
			turns = append(turns, turn{Gap: gap})
		}
		slices.SortFunc(turns, func(a, b turn) int { return cmp.Compare(a.Ordinal, b.Ordinal) })
		return turns, err
	}
	// The first messages can be no further in than the missing ones add up to.
	const systemPrompts = 8
	opening := c.Next - c.Messages + systemPrompts + 1
	start, err := upTo(opening)
	if err != nil || len(start) == 0 {
		return nil, err
	}
	first := max(0, slices.IndexFunc(sent, func(m storage.Message) bool { return !isSystem(m) }))
	if at, _ := newAligner(start).following(saying(sent[first])); at < 0 && start[0].Says != saying(sent[0]) {
		return nil, nil
	}
	if opening >= c.Next {
		return start, nil
	}
	return upTo(c.Next)
}
