// Package standing finds, by wording alone, what a person has said that should
// shape every later turn: an instruction ("from now on, give prices with VAT")
// or a constraint ("I'm allergic to sesame"). It serves where no model has read
// a message.
package standing

import (
	"slices"
	"strings"

	"github.com/recollect/recollect/internal/text"
)

// Kind says how a text bears on later turns. A later kind outranks an earlier.
type Kind int

// The kinds.
const (
	None        Kind = iota
	Lasting          // it speaks of a limit or a routine, which may bear on some turns
	Release          // it lifts an instruction or a constraint
	Constraint       // a limit that always holds
	Instruction      // how the assistant is to behave
)

// wholeBytes is the length up to which a message is quoted whole.
const wholeBytes = 200

// Rule is what a person's message lays down.
type Rule struct {
	Kind  Kind
	Quote string // the sentences that say it, with what is needed to understand them

	parts []part // what it demands or forbids
	lifts []part // what it ends
	terms []string
}

// part is one thing that a rule is about.
type part struct {
	terms      []string
	ending     ending // what it ends, if it is lifted, or else what ends it
	constraint bool
	ofSelf     bool // it speaks of the person who said it
}

// Find returns what a person's message lays down in their own words.
func Find(message string) Rule {
	own := OwnWords(message)
	sentences := splitSentences(own)
	var rule Rule
	var quoted, lasting []string
	last := -1
	for i, typed := range sentences {
		clauses := statements(typed)
		kind := kindOf(clauses)
		if rule.Kind = max(rule.Kind, kind); kind < Release {
			if kind == Lasting {
				lasting = append(lasting, typed)
			}
			continue
		}
		// "He carries an EpiPen for it" needs the sentence before.
		if i > last+1 && normalise(typed).has(refersBack) {
			quoted = append(quoted, sentences[i-1])
		}
		quoted, last = append(quoted, typed), i
		for _, c := range clauses {
			rule.add(c, kind)
		}
	}
	if rule.Kind == Lasting {
		quoted = lasting
	}
	if rule.Quote = strings.Join(quoted, " "); len(own) <= wholeBytes && len(quoted) > 0 {
		rule.Quote = own
	}
	return rule
}

// kindOf returns what the clauses of one sentence lay down.
func kindOf(clauses []sentence) (kind Kind) {
	has := func(phrases []string) bool {
		return slices.ContainsFunc(clauses, func(c sentence) bool { return c.has(phrases) })
	}
	if has(supposing) {
		return None
	}
	commanded, denied := slices.ContainsFunc(clauses, sentence.isCommand), has(denials)
	for _, c := range clauses {
		switch {
		case c.release() != endsNone && !c.has(unreal):
			kind = max(kind, Release)
		case c.instructs(commanded) && !has(sayings):
			kind = max(kind, Instruction)
		case c.constrains(denied) && !c.has(unreal):
			kind = max(kind, Constraint)
		case c.has(lasting):
			kind = max(kind, Lasting)
		}
	}
	return kind
}

// add records what a clause is about, given the kind of its sentence.
func (r *Rule) add(c sentence, kind Kind) {
	terms := termsOf(string(c))
	r.terms = append(r.terms, terms...)
	if ends := c.release(); ends != endsNone && !c.has(unreal) {
		if _, reported, found := strings.Cut(string(c), " says "); found { // "the doctor says"
			terms = termsOf(reported)
		}
		r.lifts = append(r.lifts, part{terms: terms, ending: ends, ofSelf: c.has(firstPerson)})
		return
	}
	if _, old, found := strings.Cut(string(c), " instead of "); found {
		r.lifts = append(r.lifts, part{terms: termsOf(old), ending: endsDemands})
	} else if c.has(stopping) || c.has(noLonger) && c.has(denials) {
		r.lifts = append(r.lifts, part{terms: terms, ending: endsDemands})
	}
	// "When you write code" and a request that follows a constraint are not what the rule is about.
	if strings.HasPrefix(string(c), " | when") && !c.isCommand() || kind == Constraint && c.isCommand() {
		return
	}
	for words := range strings.SplitSeq(strings.ReplaceAll(string(c), " or ", " and "), " and ") {
		p := part{terms: termsOf(words), ending: endsDemands, constraint: kind == Constraint, ofSelf: c.has(firstPerson)}
		if p.constraint || c.has(denials) {
			p.ending = endsBans
		}
		if len(p.terms) > 0 {
			r.parts = append(r.parts, p)
		}
	}
}

func termsOf(s string) []string {
	return slices.DeleteFunc(text.Terms(s), func(t string) bool { return wordingTerms()[t] })
}

func within(terms, others []string) bool {
	return !slices.ContainsFunc(terms, func(t string) bool { return !slices.Contains(others, t) })
}

// Within reports whether a rule is about nothing but what another is about.
func (r Rule) Within(other Rule) bool { return within(r.terms, other.terms) }

// Ends reports whether a rule puts an end to all of an earlier one of the same person.
// It must say so of each part, and name nothing that the earlier one does not. Of a
// constraint it must name everything, since to drop an allergy wrongly does harm.
func (r Rule) Ends(earlier Rule) bool {
	for _, p := range earlier.parts {
		if !slices.ContainsFunc(r.lifts, func(lift part) bool {
			named := slices.ContainsFunc(p.terms, func(t string) bool { return slices.Contains(lift.terms, t) })
			return named && within(lift.terms, earlier.terms) && (lift.ending == endsAny || lift.ending == p.ending) &&
				(!p.constraint || lift.ofSelf == p.ofSelf && within(p.terms, lift.terms))
		}) {
			return false
		}
	}
	return len(earlier.parts) > 0
}

// InNote reports whether a fact that a model wrote, in the third person and
// under this tag, reads as an instruction or a constraint.
func InNote(fact, tag string) bool {
	s := normalise(fact)
	return s.release() == endsNone && (s.has(conditions) || s.has(limits) || s.namesCondition() || s.has(noteRules) && !s.has(soFar) || normalise(tag).has(noteTags))
}
