package ledger

import (
	"context"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

// matchTranscript recognises a conversation that is sent again without ids:
// members, the batch's messages of c, that repeat two or more stored messages
// from its start. Only what follows the repetition is new.
func (b *batch) matchTranscript(ctx context.Context, r storage.Reader, c storage.Conversation, members []int) error {
	if len(members) < 2 || slices.ContainsFunc(members, func(i int) bool { return b.keys[i] != "" }) {
		return nil
	}
	var sent []storage.Message
	for _, i := range members {
		sent = append(sent, b.messages[i])
	}
	gaps, err := forgottenAmong(ctx, r, c, sent)
	if err != nil {
		return err
	}
	kept, matches, err := b.alignAround(ctx, r, c, members, gaps)
	if err == nil && len(matches) == 0 && gaps[0] { // the opening may have been stored twice
		delete(gaps, 0)
		kept, matches, err = b.alignAround(ctx, r, c, members, gaps)
	}
	if err != nil || len(matches) == 0 {
		return err
	}
	// Positions drift from the transcript's own count, by which a later one finds what was forgotten.
	for n, i := range members {
		b.turns[i] = n
	}
	if len(matches)+len(gaps) < 2 {
		return nil
	}
	for n, m := range matches {
		b.messages[kept[n]], b.verdicts[kept[n]] = m, isUnchanged
	}
	// A transcript that is sent again does not undo the forgetting of a part of it.
	for n, i := range members {
		if gaps[n] {
			b.messages[i].Message, b.verdicts[i] = madeID(sent[n], n), isForgotten
		}
	}
	return nil
}

// alignAround returns the members that are not in a gap, and the stored
// messages that the first of those repeat.
func (b *batch) alignAround(ctx context.Context, r storage.Reader, c storage.Conversation, members []int, gaps map[int]bool) (kept []int, matches []storage.Message, err error) {
	for n, i := range members {
		if !gaps[n] {
			kept = append(kept, i)
		}
	}
	if len(kept) == 0 {
		return nil, nil, nil
	}
	stored, err := storedIfOpenedBy(ctx, r, c, b.messages[kept[0]])
	return kept, align(stored, kept, b.messages), err
}

// singledOut returns the key of a second tombstone, for a message without an id
// of the caller's that was forgotten by itself. Past the end of a conversation,
// a tombstone alone may be left from an earlier conversation of the same name.
func singledOut(key graph.ID) graph.ID { return graph.NewID("singled out", string(key)) }

// forgottenAmong returns the indexes at which c once held what is sent now.
func forgottenAmong(ctx context.Context, r storage.Reader, c storage.Conversation, sent []storage.Message) (map[int]bool, error) {
	var keys, beyond []graph.ID
	for n, m := range sent {
		m.Message = madeID(m, n)
		if keys = append(keys, m.Key()); n >= c.Next {
			beyond = append(beyond, singledOut(keys[n]))
		}
	}
	found, err := r.Tombstoned(ctx, slices.Concat(keys, beyond))
	buried, gaps := setOf(found), map[int]bool{}
	for n, key := range keys {
		if buried[key] && (n < c.Next || buried[singledOut(key)]) {
			gaps[n] = true
		}
	}
	return gaps, err
}

// storedIfOpenedBy returns the messages of c if the first is like opening. A
// caller that sends each turn once, the usual case, costs one short read.
func storedIfOpenedBy(ctx context.Context, r storage.Reader, c storage.Conversation, opening storage.Message) ([]storage.Message, error) {
	// The first message can be no further in than the gaps add up to.
	start, err := r.Spans(ctx, []storage.Span{{Conversation: c.ID, To: c.Next - c.Messages + 1}})
	if err != nil || len(start) == 0 || !repeats(start[0], opening) {
		return nil, err
	}
	return r.Spans(ctx, []storage.Span{{Conversation: c.ID, To: c.Next}})
}

// align returns the stored messages that the first of sent repeat, in order.
// The first two open the conversation. After them stored messages may be
// skipped, since a reply that was generated again leaves the old one behind.
func align(stored []storage.Message, sent []int, messages []storage.Message) (matches []storage.Message) {
	for _, i := range sent {
		at := slices.IndexFunc(stored, func(m storage.Message) bool {
			// The opening is stored twice if it first came alone.
			return repeats(m, messages[i]) || len(matches) == 1 && !repeats(m, matches[0])
		})
		if at < 0 || !repeats(stored[at], messages[i]) {
			break
		}
		matches, stored = append(matches, stored[at]), stored[at+1:]
	}
	return matches
}

func repeats(a, b storage.Message) bool {
	return a.Text == b.Text && a.Role == b.Role && a.Speaker == b.Speaker
}
