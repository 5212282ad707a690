package ledger

import (
	"context"
	"errors"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger/notes"
	"github.com/recollect/recollect/internal/storage"
)

var errRollBack = errors.New("roll back")

// PreviewForget returns the notes that forgetting some messages would delete,
// and those that would lose a part of their history or of their sources. It
// forgets them in a transaction that it rolls back, so the two cannot disagree.
func (l Ledger) PreviewForget(ctx context.Context, sp storage.Space, s Selection) (deleted, trimmed []storage.Content, err error) {
	var before, after []storage.Content
	err = sp.Update(ctx, func(tx storage.Tx) (err error) {
		if before, err = allNotes(ctx, tx); err != nil {
			return err
		}
		err = s.eachMessagePage(ctx, tx, func(messages []storage.Message) error {
			messages = slices.DeleteFunc(messages, func(m storage.Message) bool { return !s.covers(m.SaidAt, m.StoredAt) })
			_, err := l.forgetMessages(ctx, tx, &State{}, keysOf(messages))
			return err
		})
		if err != nil {
			return err
		}
		if after, err = allNotes(ctx, tx); err != nil {
			return err
		}
		return errRollBack
	})
	if !errors.Is(err, errRollBack) {
		return nil, nil, err
	}
	return compareNotes(before, after)
}

func allNotes(ctx context.Context, r storage.Reader) (all []storage.Content, err error) {
	err = EachNotePage(ctx, r, func(page []storage.Content) error {
		all = append(all, page...)
		return nil
	})
	return all, err
}

// compareNotes follows notes by their statements, since one that loses its first gets another ID.
func compareNotes(before, after []storage.Content) (deleted, trimmed []storage.Content, err error) {
	kept := map[graph.ID]int{} // the number of sources of each statement and revision
	for _, c := range after {
		h, err := notes.HistoryOf(c)
		if err != nil {
			return nil, nil, err
		}
		for _, st := range h.Statements {
			kept[st.ID] = len(st.Sources)
		}
		for _, r := range h.Revisions {
			kept[r.ID] = len(r.Sources)
		}
	}
	for _, c := range before {
		h, err := notes.HistoryOf(c)
		switch {
		case err != nil:
			return nil, nil, err
		case !slices.ContainsFunc(h.Statements, func(st notes.Statement) bool { return kept[st.ID] > 0 }):
			deleted = append(deleted, c)
		case slices.ContainsFunc(h.Statements, func(st notes.Statement) bool { return kept[st.ID] < len(st.Sources) }),
			slices.ContainsFunc(h.Revisions, func(r notes.Revision) bool { return kept[r.ID] < len(r.Sources) }):
			trimmed = append(trimmed, c)
		}
	}
	return deleted, trimmed, nil
}
