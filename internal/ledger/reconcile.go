package ledger

import (
	"context"
	"maps"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger/notes"
	"github.com/recollect/recollect/internal/storage"
)

// Reconciliation is what a model says of stored notes that were written without
// sight of each other.
type Reconciliation struct {
	Shown Shown
	Tags  map[graph.ID]graph.Label // the tag that notes get in place of each of these
	Pairs []Pair
	// Influences holds, for each tag that notes get, the messages that supplied its words.
	Influences map[graph.ID][]graph.ID
}

// Pair says that the note New replaces the note Old, or else contradicts it.
type Pair struct {
	New, Old    graph.ID
	Contradicts bool
}

// Reconcile applies what code accepts of a reconciliation. It returns ErrStale
// if something that the model was shown has been forgotten since.
func (l Ledger) Reconcile(ctx context.Context, tx storage.Tx, r Reconciliation) (Outcome, error) {
	c, err := l.beginCommit(ctx, tx, r.Shown, nil, slices.Concat(slices.Collect(maps.Values(r.Influences))...))
	if err != nil {
		return Outcome{}, err
	}
	if err := c.retag(ctx, r.Tags, r.Influences); err != nil {
		return Outcome{}, err
	}
	var named []graph.ID
	for _, p := range r.Pairs {
		named = append(named, p.New, p.Old)
	}
	if _, err := c.loadByID(ctx, named); err != nil {
		return Outcome{}, err
	}
	if err := c.loadRelated(ctx); err != nil {
		return Outcome{}, err
	}
	for _, p := range r.Pairs {
		if p.Contradicts {
			c.contradict(p.New, p.Old)
		} else {
			c.replace(p.New, p.Old, true)
		}
	}
	projected, err := c.apply(ctx)
	c.count(projected)
	return c.Outcome, err
}

// retag renames tags in all the notes that have them.
func (d *draft) retag(ctx context.Context, renamed map[graph.ID]graph.Label, influences map[graph.ID][]graph.ID) error {
	if len(renamed) == 0 {
		return nil
	}
	isRenamed := func(tag graph.Label) bool { return renamed[tag.ID].ID != "" }
	err := EachNotePage(ctx, d.tx, func(page []storage.Content) error {
		return d.load(slices.DeleteFunc(page, func(c storage.Content) bool { return !slices.ContainsFunc(c.Tags, isRenamed) }))
	})
	rename := func(tags []graph.Label, o *notes.Origin) []graph.Label {
		for i, tag := range tags {
			if isRenamed(tag) {
				tags[i] = renamed[tag.ID]
				o.Influences = slices.Sorted(maps.Keys(setOf(slices.Concat(o.Influences, influences[tags[i].ID]))))
			}
		}
		return notes.Labels(tags)
	}
	for id, st := range d.Statements {
		st.Tags = rename(st.Tags, &st.Origin)
		d.Statements[id] = st
	}
	for id, r := range d.Revisions {
		r.Tags = rename(r.Tags, &r.Origin)
		d.Revisions[id] = r
	}
	return err
}
