package reconstruct

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/internal/text/dates"
)

const (
	moveReads     = 6  // the most contents that one move has read
	subjectFacts  = 60 // the most facts of a subject that are looked at
	maxMoveTarget = 300
)

// move makes one of the model's moves. Its target is free text, or for moves
// that start from evidence, e. A move only reads, and only through the view, so
// the caller's filter binds it. It reports whether the move made sense.
func (r *run) move(ctx context.Context, name, target string, e *candidate) (bool, error) {
	var found []*candidate
	var err error
	switch {
	case name == "search":
		found = r.search(ctx, target)
	case name == "time":
		found = r.during(target)
	case name == "aspects":
		_, err = r.aspects(ctx, target)
	case name == "facts":
		found, err = r.facts(ctx, target)
	case e == nil:
		return false, nil
	case name == "around":
		found = r.surroundings(e)
	case name == "links" || name == "topic":
		found, err = r.followLinks(ctx, []*candidate{e}, name)
	case name == "cues":
		r.reverse([]*candidate{e})
	default:
		return false, nil
	}
	if name != "search" { // which has its own order
		r.score()
		slices.SortFunc(found, byScore)
	}
	for _, c := range found[:min(len(found), moveReads)] {
		c.opened, c.openedBy = true, way{via: name, from: e}
	}
	return true, err
}

// search scores the space against other words than the question's.
func (r *run) search(ctx context.Context, words string) []*candidate {
	found := r.newProbe(ctx, words).Search(moveReads-1, func(ref index.Ref) bool {
		c := r.candidates[ref]
		return c == nil || !c.barred()
	})
	return r.reachAll(found, "search", nil)
}

// during finds what was said or happened in a range of days.
func (r *run) during(days string) []*candidate {
	found := dates.Mentions(" in "+strings.ReplaceAll(days, "..", " until "), r.query.Now)
	if month, err := time.Parse("2006-01", days); err == nil {
		found = dates.Mentions(month.Format("January 2006"), r.query.Now)
	}
	if len(found) == 0 {
		return nil
	}
	span := dates.Span{From: found[0].From, To: max(found[0].To, found[len(found)-1].To)}
	scores := make([]float32, r.view.Len())
	for ref := range index.Ref(r.view.Len()) {
		d := r.view.Doc(ref)
		said := d.Is(index.Timed) && span.Gap(dates.Span{From: d.SaidDay, To: d.SaidDay}) == 0
		if c := r.candidates[ref]; (said || d.Is(index.Dated) && span.Gap(d.Happened) == 0) && (c == nil || c.available()) {
			scores[ref] = r.probe.Rough(ref)
		}
	}
	return r.reachAll(r.view.Top(scores, openLimit), "time", nil)
}

// surroundings returns the messages around a passage, or those a note rests on.
func (r *run) surroundings(e *candidate) []*candidate {
	if e.doc.Kind != graph.Passage {
		return r.reachAll(r.view.Passages(e.ref), "around", e)
	}
	around := r.view.Around(e.ref)
	return r.reachAll(around[:], "around", e)
}

// aspects puts the tags of a subject's facts on the frontier, and returns them.
func (r *run) aspects(ctx context.Context, subject string) ([]*path, error) {
	label := text.Cue(subject)
	names := append(r.view.Aliases(label.ID), label)
	scores := make([]float32, r.view.Len())
	for _, name := range names {
		for _, t := range text.Terms(name.Name) {
			r.view.Postings(index.HashOf(t), func(ref index.Ref, _ int) {
				if r.view.Doc(ref).Kind == graph.Fact {
					scores[ref] = r.probe.Rough(ref)
				}
			})
		}
	}
	filings, err := r.filings(ctx, r.view.Top(scores, subjectFacts))
	var paths []*path
	for _, f := range filings {
		at := slices.IndexFunc(f.Cues, func(l graph.Label) bool {
			return slices.ContainsFunc(names, func(name graph.Label) bool { return name.ID == l.ID })
		})
		if at < 0 || len(f.Tags) == 0 {
			continue
		}
		c := r.cueOf(f.Cues[at], fromModel)
		if p := r.addPath(c, f.Tags[0], []graph.ID{f.Content}); !slices.Contains(paths, p) {
			p.asked, paths = true, append(paths, p)
		}
	}
	return paths, err
}

// facts returns the facts of "subject: aspect", or all of a subject's if it has
// no such aspect.
func (r *run) facts(ctx context.Context, target string) ([]*candidate, error) {
	subject, aspect, _ := strings.Cut(target, ":")
	paths, err := r.aspects(ctx, subject)
	if at := slices.IndexFunc(paths, func(p *path) bool { return p.tag.ID == text.Tag(aspect).ID }); at >= 0 {
		paths = paths[at : at+1]
	}
	var found []*candidate
	for _, p := range paths {
		found = append(found, p.unread()...)
	}
	return found, err
}

func (r *run) reachAll(refs []index.Ref, via string, from *candidate) []*candidate {
	var out []*candidate
	for _, ref := range refs {
		if c := r.reach(ref, way{via: via, from: from}); c != nil && c != from {
			out = append(out, c)
		}
	}
	return out
}
