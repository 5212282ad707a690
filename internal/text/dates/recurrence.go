package dates

import "time"

// recurrence is a time that comes round every week or year: Friday, 5 June, March.
type recurrence struct {
	days    int            // of its cycle, a week or a year
	length  int            // about how many days it lasts
	in      func(Day) Span // its occurrence in the week or year of a day
	weekday *recurrence    // the weekday that the text gives for a date
}

// recurrenceOf returns the weekday, weekend, month or season that a word names, or nil.
func recurrenceOf(word string) *recurrence {
	weekly := func(first, length Day) *recurrence {
		return &recurrence{days: daysInWeek, length: int(length), in: func(d Day) Span {
			return Span{week(d).From + first, week(d).From + first + length - 1}
		}}
	}
	yearly := func(first time.Month, count int) *recurrence {
		return &recurrence{days: daysInYear, length: count * daysInMonth, in: func(d Day) Span { return months(d.time().Year(), first, count) }}
	}
	if !calendarWords[word] && monthNames[word] == 0 {
		return nil
	}
	switch weekday, isWeekday := weekdays[word]; {
	case isWeekday:
		return weekly(Day(weekday+6)%7, 1)
	case word == "weekend":
		return weekly(5, 2)
	case monthNames[word] != 0:
		return yearly(monthNames[word], 1)
	case seasons[word] != 0:
		return yearly(seasons[word], 3)
	}
	return nil
}

// yearlyDays recurs on some days of a month. In a year that lacks them, as most
// lack 29 February, its occurrence is the invalid span never.
func yearlyDays(m time.Month, first, last int) *recurrence {
	return &recurrence{days: daysInYear, length: last - first + 1, in: func(d Day) Span {
		span := Span{date(d.time().Year(), m, first), date(d.time().Year(), m, last)}
		if span.To.time().Month() != m {
			return never
		}
		return span
	}}
}

var never = day(earliest - 1)

// around returns the occurrences nearest to a day, in order.
func (c *recurrence) around(d Day) []Span {
	var spans []Span
	for n := -2; n <= 2; n++ {
		cycle := d + Day(n*daysInWeek)
		if c.days == daysInYear {
			cycle = date(d.time().Year()+n, time.July, 1)
		}
		if span := c.in(cycle); span != never {
			spans = append(spans, span)
		}
	}
	return spans
}

// next returns the first occurrence wholly before (-1) or after (1) a day, or the
// one that holds it (0). It is never if there is none.
func (c *recurrence) next(d Day, direction int) Span {
	found := never
	for _, span := range c.around(d) {
		if direction < 0 && span.To < d || direction == 0 && span.holds(day(d)) || direction > 0 && span.From > d && found == never {
			found = span
		}
	}
	return found
}

// within returns the first occurrence that lies wholly inside a span.
func (c *recurrence) within(outer Span) (Span, bool) {
	span := c.next(outer.From-1, 1)
	return span, outer.holds(span)
}

// stepTo dates "last Friday" (-1), "this Friday" (0) and "next Friday" (1).
// Speakers differ on whether "next Friday" can be this week's, and on whether
// "last Friday" can be yesterday, so those get no date.
func (r *reader) stepTo(p *phrase, every *recurrence, direction int) {
	before, after := every.next(r.today, -1), every.next(r.today, 1)
	p.Span, p.Leeway, p.guesses = every.next(r.today, direction), every.days, []Span{before, after}
	switch tense := r.tense(*p); {
	case direction < 0:
		p.doubtful, p.guesses = every.length == 1 && before.To == r.today-1, []Span{before, every.next(before.From, -1)}
	case direction > 0:
		p.doubtful, p.guesses = after == every.in(r.today) || after.From == r.today+1, []Span{after, every.next(after.To, 1)}
	case p.Span != never:
	case tense == past && (before == every.in(r.today) || before.Gap(day(r.today)) <= every.days/2):
		p.Span = before
	case tense != past && (after == every.in(r.today) || every.days == daysInWeek || tense == future && after.Gap(day(r.today)) <= every.days/2):
		p.Span = after
	case tense == unclear && before == every.in(r.today) && before.Gap(day(r.today)) < after.Gap(day(r.today)):
		p.Span = before
	default:
		p.doubtful = true
	}
}

// near is how many days from today a day and month may lie and be taken for that
// occurrence with no tense to go by.
const near = 75

// settle chooses the occurrence that phrases[i] means, or finds it doubtful.
func (r *reader) settle(phrases []phrase, i int) {
	p := &phrases[i]
	every, today := p.recurs, day(r.today)
	before, now, after := every.next(r.today, -1), every.next(r.today, 0), every.next(r.today, 1)
	hasDay := every.days == daysInYear && every.length < 28
	p.Leeway, p.doubtful = every.days, true
	if p.endsRange && !phrases[i-1].doubtful { // "from 3 May 2019 to 7 June"
		p.Span, p.doubtful, p.Relative = every.next(phrases[i-1].From, 1), false, phrases[i-1].Relative
		return
	}
	if i+1 < len(phrases) && phrases[i+1].recurs == nil && !phrases[i+1].doubtful && r.joined(*p, phrases[i+1]) { // "from March to June 2019"
		p.Span, p.doubtful, p.Relative = every.next(phrases[i+1].To, -1), false, phrases[i+1].Relative
		return
	}
	if !hasDay && !r.introduced(*p) {
		return
	}
	nearest := before
	if now != never {
		nearest = now
	} else if after.Gap(today) < before.Gap(today) {
		nearest = after
	}
	tense := r.tense(*p)
	for _, span := range []Span{now, before, after} {
		if span != never && (span != after || tense != past) && (span != before || tense != future) {
			p.guesses = append(p.guesses, span)
		}
	}
	switch gap := nearest.Gap(today); {
	case r.timeless(*p) || toldElsewhen(phrases[:i], today, every.days):
		return
	case every.weekday != nil:
		p.Span = never
		for _, span := range []Span{before, after, now} {
			if every.weekday.in(span.From).From == span.From && span.Gap(today) < p.Gap(today) {
				p.Span = span
			}
		}
	case hasDay && gap <= near:
		if tense == past && nearest == after || tense == future && nearest == before {
			return // the verb and the nearness disagree
		}
		p.Span = nearest
	case now != never || tense == unclear || !prepositions[r.word(r.prepositionOf(*p))]: // with none, the verb may not be about the date
		return
	case tense == past:
		p.Span = before
	default:
		p.Span = after
	}
	p.doubtful = p.Span == never
}

// toldElsewhen reports whether a text has just moved to a time further than a cycle
// from today, which a Friday or a March may then belong to.
func toldElsewhen(earlier []phrase, today Span, cycle int) bool {
	for i := len(earlier) - 1; i >= 0; i-- {
		if p := earlier[i]; !p.doubtful {
			return p.Gap(today) > cycle || cycle == daysInYear && p.recurs == nil && p.To < today.From && p.To-p.From > daysInMonth
		}
	}
	return false
}
