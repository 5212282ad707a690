package ledger

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

// turn is a place in a conversation: a stored message, or the gap of a forgotten one.
type turn struct {
	Gap
	stored *storage.Message // nil for a gap
}

// optional reports whether a transcript may leave a turn out, and still repeat
// the conversation: a caller may have dropped what was forgotten, and a system
// prompt may change with every request.
func (t turn) optional() bool { return t.stored == nil || t.stored.Role == graph.RoleSystem }

// matchTranscript recognises a conversation that is sent again without ids:
// members, the batch's messages of c, that repeat two or more of its turns from
// its start. Only what follows the repetition is new, and what was forgotten of
// it stays so.
func (b *batch) matchTranscript(ctx context.Context, r storage.Reader, c storage.Conversation, members []int) error {
	if len(members) < 2 || slices.ContainsFunc(members, func(i int) bool { return b.keys[i] != "" }) {
		return nil
	}
	var sent []storage.Message
	for _, i := range members {
		sent = append(sent, b.messages[i])
	}
	turns, err := turnsIfOpenedBy(ctx, r, c, sent[:2])
	if err != nil {
		return err
	}
	matches, proof := align(turns, sent)
	if len(matches) == 0 {
		return nil
	}
	for n, i := range members {
		b.turns[i] = n
		switch t, repeated := matches[n]; {
		case !repeated || proof < 2:
		case t.stored != nil:
			b.messages[i], b.verdicts[i] = *t.stored, isUnchanged
		default:
			b.messages[i].Message, b.verdicts[i] = t.ID, isForgotten
		}
	}
	return nil
}

// turnsIfOpenedBy returns the turns of c in order, if one of its first is among
// opening. A caller that sends each turn once, the usual case, costs short reads.
func turnsIfOpenedBy(ctx context.Context, r storage.Reader, c storage.Conversation, opening []storage.Message) ([]turn, error) {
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
	const systemPrompts = 3
	start, err := upTo(c.Next - c.Messages + systemPrompts + 1)
	if err != nil || !slices.ContainsFunc(opening, func(m storage.Message) bool { return following(start, saying(m)) >= 0 }) {
		return nil, err
	}
	return upTo(c.Next)
}

// align returns the turns that sent repeats, by index, and how many of them
// prove that it is the same conversation.
//
// A reply that was generated again, or a question that was edited, leaves the
// old branch behind and puts the new one further on. There it is known by its
// id, which holds its place in the transcript that brought it.
func align(turns []turn, sent []storage.Message) (matches map[int]turn, proof int) {
	matches = map[int]turn{}
	sharedPrompt := false
	for n, m := range sent {
		id := madeID(m, n)
		brought := func(t turn) bool { return strings.HasPrefix(t.ID, id) }
		if m.Role == graph.RoleSystem {
			if len(turns) > 0 && turns[0].Says == saying(m) {
				matches[n], turns, sharedPrompt = turns[0], turns[1:], true
			} else if at := slices.IndexFunc(turns, brought); at >= 0 {
				matches[n] = turns[at]
			}
			continue
		}
		at := following(turns, saying(m))
		if at < 0 && len(matches) > 0 {
			at = slices.IndexFunc(turns, brought)
		} else if sharedPrompt && proof == 0 {
			proof++ // only for the chat that opened the conversation: others share its prompt
		}
		if at < 0 {
			break
		}
		matches[n], turns, proof = turns[at], turns[at+1:], proof+1
	}
	return matches, proof
}

// following returns the index of the turn that says something, if only optional
// ones come before it, and else -1.
func following(turns []turn, says graph.ID) int {
	at := slices.IndexFunc(turns, func(t turn) bool { return t.Says == says || !t.optional() })
	if at < 0 || turns[at].Says != says {
		return -1
	}
	return at
}
