package rank

import (
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/index"
)

// A signal is one reason to think that a content bears on a question. Its name
// is its key in weights.json. After changing the list, fit the weights again.
type signal struct {
	name  string
	value measure
}

type measure func(*Match, *Candidate) float32

var signals = []signal{
	// The content by itself.
	{"terms", terms(0)},
	{"meaning", meaning(0)},
	{"brings it up", (*Match).bringsUp},
	{"typical of its space", when(namesNobody, typical)},
	{"distinctive", when(namesNobody, func(_ *Match, c *Candidate) float32 { return 3 * c.distinctive })},
	{"names something", trait(index.Names)},
	{"ends by asking", trait(index.EndsAsking)},
	{"later part of a message", func(_ *Match, c *Candidate) float32 { return is(c.doc.Part > 0) }},
	{"event", kind(graph.Event)},
	{"fact", kind(graph.Fact)},
	{"topic", kind(graph.Topic)},
	{"standing", trait(index.Standing)},
	{"replaced", func(_ *Match, c *Candidate) float32 { return is(c.replaced) }},

	// The messages around it, and its conversation.
	{"terms nearby", (*Match).coverageNearby},
	{"terms before", terms(-1)},
	{"terms two before", terms(-2)},
	{"meaning before", meaning(-1)},
	{"meaning after", meaning(1)},
	{"conversation's meaning", func(_ *Match, c *Candidate) float32 { return c.conversation.near }},
	{"subject's terms there", func(m *Match, c *Candidate) float32 { return m.coverage(c.conversation.subjectHolds) }},

	// Who said it, and when.
	{"asker's side", func(m *Match, c *Candidate) float32 { return m.fromAskersSide(c.doc) }},
	{"first person", func(_ *Match, c *Candidate) float32 { return is(ownAccount(c.doc)) }},
	{"by a tool", trait(index.ByTool)},
	{"in the window", inWindow},
	{"happened in the window", func(m *Match, c *Candidate) float32 { return m.happenedInWindow(c.doc) }},
	{"dated news", func(m *Match, c *Candidate) float32 { return is(m.bySubject(c.doc) && c.doc.Is(index.Dated)) }},

	// A question that names a speaker is about talk between people, which keeps
	// to a subject for longer than talk with an assistant.
	{"named speaker", func(m *Match, c *Candidate) float32 { return m.speaker(c.doc) }},
	{"named: conversation's terms", when(namesSpeaker, conversationTerms)},
	{"named: opens the conversation", when(namesSpeaker, opens)},
	{"named: replies to a match", when(namesSpeaker, func(m *Match, c *Candidate) float32 { return m.replies(c) * c.beside(-1, m.near) })},
	{"named: meaning two before", when(namesSpeaker, meaning(-2))},
	{"named: in the window", when(namesSpeaker, inWindow)},

	// What the question asks for.
	{"when: gives a date", when(func(m *Match) bool { return m.asksWhen }, trait(index.Dated))},
	{"count: gives a number", when(func(m *Match) bool { return m.asksCount }, trait(index.Counts))},
	{"name: gives a name", when(func(m *Match) bool { return m.asksName }, trait(index.Names))},
	{"you: by a person", when(func(m *Match) bool { return m.aboutListener }, trait(index.ByPerson))},
	{"current: said late", when(asksCurrent, recency)},
	{"current: tells of a change", when(asksCurrent, func(_ *Match, c *Candidate) float32 { return is(c.change) })},
	{"past: said late", when(asksHistory, recency)}, // the first telling has the news, and later ones allude to it
	{"past: terms and meaning agree", when(asksHistory, product(terms(0), meaning(0)))},
	{"list: a person's meaning", when(asksList, product(trait(index.ByPerson), meaning(0)))},
	{"list: conversation's terms", when(asksList, conversationTerms)},
	{"overview: early in its conversation", when(asksOverview, early)},
	{"request: by a person", when(requests, trait(index.ByPerson))},
	{"request: a rule", when(requests, func(_ *Match, c *Candidate) float32 { return is(c.rule) })},
	{"request: meaning after", when(requests, meaning(1))},
	{"request: typical of its space", when(requests, typical)},

	// The graph.
	{"tag's meaning", when(keepsToATag, func(m *Match, c *Candidate) float32 { return m.tagOf(c.ref).near })},
	{"tag's terms", when(keepsToATag, func(m *Match, c *Candidate) float32 { return roughTerms * m.tagOf(c.ref).lexical })},
	{"list: tag stands out", when(asksList, when(keepsToATag, tagStanding))},
	{"converging cues", func(_ *Match, c *Candidate) float32 { return c.Cues }},
	{"hop from evidence", func(_ *Match, c *Candidate) float32 { return min(c.Hop, 1) }},
	{"resembles evidence", func(_ *Match, c *Candidate) float32 { return c.resembles }},
}

// when makes a measure count for some questions only.
func when(applies func(*Match) bool, value measure) measure {
	return func(m *Match, c *Candidate) float32 {
		if !applies(m) {
			return 0
		}
		return value(m, c)
	}
}

func namesSpeaker(m *Match) bool { return len(m.speakers) > 0 }
func namesNobody(m *Match) bool  { return len(m.speakers) == 0 }
func asksCurrent(m *Match) bool  { return m.asksCurrent }
func asksList(m *Match) bool     { return m.asksList }
func asksOverview(m *Match) bool { return m.AsksOverview }
func requests(m *Match) bool     { return m.requests }
func asksHistory(m *Match) bool  { return namesNobody(m) && !m.asksCurrent && !m.requests }

// keepsToATag reports whether a question's evidence is likely to share a tag. An
// overview spans many, and a named person speaks of all of them.
func keepsToATag(m *Match) bool { return namesNobody(m) && !m.AsksOverview }

// terms measures the content, or the passage so many places from it, by BM25.
func terms(offset int) measure {
	return func(m *Match, c *Candidate) float32 { return c.beside(offset, m.lexical) }
}

// meaning measures the content, or the passage so many places from it, by its vector.
func meaning(offset int) measure {
	return func(m *Match, c *Candidate) float32 { return c.beside(offset, m.near) }
}

func trait(t index.Traits) measure {
	return func(_ *Match, c *Candidate) float32 { return is(c.doc.Is(t)) }
}

func kind(k graph.Kind) measure {
	return func(_ *Match, c *Candidate) float32 { return is(c.doc.Kind == k) }
}

func product(a, b measure) measure {
	return func(m *Match, c *Candidate) float32 { return a(m, c) * b(m, c) }
}

func typical(_ *Match, c *Candidate) float32           { return c.typical }
func recency(_ *Match, c *Candidate) float32           { return c.recency }
func inWindow(m *Match, c *Candidate) float32          { return m.inWindow(c.doc) }
func conversationTerms(_ *Match, c *Candidate) float32 { return c.conversation.lexical }

func tagStanding(m *Match, c *Candidate) float32 { return max(0, m.tagOf(c.ref).standing-1) }

func opens(_ *Match, c *Candidate) float32 {
	return is(c.doc.Kind == graph.Passage && c.doc.Position < 2)
}
