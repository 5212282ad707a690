package standing

import (
	"slices"
	"strings"
	"unicode"
)

// sentence is lower-case words between spaces, with "|" where a clause begins
// or ends, and without the fillers that open a clause. It may be a single clause.
type sentence string

var clauseEdges = strings.NewReplacer(" - ", ",", " but ", ",", "never, ever", "never", "never ever", "never")

func normalise(s string) sentence {
	var spaced strings.Builder
	for _, r := range clauseEdges.Replace(strings.ToLower(s)) {
		switch {
		case r == '\'' || r == '’':
		case strings.ContainsRune(",;:.!?()—–\n", r):
			spaced.WriteString(" | ")
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			spaced.WriteRune(r)
		default:
			spaced.WriteByte(' ')
		}
	}
	words := []string{"|"}
	for word := range strings.FieldsSeq(spaced.String() + " |") {
		if words[len(words)-1] != "|" || word != "|" && !fillers[word] {
			words = append(words, word)
		}
	}
	return sentence(" " + strings.Join(words, " ") + " ")
}

func (s sentence) clauses() (out []sentence) {
	for words := range strings.SplitSeq(strings.Trim(string(s), " |"), " | ") {
		out = append(out, sentence(" | "+words+" | "))
	}
	return out
}

// statements returns the clauses of a sentence as it was typed, but for those that ask a question.
func statements(typed string) []sentence {
	all := normalise(typed).clauses()
	if !strings.HasSuffix(typed, "?") {
		return all
	}
	tail := normalise(typed[strings.LastIndexByte(typed, ',')+1:]).clauses() // of "…, ok?" nothing is left
	last := tail[len(tail)-1]
	return slices.DeleteFunc(all, func(c sentence) bool {
		return !c.has(requests) && (c.has(questions) || c == last && !c.has(reminding))
	})
}

func (s sentence) has(phrases []string) bool {
	return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(string(s), p) })
}

// around reports whether the text before one of the phrases and the word after it pass a test.
func (s sentence) around(phrases []string, test func(before sentence, phrase, next string) bool) bool {
	return slices.ContainsFunc(phrases, func(p string) bool {
		before, rest, found := strings.Cut(string(s), p)
		next, _, _ := strings.Cut(rest, " ")
		return found && test(sentence(before+" "), p, next)
	})
}

func (s sentence) lastWords(n int) sentence {
	words := strings.Fields(string(s))
	return sentence(" " + strings.Join(words[max(0, len(words)-n):], " ") + " ")
}

// isCommand reports whether a clause opens by telling someone to do something.
func (s sentence) isCommand() bool {
	return s.has(wishes) || s.around(commandLeads, func(_ sentence, _, next string) bool { return commands[next] })
}

// instructs reports whether a clause gives an instruction, in a sentence that has a command or has none.
func (s sentence) instructs(commanded bool) bool {
	return s.has(instructions) && !s.has(ownPlans) ||
		s.around(imperatives, func(_ sentence, phrase, next string) bool { // "never send", but not "never seen" or "never mind"
			past := strings.HasSuffix(next, "ed") && !strings.HasSuffix(next, "eed") && next != "embed"
			return !notActions[next] && !past && (!strings.HasSuffix(phrase, " you ") || !s.has(passing)) &&
				strings.HasSuffix(phrase, "stop ") == (strings.HasSuffix(next, "ing") && len(next) > 4 && next != "bring")
		}) ||
		s.around([]string{" always ", " never "}, func(before sentence, _, next string) bool { // "for invoices always use", "commits must never be"
			return commands[next] && !before.has(people) && !before.has(things) && (before.has(settings) || before.isCommand() || before.has(modals))
		}) ||
		s.around(scopes, func(_ sentence, phrase, next string) bool {
			return (commanded || commands[next] && !strings.HasSuffix(phrase, " you ")) && (!s.has(passing) || strings.HasSuffix(phrase, " today "))
		}) ||
		s.around(styles, func(before sentence, _, _ string) bool { return before.lastWords(5).has(preferring) }) ||
		commanded && s.isOccasion() || s.has(forbidding) && s.has(noLonger) && !s.has(refersBack)
}

// isOccasion reports whether a clause names a kind of task, and not one task:
// "when you write code", but not "when you write the test".
func (s sentence) isOccasion() bool {
	words := strings.Fields(strings.Replace(string(s), " | when you ", " | when ", 1))
	return len(words) > 4 && words[1] == "when" && !particular[words[3]] &&
		(commands[words[2]] || commands[strings.TrimSuffix(words[2], "ing")] || commands[strings.TrimSuffix(words[2], "ing")+"e"])
}

// namesCondition reports whether a clause says of someone that they have a condition or a trait.
func (s sentence) namesCondition() bool {
	return s.around(conditions, func(before sentence, _, _ string) bool {
		return before.has(people) || before.lastWords(3).has(beforeTrait) || !before.isCommand() && !before.has(questions) && !before.has(requests)
	}) || !s.has(things) && s.around(traits, func(before sentence, _, next string) bool {
		undecided := strings.Contains(string(before.lastWords(2)), "ing ") // "I'm considering going vegan"
		return afterTrait[next] && before.lastWords(4).has(beforeTrait) && !undecided
	})
}

// deniesCondition reports whether a clause says that someone does not have a condition or a trait, or has lost it.
func (s sentence) deniesCondition() bool {
	denied := func(before sentence, _, _ string) bool {
		return before.lastWords(2).has(negations) || before.lastWords(4).has(lacking)
	}
	return s.around(conditions, denied) || s.around(traits, denied)
}

// constrains reports whether a clause states a limit, in a sentence that denies something or does not.
func (s sentence) constrains(denied bool) bool {
	return s.namesCondition() && !s.deniesCondition() || !s.has(passing) && (s.has(limits) || denied && s.has(emphases) ||
		!s.has(refersBack) && s.around(habits, func(_ sentence, _, next string) bool { return commands[next] || habitVerbs[next] }))
}

// ending says which earlier rules a clause can end.
type ending int

const (
	endsNone    ending = iota
	endsDemands        // instructions to do something
	endsBans           // instructions and constraints against something
	endsAny
)

// release returns which rules a clause lifts, if it does only that.
func (s sentence) release() ending {
	switch {
	case s.has(releases) || s.has(dropping) && s.has(ruleNames) || s.has(noLonger) && s.deniesCondition() && !s.has(things):
		return endsAny
	case s.has(passing):
		return endsNone
	case s.has(excusing) || s.has(needless) && s.has(noLonger):
		return endsDemands
	case s.has(allowing) && strings.Contains(string(s), " again ") && !s.has(refersBack):
		return endsBans
	}
	return endsNone
}
