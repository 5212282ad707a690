package ledger

import (
	"context"

	"github.com/recollect/recollect/internal/storage"
)

// ImportFacts is AddFact for many facts from a file, in one transaction. Each
// fact's message has an id from storage.FactMessageID, so importing again is safe:
// one that is stored or was forgotten adds nothing, and changed text is an edit.
func (l Ledger) ImportFacts(ctx context.Context, sp storage.Space, facts []HandFact, o AddOptions) (added Added, err error) {
	messages := make([]storage.Message, len(facts))
	for i, f := range facts {
		messages[i] = f.Message
	}
	if o.History = true; o.DryRun {
		return l.Add(ctx, sp, messages, o)
	}
	err = l.change(ctx, sp, func(tx storage.Tx, state *State) (bool, error) {
		p, err := planAdd(ctx, tx, messages, o, state.Ordinal, l.now())
		if added = p.Added; err != nil || added.Stored == 0 {
			return false, err
		}
		if err := l.apply(ctx, tx, state, p); err != nil {
			return false, err
		}
		for _, i := range added.Changed {
			if _, err := l.commitByHand(ctx, tx, facts[i], Shown{Removals: state.Removals}, messages[i].Key()); err != nil {
				return false, err
			}
		}
		return true, nil
	})
	if err != nil {
		return Added{}, err
	}
	return added, nil
}
