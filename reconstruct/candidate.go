package reconstruct

import (
	"cmp"
	"math"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text/dates"
)

// How a content was reached, besides the model's moves.
const (
	viaPath      = "path"
	viaTerms     = "terms"
	viaVector    = "vector"
	viaTime      = "time"
	viaSpeaker   = "speaker"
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
	place
	ways []way

	score    float32
	floor    float32 // the least score that it takes over from evidence, as the next link of a chain
	floorWay way
	steering float32 // what the navigator adds or takes away
	opened   bool    // the navigator has asked for it to be read
	openedBy way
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
		c = &candidate{place: r.probe.place(ref)}
		r.candidates[ref] = c
	}
	if !slices.Contains(c.ways, w) {
		c.ways = append(c.ways, w)
	}
	return c
}

// barred reports whether every path to an unread content has been pruned. Such
// a content is never fetched, however well it matches, unless a link or a move
// leads to it as well.
func (c *candidate) barred() bool {
	pruned := false
	for _, w := range c.ways {
		switch {
		case w.path != nil && w.path.pruned:
			pruned = true
		case w.path != nil || w.from != nil:
			return false
		}
	}
	return pruned && !c.opened
}

// available reports whether a content could still be read.
func (c *candidate) available() bool { return c.content == nil && !c.gone && !c.barred() }

// Notes have no fitted weights of their own. These keep one a little ahead of
// the passage that it restates, and a summary behind both.
var kindBias = map[graph.Kind]float32{graph.Event: 0.3, graph.Fact: 0.6, graph.Topic: -1.5}

// score brings every candidate's score up to date.
func (r *run) score() {
	for _, c := range r.candidates {
		c.score = max(r.probe.match(&c.place)+kindBias[c.doc.Kind], c.floor) + c.steering
	}
	r.preferCurrent()
}

// preferCurrent puts the fact that holds now ahead of those it replaced, and of
// the passages they came from, unless the question is about the past.
func (r *run) preferCurrent() {
	const staleness = 1.5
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
		if r.probe.asksPast || len(r.probe.windows) > 0 {
			current.score = max(current.score, old.score-staleness)
			continue
		}
		current.score = max(current.score, old.score+0.01)
		old.score -= staleness
		for _, source := range r.view.Passages(old.ref) {
			if c := r.candidates[source]; c != nil {
				c.score = min(c.score, max(c.score-staleness, current.score-0.01))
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

// odds returns how likely a score is against a better one, from 0 to 1.
func odds(score, best float32) float32 { return float32(math.Exp(float64(min(0, score-best)))) }

// confidence maps a score onto 0 to 1 for people to read.
func confidence(score float32) float64 {
	const middle, spread = 9, 2.5
	return math.Round(1e4/(1+math.Exp(float64(middle-score)/spread))) / 1e4
}

// resemble scores every candidate by its nearness to the best evidence, so
// that what is read steers what is read next, even where no word is shared.
func (r *run) resemble(evidence []*candidate) {
	if r.Embedder == nil {
		return
	}
	// Within a conversation all is somewhat alike, which is no news.
	const sameConversation = 0.5
	for _, e := range evidence {
		v, weight := r.view.Vector(e.ref), (1+odds(e.score, evidence[0].score))/2
		for _, c := range r.candidates {
			cosine := float32(sameConversation)
			if c.conversation != e.conversation {
				cosine = r.view.Cosine(v, c.ref)
			}
			c.trail.resembles = max(c.trail.resembles, weight*cosine)
		}
	}
}
