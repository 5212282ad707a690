package reconstruct

import (
	"cmp"
	"context"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/text/dates"
	"github.com/recollect/recollect/internal/text/standing"
)

// maxStanding is the most standing facts of one space that a turn reads.
const maxStanding = 100

// standingLines returns the space's standing facts in the order in which they were
// said, and how many more there are. Where no model has written such a fact, a
// person's own words stand in for it, until later words of theirs end it.
func (r *run) standingLines(ctx context.Context, noted map[index.Ref]index.Noted) (lines []blockLine, unread int, err error) {
	refs := slices.DeleteFunc(r.view.Standing(dates.DayOf(r.query.Now)), func(ref index.Ref) bool {
		facts := noted[ref]
		retracted, _ := r.view.Retractions(ref)
		return facts.Lasting || facts.Outdated > 0 && facts.Current == 0 || retracted > 0
	})
	if unread = max(0, len(refs)-maxStanding); unread > 0 {
		slices.Reverse(refs) // where nothing else decides, the latest stay
		slices.SortStableFunc(refs, func(a, b index.Ref) int { return cmp.Compare(r.probe.Bearing(b), r.probe.Bearing(a)) })
		refs = refs[:maxStanding]
	}
	found, err := r.read(ctx, refs)
	if err != nil {
		return nil, 0, err
	}
	r.sortAsSaid(found)
	rules := make([]standing.Rule, len(found))
	ended := make([]bool, len(found))
	for i, c := range found {
		if c.doc.Kind != graph.Passage {
			rules[i] = standing.Rule{Quote: c.content.Text}
			continue
		}
		rules[i] = standing.Find(c.content.Text)
		for j, earlier := range found[:i] {
			if ended[j] || earlier.doc.Kind != graph.Passage || earlier.doc.Speaker != c.doc.Speaker {
				continue
			}
			if rules[i].Quote == rules[j].Quote {
				ended[j] = true // said again, it overrides what came between
			} else if rules[i].Ends(rules[j]) {
				ended[j], ended[i] = true, ended[i] || rules[i].Kind == standing.Release
			}
		}
	}
	for i, c := range found {
		if ended[i] || c.doc.Kind == graph.Passage && rules[i].Kind < standing.Release {
			r.view.Hide(c.ref)
			continue
		}
		lines = append(lines, r.blockLine(c, Standing, rules[i].Quote, r.probe.Bearing(c.ref)))
	}
	return lines, unread, nil
}
