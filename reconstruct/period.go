package reconstruct

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/search/rank"
	"github.com/recollect/recollect/internal/text/dates"
)

const (
	overviewTopics = 5
	overviewPool   = 80  // the contents nearest to a subject, from which its timeline is drawn
	timelineBytes  = 300 // of a passage in a timeline
)

// overview asks for the topics on a subject, and for a timeline of it: notes,
// or in a space without them the openings of people's messages, spread over the
// whole history. The timeline of a proper name keeps to what mentions it.
func (n *modelNavigator) overview(subject *rank.Match, properName bool, name string, w way) {
	topics := n.byRelevance(subject, n.matching(func(d *index.Doc) bool { return d.Kind == graph.Topic }))
	n.request(&listing{refs: topics[:min(len(topics), overviewTopics)]}, w)

	distilled := n.distilled()
	pool := n.byRelevance(subject, n.matching(func(d *index.Doc) bool {
		return d.Kind == graph.Event || d.Kind == graph.Fact || !distilled && d.Kind == graph.Passage && d.Part == 0 && d.Is(index.ByPerson)
	}))
	mentions := func(ref index.Ref) bool { return subject.Relevance(ref).Terms > 0 }
	if properName && slices.ContainsFunc(pool, mentions) {
		pool = slices.DeleteFunc(pool, func(ref index.Ref) bool { return !mentions(ref) })
	}
	l := &listing{name: name, refs: n.spread(subject, pool[:min(len(pool), overviewPool)]), focus: subject, excerptBytes: timelineBytes}
	if len(pool) > overviewPool {
		l.outcome = "a sample from first to last shown"
	}
	n.request(l, w)
}

// during lists what was said or happened in some days: the notes, then what
// people said that no such note rests on, then the other passages.
func (r *run) during(days dates.Span) []index.Ref {
	var notes, unnoted, rest []index.Ref
	inPeriod := r.matching(func(d *index.Doc) bool {
		said := d.Is(index.Timed) && days.From <= d.SaidDay && d.SaidDay <= days.To
		return d.Kind != graph.Topic && (said || d.Is(index.Dated) && days.Gap(d.Happened) == 0)
	})
	noted := map[index.Ref]bool{}
	for _, ref := range inPeriod {
		if r.view.Doc(ref).Kind != graph.Passage {
			notes = append(notes, ref)
			for _, source := range r.view.Passages(ref) {
				noted[source] = true
			}
		}
	}
	for _, ref := range inPeriod {
		switch d := r.view.Doc(ref); {
		case d.Kind != graph.Passage || noted[ref]:
		case d.Is(index.ByPerson):
			unnoted = append(unnoted, ref)
		default:
			rest = append(rest, ref)
		}
	}
	return slices.Concat(r.spread(r.probe, notes), r.spread(r.probe, unnoted), r.spread(r.probe, rest))
}

// spread orders contents so that any number of the first cover their whole
// time evenly: the nearest to the question of all, and then in turn from the
// earlier and the later half, each ordered in the same way.
func (r *run) spread(p *rank.Match, refs []index.Ref) []index.Ref {
	var order func([]index.Ref) []index.Ref
	order = func(part []index.Ref) []index.Ref {
		if len(part) < 2 {
			return part
		}
		best := slices.MaxFunc(part, func(a, b index.Ref) int { return cmp.Compare(p.Rough(a), p.Rough(b)) })
		part = slices.DeleteFunc(part, func(ref index.Ref) bool { return ref == best })
		return inTurn([][]index.Ref{{best}, order(part[len(part)/2:]), order(part[:len(part)/2])})
	}
	return order(r.inTime(refs))
}

// inTime returns contents in the order in which they were said.
func (r *run) inTime(refs []index.Ref) []index.Ref {
	ordinal := make(map[index.Ref]int64, len(refs)) // a note has none of its own
	for _, ref := range refs {
		ordinal[ref] = r.view.Origin(ref).Ordinal
	}
	return slices.SortedFunc(slices.Values(refs), func(a, b index.Ref) int {
		first, second := r.view.Doc(a), r.view.Doc(b)
		return cmp.Or(cmp.Compare(first.SaidDay, second.SaidDay), cmp.Compare(ordinal[a], ordinal[b]), byTimeSaid(first, second))
	})
}

// matching returns the visible contents that pass a test.
func (r *run) matching(test func(*index.Doc) bool) (refs []index.Ref) {
	for ref := range index.Ref(r.view.Len()) {
		if r.view.Visible(ref) && test(r.view.Doc(ref)) {
			refs = append(refs, ref)
		}
	}
	return refs
}

// parsePeriod reads a year, a month or a day as ISO 8601 writes them, or two
// of those with ".." between. Failing that, it reads plain words.
func parsePeriod(s string, now time.Time) (dates.Span, bool) {
	var spans []dates.Span
	for end := range strings.SplitSeq(s, "..") {
		end = strings.TrimSpace(end)
		if day, ok := dates.ParseDay(end); ok {
			spans = append(spans, dates.Span{From: day, To: day})
		} else if month, err := time.Parse("2006-01", end); err == nil {
			spans = append(spans, dates.Span{From: dates.DayOf(month), To: dates.DayOf(month.AddDate(0, 1, -1))})
		} else if asked := dates.Asked("in "+end, now); len(asked) > 0 {
			spans = append(spans, asked...)
		} else {
			return dates.Span{}, false
		}
	}
	period := spans[0]
	for _, span := range spans {
		period = dates.Span{From: min(period.From, span.From), To: max(period.To, span.To)}
	}
	return period, true
}
