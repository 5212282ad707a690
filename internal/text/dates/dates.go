// Package dates finds the days that a text speaks of, by rule. A relative date
// resolves against the time at which the text was said, in the speaker's own
// offset, and never against the machine's clock or zone.
//
// No date is better than a wrong one. A phrase is dated only if all of it was
// read, and one that comes round again ("on Friday", "in March") only if its
// clause shows whether the last or the next is meant.
package dates

import (
	"strings"
	"time"

	"github.com/recollect/recollect/graph"
)

// Day is a calendar day, counted from 1970-01-01.
type Day int32

// DayOf returns the day that t falls on where it was said.
func DayOf(t time.Time) Day { return date(t.Date()) }

// ParseDay reads YYYY-MM-DD.
func ParseDay(s string) (Day, bool) {
	t, err := time.Parse(time.DateOnly, s)
	return DayOf(t), err == nil
}

func date(year int, month time.Month, day int) Day {
	return Day(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / 86400)
}

func (d Day) time() time.Time { return time.Unix(int64(d)*86400, 0).UTC() }

// String returns the day as YYYY-MM-DD.
func (d Day) String() string { return d.time().Format(time.DateOnly) }

// Span is the days from From to To, both included.
type Span struct{ From, To Day }

// Interval returns the span as it is stored.
func (s Span) Interval() graph.Interval {
	return graph.Interval{From: s.From.String(), To: s.To.String()}
}

// Gap returns how many days lie between two spans: 0 if they overlap.
func (s Span) Gap(o Span) int { return int(max(0, s.From-o.To, o.From-s.To)) }

func (s Span) holds(o Span) bool { return s.From <= o.From && o.To <= s.To }

// Brief writes an interval no more exactly than it is known: a whole month as
// 2023-05, and a whole year as 2023.
func Brief(i graph.Interval) string {
	from, _ := ParseDay(i.From)
	year, month, _ := from.time().Date()
	switch {
	case i.From == i.To:
		return i.From
	case i.To == "":
		return "since " + i.From
	case i.From == "":
		return "until " + i.To
	case i == months(year, month, 1).Interval():
		return i.From[:len("YYYY-MM")]
	case i == months(year, time.January, 12).Interval():
		return i.From[:len("YYYY")]
	}
	return i.From + ".." + i.To
}

// Held is Brief for the days in which a fact holds. One that began "in March" is
// stored from the first, so an end on the first of a month or a year is written
// as that month or year.
func Held(i graph.Interval) string {
	coarse := func(day string) string {
		if year, ok := strings.CutSuffix(day, "-01-01"); ok {
			return year
		}
		return strings.TrimSuffix(day, "-01")
	}
	return Brief(graph.Interval{From: coarse(i.From), To: coarse(i.To)})
}

var earliest, latest = date(1, time.January, 1), date(9999, time.December, 31)

func day(d Day) Span { return Span{d, d} }

func months(year int, first time.Month, count int) Span {
	return Span{date(year, first, 1), date(year, first+time.Month(count), 0)}
}

// week returns Monday to Sunday around d.
func week(d Day) Span {
	monday := d - Day((d.time().Weekday()+6)%7)
	return Span{monday, monday + 6}
}
