package ledger

import (
	"context"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger/notes"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
)

// withdrawal is messages whose words are taken back.
type withdrawal struct {
	before []storage.Message // as they were
	after  []storage.Message // as they are now, if they were edited; nil if they are being forgotten
}

// withdraw removes the generated text that goes with messages, and queues the
// other sources of that text again. Their passages are dealt with already.
// Dependents are the contents that depended on them.
func (l Ledger) withdraw(ctx context.Context, tx storage.Tx, state *State, w withdrawal, dependents []storage.Content) error {
	state.Removals++
	lost, err := assessLoss(ctx, tx, w, dependents)
	if err != nil {
		return err
	}
	b, err := openBook(ctx, tx)
	if err != nil {
		return err
	}
	if err := b.take(lost.notes); err != nil {
		return err
	}
	dropped, err := b.drop(ctx, lost.takes)
	if err != nil {
		return err
	}
	if err := b.detach(ctx, lost, w.after != nil); err != nil {
		return err
	}
	if err := b.detachCorrections(ctx, w, lost.keys); err != nil {
		return err
	}
	if _, err := b.settle(ctx); err != nil {
		return err
	}
	if err := b.dropIdleAliases(ctx, w); err != nil {
		return err
	}
	if err := queue.Remove(ctx, tx, w.before); err != nil {
		return err
	}
	return l.requeue(ctx, tx, dropped, lost.keys, w.after)
}

// detachCorrections deletes the corrections whose sources are all forgotten.
// One whose source was edited no longer strikes what the new text says.
func (b *book) detachCorrections(ctx context.Context, w withdrawal, keys map[graph.ID]bool) error {
	reworded := map[graph.ID]bool{}
	for i, m := range w.after {
		reworded[m.Key()] = m.Text != w.before[i].Text
	}
	var gone []graph.ID
	for id, c := range b.Corrections {
		left := slices.DeleteFunc(slices.Clone(c.Sources), func(key graph.ID) bool { return keys[key] })
		switch {
		case len(left) == len(c.Sources):
			continue
		case w.after != nil:
			c.Edited = c.Edited || slices.ContainsFunc(c.Sources, func(key graph.ID) bool { return reworded[key] })
		case len(left) == 0:
			delete(b.Corrections, id)
			gone = append(gone, id)
			continue
		default:
			c.Sources = left
		}
		if err := b.putCorrection(ctx, c); err != nil {
			return err
		}
	}
	return b.tx.DeleteRecords(ctx, correctionKind, gone)
}

// detach frees what stays from the lost messages: from their words and, unless
// they were only edited, from their keys. A person's own statement stays while
// any of its sources does.
func (b *book) detach(ctx context.Context, lost *loss, edited bool) error {
	without := func(o notes.Origin) notes.Origin {
		if !edited {
			o.Sources = slices.DeleteFunc(o.Sources, func(s graph.Source) bool { return lost.keys[s.Key()] })
			o.Influences = slices.DeleteFunc(o.Influences, func(key graph.ID) bool { return lost.keys[key] })
		}
		return o
	}
	for id, st := range b.Statements {
		st = lost.strip(st)
		st.Origin = without(st.Origin)
		if b.Statements[id] = st; len(st.Sources) == 0 {
			delete(b.Statements, id)
		}
	}
	for id, r := range b.Revisions {
		r.Context = lost.contextOf(r.Origin, r.Context)
		r.Origin = without(r.Origin)
		b.Revisions[id] = r
	}
	var changed []notes.Alias
	for _, a := range b.aliases {
		for i, o := range a.Origins {
			if o.DependsOn(lost.keys) {
				a.Origins[i], changed = without(o), append(changed, a)
			}
		}
	}
	return PutAliases(ctx, b.tx, changed)
}

// dropIdleAliases deletes people's aliases for a name that the withdrawn
// messages held, if nothing is filed under that name any more.
func (b *book) dropIdleAliases(ctx context.Context, w withdrawal) error {
	if len(b.aliases) == 0 {
		return nil
	}
	lost := termsOf(w.before)
	idle := map[graph.ID]bool{}
	var cues []graph.ID
	for _, a := range b.aliases {
		for _, name := range []graph.Label{a.Name, a.Of} {
			if terms := text.Terms(name.Name); a.ByPerson && len(terms) > 0 && !slices.ContainsFunc(terms, func(t string) bool { return !lost[t] }) {
				idle[name.ID], cues = true, append(cues, name.ID)
			}
		}
	}
	fans, err := b.tx.Walk(ctx, cues, 1)
	if err != nil {
		return err
	}
	for _, fan := range fans {
		idle[fan.Cue.ID] = fan.Count == 0
	}
	var changed []notes.Alias
	for _, a := range b.aliases {
		if a.ByPerson && (idle[a.Name.ID] || idle[a.Of.ID]) {
			a.ByPerson = false
			changed = append(changed, a)
		}
	}
	if len(changed) == 0 {
		return nil
	}
	// This book has been settled, so what it remembers of the store is out of date.
	next, err := openBook(ctx, b.tx)
	if err != nil {
		return err
	}
	if err := next.setAliases(ctx, changed); err != nil {
		return err
	}
	_, err = next.settle(ctx)
	return err
}
