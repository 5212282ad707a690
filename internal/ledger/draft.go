package ledger

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger/notes"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/storage"
)

// draft holds the notes that one transaction works on, taken apart into their
// statements, with the space's corrections and aliases. Its user changes those
// and calls apply once, which makes notes of them again and writes what differs.
type draft struct {
	notes.Set
	tx           storage.Tx
	now          time.Time
	aliases      map[graph.ID]notes.Alias
	statementsOf map[graph.ID][]graph.ID // each loaded note's statements, in order
	whole        map[graph.ID]bool       // the slots and notes that loadRelated has asked for
	replaced     []graph.ID              // the events that loaded events are later news of

	// As they were read.
	stored            map[graph.ID]storage.Content
	storedCorrections map[graph.ID]notes.Correction
	storedAliases     map[graph.ID]notes.Alias
}

func (l Ledger) newDraft(ctx context.Context, tx storage.Tx) (d *draft, err error) {
	d = &draft{tx: tx, now: l.now(), stored: map[graph.ID]storage.Content{}, statementsOf: map[graph.ID][]graph.ID{}, whole: map[graph.ID]bool{}}
	d.Statements, d.Revisions = map[graph.ID]notes.Statement{}, map[graph.ID]notes.Revision{}
	if d.Corrections, err = Corrections.All(ctx, tx); err != nil {
		return nil, err
	}
	d.aliases, err = Aliases.All(ctx, tx)
	d.Names, d.storedCorrections, d.storedAliases = notes.NamesOf(d.aliases), maps.Clone(d.Corrections), maps.Clone(d.aliases)
	return d, err
}

// load adds the notes among contents that are not loaded yet.
func (d *draft) load(contents []storage.Content) error {
	for _, c := range contents {
		if _, open := d.stored[c.ID]; open || !isNote(c) {
			continue
		}
		h, err := notes.HistoryOf(c)
		if err != nil {
			return err
		}
		d.stored[c.ID] = c
		for _, st := range h.Statements {
			d.statementsOf[c.ID] = append(d.statementsOf[c.ID], st.ID)
			d.Statements[st.ID] = st
			if st.Kind == graph.Event {
				d.replaced = append(d.replaced, st.Replaces)
			}
		}
		for _, r := range h.Revisions {
			d.Revisions[r.ID] = r
		}
	}
	return nil
}

// loadByID loads notes, and returns all the contents that it found.
func (d *draft) loadByID(ctx context.Context, ids []graph.ID) (map[graph.ID]storage.Content, error) {
	found, err := contentsByID(ctx, d.tx, ids)
	if err != nil {
		return nil, err
	}
	return found, d.load(slices.Collect(maps.Values(found)))
}

// loadRelated loads the rest of every slot and topic that the draft touches, and
// the notes that contradict or replace its own.
func (d *draft) loadRelated(ctx context.Context) error {
	for {
		var slots, others []graph.ID
		want := func(list *[]graph.ID, id graph.ID) {
			if id != "" && !d.whole[id] {
				d.whole[id], *list = true, append(*list, id)
			}
		}
		for _, c := range d.stored {
			want(&slots, c.Slot)
			for _, id := range c.Contradicts {
				want(&others, id)
			}
			if c.Kind == graph.Event {
				want(&others, c.SupersededBy)
			}
		}
		for _, st := range d.Statements {
			want(&others, st.Contradicts)
			if want(&others, st.Topic); st.Kind == graph.Fact {
				want(&slots, st.Slot(d.Names))
			}
		}
		for _, id := range d.replaced {
			want(&others, id)
		}
		if len(slots)+len(others) == 0 {
			return nil
		}
		facts, err := d.tx.Slots(ctx, slots)
		if err != nil {
			return err
		}
		if err := d.load(facts); err != nil {
			return err
		}
		if _, err := d.loadByID(ctx, others); err != nil {
			return err
		}
	}
}

// bySlot groups the statements of facts.
func (d *draft) bySlot() map[graph.ID][]notes.Statement {
	slots := map[graph.ID][]notes.Statement{}
	for _, st := range d.Statements {
		if st.Kind == graph.Fact {
			slot := st.Slot(d.Names)
			slots[slot] = append(slots[slot], st)
		}
	}
	return slots
}

// move puts a statement into another slot.
func (d *draft) move(st notes.Statement, to notes.Place) {
	st.Claim.Joins = to
	d.Statements[st.ID] = st
}

// splitOrphans gives a statement its own slot again once the facts whose slot it
// had joined are all deleted. It reports whether there was any.
func (d *draft) splitOrphans() (split bool) {
	for _, slot := range d.bySlot() {
		if !slices.ContainsFunc(slot, func(st notes.Statement) bool { return st.Claim.InOwnPlace(d.Names) }) {
			for _, st := range slot {
				d.move(st, notes.Place{})
			}
			split = true
		}
	}
	return split
}

