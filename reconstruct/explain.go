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

// explained describes a path by the best content that it leads on to, and by those that were read.
func (p *path) explained() RoundTag {
	t := RoundTag{Cue: p.cue.Name, Tag: p.tag.Name, Contents: len(p.contents)}
	for _, c := range p.contents {
		if c == p.cue.anchor {
			continue
		}
		if t.Score = max(t.Score, rank.Confidence(c.score)); c.content != nil {
			t.Reaches = append(t.Reaches, string(c.doc.ID))
		}
	}
	return t
}

func (r *run) noteReading(c *candidate) {
	if !r.explaining() {
		return
	}
	w := c.decisiveWay()
	reading := Reading{ID: string(c.doc.ID), Kind: c.doc.Kind, Text: clip(c.content.Text, explainedBytes), Score: rank.Confidence(c.score), Via: w.via}
	if reading.Outdated = r.marks(c).Outdated; w.path != nil {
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

// endRound completes the explanation of a round with the paths that have led
// to evidence in it. After the last round, those that never did count as pruned.
func (r *run) endRound(last bool) {
	if !r.explaining() {
		return
	}
	var open, pruned []RoundTag
	r.unexplained = slices.DeleteFunc(r.unexplained, func(p *path) bool {
		t := p.explained()
		if len(t.Reaches) > 0 {
			open = append(open, t)
		} else if last && t.Score > 0 {
			pruned = append(pruned, t)
		}
		return len(t.Reaches) > 0
	})
	r.round.Tags, r.round.Pruned = append(r.round.Tags, bestPaths(open)...), append(r.round.Pruned, bestPaths(pruned)...)
	if r.query.Explain {
		r.result.Rounds = append(r.result.Rounds, r.round)
	}
	if r.query.OnRound != nil {
		r.query.OnRound(r.round)
	}
}

func bestPaths(paths []RoundTag) []RoundTag {
	slices.SortFunc(paths, func(a, b RoundTag) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Cue, b.Cue), cmp.Compare(a.Tag, b.Tag))
	})
	return paths[:min(len(paths), explainedPaths)]
}

func clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return text.Head(s, limit) + "…"
}
