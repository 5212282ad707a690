package reconstruct

import (
	"context"
	"fmt"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/rank"
)

// Where a cue came from, besides evidence.
const (
	fromQuestion = "question"
	fromModel    = "model"
	fromAlias    = "alias"
)

// A cue with more contents than these is a hub. It says too little about any
// one of them to be walked, and is entered from its best contents instead.
const (
	questionHub = 60
	evidenceHub = 12
)

// cue is an active cue.
type cue struct {
	graph.Label
	from   string
	anchor *candidate // the evidence that suggested it, if any
	weight float32    // how good that evidence is against the best
	count  int        // visible contents filed under it, if it was walked
}

// path is a cue with one of its tags, and the contents known to lie under both.
type path struct {
	cue      *cue
	tag      graph.Label
	contents []*candidate
}

// activate makes a cue and its aliases active, to be walked in the next round.
func (r *run) activate(l graph.Label, from string, anchor *candidate) *cue {
	if known := r.cues[l.ID]; known != nil || l.ID == "" {
		return known
	}
	c := &cue{Label: l, from: from, anchor: anchor, weight: 1}
	r.cues[l.ID], r.waiting = c, append(r.waiting, c)
	for _, alias := range r.view.Aliases(l.ID) {
		if r.view.Permits(alias.Name) {
			r.activate(alias, fromAlias, anchor)
		}
	}
	return c
}

// walk goes in the store from the new cues through their tags to contents, and
// along the links of new evidence. It fetches labels and ids, and no text.
func (r *run) walk(ctx context.Context) error {
	waiting, anchors := r.waiting, r.anchors
	r.waiting, r.anchors = nil, nil
	hub := evidenceHub
	if slices.ContainsFunc(waiting, func(c *cue) bool { return c.anchor == nil }) {
		hub = questionHub
	}
	if err := r.walkCues(ctx, waiting, hub); err != nil {
		return err
	}
	if len(anchors) == 0 {
		return nil
	}
	if !r.query.Without.Links {
		if _, err := r.followLinks(ctx, anchors, viaLink); err != nil {
			return err
		}
	}
	if r.round.Number == 2 {
		r.resemble(anchors)
	}
	return nil
}

// walkCues walks those of some cues that have at most hub contents.
func (r *run) walkCues(ctx context.Context, cues []*cue, hub int) error {
	if len(cues) == 0 || r.view.Count() == 0 || r.query.Without.Tags {
		return nil
	}
	ids := make([]graph.ID, len(cues))
	for i, c := range cues {
		ids[i] = c.ID
	}
	fans, err := r.Space.Walk(ctx, ids, hub)
	if err != nil {
		return fmt.Errorf("walk from cues to tags: %w", err)
	}
	var hops []hop
	for _, fan := range fans {
		c := r.cues[fan.Cue.ID]
		var reached []*candidate
		for _, branch := range fan.Branches {
			p := r.addPath(c, branch.Tag, branch.Contents)
			for _, content := range p.contents {
				if !slices.Contains(reached, content) {
					reached = append(reached, content)
				}
			}
		}
		if c.count = len(reached); len(fan.Branches) == 0 && !r.view.Limited() {
			c.count = fan.Count
		}
		hops = append(hops, r.accumulate(c, reached)...)
		// A cue that leads nowhere but back to its evidence explains nothing.
		if c.count > 1 || c.count == 1 && (c.anchor == nil || !slices.Contains(reached, c.anchor)) {
			r.round.Cues = append(r.round.Cues, RoundCue{Name: c.Name, From: c.from, Contents: c.count})
		}
	}
	r.bridge(hops)
	return nil
}

// addPath records that the visible ones among some contents lie on a path.
func (r *run) addPath(c *cue, tag graph.Label, contents []graph.ID) *path {
	p := &path{cue: c, tag: tag}
	if !r.view.Permits(tag.Name) {
		p.tag.Name = "other"
	}
	for _, ref := range r.find(contents) {
		p.contents = append(p.contents, r.reach(ref, way{via: viaPath, path: p, from: c.anchor}))
	}
	r.unexplained = append(r.unexplained, p)
	return p
}

// followLinks reaches the contents that are linked with some evidence.
func (r *run) followLinks(ctx context.Context, anchors []*candidate, via string) ([]*candidate, error) {
	byID := map[graph.ID]*candidate{}
	var ids []graph.ID
	for _, a := range anchors {
		byID[a.doc.ID], ids = a, append(ids, a.doc.ID)
	}
	links, err := r.Space.Links(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("follow links: %w", err)
	}
	var reached []*candidate
	for _, l := range links {
		for _, ends := range [][2]graph.ID{{l.From, l.To}, {l.To, l.From}} {
			from := byID[ends[0]]
			if from == nil {
				continue
			}
			w := way{via: via, from: from}
			to := r.reach(r.view.Find(ends[1]), w)
			if to == nil {
				continue
			}
			reached = append(reached, to)
			// A model linked these for a reason that their words need not show.
			if to.doc.Kind != graph.Passage && l.Kind == graph.Related {
				to.follow(w, rank.LinkCost)
			}
		}
	}
	return reached, nil
}

// reverse goes from newly kept evidence back to its cues, which join the active ones.
func (r *run) reverse(kept []*candidate) {
	for _, e := range kept {
		if e.reversed {
			continue
		}
		e.reversed, r.anchors = true, append(r.anchors, e)
		for _, l := range e.content.Cues {
			if r.cues[l.ID] == nil && r.view.Permits(l.Name) {
				r.activate(l, string(e.doc.ID), e).weight = rank.Odds(e.score, kept[0].score)
			}
		}
	}
}
