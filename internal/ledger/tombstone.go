package ledger

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

// opening stands in for the previous message's fingerprint at the start of a conversation.
const opening = "0"

// madeID is the id of a message that came without one. It depends on the message
// and on its time or, if it has none, on the fingerprint of the message before.
// So it is the same when the conversation is sent again.
func madeID(m storage.Message, previous string) string {
	if !m.SaidAt.IsZero() {
		previous = m.SaidAt.UTC().Format(time.RFC3339Nano)
	}
	return "m" + string(graph.NewID(previous, m.Role, m.Speaker, m.Text)[:16])
}

// numberedID matches a made id that was taken, and so got a position appended.
var numberedID = regexp.MustCompile(`^m[0-9a-f]{16}-\d+$`)

// withMadeID returns m as it would be named had it come with no id and no time.
func withMadeID(m storage.Message, previous string) storage.Message {
	m.SaidAt = time.Time{}
	m.Message = madeID(m, previous)
	return m
}

// tombstone marks a message as forgotten. It covers the text as well as the id,
// so other text under that id is a new message. The tombstones of format 1 are
// bare keys.
func tombstone(m storage.Message) graph.ID { return graph.NewID("forgotten", string(m.Key()), m.Text) }

// replacedMark marks a text that an edit has replaced. Should the message be
// forgotten, a log that holds both versions does not bring back the earlier.
func replacedMark(m storage.Message) graph.ID {
	return graph.NewID("replaced", string(m.Key()), m.Text)
}

// bury leaves the tombstones of stored messages, before they are deleted.
func bury(ctx context.Context, tx storage.Tx, messages []storage.Message) error {
	marks, err := tombstones(ctx, tx, messages)
	if err != nil {
		return err
	}
	return tx.PutTombstones(ctx, marks)
}

// LiftTombstones removes the tombstones of messages that are stored again, but
// for those in keep: two equal messages can share one.
func LiftTombstones(ctx context.Context, tx storage.Tx, messages []storage.Message, keep map[graph.ID]bool) error {
	marks, err := tombstones(ctx, tx, messages)
	if err != nil {
		return err
	}
	return tx.DeleteTombstones(ctx, slices.DeleteFunc(marks, func(id graph.ID) bool { return keep[id] }))
}

// tombstones returns one for each id under which a stored message could come again.
func tombstones(ctx context.Context, r storage.Reader, messages []storage.Message) ([]graph.ID, error) {
	var spans []storage.Span
	marks := map[graph.ID]bool{}
	for _, m := range slices.SortedFunc(slices.Values(messages), func(a, b storage.Message) int {
		return cmp.Or(cmp.Compare(a.Conversation, b.Conversation), cmp.Compare(a.Position, b.Position))
	}) {
		from := max(0, m.Position-promptRun)
		if last := len(spans) - 1; last < 0 || spans[last].Conversation != m.Conversation || spans[last].To < from {
			spans = append(spans, storage.Span{Conversation: m.Conversation, From: from})
		}
		spans[len(spans)-1].To = m.Position + 1
		if marks[tombstone(m)] = true; numberedID.MatchString(m.Message) {
			m.Message, _, _ = strings.Cut(m.Message, "-")
			marks[tombstone(m)] = true
		}
	}
	around, err := r.Spans(ctx, spans)
	var previous string // empty where the message before is gone
	for i, m := range around {
		if m.Position == 0 {
			previous = opening
		} else if i == 0 || around[i-1].Conversation != m.Conversation || around[i-1].Position != m.Position-1 {
			previous = ""
		}
		if previous != "" && marks[tombstone(m)] {
			marks[tombstone(withMadeID(m, previous))] = true
		}
		if !isSystem(m) {
			previous = fingerprint(m)
		}
	}
	return slices.Sorted(maps.Keys(marks)), err
}

// forgottenInTranscript reports which messages of a whole conversation, which
// have their made ids, have been forgotten.
func forgottenInTranscript(ctx context.Context, r storage.Reader, sent []storage.Message) ([]bool, error) {
	marks := make([][]graph.ID, len(sent))
	previous := opening
	for i, m := range sent {
		// Format 1 made an id from the message before or from the position, and never from the time.
		marks[i] = []graph.ID{tombstone(m), withMadeID(m, previous).Key(), withMadeID(m, strconv.Itoa(i)).Key()}
		if !isSystem(m) {
			previous = fingerprint(m)
		}
	}
	return anyTombstoned(ctx, r, marks)
}

// anyTombstoned reports, for each list of marks, whether the space holds one of them.
func anyTombstoned(ctx context.Context, r storage.Reader, marks [][]graph.ID) ([]bool, error) {
	held, err := r.Tombstoned(ctx, slices.Concat(marks...))
	isHeld, found := setOf(held), make([]bool, len(marks))
	for i := range marks {
		found[i] = slices.ContainsFunc(marks[i], func(id graph.ID) bool { return isHeld[id] })
	}
	return found, err
}
