package dates

import (
	"strconv"
	"strings"
	"time"
)

// phrase reads the longest date phrase that starts at a token.
func (r *reader) phrase(i int) (phrase, bool) {
	p, ok := r.offset(i)
	if !ok {
		p, ok = r.simple(i)
	}
	for ok {
		longer, more := r.combine(p)
		if !more {
			break
		}
		p = longer
	}
	return p, ok
}

// simple reads a phrase that holds no other.
func (r *reader) simple(i int) (phrase, bool) {
	if p, ok := r.calendar(i); ok {
		return p, true
	}
	return r.relative(i)
}

// combine joins a phrase to the next if one says which occurrence of the other is
// meant: "March last year", "next week on Friday", "Thursday 16 July", "7 May 2021".
func (r *reader) combine(p phrase) (phrase, bool) {
	at := r.skip(p.end, ",", "of", "in", "on", "the")
	next, ok := r.simple(at)
	if y := r.year(at); y != 0 && p.recurs != nil && p.recurs.days == daysInYear {
		next, ok = fixed(at, at+1, months(y, time.January, 12)), true
		if r.word(at) == "'" {
			next.end++
		}
	}
	inner, outer := p, next
	if p.recurs == nil {
		inner, outer = next, p
	}
	switch {
	case !ok || inner.recurs == nil || p.doubtful:
		return p, false
	case outer.Relative && r.mayBePerson(p):
		return p, false
	case outer.recurs != nil: // a weekday before its date
		if inner.recurs.days != daysInWeek || outer.recurs.days != daysInYear || outer.recurs.length > 1 || r.word(p.end) == "in" {
			return p, false
		}
		outer.recurs.weekday = inner.recurs
	case int(outer.To-outer.From) > inner.recurs.days:
		outer.Leeway = max(outer.Leeway, 1) // "a Friday in 2019" is only known to be in 2019
	default:
		span, found := inner.recurs.within(outer.Span)
		if !found && r.word(p.end) == "," {
			return p, false // a list: "yesterday, on Friday and today"
		}
		if found {
			outer.Span, outer.Leeway = span, max(outer.Leeway, inner.Leeway)
		}
		outer.doubtful = outer.doubtful || !found && inner.recurs.length == 1
	}
	outer.start, outer.end = p.start, next.end
	return outer, true
}

// mayBePerson reports whether a lone month or season may be someone's name: "I met April last year".
func (r *reader) mayBePerson(p phrase) bool {
	before := r.word(p.start - 1)
	return p.end == p.start+1 && givenNames[r.word(p.start)] && (before == "with" || isPastForm(before) && before != "was")
}

// calendar reads "2023-05-07", "7 May", "May 7th", "July 13 to 17", "May",
// "summer", "Friday" and "in 2023".
func (r *reader) calendar(i int) (phrase, bool) {
	w := r.word(i)
	if w != "" && isDigit(w[0]) {
		iso, _, _ := strings.Cut(strings.ReplaceAll(w, "/", "-"), "t")
		if t, err := time.Parse("2006-1-2", iso); err == nil {
			return fixed(i, i+1, day(DayOf(t))), true
		}
		if y := r.year(i); y != 0 && r.isYear(i) {
			return fixed(i, i+1, months(y, time.January, 12)), true
		}
		first, last, end := r.days(i)
		end = r.skip(end, "of")
		if m := r.month(end); first != 0 && m != 0 {
			return recurring(i, end+1, yearlyDays(m, first, last)), true
		}
		return phrase{}, false
	}
	if m := r.month(i); m != 0 {
		at := r.skip(i+1, "the")
		if len(w) <= len("sept") && w != "may" && w != "june" && w != "july" {
			at = r.skip(i+1, ".")
		}
		if first, last, end := r.days(at); first != 0 && !r.counts(i, end) {
			return recurring(i, end, yearlyDays(m, first, last)), true
		}
	}
	every := recurrenceOf(w)
	if every == nil {
		return phrase{}, false
	}
	p := recurring(i, i+1, every)
	if every.length > daysInMonth {
		p.Leeway = daysInYear / 2 // the southern hemisphere has its seasons the other way round
	}
	return p, true
}

func fixed(start, end int, span Span) phrase {
	return phrase{Mention: Mention{Span: span}, start: start, end: end}
}

