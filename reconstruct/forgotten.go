package reconstruct

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/index"
)

// errForgotten ends a run that may hold words which memory no longer does. The
// reconstruction begins again, within what is left of its budget.
var errForgotten = errors.New("something that had been reached was forgotten")

// checkForgotten is for after a wait for the model, which can take minutes.
// What was forgotten meanwhile must reach neither the next prompt nor the
// caller, and the model's reply may repeat it.
func (n *modelNavigator) checkForgotten(ctx context.Context) error {
	for _, r := range n.runs {
		now, err := r.look(ctx)
		if err != nil {
			return err
		}
		// Notes also change by distillation, which takes no message away.
		if r.passageLost(now) && (r.candidatesChanged(now) || n.in(r).tagLost(now)) {
			return errForgotten
		}
	}
	return nil
}

func (r *run) candidatesChanged(now *index.View) bool {
	for _, c := range r.candidates {
		if ref := now.Find(c.doc.ID); ref == index.None || !reflect.DeepEqual(now.Doc(ref), c.doc) {
			return true
		}
	}
	return false
}

// tagLost reports whether a tag that the model has seen is gone: its name may be a forgotten word.
func (n *modelNavigator) tagLost(now *index.View) bool {
	tags := now.Tags()
	return slices.ContainsFunc(n.branches, func(b *branch) bool { return b.run == n.run && tags[index.HashOf(b.tag.ID)] == nil })
}

func (r *run) passageLost(now *index.View) bool {
	for ref := range index.Ref(r.view.Len()) {
		if d := r.view.Doc(ref); d.Kind == graph.Passage && r.view.Visible(ref) && now.Find(d.ID) == index.None {
			return true
		}
	}
	return false
}
