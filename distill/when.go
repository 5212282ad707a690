package distill

import (
	"slices"
	"strings"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/text/dates"
)

// slip is how many days a model's count from a message's date is off at most
// when it counts wrongly. A fact's start that is further from any date in its
// sentence was more likely read from words that the rules do not know.
const slip = 45

// when returns the days that a note is about. Models tell best which date of a
// message a note goes with, and rules count days best, so the model's reading
// stands if the rules find it too, or find nothing where it could have been read.
// Sources are those of the cited messages that share a term with the note.
func (c *checker) when(kind graph.Kind, proposed, note string, sources, cited []*line) graph.Interval {
	var all, nearest []dates.Mention // nearest: in the sentence that the note is closest to
	claim, best, anchored := c.claim(note), 0, false
	for _, l := range sources {
		anchored = anchored || !l.SaidAt.IsZero()
		for _, sentence := range sentences(l.shown) {
			found := dates.Mentions(sentence, l.SaidAt)
			all = append(all, found...)
			if shared := claim.shared(termsOf(sentence)); shared > best {
				best, nearest = shared, found
			}
		}
	}
	span, given := parseWhen(proposed)
	agrees := slices.ContainsFunc(all, func(m dates.Mention) bool { return m.Gap(span) == 0 })
	switch ruled := len(nearest) > 0; {
	// In an exchange, the date that one person gives may not be that of what the other does.
	case !given && ruled && kind == graph.Event && oneSpeaker(cited):
		span = nearest[0].Span
	case !given:
		return graph.Interval{}
	case agrees:
		span = sharpen(span, nearest)
	case ruled && (kind == graph.Event || nearest[0].Gap(span) <= slip):
		c.refused[refusedDate]++
		span = nearest[0].Span
	case !anchored && !termsIn(sources)[span.From.String()[:4]], // counted from a day that nobody knows
		!c.grounded(span, cited):
		c.refused[refusedDate]++
		return graph.Interval{}
	}
	if kind == graph.Fact { // it holds until something closes it
		return graph.Interval{From: span.From.String()}
	}
	return span.Interval()
}

func oneSpeaker(lines []*line) bool {
	return !slices.ContainsFunc(lines, func(l *line) bool { return l.Speaker != lines[0].Speaker })
}

// sharpen settles between a model's reading and a sentence's only date where
// one holds the other. "Last summer" is not a day, nor "yesterday" a month; but
// a few days may be narrowed to one, or widened to a stay, by words around them.
func sharpen(span dates.Span, found []dates.Mention) dates.Span {
	if len(found) != 1 {
		return span
	}
	const week, month = 7, 27
	rule := found[0].Span
	tooExact := span.From == span.To && rule.To-rule.From > week && found[0].Relative
	tooVague := span.To-span.From >= month && span.From < rule.From && rule.To < span.To
	if rule.Gap(span) == 0 && (tooExact || tooVague) {
		return rule
	}
	return span
}

// parseWhen reads a day, a month, a year, or two of them around a slash.
func parseWhen(s string) (dates.Span, bool) {
	first, last, _ := strings.Cut(s, "/")
	from, ok := parsePeriod(first)
	to, closed := parsePeriod(last)
	if !closed {
		return from, ok
	}
	return dates.Span{From: from.From, To: to.To}, ok && from.From <= to.To
}

func parsePeriod(s string) (dates.Span, bool) {
	s, _, _ = strings.Cut(strings.TrimSpace(s), "T")
	for _, p := range []struct {
		layout              string
		years, months, days int
	}{{time.DateOnly, 0, 0, 1}, {"2006-01", 0, 1, 0}, {"2006", 1, 0, 0}} {
		if t, err := time.Parse(p.layout, s); err == nil && t.Year() > 0 {
			return dates.Span{From: dates.DayOf(t), To: dates.DayOf(t.AddDate(p.years, p.months, p.days)) - 1}, true
		}
	}
	return dates.Span{}, false
}
