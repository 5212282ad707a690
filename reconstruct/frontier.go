package reconstruct

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text/dates"
	"github.com/recollect/recollect/internal/text/tokens"
	"github.com/recollect/recollect/prompts"
)

const (
	outlineTokens = 460 // in the first prompt, and half as many after it
	outlineTags   = 60  // the most that could fit
	largeTag      = 30  // a tag with more unread contents is also offered in parts
	tagPeriods    = 3
	tagCues       = 3
	maxCueInTag   = 2000

	// The model scores a branch from 0 to 10.
	openFrom  = 6
	pruneUpTo = 2
	maxOpened = 5 // a round
)

// branch is a line of the outline that the model scores: a whole tag, or the
// part of one that lies under a cue or in a period.
type branch struct {
	tag    graph.Label
	cue    string
	days   string
	refs   []index.Ref
	asked  bool // the model opened it, or asked for a subject's aspects
	pruned bool
}

func (b *branch) name() string {
	return strings.TrimSpace(strings.TrimPrefix(b.cue+" > ", " > ") + b.tag.Name + " " + b.days)
}

// branchOf returns the branch with these labels that the model already knows, or else b.
func (n *modelNavigator) branchOf(b branch) *branch {
	at := slices.IndexFunc(n.branches, func(old *branch) bool { return old.tag.ID == b.tag.ID && old.cue == b.cue && old.days == b.days })
	if at >= 0 {
		return n.branches[at]
	}
	return &b
}

// addOutline gives a prompt as many of the best branches as fit.
func (n *modelNavigator) addOutline(ctx context.Context, p *prompts.Navigate) error {
	if n.query.Without.Tags {
		return nil
	}
	branches, omitted, err := n.frontier(ctx)
	budget := outlineTokens
	if len(n.branches) > 0 {
		budget /= 2
	}
	for _, b := range branches {
		line := prompts.NavigatePath{Cue: b.cue, Tag: b.tag.Name, Days: b.days, Unread: len(n.unseen(b.refs)), Count: len(b.refs)}
		if budget -= tokens.Estimate(line.String()) + 3; budget < 0 {
			omitted++
			continue
		}
		if !slices.Contains(n.branches, b) {
			n.branches = append(n.branches, b)
		}
		line.Handle = handleOf(b, "p", n.branches)
		p.Paths = append(p.Paths, line)
	}
	p.MorePaths = omitted
	return err
}

// frontier returns the branches that are still open: first those that the model
// asked for, then the tags by how near their contents are to the question. The
// first large one is followed by its parts. It also counts the tags left out.
func (n *modelNavigator) frontier(ctx context.Context) (branches []*branch, omitted int, err error) {
	tags := n.tags()
	if n.distilled() {
		tags = slices.DeleteFunc(tags, func(t *tagGroup) bool { return len(t.notes) == 0 })
	}
	nearness := map[*tagGroup]float32{}
	for _, t := range tags {
		for _, ref := range t.offered() {
			nearness[t] = max(nearness[t], n.probe.Rough(ref))
		}
	}
	slices.SortStableFunc(tags, func(a, b *tagGroup) int { return cmp.Compare(nearness[b], nearness[a]) })
	omitted = max(0, len(tags)-outlineTags)
	if tags, err = n.named(ctx, tags[:len(tags)-omitted]); err != nil {
		return nil, 0, err
	}
	branches = slices.DeleteFunc(slices.Clone(n.branches), func(b *branch) bool { return !b.asked || len(n.unseen(b.refs)) == 0 })
	for _, t := range tags {
		if b := n.branchOf(branch{tag: t.label, refs: t.offered()}); !b.asked {
			branches = append(branches, b)
		}
	}
	at := slices.IndexFunc(branches, func(b *branch) bool { return !b.pruned && b.cue+b.days == "" && len(n.unseen(b.refs)) > largeTag })
	if at >= 0 {
		var parts []*branch
		parts, err = n.split(ctx, branches[at])
		branches = slices.Insert(branches, at+1, slices.DeleteFunc(parts, func(b *branch) bool { return b.asked })...)
	}
	return slices.DeleteFunc(branches, func(b *branch) bool { return b.pruned }), omitted, err
}

