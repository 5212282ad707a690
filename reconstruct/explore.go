package reconstruct

import (
	"cmp"
	"context"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/index"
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
type Explorer struct{ parts Config }

// Explore returns the Explorer of a space, without touching the store.
func Explore(parts Config) Explorer { return Explorer{parts} }

func (e Explorer) begin(ctx context.Context) (*run, error) {
	return newRun(ctx, e.parts, Query{}, index.Filter{})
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
		if days, ok := saidDays(p.contents); ok {
			branches[i].Said = &days
		}
	}
	return branches, nil
}

// Open returns up to limit contents that are filed under a cue and a tag, or
// under the cue and any tag if tag is empty, the latest first.
func (e Explorer) Open(ctx context.Context, cue, tag string, limit int) ([]Evidence, error) {
	r, err := e.begin(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.explore(ctx, []string{cue}); err != nil {
		return nil, err
	}
	paths := slices.DeleteFunc(r.allPaths(), func(p *path) bool { return tag != "" && p.tag.ID != text.Tag(tag).ID })
	var found []*candidate
	for _, p := range paths {
		found = append(found, p.contents...)
	}
	slices.SortFunc(found, byScore) // nothing is scored, so this is by time
	found = slices.Compact(found)
	return r.readAll(ctx, found[:min(len(found), limit)])
}

// Timeline returns, in order, the contents of some kinds that happened, or else
// were said, within some days, less the first skip and up to limit. With no
// kinds it returns all but topics.
func (e Explorer) Timeline(ctx context.Context, days graph.Interval, kinds []graph.Kind, skip, limit int) ([]Evidence, error) {
	r, err := e.begin(ctx)
	if err != nil {
		return nil, err
	}
	from, hasFrom := dates.ParseDay(days.From)
	to, hasTo := dates.ParseDay(days.To)
	var refs []index.Ref
	for ref := range index.Ref(r.view.Len()) {
		d := r.view.Doc(ref)
		wanted := slices.Contains(kinds, d.Kind) || len(kinds) == 0 && d.Kind != graph.Topic
		if span, known := timelineDays(d); wanted && known && r.view.Visible(ref) && (!hasFrom || span.To >= from) && (!hasTo || span.From <= to) {
			refs = append(refs, ref)
		}
	}
	slices.SortFunc(refs, func(a, b index.Ref) int {
		da, db := r.view.Doc(a), r.view.Doc(b)
		sa, _ := timelineDays(da)
		sb, _ := timelineDays(db)
		return cmp.Or(cmp.Compare(sa.From, sb.From), cmp.Compare(da.SaidAt, db.SaidAt), cmp.Compare(da.Ordinal, db.Ordinal), cmp.Compare(da.Part, db.Part), cmp.Compare(da.ID, db.ID))
	})
	refs = refs[min(skip, len(refs)):]
	return r.readAll(ctx, r.reachAll(refs[:min(limit, len(refs))], viaTime, nil))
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
		for _, l := range text.Mentions(text.Words(name), maxQuestionCues) {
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
	speaker := index.HashOf(text.Fold(hub.Name))
	for ref := range index.Ref(r.view.Len()) {
		latest[ref] = float32(ref+1) * is(r.view.Doc(ref).Speaker == speaker)
	}
	for _, t := range text.Terms(hub.Name) {
		r.view.Postings(index.HashOf(t), func(ref index.Ref, _ int) { latest[ref] = float32(ref + 1) })
	}
	filings, err := r.filings(ctx, r.reachAll(r.view.Top(latest, exploredHub), viaTerms, nil))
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
