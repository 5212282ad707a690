package reconstruct

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/search/rank"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/internal/text/dates"
)

// Branch is a path from a cue through a tag, described by labels alone.
type Branch struct {
	Cue      string          `json:"cue"`
	Tag      string          `json:"tag"`
	Contents int             `json:"contents"` // filed under both
	Said     *graph.Interval `json:"said" doc:"The first and last day on which they were said."`
}

// Explorer makes single moves, for a caller who does its own steering.
type Explorer struct {
	parts Config
	now   time.Time // by which a fact is outdated or not
}

// Explore returns the Explorer of a space, without touching the store.
func Explore(parts Config, now time.Time) Explorer { return Explorer{parts, now} }

func (e Explorer) begin(ctx context.Context) (*run, error) {
	return newRun(ctx, e.parts, Query{Now: e.now}, index.Filter{})
}

// Branches returns up to limit paths from these cues and their aliases, those
// with the most contents first. A name that is no cue stands for its words.
func (e Explorer) Branches(ctx context.Context, cues []string, limit int) ([]Branch, error) {
	r, err := e.begin(ctx)
	if err != nil {
		return nil, err
	}
	found, err := r.branchesOf(ctx, cues)
	slices.SortStableFunc(found, func(a, b branch) int {
		return cmp.Or(cmp.Compare(len(b.refs), len(a.refs)), cmp.Compare(a.tag.Name, b.tag.Name))
	})
	branches := make([]Branch, min(len(found), limit))
	for i, b := range found[:len(branches)] {
		branches[i] = Branch{Cue: b.cue, Tag: b.tag.Name, Contents: len(b.refs)}
		if days := r.saidDays(b.refs); days.From != "" {
			branches[i].Said = &days
		}
	}
	return branches, err
}

// branchesOf walks from some names and their aliases to all their tags and
// contents. If none of the names is a cue, it walks from their words.
func (r *run) branchesOf(ctx context.Context, names []string) (found []branch, err error) {
	var whole, words []graph.Label
	for _, name := range names {
		whole, words = append(whole, text.Cue(name)), append(words, text.Mentions(text.Words(name), rank.MaxCues)...)
	}
	for _, labels := range [][]graph.Label{whole, words} {
		for _, l := range labels {
			r.activate(l, fromQuestion, nil)
		}
		fans, err := r.Space.Walk(ctx, slices.Sorted(maps.Keys(r.cues)), r.view.Len())
		for _, fan := range fans {
			for _, b := range fan.Branches {
				if refs := r.find(b.Contents); len(refs) > 0 {
					found = append(found, branch{cue: r.cues[fan.Cue.ID].Name, tag: b.Tag, refs: refs})
				}
			}
		}
		if err != nil || len(found) > 0 {
			return found, err
		}
	}
	return nil, nil
}

// find returns the visible ones among some contents.
func (r *run) find(ids []graph.ID) (refs []index.Ref) {
	for _, id := range ids {
		if ref := r.view.Find(id); ref != index.None {
			refs = append(refs, ref)
		}
	}
	return refs
}

// Open returns the contents that are filed under a cue and a tag, either of
// which may be empty for any: the latest first, less the first skip and up to limit.
func (e Explorer) Open(ctx context.Context, cue, tag string, skip, limit int) ([]Evidence, error) {
	r, err := e.begin(ctx)
	if err != nil {
		return nil, err
	}
	var refs []index.Ref
	var branches []branch
	if cue == "" {
		refs = r.view.Tags()[index.HashOf(text.Tag(tag).ID)]
	} else if branches, err = r.branchesOf(ctx, []string{cue}); err != nil {
		return nil, err
	}
	for _, b := range branches {
		if tag == "" || b.tag.ID == text.Tag(tag).ID {
			refs = append(refs, b.refs...)
		}
	}
	slices.SortFunc(refs, func(a, b index.Ref) int { return byTimeSaid(r.view.Doc(b), r.view.Doc(a)) })
	return r.readAll(ctx, window(slices.Compact(refs), skip, limit))
}

// Period selects the contents of a timeline.
type Period struct {
	Days  graph.Interval
	Kinds []graph.Kind // all but topics if empty
	Held  bool         // what began earlier and lasted into the days, in place of what began in them
}

// Timeline returns the contents of a period in order, less the first skip and up to limit.
func (e Explorer) Timeline(ctx context.Context, p Period, skip, limit int) ([]Evidence, error) {
	r, err := e.begin(ctx)
	if err != nil {
		return nil, err
	}
	from, hasFrom := dates.ParseDay(p.Days.From)
	to, hasTo := dates.ParseDay(p.Days.To)
	var refs []index.Ref
	for ref := range index.Ref(r.view.Len()) {
		d := r.view.Doc(ref)
		days, known := timelineDays(d)
		earlier := hasFrom && days.From < from
		wanted := !earlier && (!hasTo || days.From <= to)
		if p.Held {
			wanted = earlier && r.lastsUntil(ref, from)
		}
		if wanted && known && r.view.Visible(ref) && (slices.Contains(p.Kinds, d.Kind) || len(p.Kinds) == 0 && d.Kind != graph.Topic) {
			refs = append(refs, ref)
		}
	}
	slices.SortFunc(refs, func(a, b index.Ref) int {
		first, _ := timelineDays(r.view.Doc(a))
		second, _ := timelineDays(r.view.Doc(b))
		return cmp.Or(cmp.Compare(first.From, second.From), byTimeSaid(r.view.Doc(a), r.view.Doc(b)))
	})
	return r.readAll(ctx, window(refs, skip, limit))
}

// lastsUntil reports whether a content was not yet over on a day. A fact that has
// been replaced since then lasted until its own end, or until its successor began.
func (r *run) lastsUntil(ref index.Ref, day dates.Day) bool {
	d := r.view.Doc(ref)
	days, _ := timelineDays(d)
	if d.Kind != graph.Fact {
		return days.To >= day
	}
	if !r.view.Outdated(ref, day) {
		return true
	}
	if next := r.view.Find(d.Successor); next != index.None {
		later, _ := timelineDays(r.view.Doc(next))
		return later.From > day && (days.To >= day || days.To == days.From)
	}
	return days.To >= day
}

// byTimeSaid orders contents by the minute in which they were said, and within
// it by their arrival, since a reply may be stamped a moment before its question.
func byTimeSaid(a, b *index.Doc) int {
	const minute = 60e6
	return cmp.Or(cmp.Compare(a.SaidAt/minute, b.SaidAt/minute), cmp.Compare(a.Ordinal, b.Ordinal), cmp.Compare(a.Part, b.Part), cmp.Compare(a.ID, b.ID))
}

// timelineDays returns where a content stands in time: a note when it
// happened, and a passage when it was said.
func timelineDays(d *index.Doc) (dates.Span, bool) {
	if d.Is(index.Dated) && (d.Kind != graph.Passage || !d.Is(index.Timed)) {
		return d.Happened, true
	}
	return dates.Span{From: d.SaidDay, To: d.SaidDay}, d.Is(index.Timed)
}

// readAll has the gate read contents, and returns them as evidence in the order given.
func (r *run) readAll(ctx context.Context, refs []index.Ref) ([]Evidence, error) {
	found := r.reachAll(refs)
	for _, c := range found {
		c.opened = true
	}
	err := r.gate(ctx)
	evidence := []Evidence{}
	for _, c := range found {
		if c.content == nil {
			continue
		}
		e := r.evidenceOf(c, 0)
		for _, cue := range c.content.Cues {
			e.Cues = append(e.Cues, cue.Name)
		}
		evidence = append(evidence, e)
	}
	return evidence, err
}
