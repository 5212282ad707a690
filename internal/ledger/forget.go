package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger/notes"
	"github.com/recollect/recollect/internal/storage"
)

// Selection says what to forget. Conversation, Message and Before narrow each
// other down; Episode and All stand alone. The caller has checked that.
type Selection struct {
	Conversation, Message string
	Before                time.Time
	Episode               graph.ID // its key
	All                   bool
	DryRun                bool
}

// Forgotten counts what was forgotten, or would be.
type Forgotten struct {
	Messages, Passages int
	Notes              int // deleted, or cut back to what other messages say
	Episodes           int
}

// Forget removes messages and episodes with all that was derived from them,
// and leaves tombstones. A part of a space goes in transactions of up to a
// thousand messages or storage.PageBytes, each complete in itself.
func (l Ledger) Forget(ctx context.Context, sp storage.Space, s Selection) (Forgotten, error) {
	if s.All {
		return l.forgetSpace(ctx, sp, s.DryRun)
	}
	var total Forgotten
	head, err := sp.Head(ctx)
	switch {
	case err == nil && head.Erasing && !s.DryRun: // the space is hidden, but its data is still there
		return total, l.Erase(ctx, sp)
	case err != nil || head.Erasing || head.Epoch == "":
		return total, err
	}
	counted := map[graph.ID]bool{}
	err = s.eachMessagePage(ctx, sp, func(messages []storage.Message) error {
		messages = slices.DeleteFunc(messages, func(m storage.Message) bool { return !s.covers(m.SaidAt, m.StoredAt) })
		keys := keysOf(messages)
		if len(keys) == 0 {
			return nil
		}
		if err := total.count(ctx, sp, messages, counted); err != nil || s.DryRun {
			return err
		}
		return l.change(ctx, sp, func(tx storage.Tx, state *State) (bool, error) {
			return l.forgetMessages(ctx, tx, state, keys)
		})
	})
	if err != nil {
		return total, err
	}
	err = s.eachEpisodePage(ctx, sp, func(episodes []storage.Episode) error {
		keys := idsOf(slices.DeleteFunc(episodes, func(e storage.Episode) bool { return !s.covers(e.Time, e.StoredAt) }), episodeKey)
		if total.Episodes += len(keys); s.DryRun || len(keys) == 0 {
			return nil
		}
		return l.change(ctx, sp, func(tx storage.Tx, _ *State) (bool, error) {
			return true, forgetEpisodes(ctx, tx, keys)
		})
	})
	if err != nil || s.DryRun {
		return total, err
	}
	// Scrub even if nothing was found: an earlier call may have been cut off before it did.
	return total, l.Store.Scrub(ctx)
}

// count adds messages and what goes with them. Counted is the notes so far.
func (f *Forgotten) count(ctx context.Context, r storage.Reader, messages []storage.Message, counted map[graph.ID]bool) error {
	dependents, err := r.Dependents(ctx, keysOf(messages))
	if err != nil {
		return err
	}
	lost, err := assessLoss(ctx, r, withdrawal{before: messages}, dependents)
	if err != nil {
		return err
	}
	for _, g := range lost.affected {
		if lost.takes(g.Origin, g.core) {
			counted[g.note.ID] = true
		}
	}
	f.Messages, f.Passages, f.Notes = f.Messages+len(messages), f.Passages+len(slices.DeleteFunc(dependents, isNote)), len(counted)
	return nil
}

func (s Selection) covers(said, stored time.Time) bool {
	return s.Before.IsZero() || notes.OrderOf(storage.Message{SaidAt: said, StoredAt: stored}).At.Before(s.Before)
}

func (s Selection) eachMessagePage(ctx context.Context, r storage.Reader, visit func([]storage.Message) error) error {
	switch {
	case s.Episode != "":
		return nil
	case s.Conversation == "":
		return EachMessagePage(ctx, r, visit)
	case s.Message != "":
		messages, err := r.Messages(ctx, []graph.ID{graph.Source{Conversation: s.Conversation, Message: s.Message}.Key()})
		if err != nil {
			return err
		}
		return visit(messages)
	}
	return eachBoundedPage(func(m storage.Message) int64 { return int64(m.Position) },
		func(after int64) ([]storage.Message, error) {
			return r.ListConversation(ctx, s.Conversation, after, page)
		}, visit)
}

func (s Selection) eachEpisodePage(ctx context.Context, r storage.Reader, visit func([]storage.Episode) error) error {
	if s.Conversation != "" {
		return nil
	}
	if s.Episode == "" {
		return EachEpisodePage(ctx, r, visit)
	}
	episodes, err := r.Episodes(ctx, []graph.ID{s.Episode})
	if err != nil {
		return err
	}
	return visit(episodes)
}

func (l Ledger) forgetMessages(ctx context.Context, tx storage.Tx, state *State, keys []graph.ID) (bool, error) {
	messages, err := tx.Messages(ctx, keys)
	if err != nil || len(messages) == 0 {
		return false, err
	}
	dependents, err := tx.Dependents(ctx, keys)
	if err != nil {
		return false, err
	}
	if err := l.refile(ctx, tx, nil, dependents); err != nil {
		return false, err
	}
	if err := l.withdraw(ctx, tx, state, withdrawal{before: messages}, dependents); err != nil {
		return false, err
	}
	if err := bury(ctx, tx, messages); err != nil {
		return false, err
	}
	return true, tx.DeleteMessages(ctx, keys)
}

func forgetEpisodes(ctx context.Context, tx storage.Tx, keys []graph.ID) error {
	if err := tx.DeleteEpisodes(ctx, keys); err != nil {
		return err
	}
	return tx.PutTombstones(ctx, keys)
}
