package distill

import (
	"slices"
	"strings"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/text/dates"
	"github.com/recollect/recollect/prompts"
)

// when returns the days that a note is about. The model's date stands unless the
// cited messages plainly give another, or nothing in them could have given it.
// Sources are those of the cited messages that share a term with the note.
func (c *checker) when(kind graph.Kind, note prompts.DistillNote, sources, cited []*line) graph.Interval {
	span, given := parseWhen(note.When)
	rule, ruled := c.clauseDate(note.Text, sources)
	if graph.Status(note.Status) == graph.Planned && rule.Relative && rule.To <= dayOf(cited[0]).To {
		ruled = false // it is when the plan was made: "yesterday I decided to move"
	}
	plain := ruled && onlyTime(rule, cited)
	switch {
	// In an exchange, the date that one person gives may not be that of what the other does.
	case !given && ruled && kind == graph.Event && oneSpeaker(cited):
		span = rule.Span
	case !given:
		return graph.Interval{}
	// A fact may have begun long before the day on which its sentence is set.
	case plain && rule.Gap(span) > rule.Leeway && (kind == graph.Event || span.From > rule.To):
		c.refused[refusedDate]++
		span = rule.Span
	case plain && wrongPrecision(span, rule):
		span = rule.Span
	case !c.grounded(span, cited):
		c.refused[refusedDate]++
		return graph.Interval{}
	}
	if kind == graph.Fact { // it holds until something closes it
		return graph.Interval{From: span.From.String()}
	}
	return span.Interval()
}

// clauseDate returns the date that the rules read in the clause which a note
// restates: the only dated clause to hold most of what the note takes from its
// sources. A bound or a deadline ("by Friday") is not when something happened.
func (c *checker) clauseDate(note string, sources []*line) (dates.Mention, bool) {
	claim := c.claim(note)
	var found []dates.Mention
	for _, l := range sources {
		for _, m := range dates.Mentions(l.shown, l.SaidAt) {
			if 2*claim.shared(termsOf(m.Clause)) > claim.shared(termsIn(sources)) {
				found = append(found, m)
			}
		}
	}
	if len(found) != 1 || slices.Contains([]string{"before", "after", "by", "for", "until", "till", "to", "than"}, found[0].Before) {
		return dates.Mention{}, false
	}
	return found[0], true
}

// onlyTime reports whether nothing in the messages but one phrase can tell a time.
func onlyTime(m dates.Mention, cited []*line) bool {
	return !slices.ContainsFunc(cited, func(l *line) bool {
		rest := strings.Replace(l.shown, m.Phrase, "", 1)
		return mayTellTime(rest) || len(dates.Asked(rest, l.SaidAt)) > 0
	})
}

func oneSpeaker(lines []*line) bool {
	return !slices.ContainsFunc(lines, func(l *line) bool { return l.Speaker != lines[0].Speaker })
}

// wrongPrecision reports whether a model made a day of "last summer", or a month
// of "yesterday".
func wrongPrecision(span dates.Span, rule dates.Mention) bool {
	const week, month = 7, 27
	namesDay := rule.Before == "of" || strings.Contains(rule.Phrase, "day ") // "the first Monday of next month"
	tooExact := span.From == span.To && rule.To-rule.From > week && rule.Relative && !namesDay
	tooVague := span.To-span.From >= month && span.From < rule.From && rule.To < span.To
	return rule.Gap(span) == 0 && (tooExact || tooVague)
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
