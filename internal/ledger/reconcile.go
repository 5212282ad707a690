package ledger

import (
	"context"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger/notes"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/storage"
)

// Reconciliation is what a model says of stored notes that were written without
// sight of each other.
type Reconciliation struct {
	Shown    Shown
	Tags     map[graph.ID]graph.Label // the tag that notes get in place of each of these
	Pairs    []Pair
	Standing []graph.ID // facts to mark as standing
}

// Pair says that the note New replaces the note Old, or else contradicts it.
type Pair struct {
	New, Old    graph.ID
	Contradicts bool
}

// Reconcile applies what code accepts of a reconciliation. It returns ErrStale
// if something that the model was shown has been forgotten since.
func (l Ledger) Reconcile(ctx context.Context, tx storage.Tx, r Reconciliation) (Outcome, error) {
	c, err := beginCommit(ctx, tx, r.Shown, nil, nil)
	if err != nil {
		return Outcome{}, err
	}
	if err := c.retag(ctx, r.Tags); err != nil {
		return Outcome{}, err
	}
	named := slices.Clone(r.Standing)
	for _, p := range r.Pairs {
		named = append(named, p.New, p.Old)
	}
	if _, err := c.fetch(ctx, named); err != nil {
		return Outcome{}, err
	}
	if err := c.complete(ctx); err != nil {
		return Outcome{}, err
	}
	for _, id := range r.Standing {
		if st, ok := c.Statements[id]; ok && st.Kind == graph.Fact {
			st.Standing = true
			c.Statements[id] = st
		}
	}
	for _, p := range r.Pairs {
		if p.Contradicts {
			c.contradict(p.New, p.Old)
		} else {
			c.replace(p.New, p.Old, true)
		}
	}
	projected, err := c.settle(ctx)
	if err != nil || len(projected) == 0 {
		return c.Outcome, err
	}
	c.count(projected)
	return c.Outcome, queue.Ensure(ctx, tx, storage.IndexJob, l.now())
}

// retag renames tags in all the notes that have them.
func (b *book) retag(ctx context.Context, renamed map[graph.ID]graph.Label) error {
	if len(renamed) == 0 {
		return nil
	}
	isRenamed := func(tag graph.Label) bool { return renamed[tag.ID].ID != "" }
	err := EachNotePage(ctx, b.tx, func(page []storage.Content) error {
		return b.take(slices.DeleteFunc(page, func(c storage.Content) bool { return !slices.ContainsFunc(c.Tags, isRenamed) }))
	})
	rename := func(tags []graph.Label) []graph.Label {
		for i, tag := range tags {
			if isRenamed(tag) {
				tags[i] = renamed[tag.ID]
			}
		}
		return notes.Labels(tags)
	}
	for id, st := range b.Statements {
		st.Tags = rename(st.Tags)
		b.Statements[id] = st
	}
	for id, r := range b.Revisions {
		r.Tags = rename(r.Tags)
		b.Revisions[id] = r
	}
	return err
}
