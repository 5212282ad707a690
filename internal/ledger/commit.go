package ledger

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger/notes"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/storage"
)

// commit is one window's proposal while it is checked and applied.
type commit struct {
	*draft
	Outcome
	generation int
	window     map[graph.ID]storage.Message
	existing   map[graph.ID]storage.Message // the messages that can be influences
	targets    map[graph.ID]storage.Content // the stored contents that the proposal names
	added      map[graph.ID]bool
}

// Commit makes a proposal all that a model has said about the messages of a
// window: what it said of them before is replaced, so a window can be distilled
// any number of times. The caller finishes the job in the same transaction.
func (l Ledger) Commit(ctx context.Context, tx storage.Tx, job storage.Job, p Proposal) (Outcome, error) {
	influences, targets := p.references()
	c, err := l.beginCommit(ctx, tx, p.Shown, job.Messages, influences)
	if err != nil {
		return Outcome{}, err
	}
	if c.targets, err = c.loadByID(ctx, targets); err != nil {
		return Outcome{}, err
	}
	inWindow := setOf(slices.Collect(maps.Keys(c.window)))
	dropped := c.drop(func(o notes.Origin, _ string) bool { return o.RestsOn(inWindow) })
	if err := c.propose(ctx, p); err != nil {
		return Outcome{}, err
	}
	projected, err := c.apply(ctx)
	if err != nil {
		return Outcome{}, err
	}
	c.count(projected)
	// What an earlier generation said is queued already, by the rebuild that ended it.
	dropped = slices.DeleteFunc(dropped, func(o notes.Origin) bool { return o.Generation < c.generation })
	return c.Outcome, l.requeue(ctx, tx, dropped, inWindow, nil)
}

// references returns the messages that shaped a proposal, and the notes that it names.
func (p Proposal) references() (influences, targets []graph.ID) {
	for _, s := range p.Statements {
		influences, targets = append(influences, s.Influences...), append(targets, s.Replaces, s.Contradicts)
		for _, l := range s.Links {
			targets = append(targets, l.To)
		}
	}
	for _, r := range p.Revisions {
		influences, targets = append(influences, r.Influences...), append(targets, r.Note)
	}
	for _, a := range p.Aliases {
		influences = append(influences, a.Influences...)
	}
	return influences, slices.DeleteFunc(targets, func(id graph.ID) bool { return id == "" })
}

// beginCommit checks that the prompt showed nothing that is gone, and loads the
// notes that depend on the window's messages.
func (l Ledger) beginCommit(ctx context.Context, tx storage.Tx, shown Shown, window, influences []graph.ID) (*commit, error) {
	if live, err := Live(ctx, tx); err != nil || !live {
		return nil, cmp.Or(err, ErrStale)
	}
	state, err := ReadState(ctx, tx)
	if err != nil {
		return nil, err
	}
	messages, err := messagesByKey(ctx, tx, slices.Concat(window, keysOf(shown.Messages), slices.Sorted(maps.Keys(setOf(influences)))))
	if err != nil {
		return nil, err
	}
	if err := shown.verify(ctx, tx, state, messages, influences); err != nil {
		return nil, err
	}
	c := &commit{generation: state.Generation, added: map[graph.ID]bool{}, window: map[graph.ID]storage.Message{}, existing: messages}
	for _, key := range window {
		if m, ok := messages[key]; ok {
			c.window[key] = m
		}
	}
	if c.draft, err = l.newDraft(ctx, tx); err != nil {
		return nil, err
	}
	dependents, err := tx.Dependents(ctx, window)
	if err != nil {
		return nil, err
	}
	return c, c.load(dependents)
}

// verify returns ErrStale if the model may have read words that have since
// been forgotten or edited away.
func (s Shown) verify(ctx context.Context, r storage.Reader, state State, messages map[graph.ID]storage.Message, influences []graph.ID) error {
	for _, m := range s.Messages {
		if now, ok := messages[m.Key()]; !ok || !readsAlike(m, now) {
			return ErrStale
		}
	}
	// Other windows change notes all the time, and that alone takes no word away.
	if s.Removals == state.Removals {
		return nil
	}
	if slices.ContainsFunc(influences, func(key graph.ID) bool { _, ok := messages[key]; return !ok }) {
		return ErrStale
	}
	contents, err := contentsByID(ctx, r, idsOf(s.Contents, func(c storage.Content) graph.ID { return c.ID }))
	if err == nil && slices.ContainsFunc(s.Contents, func(c storage.Content) bool { return !sameWords(c, contents[c.ID]) }) {
		return ErrStale
	}
	return err
}

func (c *commit) refuse(reason string) {
	if c.Refused == nil {
		c.Refused = map[string]int{}
	}
	c.Refused[reason]++
}

func (c *commit) count(projected []notes.Note) {
	for _, n := range projected {
		if n.Content.SupersededBy != "" && !n.Content.Retracted && c.stored[n.Content.ID].SupersededBy == "" {
			c.Superseded++
		}
		for _, st := range n.History.Statements[1:] {
			if c.added[st.ID] {
				c.Repeats++
			}
		}
	}
}

// requeue queues edited messages for the model, and the sources of dropped text
// that are not in except.
func (l Ledger) requeue(ctx context.Context, tx storage.Tx, dropped []notes.Origin, except map[graph.ID]bool, edited []storage.Message) error {
	wanted := map[graph.ID]bool{}
	for _, o := range dropped {
		maps.Copy(wanted, setOf(o.SourceKeys()))
	}
	subtract(wanted, except)
	messages, err := tx.Messages(ctx, slices.Collect(maps.Keys(wanted)))
	if err != nil {
		return err
	}
	// No message may wait in two windows, of which one would undo the other.
	if err := queue.Remove(ctx, tx, messages); err != nil {
		return err
	}
	messages = append(messages, edited...)
	slices.SortFunc(messages, func(a, b storage.Message) int { return cmp.Compare(a.Ordinal, b.Ordinal) })
	return l.Windows.Enqueue(ctx, tx, messages, l.now())
}
