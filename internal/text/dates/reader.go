package dates

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// reader matches date rules at one word of a text. A rule returns the days and
// how many words it used, which is 0 if it does not apply.
type reader struct {
	words []string
	at    int
	known bool // when the text was said
	today Day
}

func (r *reader) word(offset int) string {
	if i := r.at + offset; i >= 0 && i < len(r.words) {
		return r.words[i]
	}
	return ""
}

var (
	denseDate = regexp.MustCompile(`(\d{4})年(\d{1,2})月(\d{1,2})[日号]`)
	// denseWords puts the commonest relative dates of Chinese and Japanese into English.
	denseWords = strings.NewReplacer(
		"前天", " 2 days ago ", "一昨日", " 2 days ago ", "昨天", " yesterday ", "昨日", " yesterday ",
		"今天", " today ", "今日", " today ", "明天", " tomorrow ", "明日", " tomorrow ",
		"上周", " last week ", "先週", " last week ", "下周", " next week ", "来週", " next week ",
		"上个月", " last month ", "先月", " last month ", "去年", " last year ", "明年", " next year ")
)

func split(s string) []string {
	if strings.ContainsFunc(s, func(r rune) bool { return r >= 0x4e00 && r <= 0x9fff }) {
		s = denseWords.Replace(denseDate.ReplaceAllString(s, " $1-$2-$3 "))
	}
	return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool {
		return r != '-' && r != '/' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

// absolute reads "2023-05-07", "7 May 2023", "May 7th", "May 2023", "in May",
// "summer 2023" and "in 2023".
func (r *reader) absolute() (Span, int) {
	first := r.word(0)
	if first[0] >= '0' && first[0] <= '9' {
		if t, err := time.Parse("2006-1-2", strings.ReplaceAll(first, "/", "-")); err == nil {
			return day(DayOf(t)), 1
		}
		if y := year(first); y != 0 && introduces(r.word(-1)) {
			return months(y, time.January, 12), 1
		}
		gap := r.pastOf(1)
		if d, m := dayOfMonth(first), monthNames[r.word(gap)]; d != 0 && m != 0 {
			return r.dayIn(m, d, gap+1)
		}
		return Span{}, 0
	}
	gap := r.pastOf(1)
	y := year(r.word(gap))
	if start, ok := seasons[first]; ok && y != 0 {
		return months(y, start, 3), gap + 1
	}
	m := monthNames[first]
	switch d := dayOfMonth(r.word(1)); {
	case m == 0:
		return Span{}, 0
	case y != 0:
		return months(y, m, 1), gap + 1
	case d != 0:
		return r.dayIn(m, d, 2)
	case r.known && introduces(r.word(-1)) && (len(first) > 3 || first == "may"):
		return r.nearest(func(y int) Span { return months(y, m, 1) }), 1
	}
	return Span{}, 0
}

// pastOf steps over an "of" at an offset.
func (r *reader) pastOf(offset int) int {
	if r.word(offset) == "of" {
		return offset + 1
	}
	return offset
}

// dayIn completes a day and month with the year that follows, or the likeliest.
func (r *reader) dayIn(m time.Month, d, used int) (Span, int) {
	in := func(y int) Span { return day(date(y, m, d)) }
	var span Span
	if y := year(r.word(used)); y != 0 {
		span, used = in(y), used+1
	} else if span = r.nearest(in); !r.known {
		return Span{}, 0
	}
	if span.From.time().Month() != m { // such as 30 February
		return Span{}, 0
	}
	return span, used
}

// nearest picks the year of a date that names none. People speak more of the
// past than of the future, so it is at most three months ahead, unless the
// words before it have a tense.
func (r *reader) nearest(in func(year int) Span) Span {
	ahead := Day(92)
	for _, w := range r.words[max(0, r.at-12):r.at] {
		if slices.Contains(futureWords, w) {
			ahead = 364
			break
		}
		if slices.Contains(pastWords, w) {
			ahead = 0
		}
	}
	y := r.today.time().Year() + 1
	for in(y).From > r.today+ahead {
		y--
	}
	return in(y)
}

// relative reads "yesterday", "last week", "next Friday", "two months ago" and
// "the past three weeks".
func (r *reader) relative() (Span, int) {
	first := r.word(0)
	if offset, ok := nearDays[first]; ok {
		switch r.word(-2) + " " + r.word(-1) {
		case "day before":
			offset--
		case "day after":
			offset++
		}
		return day(r.today + offset), 1
	}
	if direction, ok := directions[first]; ok {
		if n, used := r.count(1); n > 1 && direction < 0 {
			if span, ok := r.shift(r.word(1+used), -n); ok {
				return Span{span.From, r.today}, used + 2
			}
		}
		if span, ok := r.step(r.word(1), direction); ok {
			if first == "past" || direction < 0 && r.word(-1) == "the" {
				if r.word(2) == "of" { // "the last week of August"
					return Span{}, 0
				}
				span.To = r.today
			}
			return span, 2
		}
	}
	if weekday, ok := weekdays[first]; ok && r.word(-1) == "on" {
		return day(r.today - Day((r.today.time().Weekday()-weekday+7)%7)), 1
	}
	if n, used := r.count(0); n > 0 && (r.word(used+1) == "ago" || r.word(used+1) == "back") {
		if span, ok := r.shift(r.word(used), -n); ok {
			if r.word(0) == "few" || r.word(1) == "few" { // anything from two to five
				earliest, _ := r.shift(r.word(used), -5)
				latest, _ := r.shift(r.word(used), -2)
				span = Span{earliest.From, latest.To}
			}
			return span, used + 2
		}
	}
	return Span{}, 0
}

// count reads "3", "three", "a", "a few" or "a couple of".
func (r *reader) count(offset int) (n, used int) {
	w := r.word(offset)
	if next := r.word(offset + 1); w == "a" && (next == "few" || next == "couple") {
		return numbers[next], r.pastOf(offset+2) - offset
	}
	if w != "" && len(w) <= 3 && w[0] >= '0' && w[0] <= '9' {
		n, _ = strconv.Atoi(w)
		return n, 1
	}
	return numbers[w], r.pastOf(offset+1) - offset
}

// shift returns the day, week, month or year that is n of them from today.
func (r *reader) shift(unit string, n int) (Span, bool) {
	y, m, _ := r.today.time().Date()
	switch strings.TrimSuffix(unit, "s") {
	case "day":
		return day(r.today + Day(n)), true
	case "week":
		return week(r.today + Day(7*n)), true
	case "weekend":
		sunday := week(r.today + Day(7*n)).To
		return Span{sunday - 1, sunday}, true
	case "month":
		return months(y, m+time.Month(n), 1), true
	case "year":
		return months(y+n, time.January, 12), true
	}
	return Span{}, false
}

// step resolves the word after "last" (-1), "this" (0) or "next" (1).
func (r *reader) step(unit string, direction int) (Span, bool) {
	if weekday, ok := weekdays[unit]; ok {
		d := week(r.today).From + Day((weekday+6)%7)
		return closest(r.today, direction, func(n int) Span { return day(d + Day(7*n)) }), true
	}
	y := r.today.time().Year()
	if start, ok := seasons[unit]; ok {
		return closest(r.today, direction, func(n int) Span { return months(y+n, start, 3) }), true
	}
	if m := monthNames[unit]; m != 0 && (unit != "may" || direction != 0) {
		return closest(r.today, direction, func(n int) Span { return months(y+n, m, 1) }), true
	}
	switch unit {
	case "night", "morning", "afternoon", "evening":
		return day(r.today + Day(direction)), direction == 0 || direction < 0 && unit == "night"
	case "day":
		return Span{}, false
	}
	return r.shift(unit, direction)
}

// closest returns the recurrence that ended last before today, that begins
// first after it, or, for direction 0, that holds today or is the present one.
func closest(today Day, direction int, recurrence func(n int) Span) Span {
	n := -2 * direction
	for direction < 0 && recurrence(n).To >= today || direction > 0 && recurrence(n).From <= today {
		n += direction
	}
	if direction == 0 && recurrence(-1).To >= today {
		n = -1
	}
	return recurrence(n)
}

func introduces(word string) bool {
	return slices.Contains([]string{"in", "of", "since", "during", "until", "before", "after", "from", "early", "late", "mid", "between"}, word)
}

func year(word string) int {
	if len(word) != 4 || word < "1900" || word > "2099" {
		return 0
	}
	y, _ := strconv.Atoi(word)
	return y
}

func dayOfMonth(word string) int {
	for _, suffix := range []string{"st", "nd", "rd", "th"} {
		word = strings.TrimSuffix(word, suffix)
	}
	if len(word) == 0 || len(word) > 2 {
		return 0
	}
	if d, err := strconv.Atoi(word); err == nil && d >= 1 && d <= 31 {
		return d
	}
	return 0
}
