package ledger

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger/notes"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/storage"
)

// book is the notes that one transaction works on, taken apart into their
// statements. Whoever holds it changes the statements and then calls settle,
// which projects them and writes what differs.
type book struct {
	notes.Set
	tx       storage.Tx
	aliases  map[graph.ID]notes.Alias
	stored   map[graph.ID]storage.Content // the notes taken in, as they were
	opening  map[graph.ID][]graph.ID      // their statements, in order
	whole    map[graph.ID]bool            // the slots and topics that are taken in entirely
	replaced []graph.ID                   // the events that those taken in are later news of
}

func openBook(ctx context.Context, tx storage.Tx) (b *book, err error) {
	b = &book{tx: tx, stored: map[graph.ID]storage.Content{}, opening: map[graph.ID][]graph.ID{}, whole: map[graph.ID]bool{}}
	b.Statements, b.Revisions = map[graph.ID]notes.Statement{}, map[graph.ID]notes.Revision{}
	if b.Corrections, err = Corrections(ctx, tx); err != nil {
		return nil, err
	}
	b.aliases, err = Aliases(ctx, tx)
	b.Names = notes.NamesOf(b.aliases)
	return b, err
}

// take opens the notes among contents that are not open yet.
func (b *book) take(contents []storage.Content) error {
	for _, c := range contents {
		if _, open := b.stored[c.ID]; open || !isNote(c) {
			continue
		}
		h, err := notes.HistoryOf(c)
		if err != nil {
			return err
		}
		b.stored[c.ID] = c
		for _, st := range h.Statements {
			b.opening[c.ID] = append(b.opening[c.ID], st.ID)
			b.Statements[st.ID] = st
			if st.Kind == graph.Event {
				b.replaced = append(b.replaced, st.Replaces)
			}
		}
		for _, r := range h.Revisions {
			b.Revisions[r.ID] = r
		}
	}
	return nil
}

// fetch opens notes by ID, and returns all the contents that it found.
func (b *book) fetch(ctx context.Context, ids []graph.ID) (map[graph.ID]storage.Content, error) {
	found, err := contentsByID(ctx, b.tx, ids)
	if err != nil {
		return nil, err
	}
	return found, b.take(slices.Collect(maps.Values(found)))
}

// complete opens the rest of every slot and topic that the book touches, and the
// notes that contradict or replace its own.
func (b *book) complete(ctx context.Context) error {
	for {
		var slots, others []graph.ID
		want := func(list *[]graph.ID, id graph.ID) {
			if id != "" && !b.whole[id] {
				b.whole[id], *list = true, append(*list, id)
			}
		}
		for _, c := range b.stored {
			want(&slots, c.Slot)
			for _, id := range c.Contradicts {
				want(&others, id)
			}
			if c.Kind == graph.Event {
				want(&others, c.SupersededBy)
			}
		}
		for _, st := range b.Statements {
			want(&others, st.Contradicts)
			if want(&others, st.Topic); st.Kind == graph.Fact {
				want(&slots, st.Slot(b.Names))
			}
		}
		for _, id := range b.replaced {
			want(&others, id)
		}
		if len(slots)+len(others) == 0 {
			return nil
		}
		facts, err := b.tx.Slots(ctx, slots)
		if err != nil {
			return err
		}
		if err := b.take(facts); err != nil {
			return err
		}
		if _, err := b.fetch(ctx, others); err != nil {
			return err
		}
	}
}

// bySlot groups the book's facts.
func (b *book) bySlot() map[graph.ID][]notes.Statement {
	slots := map[graph.ID][]notes.Statement{}
	for _, st := range b.Statements {
		if st.Kind == graph.Fact {
			slot := st.Slot(b.Names)
			slots[slot] = append(slots[slot], st)
		}
	}
	return slots
}

func (b *book) move(st notes.Statement, to notes.Place) {
	st.Claim.Joins = to
	b.Statements[st.ID] = st
}

// sendHome returns statements to their own places if all that they had joined
// is gone, and reports whether there were any.
func (b *book) sendHome() (sent bool) {
	for _, slot := range b.bySlot() {
		if !slices.ContainsFunc(slot, func(st notes.Statement) bool { return st.Claim.AtHome(b.Names) }) {
			for _, st := range slot {
				b.move(st, notes.Place{})
			}
			sent = true
		}
	}
	return sent
}

