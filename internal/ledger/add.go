package ledger

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/storage"
)

// AddOptions say how a batch is to be taken.
type AddOptions struct {
	IdempotencyKey string
	History        bool // it comes from a file
	Restore        bool // what was forgotten is stored again
	NoForget       bool // no stored message may be edited, or come to expire sooner
	DryRun         bool
	HoldEdits      bool // edits are returned in Held, and not made
}

// Added is what became of a batch.
type Added struct {
	Stored, Edited, Unchanged, Forgotten int
	IDs                                  []string // one for each message given
	Changed                              []int    // the indexes of those stored
	Held                                 []storage.Message
}

// Add stores checked messages with their passages, and queues the work on them,
// all in one transaction. The passages of a large batch follow in transactions
// of their own, before it returns.
func (l Ledger) Add(ctx context.Context, sp storage.Space, messages []storage.Message, o AddOptions) (added Added, err error) {
	if err := invalid.Text("Idempotency-Key", o.IdempotencyKey, NameBytes); err != nil {
		return Added{}, err
	}
	if o.DryRun {
		p, err := planAdd(ctx, sp, messages, o, 0, l.now())
		return p.Added, err
	}
	large := isLarge(messages)
	err = l.change(ctx, sp, func(tx storage.Tx, state *State) (changed bool, err error) {
		req := newRequest(o, messages, l.now())
		var seen bool
		if added, seen, err = req.replay(ctx, tx, messages); err != nil || seen {
			return false, err
		}
		p, err := planAdd(ctx, tx, messages, o, state.Ordinal, l.now())
		if err != nil {
			return false, err
		}
		added, p.deferred = p.Added, large
		if err := req.remember(ctx, tx, messages, added); err != nil || added.Stored == 0 {
			return false, err
		}
		return true, l.apply(ctx, tx, state, p)
	})
	if large && errors.Is(err, storage.ErrNoMemory) {
		err = &invalid.Error{Field: "messages", Reason: "need more memory than the store has for one transaction: send them in several requests", TooLarge: true}
	} else if large && err == nil { // also if nothing was new: this may be the retry of a call that was cut off
		err = l.finishPassages(ctx, sp)
	}
	if err != nil {
		return Added{}, err
	}
	return added, nil
}

func (l Ledger) apply(ctx context.Context, tx storage.Tx, state *State, p plan) error {
	if len(p.fragments) > 0 {
		if _, err := l.forgetMessages(ctx, tx, state, keysOf(p.fragments)); err != nil {
			return err
		}
	}
	// A fragment leaves no tombstone, so one that some file does hold comes back.
	lifted := setOf(p.restored)
	for _, m := range p.fragments {
		lifted[tombstone(m)] = true
	}
	if err := tx.DeleteTombstones(ctx, slices.Sorted(maps.Keys(lifted))); err != nil {
		return err
	}
	if len(p.edited) > 0 {
		if err := l.edit(ctx, tx, state, p.edited, p.deferred); err != nil {
			return err
		}
	}
	store := l.Append
	if p.deferred {
		store = l.appendDeferred
	}
	if err := store(ctx, tx, state, p.fresh); err != nil {
		return err
	}
	if slices.ContainsFunc(p.fresh, expires) || slices.ContainsFunc(p.edited, func(e edit) bool { return expires(e.after) }) {
		if err := l.SetTimer(ctx, tx, *state); err != nil {
			return err
		}
	}
	if err := l.Windows.Enqueue(ctx, tx, p.fresh, l.now()); err != nil {
		return err
	}
	return queue.Ensure(ctx, tx, storage.IndexJob, l.now())
}

// Append stores new messages, which have their positions and come by ordinal,
// together with their passages. It queues nothing.
func (l Ledger) Append(ctx context.Context, tx storage.Tx, state *State, messages []storage.Message) error {
	if len(messages) == 0 {
		return nil
	}
	state.Ordinal = max(state.Ordinal, messages[len(messages)-1].Ordinal)
	if err := putMessages(ctx, tx, messages); err != nil {
		return err
	}
	return tx.PutContents(ctx, l.passages(messages))
}

// edit replaces stored messages, and withdraws what a model made of them.
func (l Ledger) edit(ctx context.Context, tx storage.Tx, state *State, edits []edit, deferred bool) error {
	var all, before, after []storage.Message
	var marks []graph.ID
	for _, e := range edits {
		all = append(all, e.after)
		if e.before.Text != e.after.Text {
			marks = append(marks, replacedMark(e.before))
		}
		if !readsAlike(e.before, e.after) {
			before, after = append(before, e.before), append(after, e.after)
		}
	}
	if err := tx.PutTombstones(ctx, marks); err != nil {
		return err
	}
	if err := putMessages(ctx, tx, all); err != nil {
		return err
	}
	dependents, err := tx.Dependents(ctx, keysOf(all))
	if err != nil {
		return err
	}
	if deferred {
		err = l.queuePassages(ctx, tx, all)
	} else {
		err = l.refile(ctx, tx, all, dependents)
	}
	if err != nil || len(before) == 0 {
		return err
	}
	return l.withdraw(ctx, tx, state, withdrawal{before: before, after: after}, dependents)
}

// readsAlike reports whether a model would be shown the same of two messages.
func readsAlike(a, b storage.Message) bool {
	return a.Text == b.Text && a.Role == b.Role && a.Speaker == b.Speaker && sameTime(a.SaidAt, b.SaidAt)
}