// apply makes notes of the statements, writes what changed, and returns the notes.
func (d *draft) apply(ctx context.Context) ([]notes.Note, error) {
	if err := d.regroup(ctx); err != nil {
		return nil, err
	}
	for {
		if err := d.loadRelated(ctx); err != nil {
			return nil, err
		}
		if d.splitOrphans() {
			continue
		}
		projected, err := d.Project()
		if err != nil {
			return nil, err
		}
		if relinked, err := d.redirectLinks(ctx, projected); err != nil {
			return nil, err
		} else if !relinked {
			return projected, d.write(ctx, projected)
		}
	}
}

// redirectLinks follows a fact that has got another ID, as it does
// when its first statement goes or an earlier one arrives.
func (d *draft) redirectLinks(ctx context.Context, projected []notes.Note) (changed bool, err error) {
	noteOf := map[graph.ID]graph.ID{}
	for _, n := range projected {
		noteOf[n.Content.ID] = n.Content.ID
		for _, st := range n.History.Statements {
			noteOf[st.ID] = n.Content.ID
		}
	}
	newIDs := map[graph.ID]graph.ID{}
	for id, statements := range d.statementsOf {
		at := slices.IndexFunc(statements, func(st graph.ID) bool { return noteOf[st] != "" })
		if noteOf[id] != id && at >= 0 {
			newIDs[id] = noteOf[statements[at]]
		}
	}
	links, err := d.tx.Links(ctx, slices.Collect(maps.Keys(newIDs)))
	if err != nil {
		return false, err
	}
	var from []graph.ID
	for _, l := range links {
		if l.Kind == graph.Related && newIDs[l.To] != "" {
			from = append(from, l.From)
		}
	}
	open := len(d.stored)
	if _, err := d.loadByID(ctx, from); err != nil {
		return false, err
	}
	redirect := func(id *graph.ID) {
		if next := cmp.Or(newIDs[*id], noteOf[*id], *id); next != *id {
			*id, changed = next, true
		}
	}
	for id, st := range d.Statements {
		redirect(&st.Contradicts)
		for i := range st.Links {
			redirect(&st.Links[i].To)
		}
		d.Statements[id] = st
	}
	return changed || len(d.stored) > open, nil
}

func (d *draft) write(ctx context.Context, projected []notes.Note) error {
	if err := Corrections.update(ctx, d.tx, d.storedCorrections, d.Corrections); err != nil {
		return err
	}
	if err := Aliases.update(ctx, d.tx, d.storedAliases, d.aliases); err != nil {
		return err
	}
	gone := maps.Clone(d.stored)
	created := map[graph.ID]bool{}
	for _, n := range projected {
		_, stored := d.stored[n.Content.ID]
		created[n.Content.ID] = !stored
		delete(gone, n.Content.ID)
	}
	var (
		put   []storage.Content
		from  []graph.ID
		links []graph.Link
	)
	for _, n := range projected {
		c := n.Content
		index.FinishNote(&c, n.History.Basis, n.History.IsCorrection())
		changed := !sameContent(c, d.stored[c.ID])
		if changed {
			put = append(put, c)
		}
		if changed || slices.ContainsFunc(n.Links, func(l graph.Link) bool { return created[l.To] }) {
			from, links = append(from, c.ID), append(links, n.Links...)
		}
	}
	if err := d.tx.DeleteContents(ctx, slices.Sorted(maps.Keys(gone))); err != nil {
		return err
	}
	// Notes enter the change sequence in the order in which they were said.
	slices.SortStableFunc(put, func(x, y storage.Content) int { return x.SaidAt.Compare(y.SaidAt) })
	if err := d.tx.PutContents(ctx, put); err != nil {
		return err
	}
	if err := d.tx.SetLinks(ctx, from, links); err != nil || len(put) == 0 {
		return err
	}
	return queue.Ensure(ctx, d.tx, storage.IndexJob, d.now) // for their vectors
}

// drop removes the model's statements, revisions and aliases that are
// affected, given their origins and words, and returns those origins.
func (d *draft) drop(affected func(o notes.Origin, words string) bool) (dropped []notes.Origin) {
	hit := func(o notes.Origin, words string) bool {
		if !affected(o, words) {
			return false
		}
		dropped = append(dropped, o)
		return true
	}
	maps.DeleteFunc(d.Statements, func(_ graph.ID, st notes.Statement) bool { return !st.ByPerson && hit(st.Origin, coreOf(st)) })
	maps.DeleteFunc(d.Revisions, func(_ graph.ID, r notes.Revision) bool { return hit(r.Origin, wordsOf(r)) })
	for id, a := range d.aliases {
		a.Origins = slices.DeleteFunc(slices.Clone(a.Origins), func(o notes.Origin) bool { return hit(o, a.Words()) })
		d.aliases[id] = a
	}
	return dropped
}
