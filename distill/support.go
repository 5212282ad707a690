package distill

import (
	"maps"
	"slices"

	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/internal/text/standing"
	"github.com/recollect/recollect/prompts"
)

func termsIn(lines []*line) termSet {
	terms := termSet{}
	for _, l := range lines {
		maps.Copy(terms, l.terms)
	}
	return terms
}

// claim returns the terms of a note that need support: all but who spoke.
func (c *checker) claim(note string) termSet {
	terms := termsOf(note)
	maps.DeleteFunc(terms, func(term string, _ bool) bool { return c.speakers[term] })
	return terms
}

// supported reports whether a note may rest on these messages. A fair note
// rewords them and takes names from around them, so the test is lenient: it
// catches a note that is invented, copied from the prompt, put in another
// language or pinned on the wrong message, not one that misreads its source.
func (c *checker) supported(note string, sources []*line) bool {
	claim, own := c.claim(note), termsIn(sources)
	telling := slices.ContainsFunc(text.Words(note), func(w text.Word) bool { return !w.Common && claim[w.Term] && own[w.Term] })
	if !telling {
		return len(claim) > 0 && 5*claim.shared(own) >= 2*len(claim)
	}
	return 3*claim.shared(c.seen) >= len(claim)
}

// relevant drops the cited messages that share no term with a supported note.
func (c *checker) relevant(note string, sources []*line) []*line {
	claim := c.claim(note)
	return slices.DeleteFunc(slices.Clone(sources), func(l *line) bool { return claim.shared(l.terms) == 0 })
}

// checkValue refuses a fact whose value the person did not give, since a value
// can close another. One that is in none of their words may be a fair reading
// of them ("vegetarian"), unless it was there to be copied or is a name.
func (c *checker) checkValue(f prompts.DistillFact, sources []*line) string {
	value := c.claim(f.Value)
	if len(value) == 0 {
		return ""
	}
	var people, machines []*line
	for _, l := range c.lines {
		switch {
		case !slices.ContainsFunc(sources, func(s *line) bool { return s.Conversation == l.Conversation }):
		case l.byPerson():
			people = append(people, l)
		default:
			machines = append(machines, l)
		}
	}
	switch {
	case value.shared(termsIn(people)) > 0:
		return ""
	case value.shared(termsIn(machines)) > 0:
		return ledger.RefusedHearsay
	case f.Ended && value.shared(c.seen) > 0: // "I have left my job" ends a known employer
		return ""
	case slices.ContainsFunc(text.Words(f.Text), func(w text.Word) bool { return value[w.Term] && !w.Opens && text.IsName(w.Text) }):
		return refusedUnsupported
	}
	return ""
}

// personsOwn reports whether a note is drawn from what the people whom it cites
// said in their own words, no less than from what they pasted or a machine told them.
func (c *checker) personsOwn(note string, sources []*line) bool {
	own, foreign := termSet{}, termSet{}
	for _, l := range sources {
		own.add(standing.OwnWords(l.Text))
	}
	for _, l := range c.lines {
		if slices.Contains(sources, l) || !l.byPerson() && l.Conversation == sources[0].Conversation {
			maps.Copy(foreign, l.terms)
		}
	}
	maps.DeleteFunc(foreign, func(term string, _ bool) bool { return own[term] })
	claim := c.claim(note)
	return claim.shared(own) >= max(claim.shared(foreign), 1)
}
