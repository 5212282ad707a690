package reconstruct

import (
	"cmp"
	"math"
	"slices"

	"github.com/recollect/recollect/internal/search/index"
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
			content.trail.cues += float32(1 / math.Sqrt(float64(len(reached))))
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
		content.trail.hop += c.weight * hops[i].weight
		if !text.IsName(c.Name) {
			hops[i].weight *= wordHop
		}
	}
	return hops
}

const (
	wordHop    = 0.25 // what a plain word is worth against a name
	dilution   = 0.1  // the weight of each term of the evidence, as a rival to its hops
	maxBridges = 4    // a round

	// Costs, in the units of a score.
	answeredCost = 4   // if the evidence has all the question's terms already
	distanceCost = 0.3 // for each deviation by which the content is not near the question
)

// bridge lets contents take over the score of the evidence that led to them.
// The next link of a chain need share nothing with the question: "my sister
// married Tomasz" is all that ties Tomasz's oboe to "my sister's husband". The
// evidence's odds are shared out among its hops, so where it leads to just one
// content, that content follows close behind it.
func (r *run) bridge(hops []hop) {
	total := map[*candidate]float32{}
	for _, h := range hops {
		total[h.cue.anchor] += h.weight
	}
	for i := range hops {
		h := &hops[i]
		from := h.cue.anchor
		covered := r.probe.coverage(r.probe.holds[from.ref])
		// Long evidence speaks of many things, and a cue may be of any of them.
		share := h.weight / (total[from] + dilution*float32(from.doc.Length))
		h.cost = answeredCost*covered*covered + distanceCost*max(0, 2-r.probe.near[h.to.ref]) - float32(math.Log(float64(share)))
	}
	slices.SortFunc(hops, func(a, b hop) int {
		return cmp.Or(cmp.Compare(b.cue.anchor.score-b.cost, a.cue.anchor.score-a.cost), cmp.Compare(a.to.doc.ID, b.to.doc.ID), cmp.Compare(a.cue.ID, b.cue.ID))
	})
	for _, h := range hops[:min(len(hops), maxBridges)] {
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