func recurring(start, end int, every *recurrence) phrase {
	return phrase{Mention: Mention{Relative: true}, start: start, end: end, recurs: every}
}

// month reads the name of a month. A lower-case "may" is the verb, unless a
// preposition brings in the date ("on 5 may") or a year follows.
func (r *reader) month(i int) time.Month {
	if r.word(i) == "may" && !r.capital(i) && r.year(i+1) == 0 {
		before := r.skipBack(i-1, "of")
		if r.isNumber(before) {
			before = r.skipBack(before-1, "the")
		}
		if !prepositions[r.word(before)] {
			return 0
		}
	}
	return monthNames[r.word(i)]
}

// days reads a day of a month or a run of them: "7th", "13-17", "13 to 17".
func (r *reader) days(i int) (first, last, end int) {
	from, to, dashed := strings.Cut(r.word(i), "-")
	first = dayOfMonth(from)
	switch at := r.skip(i+2, "the"); {
	case dashed && dayOfMonth(to) > first:
		return first, dayOfMonth(to), i + 1
	case dashed:
		return 0, 0, i
	case rangeWords[r.word(i+1)] && dayOfMonth(r.word(at)) > first && !measures[r.word(at+1)] && (r.month(at+1) == 0 || r.month(i-1) == 0):
		return first, dayOfMonth(r.word(at)), at + 1
	}
	return first, first, i + 1
}

func dayOfMonth(word string) int {
	if len(word) > 2 && ordinalEndings[word[len(word)-2:]] {
		word = word[:len(word)-2]
	}
	if d, err := strconv.Atoi(word); err == nil && d >= 1 && d <= 31 {
		return d
	}
	return 0
}

// counts reports whether the number that follows a month and ends at end counts
// something: "I met April 2 times", "I told June 3 stories".
func (r *reader) counts(month, end int) bool {
	next := r.word(end)
	_, isUnit := unitOf(next)
	introduced := prepositions[r.word(month-1)] && r.word(month-1) != "to" || r.word(month-1) == "the"
	return isUnit || measures[next] || !introduced && strings.HasSuffix(next, "s") && !lookUp(next).Common && !r.capital(end)
}

// year reads "1998" or "'98".
func (r *reader) year(i int) int {
	w := r.word(i)
	if short, err := strconv.Atoi(r.word(i + 1)); w == "'" && err == nil && len(r.word(i+1)) == 2 && r.word(i+2) != "'" {
		if 2000+short > max(r.today.time().Year(), 2020)+10 {
			return 1900 + short
		}
		return 2000 + short
	}
	if len(w) != 4 || w < "1900" || w > "2099" || measures[r.word(i+1)] {
		return 0
	}
	y, _ := strconv.Atoi(w)
	return y
}

// isYear tells a lone year from an amount. It follows a word of time, and what
// follows it cannot be what it counts: "in 1950 ms", "from 1900 to 2050 euros".
func (r *reader) isYear(i int) bool {
	before, next := r.word(i-1), r.word(i+1)
	ranged := rangeWords[before] || before == "and"
	switch {
	case before == "of" && partWords[r.word(i-2)], yearPrepositions[before]:
	case before == "from" && r.word(i-2) == "went", ranged && r.word(i-4) == "went":
		return false
	case ranged && r.year(i-2) != 0 && r.year(i-2) < r.year(i), before == "from", before == "between", before == "before", before == "after", before == "until":
		start, end := r.clause(phrase{start: i, end: i + 1})
		for j := start; j < end; j++ {
			if amountWords[r.word(j)] {
				return false
			}
		}
	default:
		return false
	}
	_, perUnit := unitOf(r.word(i + 2))
	switch {
	case (rangeWords[next] || next == "and") && r.word(i+2) != "" && isDigit(r.word(i + 2)[0]):
		return r.year(i+2) > r.year(i) && !ranged && r.isYear(i+2)
	case next == "of", next == "a" && perUnit:
		return false
	case next == "." && r.word(i+2) != "" && r.tokens[i+1].end == r.tokens[i+2].start && r.tokens[i+2].isWord(): // a file name
		return false
	case r.capital(i + 1):
		return next == "i" || r.source(i+1, i+2) != strings.ToUpper(next) // a name, and not "MB"
	}
	return next == "" || !r.tokens[i+1].isWord() || lookUp(next).Stop || isPastForm(next)
}
