package ledger

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

// refile replaces the passages among dependents by those of messages, which are
// what remains of the messages that they rest on. A passage whose text is
// unchanged keeps its group.
func (l Ledger) refile(ctx context.Context, tx storage.Tx, messages []storage.Message, dependents []storage.Content) error {
	groups, err := ReadGroups(ctx, tx)
	if err != nil {
		return err
	}
	stored, gone := map[graph.ID]storage.Content{}, map[graph.ID]bool{}
	for _, c := range dependents {
		if !isNote(c) {
			stored[c.ID], gone[c.ID] = c, true
		}
	}
	var changed []storage.Content
	for _, c := range l.passages(messages) {
		delete(gone, c.ID)
		if tags := stored[c.ID].Tags; len(tags) > 0 {
			c.Tags = groups.tags(tags[0].ID)
		}
		if !sameContent(c, stored[c.ID]) {
			changed = append(changed, c)
		}
	}
	if err := tx.PutContents(ctx, changed); err != nil {
		return err
	}
	if err := tx.DeleteContents(ctx, slices.Sorted(maps.Keys(gone))); err != nil {
		return err
	}
	return l.dissolve(ctx, tx, groups, gone)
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
