package dates

import "strings"

type tense int

const (
	unclear tense = iota
	past
	future
)

// maxClause is how many tokens of a clause are read on each side of a phrase.
const maxClause = 25

// clause returns the tokens of the clause that holds a phrase. A phrase that
// opens its clause may be set off by a comma: "On Friday, I went".
func (r *reader) clause(p phrase) (start, end int) {
	start, end = p.start, p.end
	for start > max(0, p.start-maxClause) && !clauseBreaks[r.word(start-1)] {
		start--
	}
	if p.start-start <= 1 && (start == 0 || r.word(start-1) != ",") {
		end = r.skip(end, ",")
	}
	for end < min(len(r.tokens), p.end+maxClause) && !clauseBreaks[r.word(end)] {
		end++
	}
	return start, end
}

// tense tells whether a phrase lies behind or ahead, by its preposition and by
// the nearest verb of its clause.
func (r *reader) tense(p phrase) tense {
	preposition := r.word(r.prepositionOf(p))
	if preposition == "since" {
		return past
	}
	if next := lookUp(r.word(p.end)); r.word(p.start-1) == "the" && next.Term != "" && !next.Common {
		return unclear // "I found a seat on the 18 April train": the verb is not about the date
	}
	start, end := r.clause(p)
	found, ok, infinitive, nested := unclear, false, false, false
	for i := p.start - 1; i >= start && !ok; i-- {
		found, ok = r.verb(i, p)
		infinitive = infinitive || r.word(i) == "to" && scheduleVerbs[r.word(i+1)]
		nested = nested || nestingWords[r.word(i)] && (r.word(i+1) == "the" || possessives[r.word(i+1)]) && i+2 < r.prepositionOf(p)
	}
	for i := p.end; i < end && !ok && p.start-start <= 1; i++ {
		found, ok = r.verb(i, p)
	}
	if nested { // "I baked for the party on Saturday", "I'll write about my trip in May": it may date the noun
		return unclear
	}
	if found == past && (infinitive || aheadPrepositions[preposition]) { // "a house to move into in May", "it was moved to Friday"
		return unclear
	}
	return found
}

// verb returns the tense that a word gives to a phrase, and whether it says anything of it.
func (r *reader) verb(i int, p phrase) (tense, bool) {
	w, auxiliary := r.word(i), r.word(r.skipBack(i-1, "not", "just", "also", "already", "now", "all", "still", "been", "being"))
	switch {
	case futureWords[w] || strings.HasSuffix(w, "'ll") || w == "going" && r.word(i+1) == "to":
		return future, !pastForms[auxiliary] // not "was going to"
	case scheduleVerbs[w] && (auxiliary == "i" || auxiliary == "we"):
		return future, true
	case planningWords[w]:
		return unclear, true // "I booked the dentist on Friday" may date either
	case isPastForm(w) && (!r.capital(i) || i == 0 || !r.tokens[i-1].isWord()):
		if isPresent(auxiliary) || auxiliary == "be" || auxiliary == "get" {
			return unclear, false // a participle: the auxiliary decides
		}
		if _, isUnit := unitOf(auxiliary); isUnit && r.isNumber(i-2) {
			return unclear, true // "six months married on Friday" is an anniversary
		}
		return past, !prepositions[auxiliary] && !possessives[auxiliary] && auxiliary != "a" && auxiliary != "the"
	case isPresent(w):
		// "The viva is on Friday" and "it's coming in July" lie ahead. A birthday that "is in March" has no year.
		weekly := p.recurs != nil && p.recurs.days == daysInWeek && r.word(p.start-1) == "on" && i == p.start-2 && (w == "is" || w == "are" || w == "it's")
		if weekly || plannedActions[r.word(i+1)] {
			return future, true
		}
		return unclear, true
	}
	return unclear, false
}

func isPastForm(w string) bool {
	return pastForms[w] || len(w) > 3 && strings.HasSuffix(w, "ed") && !strings.HasSuffix(w, "eed") && w != "shed" && w != "hundred"
}

func isPresent(w string) bool {
	return presentForms[w] || strings.HasSuffix(w, "'m") || strings.HasSuffix(w, "'re") || strings.HasSuffix(w, "'ve")
}

// prepositionOf returns where the word that brings in a phrase stands, past any
// "the end of" or "early".
func (r *reader) prepositionOf(p phrase) int {
	i := r.skipBack(p.start-1, "the", "-", "early", "mid", "late")
	if r.word(i) == "of" && partWords[r.word(i-1)] {
		return r.skipBack(i-2, "the")
	}
	return i
}

// introduced reports whether a lone weekday, month or season is used as a date.
// "Every Friday", "the Friday route" and "a letter from April" are not.
func (r *reader) introduced(p phrase) bool {
	w, before := r.word(p.start), r.word(p.start-1)
	preposition := r.word(r.prepositionOf(p))
	switch {
	case p.recurs.days == daysInWeek && before == "the":
		return w == "weekend" && (preposition == "at" || preposition == "over")
	case p.recurs.days == daysInWeek:
		return prepositions[before] && before != "in" && before != "of"
	case w == "fall" && before == "the" && preposition != "in":
		return false // "since the fall" may be an accident
	case monthNames[w] != 0 && (len(w) == 3 && w != "may" || r.month(p.start) == 0 && before != "of"):
		return false // Jan, Mar and Dec alone are seldom months
	case before == "of" || before == "-" || yearPrepositions[before]:
		return before != "of" || partWords[r.word(p.start-2)] || r.word(p.start-2) == "as"
	}
	return yearPrepositions[preposition] || preposition == "until" || preposition == "till" || preposition == "between" ||
		before != "the" && !givenNames[w] && (preposition == "from" || preposition == "by" || preposition == "before" || preposition == "after")
}

// timeless reports whether the sentence of a phrase is about a habit or a time that
// it does not date: "every year in March", "I was born on 3 May". Birthdays come in
// lists, so that word counts in the sentence before too.
func (r *reader) timeless(p phrase) bool {
	_, end := r.clause(p)
	sameSentence := true
	for i := end - 1; i >= max(0, p.start-maxClause); i-- {
		w := r.word(i)
		sameSentence = sameSentence && (i >= p.start || !strings.Contains(".!?\n", w))
		longAgo := w == "when" && r.word(i+2) == "was" && r.word(i+1) != "it" || w == "used" && r.word(i+1) == "to"
		if sameSentence && (timelessWords[w] || longAgo) || strings.HasPrefix(w, "birthday") && p.recurs.days == daysInYear {
			return true
		}
	}
	return false
}
