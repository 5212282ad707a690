package reconstruct

import (
	"cmp"
	"slices"

	"github.com/recollect/recollect/internal/search/rank"
	"github.com/recollect/recollect/internal/text"
)

const (
	explainedPaths = 12 // open, and as many pruned
	explainedBytes = 200
)

func (r *run) explaining() bool { return r.query.Explain || r.query.OnRound != nil }

func (r *run) noteCue(c *cue) {
	if r.explaining() {
		r.round.Cues = append(r.round.Cues, RoundCue{Name: c.Name, From: c.from, Contents: c.count})
	}
}

func (r *run) notePath(p *path, score float64, pruned bool) {
	list := &r.round.Tags
	if pruned {
		list = &r.round.Pruned
	}
	p.reported = true
	*list = append(*list, RoundTag{Cue: p.cue.Name, Tag: p.tag.Name, Score: score, Contents: len(p.contents), Reaches: p.reaches()})
}

// score is that of the best content that a path leads on to, read or not.
func (p *path) score() (best float32) {
	for _, c := range p.contents {
		if c != p.cue.anchor && c.score > best {
			best = c.score
		}
	}
	return best
}

func byLabel(a, b *path) int {
	return cmp.Or(cmp.Compare(a.cue.Name, b.cue.Name), cmp.Compare(a.tag.ID, b.tag.ID), cmp.Compare(a.cue.ID, b.cue.ID))
}

// reaches returns the ids of the evidence that a path leads on to.
func (p *path) reaches() (ids []string) {
	for _, c := range p.contents {
		if c.content != nil && c != p.cue.anchor {
			ids = append(ids, string(c.doc.ID))
		}
	}
	return ids
}

func (r *run) noteReading(c *candidate) {
	if !r.explaining() {
		return
	}
	w := c.decisiveWay()
	reading := Reading{ID: string(c.doc.ID), Kind: c.doc.Kind, Text: clip(c.content.Text, explainedBytes), Score: rank.Confidence(c.score), Via: w.via}
	if w.path != nil {
		reading.Cue, reading.Tag = w.path.cue.Name, w.path.tag.Name
	}
	if w.from != nil {
		reading.From = string(w.from.doc.ID)
	}
	r.round.Read = append(r.round.Read, reading)
}

// decisiveWay returns the way that did most to get a content read.
func (c *candidate) decisiveWay() way {
	switch {
	case c.opened:
		return c.openedBy
	case c.bridged():
		return c.floorWay
	}
	rank := func(w way) int {
		switch {
		case w.path != nil && w.from == nil:
			return w.path.cue.count // the rarest of the question's cues
		case w.from != nil:
			return 2 * questionHub
		case w.via == viaNeighbour:
			return 4 * questionHub
		}
		return 3 * questionHub
	}
	return slices.MinFunc(c.ways, func(a, b way) int { return cmp.Compare(rank(a), rank(b)) })
}

// endRound completes the explanation of a round with the paths that were first
// scored in it. Those that led to nothing read count as pruned once the local
// navigator has the last word: it will not come back to them.
func (r *run) endRound(last bool) {
	if !r.explaining() {
		return
	}
	var paths []*path
	for _, r := range r.runs {
		for _, p := range r.paths {
			if !p.reported && (len(p.contents) > 1 || p.contents[0] != p.cue.anchor) {
				paths = append(paths, p)
			}
		}
	}
	slices.SortFunc(paths, func(a, b *path) int { return cmp.Or(cmp.Compare(b.score(), a.score()), byLabel(a, b)) })
	for _, p := range paths {
		read := len(p.reaches()) > 0
		switch {
		case read && len(r.round.Tags) < explainedPaths:
			r.notePath(p, rank.Confidence(p.score()), false)
		case !read && last && len(r.round.Pruned) < explainedPaths:
			r.notePath(p, rank.Confidence(p.score()), true)
		}
	}
	round := &r.round
	round.Cues, round.Tags, round.Pruned, round.Read = orEmpty(round.Cues), orEmpty(round.Tags), orEmpty(round.Pruned), orEmpty(round.Read)
	if r.query.Explain {
		r.result.Rounds = append(r.result.Rounds, *round)
	}
	if r.query.OnRound != nil {
		r.query.OnRound(*round)
	}
}

// orEmpty makes a list that JSON shows as [] and not as null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

func clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return text.Head(s, limit) + "…"
}
