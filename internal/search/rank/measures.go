package rank

import (
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/text/dates"
)

// beside returns the value of the passage so many places away, or 0. At
// no distance it is that of the content itself, even if that is a note.
func (c *Candidate) beside(offset int, values []float32) float32 {
	if offset == 0 {
		return values[c.ref]
	}
	if ref := c.around[index.Reach+offset]; ref != index.None {
		return values[ref]
	}
	return 0
}

// coverageNearby is how much of the question a content and its neighbours
// cover between them: an exchange names its subject once, then goes on about it.
func (m *Match) coverageNearby(c *Candidate) float32 {
	holds := m.holds[c.ref]
	for _, ref := range c.around {
		if ref != index.None {
			holds |= m.holds[ref]
		}
	}
	return m.coverage(holds)
}

// bringsUp is how much of the question a content says that the two before it
// did not: who raises a subject tells the news, and who echoes it does not.
func (m *Match) bringsUp(c *Candidate) float32 {
	holds := m.holds[c.ref]
	for _, ref := range c.around[:index.Reach] {
		if ref != index.None {
			holds &^= m.holds[ref]
		}
	}
	return m.coverage(holds)
}

// replies is 1 if the passage before asks a question.
func (m *Match) replies(c *Candidate) float32 {
	before := c.around[index.Reach-1]
	return is(before != index.None && m.view.Doc(before).Is(index.Asks))
}

// speaker is how central to the question a content's speaker is.
func (m *Match) speaker(d *index.Doc) float32 {
	if len(m.speakers) == 0 {
		return 0
	}
	return m.speakers[d.Speaker]
}

// fromAskersSide favours people's own words, unless the question is about what
// the assistant said, or asks for a summary of both sides.
func (m *Match) fromAskersSide(d *index.Doc) float32 {
	return is(m.aboutListener || m.asksSummary || d.Is(index.ByPerson))
}

// bySubject reports whether a content was said by someone whom the question is about.
func (m *Match) bySubject(d *index.Doc) bool {
	if len(m.speakers) > 0 {
		return m.speaker(d) == 1
	}
	return m.fromAskersSide(d) > 0
}

// inWindow is 1 for a content said or set in the days that the question asks
// about, and fades with distance. It fades more slowly afterwards, since
// people tell of things some days after they happen.
func (m *Match) inWindow(d *index.Doc) (best float32) {
	if len(m.windows) == 0 {
		return 0
	}
	for _, w := range m.windows {
		if d.Is(index.Timed) {
			halfLife := float32(halfDaysBefore)
			if d.SaidDay > w.To {
				halfLife = halfDaysAfter
			}
			gap := float32(w.Gap(dates.Span{From: d.SaidDay, To: d.SaidDay})) / halfLife
			best = max(best, 1/(1+gap*gap))
		}
	}
	return max(best, m.happenedInWindow(d))
}

// happenedInWindow is 1 if a content dates something inside the question's
// days, and less if its date is much vaguer than they are.
func (m *Match) happenedInWindow(d *index.Doc) (best float32) {
	for _, w := range m.windows {
		if d.Is(index.Dated) && w.Gap(d.Happened) <= 1 {
			best = max(best, min(1, float32(w.To-w.From+1+slackDays)/float32(d.Happened.To-d.Happened.From+1)))
		}
	}
	return best
}

// early is 1 at the start of a conversation, where its subject is raised, and fades from there.
func early(_ *Match, c *Candidate) float32 { return 1 / (1 + float32(c.doc.Position)/halfEarly) }

// ownAccount reports whether a speaker tells of themselves. A note has put
// their name in place of "I".
func ownAccount(d *index.Doc) bool { return d.Is(index.FirstPerson) || d.Kind != graph.Passage }

func is(b bool) float32 {
	if b {
		return 1
	}
	return 0
}
