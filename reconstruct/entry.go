package reconstruct

import (
	"context"
	"time"

	"github.com/recollect/recollect/internal/search/rank"
	"github.com/recollect/recollect/internal/search/vec"
)

// embedWait bounds the wait for a model that is downloading, or a server that hangs.
const embedWait = 20 * time.Second

// newProbe compares a question, or the words of a search, with the whole space.
func (r *run) newProbe(ctx context.Context, words string) *rank.Match {
	q, without := rank.Parse(words, r.query.Now, r.view), r.query.Without
	return rank.NewMatch(ctx, r.view, q, r.embed(ctx, q.Gist), rank.Without{Neighbours: without.Neighbours, Tags: without.Tags})
}

// embed returns the vector of s, or nil if there is none to be had or compared.
func (r *run) embed(ctx context.Context, s string) vec.Vector {
	if r.Embedder == nil || !r.view.HasVectors() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, embedWait)
	defer cancel()
	vector, err := r.Embedder.EmbedQuery(ctx, s)
	if err != nil {
		r.warn("recall went by terms alone, since the question could not be embedded: %v", err)
		r.Embedder = nil
		return nil
	}
	return vec.Pack(vector)
}

// enter finds where to enter the graph: the question's own cues, and the
// contents that match it best, with their neighbours. It reads through any tag
// that stands out as a whole.
func (r *run) enter() {
	for _, l := range r.probe.Cues {
		r.activate(l, fromQuestion, nil)
	}
	entries := r.probe.Entries(r.query.Limit)
	for _, ref := range entries {
		r.reach(ref, way{via: r.probe.Grounds(ref)})
		if r.query.Without.Neighbours {
			continue
		}
		for _, near := range r.view.Around(ref) {
			if near != ref {
				r.reach(near, way{via: viaNeighbour})
			}
		}
	}
	if len(entries) > 0 {
		for _, ref := range r.probe.Through() {
			r.reach(ref, way{via: rank.ByTag})
		}
	}
}
