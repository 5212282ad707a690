package reconstruct

import (
	"cmp"
	"maps"
	"slices"

	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/search/rank"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text/dates"
)

// How a content was reached, besides the model's moves and package rank's grounds.
const (
	viaPath      = "path"
	viaNeighbour = "neighbour"
	viaLink      = "link"
)

// way is one route to a content.
type way struct {
	via  string
	path *path      // for viaPath
	from *candidate // the evidence that led here, if any
}

// candidate is a content that has been reached. Its text is unknown until it
// passes the gate.
type candidate struct {
	run     *run // of its space
	ref     index.Ref
	doc     *index.Doc
	signals *rank.Candidate
	ways    []way

	score    float32
	floor    float32 // the least score that it takes over from evidence, as the next link of a chain
	floorWay way
	steering float32 // what the navigator adds or takes away
	opened   bool    // the navigator has asked for it to be read
	openedBy way
	pruned   bool // the navigator has closed one of its tags
	cited    bool

	content  *storage.Content // once read
	gone     bool             // it was deleted before it could be read
	reversed bool             // its cues have been made active
}

// reach notes a way to a content, and returns it. It returns nil for one that
// is hidden.
func (r *run) reach(ref index.Ref, w way) *candidate {
	if !r.view.Visible(ref) {
		return nil
	}
	c := r.candidates[ref]
	if c == nil {
		c = &candidate{run: r, ref: ref, doc: r.view.Doc(ref), signals: r.probe.Locate(ref)}
		r.candidates[ref] = c
	}
	if !slices.Contains(c.ways, w) {
		c.ways = append(c.ways, w)
	}
	return c
}

// barred reports whether a content lies under a pruned tag. It is then never
// fetched, however well it matches, unless another tag or a move from evidence opens it.
func (c *candidate) barred() bool { return c.pruned && !c.opened }

// available reports whether a content could still be read.
func (c *candidate) available() bool { return c.content == nil && !c.gone && !c.barred() }

// score brings every candidate's score up to date.
func (r *run) score() {
	for _, c := range r.candidates {
		c.score = max(r.probe.Score(c.signals), c.floor) + c.steering
	}
	ranked := r.ranked(func(c *candidate) bool { return c.content != nil || c.available() })
	scores := make([]float32, len(ranked))
	for i, c := range ranked {
		scores[i] = c.score
	}
	for i, change := range r.probe.Adjust(signalsOf(ranked), scores, max(r.width, r.query.Limit)) {
		ranked[i].score += change
	}
	r.preferCurrent()
}

// preferCurrent puts the fact that holds now ahead of those it replaced, and of
// the passages they came from, unless the question is about the past.
func (r *run) preferCurrent() {
	for _, old := range r.ranked(func(c *candidate) bool { return r.successor(c.doc) != index.None }) {
		latest := r.successor(old.doc)
		if latest == index.None { // another recall has just taken a change to it into the index
			continue
		}
		for range 1000 { // bounded, in case an imported chain runs in a circle
			next := r.successor(r.view.Doc(latest))
			if next == index.None {
				break
			}
			latest = next
		}
		current := r.reach(latest, way{via: viaLink, from: old})
		if r.probe.AsksPast {
			current.score = max(current.score, old.score-rank.OutdatedCost)
			continue
		}
		current.score = max(current.score, old.score+rank.OutdatedCost)
		for _, source := range r.view.Passages(old.ref) {
			if c := r.candidates[source]; c != nil {
				c.score = min(c.score, max(c.score-rank.OutdatedCost, current.score-0.01))
			}
		}
	}
}

// successor returns the fact that replaced one, if the filter shows it and it has begun.
func (r *run) successor(d *index.Doc) index.Ref {
	if d.Successor == "" || d.Until != 0 && dates.DayOf(r.query.Now) <= d.Until {
		return index.None
	}
	return r.view.Find(d.Successor)
}

// ranked returns the candidates that keep selects, best first.
func (r *run) ranked(keep func(*candidate) bool) []*candidate {
	var out []*candidate
	for _, c := range r.candidates {
		if keep(c) {
			out = append(out, c)
		}
	}
	slices.SortFunc(out, byScore)
	return out
}

func byScore(a, b *candidate) int {
	if a.score != b.score {
		return cmp.Compare(b.score, a.score)
	}
	return cmp.Or(cmp.Compare(b.doc.SaidAt, a.doc.SaidAt), cmp.Compare(a.doc.ID, b.doc.ID))
}

// evidence returns what has been read, best first.
func (r *run) evidence() []*candidate {
	return r.ranked(func(c *candidate) bool { return c.content != nil })
}

// resemble scores every candidate by its nearness to the best evidence.
func (r *run) resemble(evidence []*candidate) {
	if r.Embedder == nil {
		return
	}
	all := signalsOf(slices.Collect(maps.Values(r.candidates)))
	for _, e := range evidence {
		r.probe.Compare(all, e.signals, rank.Odds(e.score, evidence[0].score))
	}
}

func signalsOf(candidates []*candidate) []*rank.Candidate {
	out := make([]*rank.Candidate, len(candidates))
	for i, c := range candidates {
		out[i] = c.signals
	}
	return out
}

// is counts a yes as 1 and a no as 0.
func is(yes bool) float32 {
	if yes {
		return 1
	}
	return 0
}
