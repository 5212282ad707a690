package dates

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// unit is a day, a week, a month or a year, as its length in days.
type unit int

const (
	daysInWeek  = 7
	daysInMonth = 31
	daysInYear  = 366
)

func unitOf(word string) (unit, bool) {
	u, ok := units[strings.TrimSuffix(word, "s")]
	return u, ok
}

// shift returns the day, week, month or year that lies n of them from a day.
// Part of a year is counted in months, and part of a month or week in days.
func (u unit) shift(from Day, n float64) Span {
	y, m, _ := from.time().Date()
	whole := n == math.Trunc(n)
	switch {
	case u == daysInYear && whole:
		return months(y+int(n), time.January, 12)
	case u == daysInYear:
		return months(y, m+time.Month(math.Round(12*n)), 1)
	case u == daysInMonth && whole:
		return months(y, m+time.Month(n), 1)
	case u == daysInWeek && whole:
		return week(from + Day(7*n))
	}
	days, spread := n*float64(u), 0.0
	if !whole {
		spread = float64(u) / 4
	}
	return Span{from + Day(math.Floor(days-spread)), from + Day(math.Ceil(days+spread))}
}

// relative reads "yesterday", "last week", "next Friday", "two months ago" and
// "the past three weeks".
func (r *reader) relative(i int) (phrase, bool) {
	p := phrase{Mention: Mention{Relative: true}, start: i, end: i + 1}
	if offset, ok := nearDays[r.word(i)]; ok {
		p.Span = day(r.today + offset)
		return p, true
	}
	if direction, ok := directions[r.word(i)]; ok {
		return r.step(p, direction)
	}
	n, u, end := r.duration(i)
	p.end = end + 1
	if n == 0 || r.word(end) != "ago" && (r.word(end) != "back" || r.word(end+1) == "to" || r.tense(p) != past) {
		return p, false
	}
	p.Span, p.doubtful = u.shift(r.today, -n), r.endsLargerNumber(i)
	if u > 1 {
		p.Leeway = int(u)
	}
	if r.word(r.skip(i, "a")) == "few" { // anything from two to five
		p.Span = Span{u.shift(r.today, -5).From, u.shift(r.today, -2).To}
	}
	return p, true
}

// step reads what follows "last", "past" (-1), "this" (0) or "next" (1).
func (r *reader) step(p phrase, direction int) (phrase, bool) {
	before, w := r.word(p.start-1), r.word(p.start+1)
	p.end++
	n, u, end := r.duration(p.start + 1)
	if one, ok := unitOf(w); ok && one > 1 && !strings.HasSuffix(w, "s") {
		n, u, end = 1, one, p.end
	}
	switch every := recurrenceOf(w); {
	case direction != 0 && (possessives[before] || before == "the" && (r.word(end) == "of" || !spanWords[r.word(p.start-2)] && r.word(p.start) != "past")):
		p.doubtful = true // "my last year of school", "the next week": not counted from today
	case n > 0 && direction < 0 && (before == "the" || r.word(p.start) == "past" || n > 1):
		p.end, p.Span, p.Leeway = end, Span{u.shift(r.today, -n).From, r.today}, int(u)
	case n == 1 && u > 1 && end == p.end && (before != "the" || direction == 0):
		p.Span = u.shift(r.today, float64(direction))
	case every != nil && (w != "may" || direction != 0 || r.capital(p.start+1)):
		if dated, ok := r.calendar(p.start + 1); ok && dated.recurs != nil { // "last June 5"
			every, p.end = dated.recurs, dated.end
		}
		r.stepTo(&p, every, direction)
	case timesOfDay[w] && (direction == 0 || w == "night" && r.word(p.start) == "last"):
		p.Span = day(r.today + Day(direction))
	default:
		return p, false
	}
	return p, true
}

