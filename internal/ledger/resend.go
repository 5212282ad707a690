package ledger

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

const (
	// retryWindow is how long after a lone exchange the same again, with
	// nothing else to tell them apart, is taken for a retry.
	retryWindow = time.Hour
	// promptRun is how many system prompts in a row are looked past.
	promptRun = 8
)

// fingerprint is equal for messages in which the same speaker says the same.
func fingerprint(m storage.Message) string {
	return string(graph.NewID("says", m.Role, m.Speaker, m.Text))
}

func isSystem(m storage.Message) bool { return m.Role == graph.RoleSystem }

// repeats reports whether a message that is sent could be the stored one.
func repeats(sent, stored storage.Message) bool {
	return sent.Text == stored.Text && sent.Role == stored.Role && sent.Speaker == stored.Speaker &&
		(sent.SaidAt.IsZero() || sent.SaidAt.Equal(stored.SaidAt))
}

// resend is a request that lacks ids, laid beside its stored conversation.
type resend struct {
	sent      []storage.Message // with the ids that they have if they start the conversation
	named     []bool            // for each of sent: it came with its id
	forgotten []bool            // for each of sent
	stored    []storage.Message // by position

	matches map[int]storage.Message // by index in sent
	known   int                     // how many of its first messages are stored or forgotten, system prompts aside
	hasTail bool                    // others follow those
	covers  bool                    // those reach the conversation's last message
}

// matchResend recognises a conversation that is sent again from its start, and settles
// the messages without ids that are stored already or have been forgotten. Some may
// have ids, as a provider's replies do. members are the batch's messages of the conversation.
func (b *batch) matchResend(ctx context.Context, r storage.Reader, c storage.Conversation, members []int) (err error) {
	// A lone message without a time may as well be said anew.
	lone := len(members) == 1 && b.messages[members[0]].SaidAt.IsZero()
	if lone || !slices.ContainsFunc(members, func(i int) bool { return b.messages[i].Message == "" }) {
		return nil
	}
	var re resend
	previous := opening
	for _, i := range members {
		m := b.messages[i]
		re.named = append(re.named, m.Message != "")
		m.Message = cmp.Or(m.Message, madeID(m, previous))
		if re.sent = append(re.sent, m); !isSystem(m) {
			previous = fingerprint(m)
		}
	}
	if re.forgotten, err = forgottenInTranscript(ctx, r, re.sent); err != nil {
		return err
	}
	// Most callers send each turn once. For them, reading the first messages settles it.
	start := c.Next - c.Messages + promptRun + 1
	if err := re.match(ctx, r, storage.Span{Conversation: c.ID, To: start}); err != nil || re.known == 0 {
		return err
	}
	if start < c.Next {
		if err := re.match(ctx, r, storage.Span{Conversation: c.ID, To: c.Next}); err != nil {
			return err
		}
	}
	if !re.isRepeat(b.AddOptions, b.now) {
		return nil
	}
	for n, i := range members {
		if re.named[n] {
			continue
		}
		if stored, ok := re.matches[n]; ok {
			b.messages[i], b.verdicts[i] = stored, isUnchanged
		} else if re.forgotten[n] && !b.Restore {
			b.messages[i], b.verdicts[i] = re.sent[n], isForgotten
		}
	}
	return nil
}

// match follows the stored messages of span from the start, for as long as the
// request does. System prompts come, go and change, so their place means nothing.
func (re *resend) match(ctx context.Context, r storage.Reader, span storage.Span) (err error) {
	if re.stored, err = r.Spans(ctx, []storage.Span{span}); err != nil {
		return err
	}
	var turns []storage.Message
	prompts := map[string][]storage.Message{} // by fingerprint
	byID := map[string][]int{}                // indexes in turns
	for _, m := range re.stored {
		if isSystem(m) {
			prompts[fingerprint(m)] = append(prompts[fingerprint(m)], m)
			continue
		}
		id := m.Message
		if numberedID.MatchString(id) {
			id, _, _ = strings.Cut(id, "-")
		}
		byID[id], turns = append(byID[id], len(turns)), append(turns, m)
	}
	re.matches, re.known, re.hasTail, re.covers = map[int]storage.Message{}, 0, false, len(turns) == 0
	used, next := make([]bool, len(turns)), 0
	for n, m := range re.sent {
		if isSystem(m) {
			if same := prompts[fingerprint(m)]; len(same) > 0 && repeats(m, same[0]) {
				re.matches[n], prompts[fingerprint(m)] = same[0], same[1:]
			}
			continue
		}
		// A reply that was generated again, or an edited question, is stored behind
		// the branch that it replaced. Its id says which message it follows.
		candidates := []int{next}
		if re.known > 0 {
			candidates = append(candidates, byID[m.Message]...)
		}
		found := slices.IndexFunc(candidates, func(at int) bool {
			return at < len(turns) && !used[at] && repeats(m, turns[at]) && (!re.named[n] || m.Message == turns[at].Message)
		})
		if re.hasTail = re.hasTail || found < 0 && !re.forgotten[n]; re.hasTail {
			continue
		}
		if re.known++; found >= 0 {
			at := candidates[found]
			re.matches[n], used[at], next = turns[at], true, at+1
			re.covers = re.covers || next == len(turns)
		}
	}
	return nil
}

// isRepeat tells a resend from a new exchange that happens to open as the
// conversation did. In doubt it is new: to store a message twice loses nothing.
func (re *resend) isRepeat(o AddOptions, now time.Time) bool {
	var turns, questions int
	var timed bool
	for _, m := range re.sent {
		if !isSystem(m) {
			turns, timed = turns+1, timed || !m.SaidAt.IsZero()
		}
		if m.Role == graph.RoleUser {
			questions++
		}
	}
	switch {
	case re.known >= 2 && (timed || turns > 2 && questions > 1), re.covers && re.hasTail:
		return true
	case !re.covers:
		return false
	}
	// The request is one exchange without times, and all that the conversation holds.
	return slices.Contains(re.forgotten, true) ||
		o.IdempotencyKey == "" && (o.History || now.Sub(re.stored[len(re.stored)-1].StoredAt) < retryWindow)
}
