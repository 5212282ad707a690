package ledger

import (
	"context"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger/notes"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/storage"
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
	d, err := l.newDraft(ctx, tx)
	if err != nil {
		return err
	}
	for _, g := range lost.affected {
		if err := d.load([]storage.Content{g.note}); err != nil {
			return err
		}
	}
	dropped := d.drop(lost.takes)
	d.detach(lost, w.after != nil)
	d.detachCorrections(w, lost.keys)
	if _, err := d.apply(ctx); err != nil {
		return err
	}
	if err := queue.Remove(ctx, tx, w.before); err != nil {
		return err
	}
	return l.requeue(ctx, tx, dropped, lost.keys, w.after)
}

// detachCorrections deletes the corrections whose sources are all forgotten.
// One whose source was edited no longer strikes what the new text says.
func (d *draft) detachCorrections(w withdrawal, keys map[graph.ID]bool) {
	for id, c := range d.Corrections {
		for i, m := range w.after {
			c.Edited = c.Edited || m.Text != w.before[i].Text && slices.Contains(c.Sources, m.Key())
		}
		if w.after == nil {
			c.Sources = slices.DeleteFunc(slices.Clone(c.Sources), func(key graph.ID) bool { return keys[key] })
		}
		if d.Corrections[id] = c; len(c.Sources) == 0 {
			delete(d.Corrections, id)
		}
	}
}

// detach frees what stays from the lost messages: from their words and, unless
// they were only edited, from their keys. A person's own statement stays while
// any of its sources does, and their alias while a message holds its names.
func (d *draft) detach(lost *loss, edited bool) {
	without := func(o notes.Origin) notes.Origin {
		if !edited {
			o.Sources = slices.DeleteFunc(slices.Clone(o.Sources), func(s graph.Source) bool { return lost.keys[s.Key()] })
			o.Influences = slices.DeleteFunc(slices.Clone(o.Influences), func(key graph.ID) bool { return lost.keys[key] })
		}
		return o
	}
	for id, st := range d.Statements {
		st = lost.strip(st)
		st.Origin = without(st.Origin)
		if d.Statements[id] = st; len(st.Sources) == 0 {
			delete(d.Statements, id)
		}
	}
	for id, r := range d.Revisions {
		r.Context = lost.contextOf(r.Origin, r.Context)
		r.Origin = without(r.Origin)
		d.Revisions[id] = r
	}
	for id, a := range d.aliases {
		for i, o := range a.Origins {
			a.Origins[i] = without(o)
		}
		a.ByPerson = a.ByPerson && !lost.isUnique(a.Words())
		d.aliases[id] = a
	}
}
