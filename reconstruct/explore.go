package reconstruct

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/search/rank"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/internal/text/dates"
)

// exploredHub is the most contents of one cue that are walked for a caller who
// steers alone. A larger cue is known by the tags of its latest contents.
const exploredHub = 2000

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
	if err := r.explore(ctx, cues); err != nil {
		return nil, err
	}
	paths := r.allPaths()
	branches := make([]Branch, min(len(paths), limit))
	for i := range branches {
		p := paths[i]
		branches[i] = Branch{Cue: p.cue.Name, Tag: p.tag.Name, Contents: len(p.contents)}
		if days := r.saidDays(refsOf(p.contents)); days.From != "" {
			branches[i].Said = &days
		}
	}
	return branches, nil
}

// Open returns the contents that are filed under a cue and a tag, either of
// which may be empty for any: the latest first, less the first skip and up to limit.
func (e Explorer) Open(ctx context.Context, cue, tag string, skip, limit int) ([]Evidence, error) {
	r, err := e.begin(ctx)
	if err != nil {
		return nil, err
	}
	var refs []index.Ref
	if cue == "" {
		refs = r.view.Tags()[index.HashOf(text.Tag(tag).ID)]
	} else if err := r.explore(ctx, []string{cue}); err != nil {
		return nil, err
	}
	for _, p := range r.paths {
		if tag == "" || p.tag.ID == text.Tag(tag).ID {
			refs = append(refs, refsOf(p.contents)...)
		}
	}
	slices.SortFunc(refs, func(a, b index.Ref) int { return byTimeSaid(r.view.Doc(b), r.view.Doc(a)) })
	return r.readAll(ctx, r.reachAll(window(slices.Compact(refs), skip, limit), viaPath, nil))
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
	return r.readAll(ctx, r.reachAll(window(refs, skip, limit), rank.ByTime, nil))
}

// lastsUntil reports whether a fact still holds on a day, or anything else is not yet over.
func (r *run) lastsUntil(ref index.Ref, day dates.Day) bool {
	d := r.view.Doc(ref)
	if d.Kind == graph.Fact {
		return !r.view.Outdated(ref, day)
	}
	days, _ := timelineDays(d)
	return days.To >= day
}

// byTimeSaid orders contents by the second in which they were said, and within
// it by their arrival, since a reply may be stamped a moment before its question.
func byTimeSaid(a, b *index.Doc) int {
	return cmp.Or(cmp.Compare(a.SaidAt/1e6, b.SaidAt/1e6), cmp.Compare(a.Ordinal, b.Ordinal), cmp.Compare(a.Part, b.Part), cmp.Compare(a.ID, b.ID))
}

// timelineDays returns where a content stands in time: a note when it
// happened, and a passage when it was said.
func timelineDays(d *index.Doc) (dates.Span, bool) {
	if d.Is(index.Dated) && (d.Kind != graph.Passage || !d.Is(index.Timed)) {
		return d.Happened, true
	}
	return dates.Span{From: d.SaidDay, To: d.SaidDay}, d.Is(index.Timed)
}

// explore finds all the paths from some cues.
func (r *run) explore(ctx context.Context, names []string) error {
	for _, name := range names {
		r.activate(text.Cue(name), fromQuestion, nil)
	}
	if err := r.walkWhole(ctx); err != nil || len(r.paths) > 0 {
		return err
	}
	for _, name := range names {
		for _, l := range text.Mentions(text.Words(name), rank.MaxCues) {
			r.activate(l, fromQuestion, nil)
		}
	}
	return r.walkWhole(ctx)
}

func (r *run) walkWhole(ctx context.Context) error {
	cues := r.waiting
	r.waiting = nil
	if err := r.walkCues(ctx, cues, exploredHub); err != nil {
		return err
	}
	for _, c := range cues {
		if c.count > exploredHub {
			if err := r.sampleHub(ctx, c); err != nil {
				return err
			}
		}
	}
	return nil
}

// sampleHub finds the paths from a hub to the latest contents that name it, or
// that it said.
func (r *run) sampleHub(ctx context.Context, hub *cue) error {
	latest := make([]float32, r.view.Len())
	speaker := index.HashOf(text.FoldCase(hub.Name))
	for ref := range index.Ref(r.view.Len()) {
		latest[ref] = float32(ref+1) * is(r.view.Doc(ref).Speaker == speaker)
	}
	for _, t := range text.Terms(hub.Name) {
		r.view.Postings(index.HashOf(t), func(ref index.Ref, _ int) { latest[ref] = float32(ref + 1) })
	}
	filings, err := r.filings(ctx, r.view.Top(latest, exploredHub))
	for _, f := range filings {
		if slices.ContainsFunc(f.Cues, func(l graph.Label) bool { return l.ID == hub.ID }) {
			for _, tag := range f.Tags {
				r.addPath(hub, tag, []graph.ID{f.Content})
			}
		}
	}
	return err
}

// allPaths returns the known paths, those with the most contents first.
func (r *run) allPaths() []*path {
	var paths []*path
	for _, p := range r.paths {
		paths = append(paths, p)
	}
	slices.SortFunc(paths, func(a, b *path) int {
		return cmp.Or(cmp.Compare(len(b.contents), len(a.contents)), cmp.Compare(a.tag.Name, b.tag.Name), byLabel(a, b))
	})
	return paths
}

// readAll opens contents and returns them as evidence, in the order given.
func (r *run) readAll(ctx context.Context, found []*candidate) ([]Evidence, error) {
	for _, c := range found {
		c.opened = true
	}
	r.width = 0
	if err := r.gate(ctx); err != nil {
		return nil, err
	}
	evidence := []Evidence{}
	for _, c := range found {
		if c.content != nil {
			evidence = append(evidence, r.evidenceOf(c, 0))
		}
	}
	return evidence, nil
}
