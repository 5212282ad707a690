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

	revokes bool     // it may end an earlier rule
	ofSelf  bool     // it speaks of the person who said it
	terms   []string // of what it is about
}

// Find returns what a person's message lays down in their own words.
func Find(message string) Rule {
	own := OwnWords(message)
	sentences := splitSentences(own)
	var rule Rule
	var quoted, lasting []string
	last := -1
	for i, sentence := range sentences {
		s := normalise(sentence)
		kind := s.kind(strings.HasSuffix(sentence, "?"))
		if rule.Kind = max(rule.Kind, kind); kind < Release {
			if kind == Lasting {
				lasting = append(lasting, sentence)
			}
			continue
		}
		// "He carries an EpiPen for it" needs the sentence before.
		if i > last+1 && s.has(refersBack) {
			quoted = append(quoted, sentences[i-1])
		}
		quoted, last = append(quoted, sentence), i
		rule.revokes = rule.revokes || kind == Release || s.has(revoking)
		rule.ofSelf = rule.ofSelf || s.has(firstPerson)
		rule.terms = append(rule.terms, text.Terms(sentence)...)
	}
	if rule.Kind == Lasting {
		quoted = lasting
	}
	if rule.Quote = strings.Join(quoted, " "); len(own) <= wholeBytes && len(quoted) > 0 {
		rule.Quote = own
	}
	rule.terms = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(rule.terms))), func(t string) bool { return wordingTerms()[t] })
	return rule
}

// Within reports whether a rule is about nothing but what another is about.
func (r Rule) Within(other Rule) bool {
	return !slices.ContainsFunc(r.terms, func(t string) bool { return !slices.Contains(other.terms, t) })
}

// Ends reports whether a rule puts an end to an earlier one of the same person. It
// must say so, name half of the earlier one, and name nothing else. A constraint is
// ended only by a release that names most of it, since to drop an allergy wrongly does harm.
func (r Rule) Ends(earlier Rule) bool {
	if !r.revokes || len(r.terms) == 0 || !r.Within(earlier) {
		return false
	}
	if earlier.Kind == Instruction {
		return 2*len(r.terms) >= len(earlier.terms)
	}
	return r.Kind == Release && r.ofSelf == earlier.ofSelf && 2*len(r.terms) > len(earlier.terms)
}

// InNote reports whether a fact that a model wrote, in the third person and
// under this tag, reads as an instruction or a constraint.
func InNote(fact, tag string) bool {
	s := normalise(fact)
	return !s.isRelease() && (s.has(constraints) || s.has(noteRules) && !s.has(soFar) || normalise(tag).has(noteTags))
}

func (s sentence) isRelease() bool {
	return s.has(releases) || s.has(excusing) && (s.has(revoking) || s.has(constraints))
}

func (s sentence) kind(asks bool) Kind {
	switch {
	case asks && !s.has(requests):
		return None
	case s.isRelease():
		return Release
	case s.has(instructions) || s.hasBeforeVerb(imperatives) && !s.has(cheering):
		return Instruction
	case !asks && !s.has(supposing) && (s.has(constraints) || s.hasBeforeVerb(habits)):
		return Constraint
	case s.has(lasting):
		return Lasting
	}
	return None
}
