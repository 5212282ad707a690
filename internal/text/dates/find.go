package dates

import (
	"strings"
	"time"

	"github.com/recollect/recollect/graph"
)

// Mention is a date in a text.
type Mention struct {
	Span
	Relative bool   // it depends on when the text was said
	Leeway   int    // by how many days another fair reading of the phrase may differ
	Phrase   string // the words that give the date
	Clause   string // the clause that holds them
	Before   string // the word before them, in lower case, such as "since"
}

// Mentions returns the dates in s, in order. With said unknown, only dates that
// name their year are found.
func Mentions(s string, said time.Time) []Mention {
	var found []Mention
	for _, p := range scan(s, said) {
		if !p.doubtful {
			found = append(found, p.Mention)
		}
	}
	return found
}

// Find returns the first date or range that s mentions, other than as a bound ("before 2020").
func Find(s string, said time.Time) (graph.Interval, bool) {
	found := scan(s, said)
	for i, p := range found {
		if p.doubtful || p.Before == "before" || p.Before == "after" {
			continue
		}
		if i+1 < len(found) && found[i+1].endsRange && !found[i+1].doubtful && (p.Before == "from" || p.Before == "between") {
			p.To = max(p.To, found[i+1].To)
		}
		return p.Interval(), true
	}
	return graph.Interval{}, false
}

// Asked returns the days that a question may be about. They only steer a search,
// so an unclear "in March" gives the last March and the next. "Before" and
// "after" a date are open at the far end.
func Asked(question string, now time.Time) []Span {
	var spans []Span
	for _, p := range scan(question, now) {
		readings := []Span{p.Span}
		if p.doubtful {
			readings = p.guesses
		}
		for _, span := range readings {
			switch {
			case p.Before == "before":
				span = Span{earliest, span.From - 1}
			case p.Before == "after":
				span = Span{span.To + 1, latest}
			case p.Before == "since":
				span.To = max(span.To, DayOf(now))
			case p.endsRange && len(spans) > 0:
				span.From = min(span.From, spans[len(spans)-1].From)
			}
			spans = append(spans, span)
			if p.Before == "before" || p.Before == "after" {
				break // two open spans would cover everything
			}
		}
	}
	return spans
}

// phrase is a run of tokens that names a time.
type phrase struct {
	Mention
	start, end int
	recurs     *recurrence // set until it is settled which Friday or March is meant
	doubtful   bool        // it gives no date
	guesses    []Span      // what a doubtful phrase may mean, if anything
	endsRange  bool        // it is the second date of "between … and …" or "from … to …"
}

// scan returns the date phrases of s, in order.
func scan(s string, said time.Time) []phrase {
	r := newReader(s, said)
	var found []phrase
	for i := 0; i < len(r.tokens); i++ {
		if p, ok := r.phrase(i); ok {
			found = append(found, p)
			i = p.end - 1
		}
	}
	for i := range found {
		p := &found[i]
		p.Phrase, p.Clause, p.Before = r.source(p.start, p.end), r.source(r.clause(*p)), r.word(r.skipBack(p.start-1, "the"))
		p.endsRange = i > 0 && r.joined(found[i-1], *p)
		if p.recurs != nil {
			r.settle(found, i)
		}
		p.doubtful = p.doubtful || r.partOfMore(*p) || r.inCode(*p)
		if p.Relative && (said.IsZero() || r.title(*p) || r.tokens[p.start].quoted) || !(Span{earliest, latest}).holds(p.Span) {
			p.doubtful, p.guesses = true, nil
		}
	}
	return found
}

// joined reports whether two phrases are the ends of one range.
func (r *reader) joined(a, b phrase) bool {
	return b.start == a.end+1 && (rangeWords[r.word(a.end)] || r.word(a.end) == "and" && r.word(a.start-1) == "between")
}

// partOfMore reports whether the words beside a phrase move its date in a way
// that was not read, as in "a week on Friday" or "the Friday before last".
func (r *reader) partOfMore(p phrase) bool {
	left, right := p.start-1, r.skip(p.end, "of", "the")
	if shiftWords[r.word(left)] {
		left--
	}
	_, afterUnit := unitOf(r.word(left))
	counted := afterUnit && r.isNumber(left-1)
	if r.word(p.start-1) == "from" { // "ten working days from today", but not "12 a week from Monday"
		counted = afterUnit && strings.HasSuffix(r.word(left), "s")
	}
	counted = counted || otherUnits[r.word(left)] && (offsetWords[r.word(p.start-1)] != 0 || r.word(left) == "fortnight")
	switch w := r.word(right); {
	case p.Relative && (counted && r.word(left-2) != "for" || r.word(left) == "ago" || r.word(left) == "antes"):
		return true
	case p.recurs != nil && p.recurs.days == daysInYear && (isDigits(w, 2) || isDigits(r.word(r.skip(p.end, ",")), 4)):
		return true // a year that was not read: "5 March 98", "2 May, 1887"
	case w == "before" || w == "after":
		return otherTimes[r.word(right+1)]
	case otherTimes[w]:
		_, beforeUnit := unitOf(r.word(right + 1))
		return p.Relative && beforeUnit
	default:
		return p.Relative && (w == "week" || w == "fortnight" || w == "vor" || w == "hace")
	}
}

// inCode reports whether a phrase is part of an identifier: "gpt-4o-2024-08-06", "date.today()".
func (r *reader) inCode(p phrase) bool {
	i, mark := p.start, r.word(p.start-1)
	if i < 2 || p.endsRange || r.tokens[i-2].end != r.tokens[i-1].start || r.tokens[i-1].end != r.tokens[i].start || !r.tokens[i-2].isWord() {
		return false
	}
	return mark == "_" || mark == "." && !r.capital(i) || mark == "-" && isDigit(r.word(i)[0])
}

// title reports whether a phrase is capitalised as in a name: "USA Today",
// "Last Week Tonight", "Tomorrow Never Dies".
func (r *reader) title(p phrase) bool {
	for i := p.start; i < p.end; i++ {
		t := r.tokens[i]
		_, isUnit := unitOf(t.word)
		_, isNearDay := nearDays[t.word]
		_, isDirection := directions[t.word]
		switch {
		case !t.capital || !isUnit && !isNearDay && !isDirection:
		case i > 0 && r.tokens[i-1].isWord():
			return true
		case isNearDay && r.capital(i+1) && r.word(i+1) != "i" && lookUp(r.word(i+1)).Common:
			return true
		}
	}
	return false
}