// offered returns what opening a tag lists: its notes, which say more in fewer
// tokens, or its passages if it has none.
func (t *tagGroup) offered() []index.Ref {
	if len(t.notes) > 0 {
		return t.notes
	}
	return t.all
}

// distilled reports whether the view has notes enough to stand for its passages.
func (r *run) distilled() bool {
	notes := r.matching(func(d *index.Doc) bool { return d.Kind != graph.Passage })
	return 20*len(notes) >= r.view.Count()
}

// split divides a large tag by the cues of the question and of the model, and into periods.
func (n *modelNavigator) split(ctx context.Context, whole *branch) ([]*branch, error) {
	var paths []storage.Path
	for id, c := range n.cues {
		if c.anchor == nil {
			paths = append(paths, storage.Path{Cue: id, Tag: whole.tag.ID})
		}
	}
	found, err := n.Space.Open(ctx, paths, maxCueInTag)
	if err != nil {
		return nil, fmt.Errorf("split a tag by cue: %w", err)
	}
	var parts []*branch
	for _, f := range found {
		part := branch{tag: whole.tag, cue: n.cues[f.Cue].Name}
		for _, id := range f.Contents {
			if _, ok := slices.BinarySearch(whole.refs, n.view.Find(id)); ok {
				part.refs = append(part.refs, n.view.Find(id))
			}
		}
		if len(part.refs) < len(whole.refs) && len(n.unseen(part.refs)) > 0 {
			parts = append(parts, n.branchOf(part))
		}
	}
	slices.SortFunc(parts, func(a, b *branch) int {
		return cmp.Or(cmp.Compare(len(a.refs), len(b.refs)), cmp.Compare(a.cue, b.cue))
	})
	parts = parts[:min(len(parts), tagCues)]

	inTime := n.inTime(whole.refs)
	for period := range slices.Chunk(inTime, (len(inTime)+tagPeriods-1)/tagPeriods) {
		days := dates.Brief(n.saidDays(period))
		if days != "" && !slices.ContainsFunc(parts, func(b *branch) bool { return b.days == days }) {
			parts = append(parts, n.branchOf(branch{tag: whole.tag, days: days, refs: period}))
		}
	}
	return parts, nil
}

// scoreBranches opens the branches that the model scores high, and prunes those
// it scores low. What lies only under a pruned branch is never read.
func (n *modelNavigator) scoreBranches(scores []prompts.PathScore) {
	slices.SortStableFunc(scores, func(a, b prompts.PathScore) int { return cmp.Compare(b.Score, a.Score) })
	var scored []*branch
	wanted := map[index.Ref]bool{}
	for _, s := range scores {
		b := byHandle(s.Path, "p", n.branches)
		if b == nil || slices.Contains(scored, b) {
			continue
		}
		scored = append(scored, b)
		noted := RoundTag{Cue: b.cue, Tag: b.tag.Name, Days: b.days, Score: min(max(s.Score, 0), 10) / 10, Contents: len(b.refs)}
		if s.Score <= pruneUpTo {
			b.pruned, n.round.Pruned = true, append(n.round.Pruned, noted)
			for _, c := range n.reachAll(b.refs, viaTag, nil) {
				c.pruned = !wanted[c.ref]
			}
			continue
		}
		for _, ref := range b.refs {
			wanted[ref] = true
		}
		if s.Score >= openFrom && len(scored) <= maxOpened {
			noted.Opened = true
			for _, c := range n.open(b) {
				noted.Reaches = append(noted.Reaches, string(c.doc.ID))
			}
		}
		n.round.Tags = append(n.round.Tags, noted)
	}
}

// open asks for a branch to be read whole, and returns what that adds. If it
// will not fit, what is nearest to the question comes first.
func (n *modelNavigator) open(b *branch) []*candidate {
	b.asked, b.pruned = true, false
	l := &listing{name: "open: " + b.name(), refs: n.byRelevance(n.probe, b.refs)}
	if asksOverview(n.query.Question) {
		l.refs = n.spread(n.probe, b.refs)
	}
	n.request(l, way{via: viaTag, path: &path{cue: &cue{Label: graph.Label{Name: b.cue}}, tag: b.tag}})
	return l.next
}