// offset reads a date that is counted from another: "two weeks from tomorrow",
// "the day before yesterday", "the Friday after 5 June 2024".
func (r *reader) offset(i int) (phrase, bool) {
	n, u, at := r.duration(i)
	var weekday *recurrence
	if r.word(i) == "the" {
		u, _ = unitOf(r.word(i + 1))
		n, at, weekday = 1, i+2, recurrenceOf(r.word(i+1))
	}
	direction := Day(offsetWords[r.word(at)])
	if n == 0 || u == 0 && weekday == nil || direction == 0 {
		return phrase{}, false
	}
	base, ok := r.simple(r.skip(at+1, "the"))
	if r.word(at+1) == "now" {
		base, ok = phrase{Mention: Mention{Span: day(r.today), Relative: true}, end: at + 2}, true
	}
	if !ok {
		return phrase{}, false
	}
	if longer, more := r.combine(base); more {
		base = longer
	}
	p := phrase{Mention: base.Mention, start: i, end: base.end}
	// "For two weeks from tomorrow" is a duration, and "12 a week from today" a rate.
	p.doubtful = base.doubtful || base.recurs != nil || base.From != base.To || r.word(i-1) == "for" || r.endsLargerNumber(i)
	switch {
	case weekday != nil:
		p.Span = weekday.next(base.From, int(direction))
	case u == daysInWeek && r.word(i) == "the":
		p.Span = Span{base.From + min(direction, 7*direction), base.From + max(direction, 7*direction)}
	case u == daysInWeek && n == math.Trunc(n):
		p.Span = day(base.From + direction*Day(7*n))
	default:
		p.Span = u.shift(base.From, n*float64(direction))
	}
	if u > daysInWeek || r.word(at+1) == "now" {
		p.Leeway = int(u) - 1
	}
	return p, true
}

// duration reads "3 days", "1.5 years", "a couple of weeks", "twenty-five years",
// "two and a half months" or "a year and a half". n is 0 if there is none.
func (r *reader) duration(i int) (n float64, u unit, end int) {
	w := r.word(i)
	n, end = float64(numbers[w]), i+1
	switch ones := r.skip(end, "-"); {
	case w != "" && isDigit(w[0]) && len(w) <= 4 && strings.Trim(w, "0123456789.") == "":
		n, _ = strconv.ParseFloat(w, 64)
	case w == "a" && (r.word(end) == "few" || r.word(end) == "couple"):
		n, end = float64(numbers[r.word(end)]), end+1
	case w == "half" && r.word(end) == "a":
		n, end = 0.5, end+1
	case n >= 20 && numbers[r.word(ones)] > 0 && numbers[r.word(ones)] < 10 && r.word(ones) != "a":
		n, end = n+float64(numbers[r.word(ones)]), ones+1
	}
	half := func() {
		if r.word(end) == "and" && r.word(end+1) == "a" && r.word(end+2) == "half" {
			n, end = n+0.5, end+3
		}
	}
	if n == 0 {
		return 0, 0, i + 1
	}
	half()
	if r.word(end-1) == "couple" {
		end = r.skip(end, "of")
	}
	u, ok := unitOf(r.word(end))
	if !ok {
		return 0, 0, i + 1
	}
	end++
	half()
	return n, u, end
}

// endsLargerNumber reports whether the count at a token continues one before it:
// "two or three", "a hundred and two", "3 years and 2 months", "a quarter of a", "less than two".
func (r *reader) endsLargerNumber(i int) bool {
	before := r.skipBack(i-1, "or", "to", "and", "-", "–")
	if r.word(before) == "," {
		_, afterUnit := unitOf(r.word(before - 1))
		return afterUnit && r.isNumber(before-2)
	}
	_, afterUnit := unitOf(r.word(before))
	qualified := r.word(i-1) == "than" || r.word(i-1) == "of" && r.word(i) == "a"
	return qualified || r.isNumber(before) || afterUnit && r.isNumber(before-1) || r.word(before) == "." && before >= 0 && r.tokens[before].end == r.tokens[i].start
}
