package distill

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/internal/text/dates"
)

// exampleYear is that of the prompt's example, which small models copy. It lies
// far enough back for few true dates to fall in it.
const exampleYear = 1968

// recent is how many days from a message a date may lie and need no word of time.
const recent = 45

// grounded reports whether the cited messages could have given a model a date. It
// asks only for some sign of one, and leaves the reading to the model.
func (c *checker) grounded(span dates.Span, cited []*line) bool {
	if !slices.ContainsFunc(cited, func(l *line) bool { return !l.SaidAt.IsZero() }) { // no day to count from
		return termsIn(cited)[span.From.String()[:len("YYYY")]]
	}
	if slices.ContainsFunc(cited, func(l *line) bool { return span.Gap(dayOf(l)) <= recent }) {
		return true
	}
	for _, l := range c.lines { // a story is dated once, and told over several messages
		if slices.ContainsFunc(cited, func(s *line) bool { return s.Conversation == l.Conversation }) &&
			slices.ContainsFunc(dates.Mentions(l.shown, l.SaidAt), func(m dates.Mention) bool { return m.Gap(span) == 0 }) {
			return true
		}
	}
	return slices.ContainsFunc(cited, func(l *line) bool { return mayTellTime(l.shown) && !copied(span, l) })
}

func dayOf(l *line) dates.Span {
	day := dates.DayOf(l.SaidAt)
	return dates.Span{From: day, To: day}
}

// copied reports whether a span is a month or a day of the example's year, for a
// message that was said years from it and does not name it. Words alone seldom
// fix so distant a date so exactly.
func copied(span dates.Span, l *line) bool {
	const month, twoYears = 31, 731
	year := strconv.Itoa(exampleYear)
	whole, _ := parsePeriod(year)
	return span.Gap(whole) == 0 && span.To-span.From < month && whole.Gap(dayOf(l)) > twoYears && !strings.Contains(l.shown, year[2:])
}

// mayTellTime is false only of plain English with no number and no word of time.
// In another language any word may be one.
func mayTellTime(s string) bool {
	var plain, everyday int
	words := text.Words(s)
	for i, w := range words {
		name := !w.Opens && !w.Common && text.IsName(w.Text)
		switch {
		case timeWords[w.Term], strings.ContainsFunc(w.Text, unicode.IsDigit):
			return true
		case name && i > 0 && (words[i-1].Term == "over" || words[i-1].Term == "on"): // an occasion
			return true
		case name:
		case strings.ContainsFunc(w.Text, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) }):
			return true
		case w.Common:
			everyday++
		default:
			plain++
		}
	}
	return everyday < plain
}

// timeWords can place something months or years away, which "yesterday" cannot.
var timeWords = func() termSet {
	set := termSet{}
	for _, w := range text.Words(`
		ago back since until till before after during while when last next past earlier later recently once
		day week fortnight month year decade century semester quarter season anniversary birthday
		spring summer autumn fall winter january february march april may june july august september october november december
		christmas xmas easter pentecost thanksgiving halloween valentine carnival ramadan eid diwali hanukkah passover holiday vacation
		pandemic covid lockdown war election olympics
		age old born birth baby child childhood kid teen teenager young youth school college university graduated
		two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen
		twenty thirty forty fifty sixty seventy eighty ninety`) {
		set[w.Term] = true
	}
	return set
}()
