package ledger

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger/passage"
	"github.com/recollect/recollect/internal/storage"
)

// stretchOf returns the run of messages that is distilled locally together with m.
func stretchOf(m storage.Message) storage.Span {
	from := m.Position - m.Position%passage.Stretch
	return storage.Span{Conversation: m.Conversation, From: from, To: from + passage.Stretch}
}

// byStretch groups messages, keeping their order.
func byStretch(messages []storage.Message) (spans []storage.Span, members map[storage.Span][]storage.Message) {
	members = map[storage.Span][]storage.Message{}
	for _, m := range messages {
		span := stretchOf(m)
		if members[span] == nil {
			spans = append(spans, span)
		}
		members[span] = append(members[span], m)
	}
	return spans, members
}

// putPassages derives the passages of whole stretches, each made of earlier
// messages and then fresh ones. It stores those that are not stored as they
// are, and returns the IDs of all.
func putPassages(ctx context.Context, tx storage.Tx, earlier, fresh []storage.Message) (map[graph.ID]bool, error) {
	spans, members := byStretch(slices.Concat(earlier, fresh))
	known := map[graph.Source]bool{}
	for _, m := range earlier {
		known[m.Source] = true
	}
	var derived []storage.Content
	for _, span := range spans {
		derived = append(derived, passage.Derive(members[span])...)
	}
	ids := make(map[graph.ID]bool, len(derived))
	var maybeStored []graph.ID
	for _, c := range derived {
		ids[c.ID] = true
		if known[c.Sources[0]] {
			maybeStored = append(maybeStored, c.ID)
		}
	}
	stored, err := contentsByID(ctx, tx, maybeStored)
	if err != nil {
		return nil, err
	}
	return ids, tx.PutContents(ctx, slices.DeleteFunc(derived, func(c storage.Content) bool { return sameContent(c, stored[c.ID]) }))
}

// refile derives again the stretches of the changed messages, without those
// that are going, and deletes the passages among dependents that are left over.
func refile(ctx context.Context, tx storage.Tx, changed []storage.Message, going map[graph.ID]bool, dependents []storage.Content) error {
	spans, _ := byStretch(changed)
	messages, err := tx.Spans(ctx, spans)
	if err != nil {
		return err
	}
	kept, err := putPassages(ctx, tx, slices.DeleteFunc(messages, func(m storage.Message) bool { return going[m.Key()] }), nil)
	if err != nil {
		return err
	}
	var left []graph.ID
	for _, c := range dependents {
		if !isNote(c) && !kept[c.ID] {
			left = append(left, c.ID)
		}
	}
	return tx.DeleteContents(ctx, left)
}

// isNote tells what rests on statements from what the local distiller made.
func isNote(c storage.Content) bool { return len(c.History) > 0 }

func contentsByID(ctx context.Context, r storage.Reader, ids []graph.ID) (map[graph.ID]storage.Content, error) {
	contents, err := r.Contents(ctx, ids)
	found := make(map[graph.ID]storage.Content, len(contents))
	for _, c := range contents {
		found[c.ID] = c
	}
	return found, err
}

func sameContent(a, b storage.Content) bool {
	return a.ID == b.ID && a.Kind == b.Kind && sameWords(a, b) && a.Role == b.Role && a.Speaker == b.Speaker &&
		sameTime(a.SaidAt, b.SaidAt) && a.Happened == b.Happened && a.Generation == b.Generation &&
		slices.Equal(a.Sources, b.Sources) && slices.Equal(a.Influences, b.Influences) &&
		a.Slot == b.Slot && a.SupersededBy == b.SupersededBy && a.Retracted == b.Retracted &&
		a.Status == b.Status && a.Until == b.Until && a.Standing == b.Standing && slices.Equal(a.Contradicts, b.Contradicts) &&
		bytes.Equal(a.History, b.History) && bytes.Equal(a.Entry, b.Entry) && a.VectorOf == b.VectorOf
}

// sameWords reports whether a prompt could take no word from a that b lacks.
func sameWords(a, b storage.Content) bool {
	return a.Text == b.Text && a.Context == b.Context && a.Subject == b.Subject && a.Attribute == b.Attribute &&
		slices.Equal(a.Tags, b.Tags) && slices.Equal(a.Cues, b.Cues)
}

func sameTime(a, b time.Time) bool {
	_, offsetA := a.Zone()
	_, offsetB := b.Zone()
	return a.Equal(b) && offsetA == offsetB
}
