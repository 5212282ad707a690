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

// withdraw removes all that a model wrote under the influence of messages, and
// queues the other sources of that text again. Their passages are dealt with
// already. Dependents are the contents that depended on them.
func (l Ledger) withdraw(ctx context.Context, tx storage.Tx, state *State, w withdrawal, dependents []storage.Content) error {
	state.Removals++
	keys := setOf(keysOf(w.before))
	b, err := openBook(ctx, tx)
	if err != nil {
		return err
	}
	if err := b.take(dependents); err != nil {
		return err
	}
	dropped, err := b.drop(ctx, func(o notes.Origin) bool { return o.DependsOn(keys) })
	if err != nil {
		return err
	}
	if err := b.detachCorrections(ctx, w, keys); err != nil {
		return err
	}
	if err := b.detachStatements(ctx, w, keys); err != nil {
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
	return l.requeue(ctx, tx, dropped, keys, w.after)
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

// detachStatements keeps people's own statements while any of their sources
// is left. The labels that those took over from a model lose the withdrawn words.
func (b *book) detachStatements(ctx context.Context, w withdrawal, keys map[graph.ID]bool) error {
	for id, st := range b.Statements {
		if !st.ByPerson || !st.DependsOn(keys) {
			continue
		}
		if w.after == nil {
			st.Sources = slices.DeleteFunc(st.Sources, func(s graph.Source) bool { return keys[s.Key()] })
			st.Influences = slices.DeleteFunc(st.Influences, func(key graph.ID) bool { return keys[key] })
		}
		if len(st.Sources) == 0 {
			delete(b.Statements, id)
			continue
		}
		sources, err := b.tx.Messages(ctx, st.SourceKeys())
		if err != nil {
			return err
		}
		lost := termsOf(w.before)
		for term := range termsOf(append(sources, storage.Message{Text: st.Text})) {
			delete(lost, term)
		}
		if mentions(st.Claim.Subject.Name, lost) {
			st.Claim.Subject.Name = ""
		}
		if mentions(st.Claim.Attribute, lost) {
			st.Claim.Attribute = ""
		}
		st.Cues, st.Tags = nil, slices.DeleteFunc(st.Tags, func(l graph.Label) bool { return mentions(l.Name, lost) })
		fileUnder(&st, st.Claim.Subject, st.Claim.Attribute)
		b.Statements[id] = st
	}
	return nil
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

func termsOf(messages []storage.Message) map[string]bool {
	terms := map[string]bool{}
	for _, m := range messages {
		for _, term := range text.Terms(m.Speaker + "\n" + m.Text) {
			terms[term] = true
		}
	}
	return terms
}

func mentions(s string, terms map[string]bool) bool {
	return slices.ContainsFunc(text.Terms(s), func(term string) bool { return terms[term] })
}
