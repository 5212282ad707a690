package reconstruct

import (
	"cmp"
	"math"
	"slices"

	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/search/rank"
	"github.com/recollect/recollect/internal/text"
)

// hop is a step from evidence, through one of its cues, to another content.
type hop struct {
	cue    *cue
	to     *candidate
	weight float32 // the greater, the fewer other contents the cue has
	cost   float32
}

// accumulate adds what a cue says for the contents under it, and returns the
// hops that it makes.
func (r *run) accumulate(c *cue, reached []*candidate) []hop {
	if c.anchor == nil {
		for _, content := range reached {
			content.signals.Cues += float32(1 / math.Sqrt(float64(len(reached))))
		}
		return nil
	}
	// An anchor's own message and the notes on it are no hop.
	own := r.view.Passages(c.anchor.ref)
	reached = slices.DeleteFunc(reached, func(other *candidate) bool {
		return other == c.anchor || slices.ContainsFunc(r.view.Passages(other.ref), func(p index.Ref) bool { return slices.Contains(own, p) })
	})
	hops := make([]hop, len(reached))
	for i, content := range reached {
		hops[i] = hop{cue: c, to: content, weight: 1 / float32(len(reached))}
		content.signals.Hop += c.weight * hops[i].weight
		if !text.IsName(c.Name) {
			hops[i].weight *= rank.WordHop
		}
	}
	return hops
}

// bridge lets contents take over the score of the evidence that led to them.
// The next link of a chain need share nothing with the question: "my sister
// married Tomasz" is all that ties Tomasz's oboe to "my sister's husband".
func (r *run) bridge(hops []hop) {
	total := map[*candidate]float32{}
	for _, h := range hops {
		total[h.cue.anchor] += h.weight
	}
	for i := range hops {
		h := &hops[i]
		from := h.cue.anchor
		h.cost = r.probe.HopCost(from.signals, h.to.signals, h.weight, total[from])
	}
	slices.SortFunc(hops, func(a, b hop) int {
		return cmp.Or(cmp.Compare(b.cue.anchor.score-b.cost, a.cue.anchor.score-a.cost), cmp.Compare(a.to.doc.ID, b.to.doc.ID), cmp.Compare(a.cue.ID, b.cue.ID))
	})
	for _, h := range hops[:min(len(hops), rank.HopsPerRound)] {
		at := slices.IndexFunc(h.to.ways, func(w way) bool { return w.path != nil && w.path.cue == h.cue })
		h.to.follow(h.to.ways[at], h.cost)
	}
}

// follow keeps a content's score within some cost of the evidence that a way starts from.
func (c *candidate) follow(w way, cost float32) {
	if floor := w.from.score - w.from.steering - cost; floor > c.floor {
		c.floor, c.floorWay = floor, w
	}
}

// bridged reports whether a content owes its score to the evidence before it
// in a chain.
func (c *candidate) bridged() bool { return c.floor > 0 && c.score <= c.floor+c.steering }
