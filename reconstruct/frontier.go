package reconstruct

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/rank"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text/dates"
	"github.com/recollect/recollect/prompts"
)

const (
	frontierLines = 14
	labelled      = 40  // the best unread contents whose paths are looked up
	openLimit     = 400 // contents of one path that are scored
	openReads     = 4   // and read
)

// score is that of the best content that a path leads on to, read or not.
func (p *path) score() (best float32) {
	for _, c := range p.contents {
		if c != p.cue.anchor && c.score > best {
			best = c.score
		}
	}
	return best
}

// unread returns the contents on a path that could still be read, best first.
func (p *path) unread() []*candidate {
	out := slices.DeleteFunc(slices.Clone(p.contents), func(c *candidate) bool { return c.content != nil || c.gone })
	slices.SortFunc(out, byScore)
	return out
}

func byLabel(a, b *path) int {
	return cmp.Or(cmp.Compare(a.cue.Name, b.cue.Name), cmp.Compare(a.tag.ID, b.tag.ID), cmp.Compare(a.cue.ID, b.cue.ID))
}

// frontier returns the open paths that promise most, each of which leads to
// something that no better one does.
func (r *run) frontier(ctx context.Context) ([]*path, error) {
	if r.query.Without.Tags {
		return nil, nil
	}
	unread := r.ranked((*candidate).available)
	pathless := slices.DeleteFunc(unread[:min(len(unread), labelled)], func(c *candidate) bool {
		return slices.ContainsFunc(c.ways, func(w way) bool { return w.path != nil })
	})
	if err := r.label(ctx, pathless); err != nil {
		return nil, err
	}
	promise := map[*path]float32{}
	var open []*path
	for _, p := range r.paths {
		if rest := p.unread(); !p.pruned && len(rest) > 0 {
			promise[p], open = rest[0].score, append(open, p)
			if p.asked || p.cue.from == fromModel {
				promise[p] += rank.GateDepth
			}
		}
	}
	slices.SortFunc(open, func(a, b *path) int { return cmp.Or(cmp.Compare(promise[b], promise[a]), byLabel(a, b)) })
	covered := map[*candidate]bool{}
	var lines []*path
	for _, p := range open {
		if rest := p.unread(); len(lines) < frontierLines && slices.ContainsFunc(rest, func(c *candidate) bool { return !covered[c] }) {
			lines = append(lines, p)
			for _, c := range rest {
				covered[c] = true
			}
		}
	}
	return lines, nil
}

// label goes back from unread contents to a cue and a tag of each. This is how
// the cues and tags nearest to the question by vector, and those under a hub,
// come to the frontier.
func (r *run) label(ctx context.Context, contents []*candidate) error {
	filings, err := r.filings(ctx, refsOf(contents))
	for _, f := range filings {
		at := slices.IndexFunc(f.Cues, func(l graph.Label) bool { return r.view.Permits(l.Name) })
		if at < 0 || len(f.Tags) == 0 {
			continue
		}
		r.addPath(r.cueOf(f.Cues[at], fromNearest), f.Tags[0], []graph.ID{f.Content})
	}
	return err
}

// cueOf returns the active cue with a label, or else one that is not active.
func (r *run) cueOf(l graph.Label, from string) *cue {
	if c := r.cues[l.ID]; c != nil {
		return c
	}
	return &cue{Label: l, from: from}
}

// open fetches the ids under the paths that are not wholly known, and has the
// best unread contents of each path read.
func (r *run) open(ctx context.Context, paths []*path) error {
	var keys []storage.Path
	for _, p := range paths {
		if !p.whole {
			p.whole, keys = true, append(keys, storage.Path{Cue: p.cue.ID, Tag: p.tag.ID})
		}
	}
	branches, err := r.Space.Open(ctx, keys, openLimit)
	if err != nil {
		return fmt.Errorf("open tags: %w", err)
	}
	for _, b := range branches {
		r.addPath(r.paths[storage.Path{Cue: b.Cue, Tag: b.Tag.ID}].cue, b.Tag, b.Contents)
	}
	r.score()
	for _, p := range paths {
		rest := p.unread()
		for _, c := range rest[:min(len(rest), openReads)] {
			c.opened, c.openedBy = true, way{via: viaPath, path: p, from: p.cue.anchor}
		}
	}
	return nil
}

// prune closes a path, and with it the other paths that lead only to contents
// on it, which the frontier left out as repeats.
func (r *run) prune(p *path) {
	closed := p.unread()
	for _, other := range r.paths {
		if rest := other.unread(); len(rest) > 0 && !slices.ContainsFunc(rest, func(c *candidate) bool { return !slices.Contains(closed, c) }) {
			other.pruned = true
		}
	}
}

// line describes a path to the model by its labels, size and days.
func (p *path) line(r *run, handle string) prompts.NavigatePath {
	unread := p.unread()
	days := r.saidDays(refsOf(unread))
	return prompts.NavigatePath{Handle: handle, Cue: p.cue.Name, Tag: p.tag.Name, Count: len(unread), Days: dates.Brief(days)}
}
