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
	outlineTokens = 480
	outlineTags   = 60        // the most that could fit
	nearestTags   = 20        // they come first, and then the fullest
	largeTag      = maxListed // a tag with more unread contents is also offered in parts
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
	run    *run // of its space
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
	at := slices.IndexFunc(n.branches, func(old *branch) bool {
		return old.run == n.run && old.tag.ID == b.tag.ID && old.cue == b.cue && old.days == b.days
	})
	if at >= 0 {
		return n.branches[at]
	}
	b.run = n.run
	return &b
}

// addOutline gives a prompt as many of the best branches as fit.
func (n *modelNavigator) addOutline(ctx context.Context, p *prompts.Navigate) error {
	if n.query.Without.Tags {
		return nil
	}
	var frontiers [][]*branch
	for _, space := range n.spaces() {
		branches, omitted, err := space.frontier(ctx)
		if err != nil {
			return err
		}
		frontiers, p.MorePaths = append(frontiers, branches), p.MorePaths+omitted
	}
	budget := n.outlineBudget()
	for _, b := range inTurn(frontiers) {
		line := prompts.NavigatePath{Cue: b.cue, Tag: b.tag.Name, Days: b.days, Unread: len(n.in(b.run).unseen(b.refs)), Count: len(b.refs)}
		if budget -= tokens.Estimate(line.String()) + 3; budget < 0 {
			p.MorePaths++
			continue
		}
		if !slices.Contains(n.branches, b) {
			n.branches = append(n.branches, b)
		}
		line.Handle = handleOf(b, "p", n.branches)
		p.Paths = append(p.Paths, line)
	}
	return nil
}

// outlineBudget halves once the model has seen the outline.
func (n *modelNavigator) outlineBudget() int {
	if len(n.branches) > 0 {
		return outlineTokens / 2
	}
	return outlineTokens
}

// frontier returns the branches that are still open: first those that the model
// asked for, then the tags nearest to the question, and then the fullest, since
// what bears on a request need not resemble it. The first large tag is followed
// by its parts. It also counts the tags left out.
func (n *modelNavigator) frontier(ctx context.Context) (branches []*branch, omitted int, err error) {
	distilled := n.distilled()
	tags := slices.DeleteFunc(n.tags(), func(t *tagGroup) bool {
		// Notes say more in fewer tokens than the passages that they rest on, and a topic only repeats them.
		notes := slices.DeleteFunc(t.notes, func(ref index.Ref) bool { return n.view.Doc(ref).Kind == graph.Topic })
		if len(notes) > 0 || distilled {
			t.all = notes
		}
		return len(t.all) == 0
	})
	nearness := map[*tagGroup]float32{}
	for _, t := range tags {
		for _, ref := range t.all {
			nearness[t] = max(nearness[t], n.probe.Rough(ref))
		}
	}
	slices.SortStableFunc(tags, func(a, b *tagGroup) int { return cmp.Compare(nearness[b], nearness[a]) })
	slices.SortStableFunc(tags[min(len(tags), nearestTags):], func(a, b *tagGroup) int { return cmp.Compare(len(b.all), len(a.all)) })
	omitted = max(0, len(tags)-outlineTags)
	if tags, err = n.named(ctx, tags[:len(tags)-omitted]); err != nil {
		return nil, 0, err
	}
	branches = slices.DeleteFunc(slices.Clone(n.branches), func(b *branch) bool { return !b.asked || b.run != n.run || len(n.unseen(b.refs)) == 0 })
	for _, t := range tags {
		if b := n.branchOf(branch{tag: t.label, refs: t.all}); !b.asked {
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
		part := branch{tag: whole.tag, cue: n.cues[f.Cue].Name, refs: n.find(f.Contents)}
		part.refs = slices.DeleteFunc(part.refs, func(ref index.Ref) bool { return !slices.Contains(whole.refs, ref) })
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
	wanted := map[*index.Doc]bool{}
	for _, s := range scores {
		b := byHandle(s.Path, "p", n.branches)
		if b == nil || slices.Contains(scored, b) {
			continue
		}
		scored = append(scored, b)
		noted := RoundTag{Cue: b.cue, Tag: b.tag.Name, Days: b.days, Score: min(max(s.Score, 0), 10) / 10, Contents: len(b.refs)}
		if s.Score <= pruneUpTo {
			b.pruned, n.round.Pruned = true, append(n.round.Pruned, noted)
			for _, c := range b.run.reachAll(b.refs) {
				c.pruned = !wanted[c.doc]
			}
			continue
		}
		for _, ref := range b.refs {
			wanted[b.run.view.Doc(ref)] = true
		}
		if s.Score >= openFrom && len(scored) <= maxOpened {
			noted.Opened = true
			for _, c := range n.in(b.run).open(b) {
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
	if n.probe.AsksOverview {
		l.refs = n.spread(n.probe, b.refs)
	}
	n.request(l, way{via: viaTag, path: &path{cue: &cue{Label: graph.Label{Name: b.cue}}, tag: b.tag}})
	return l.next
}