// settle projects the statements, writes what changed, and returns the notes.
func (b *book) settle(ctx context.Context) ([]notes.Note, error) {
	for {
		if err := b.complete(ctx); err != nil {
			return nil, err
		}
		if b.sendHome() {
			continue
		}
		projected, err := b.Project()
		if err != nil {
			return nil, err
		}
		if relinked, err := b.inherit(ctx, projected); err != nil {
			return nil, err
		} else if !relinked {
			return projected, b.write(ctx, projected)
		}
	}
}

// inherit redirects the links to a fact that lives on under another ID, as one
// does when its first statement goes or an earlier one arrives.
func (b *book) inherit(ctx context.Context, projected []notes.Note) (changed bool, err error) {
	holder := map[graph.ID]graph.ID{}
	for _, n := range projected {
		holder[n.Content.ID] = n.Content.ID
		for _, st := range n.History.Statements {
			holder[st.ID] = n.Content.ID
		}
	}
	heirs := map[graph.ID]graph.ID{}
	for id, statements := range b.opening {
		at := slices.IndexFunc(statements, func(st graph.ID) bool { return holder[st] != "" })
		if holder[id] != id && at >= 0 {
			heirs[id] = holder[statements[at]]
		}
	}
	links, err := b.tx.Links(ctx, slices.Collect(maps.Keys(heirs)))
	if err != nil {
		return false, err
	}
	var from []graph.ID
	for _, l := range links {
		if l.Kind == graph.Related && heirs[l.To] != "" {
			from = append(from, l.From)
		}
	}
	open := len(b.stored)
	if _, err := b.fetch(ctx, from); err != nil {
		return false, err
	}
	redirect := func(id *graph.ID) {
		if heir := cmp.Or(heirs[*id], holder[*id], *id); heir != *id {
			*id, changed = heir, true
		}
	}
	for id, st := range b.Statements {
		redirect(&st.Contradicts)
		for i := range st.Links {
			redirect(&st.Links[i].To)
		}
		b.Statements[id] = st
	}
	return changed || len(b.stored) > open, nil
}

func (b *book) write(ctx context.Context, projected []notes.Note) error {
	gone := maps.Clone(b.stored)
	created := map[graph.ID]bool{}
	for _, n := range projected {
		_, stored := b.stored[n.Content.ID]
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
		changed := !sameContent(c, b.stored[c.ID])
		if changed {
			put = append(put, c)
		}
		if changed || slices.ContainsFunc(n.Links, func(l graph.Link) bool { return created[l.To] }) {
			from, links = append(from, c.ID), append(links, n.Links...)
		}
	}
	if err := b.tx.DeleteContents(ctx, slices.Sorted(maps.Keys(gone))); err != nil {
		return err
	}
	// Notes enter the change sequence in the order in which they were said.
	slices.SortStableFunc(put, func(x, y storage.Content) int { return x.SaidAt.Compare(y.SaidAt) })
	if err := b.tx.PutContents(ctx, put); err != nil {
		return err
	}
	return b.tx.SetLinks(ctx, from, links)
}

// drop removes the model's statements, revisions and aliases that are
// affected, given their origins and words, and returns those origins.
func (b *book) drop(ctx context.Context, affected func(o notes.Origin, words string) bool) (dropped []notes.Origin, err error) {
	hit := func(o notes.Origin, words string) bool {
		if !affected(o, words) {
			return false
		}
		dropped = append(dropped, o)
		return true
	}
	maps.DeleteFunc(b.Statements, func(_ graph.ID, st notes.Statement) bool { return !st.ByPerson && hit(st.Origin, coreOf(st)) })
	maps.DeleteFunc(b.Revisions, func(_ graph.ID, r notes.Revision) bool { return hit(r.Origin, wordsOf(r)) })
	var changed []notes.Alias
	for _, a := range b.aliases {
		left := slices.DeleteFunc(slices.Clone(a.Origins), func(o notes.Origin) bool { return hit(o, a.Name.Name+"\n"+a.Of.Name) })
		if len(left) < len(a.Origins) {
			a.Origins = left
			changed = append(changed, a)
		}
	}
	return dropped, b.setAliases(ctx, changed)
}
