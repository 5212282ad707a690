package distill

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/ledger/notes"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/model/llm"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/prompts"
)

const (
	reconciledTags = 200  // the most that a prompt lists
	reconcileReply = 4000 // tokens
	// The nearest facts and events that a note is compared with, itself included.
	rivalFacts, rivalEvents = 4, 3
)

// changeable reports whether a note is of a sort that replaces others or is replaced.
func changeable(kind graph.Kind, status graph.Status) bool {
	return kind == graph.Fact || status == graph.Planned || status == graph.Cancelled
}

// changeableSources returns a message for each changeable note of a proposal.
func changeableSources(p ledger.Proposal) (keys []graph.ID) {
	for _, s := range p.Statements {
		if changeable(s.Kind, s.Status) && !slices.Contains(keys, s.Sources[0]) {
			keys = append(keys, s.Sources[0])
		}
	}
	return keys
}

// reconcile has the model merge synonymous tags, and pair the notes that replace
// or contradict each other. All notes are stored already, so a reply that cannot
// be used costs a warning and is not asked for again.
func (t *task) reconcile(ctx context.Context) error {
	var k known
	if err := t.persist(ctx, func() (err error) {
		k, err = t.findRivals(ctx)
		return err
	}); err != nil {
		return err
	}
	p := prompts.Reconcile{Tags: k.tags}
	for i, c := range k.notes {
		d := describe(c, i+1)
		if d.Date = ""; !c.SaidAt.IsZero() {
			d.Date = c.SaidAt.Format(time.DateOnly)
		}
		p.Notes = append(p.Notes, d)
	}
	var reply prompts.ReconcileReply
	if len(p.Tags) > 1 || len(p.Notes) > 1 {
		err := t.ask(ctx, p, reconcileReply, &reply)
		if tooMuch(err) || errors.Is(err, llm.ErrInvalid) || errors.Is(err, llm.ErrRefused) {
			t.done.warn("notes that were written at the same time were not compared: " + err.Error())
		} else if err != nil {
			return err
		}
	}
	r, refused := k.reconciliation(reply)
	r.Shown = ledger.Shown{Removals: t.state.Removals, Contents: slices.Concat(k.notes, k.tagging)}
	var outcome ledger.Outcome
	err := t.finish(func(tx storage.Tx) (err error) {
		if err := queue.Finish(t.writes, tx, t.job); err != nil || len(r.Tags)+len(r.Pairs) == 0 {
			return err
		}
		outcome, err = t.cfg.Ledger.Reconcile(t.writes, tx, r)
		return err
	})
	if err == nil {
		t.done.MergedTags = len(r.Tags)
		t.done.committed(outcome)
		t.done.refuse(refused)
	}
	return err
}

// findRivals returns the changeable notes of the job's messages, with the notes
// nearest to each. Only one job of a space gets its tags, so that no two merge
// them in opposite directions.
func (t *task) findRivals(ctx context.Context) (k known, err error) {
	if live, err := ledger.Live(ctx, t.space); err != nil || !live {
		return k, err
	}
	if k.view, err = t.cfg.Indexes.View(ctx, t.space, t.vectorModel()); err != nil {
		return k, err
	}
	dependents, err := t.space.Dependents(ctx, t.job.Messages)
	if err != nil {
		return k, err
	}
	var ids []graph.ID
	for _, c := range dependents {
		cited := slices.ContainsFunc(c.Sources, func(s graph.Source) bool { return slices.Contains(t.job.Messages, s.Key()) })
		if cited && changeable(c.Kind, c.Status) && t.current(c) {
			ids = slices.Concat(ids, []graph.ID{c.ID}, rivals(k.view, c))
		}
	}
	if k.notes, err = t.space.Contents(ctx, ids); err != nil {
		return k, err
	}
	k.notes = slices.DeleteFunc(k.notes, func(c storage.Content) bool { return !t.current(c) })
	slices.SortFunc(k.notes, func(a, b storage.Content) int {
		return cmp.Or(cmp.Compare(b.Kind, a.Kind), cmp.Compare(a.Subject.Name, b.Subject.Name), a.SaidAt.Compare(b.SaidAt), cmp.Compare(a.ID, b.ID))
	})
	if t.job.ID == queue.SingleID(storage.ReconcileJob) {
		err = k.findTags(ctx, t.space, nil, reconciledTags, t.current)
	}
	return k, err
}

// rivals returns the notes that share the most rare words with a note: of its own
// kind and, for a fact that denies something, events too.
func rivals(view *index.View, c storage.Content) (ids []graph.ID) {
	terms := text.Terms(c.Attribute + "\n" + index.VectorText(c))
	if c.Kind == graph.Fact {
		ids = view.Nearest(terms, nil, rivalFacts, graph.Fact)
		if h, err := notes.HistoryOf(c); err != nil || !slices.ContainsFunc(h.Statements, func(s notes.Statement) bool { return s.Claim.Negated }) {
			return ids
		}
	}
	return append(ids, view.Nearest(terms, nil, rivalEvents, graph.Event)...)
}

// reconciliation looks up what a reply names, and counts what was not shown.
func (k *known) reconciliation(reply prompts.ReconcileReply) (r ledger.Reconciliation, refused map[string]int) {
	r.Tags, r.Influences, refused = map[graph.ID]graph.Label{}, map[graph.ID][]graph.ID{}, map[string]int{}
	shown := map[string]graph.Label{}
	for _, c := range k.tagging {
		for _, tag := range c.Tags {
			shown[tag.Name] = tag
		}
	}
	for _, merge := range reply.Tags {
		from, to := shown[merge.From], shown[merge.To]
		to = cmp.Or(r.Tags[to.ID], to)
		if from.ID == "" || to.ID == "" || from.ID == to.ID || r.Tags[from.ID].ID != "" {
			refused[refusedHandle]++
			continue
		}
		for id, earlier := range r.Tags { // what went into from goes on into to
			if earlier.ID == from.ID {
				r.Tags[id] = to
			}
		}
		r.Tags[from.ID], r.Influences[to.ID] = to, k.borrowed(nil, to.Name)
	}
	for _, p := range slices.Concat(reply.Facts, reply.Events) {
		if pair := (ledger.Pair{New: k.noteID(p.New), Old: k.noteID(p.Old), Contradicts: p.Contradicts}); pair.New != "" && pair.Old != "" {
			r.Pairs = append(r.Pairs, pair)
		} else {
			refused[refusedHandle]++
		}
	}
	return r, refused
}
