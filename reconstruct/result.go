package reconstruct

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/internal/text/dates"
)

const dayLayout = "Mon 2006-01-02"

// finish ranks the evidence, with what the answer cites first.
func (r *run) finish() Result {
	ranked := r.allEvidence()
	slices.SortStableFunc(ranked, func(a, b *candidate) int { return cmp.Compare(is(b.cited), is(a.cited)) })
	ranked = ranked[:min(len(ranked), r.query.Limit)]

	scores := r.publicScores(ranked)
	for len(ranked) > 0 && scores[len(ranked)-1] < r.query.MinScore && !ranked[len(ranked)-1].cited {
		ranked = ranked[:len(ranked)-1]
	}
	result := r.result
	result.Evidence = make([]Evidence, len(ranked))
	for i, c := range ranked {
		result.Evidence[i] = c.run.evidenceOf(c, scores[i])
	}
	if r.query.Mode == Deep {
		result.Citations = []string{}
	}
	for _, c := range ranked {
		if c.cited {
			result.Citations = append(result.Citations, string(c.doc.ID))
		}
	}
	if len(ranked) == 0 && result.Status == OK {
		result.Status, result.Answer = NotFound, nil
	}
	result.Context, result.LeftOut = r.context(ranked)
	result.Usage.ContentsScored = 0
	for _, r := range r.runs {
		result.Usage.ContentsScored += len(r.candidates)
	}
	return result
}

func (r *run) evidenceOf(c *candidate, score float64) Evidence {
	content := c.content
	e := Evidence{
		ID: string(content.ID), Kind: content.Kind, Text: content.Text, Role: content.Role, Speaker: content.Speaker,
		Score: score, Marks: r.marks(c), Sources: content.Sources, Space: r.name,
	}
	if !content.SaidAt.IsZero() {
		e.SaidAt = &content.SaidAt
	}
	if happened := r.happened(c); happened != (graph.Interval{}) {
		e.Happened = &happened
	}
	if r.view.Limited() {
		e.Sources = slices.DeleteFunc(slices.Clone(e.Sources), func(s graph.Source) bool { return !r.view.Shows(s.Key()) })
	}
	return e
}

// happened leaves a fact open if the filter hides what closed it.
func (r *run) happened(c *candidate) graph.Interval {
	happened := c.content.Happened
	if c.doc.Successor != "" && r.view.Find(c.doc.Successor) == index.None {
		happened.To = ""
	}
	return happened
}

// describe gives words with their date and speaker. They are quoted, so that
// they can pose neither as an instruction nor as other evidence.
func (r *run) describe(c *candidate, words string) string {
	content := c.content
	said := "undated"
	if !content.SaidAt.IsZero() {
		said = content.SaidAt.Format(dayLayout)
	}
	who := cmp.Or(text.Name(content.Speaker), content.Role)
	if content.Speaker != "" && content.Role != graph.RoleUser {
		who += " (" + content.Role + ")"
	}
	if content.Kind == graph.Topic {
		who = "summary" // which a reader knows to be no complete list
	} else if content.Kind != graph.Passage {
		who = strings.TrimSuffix(string(content.Kind)+" from "+who, " from ")
	}
	var remarks []string
	var when string
	switch content.Kind {
	case graph.Passage:
		when = mentioned(words, content.SaidAt)
	case graph.Fact:
		when = dates.Held(r.happened(c))
	default:
		when = dates.Brief(r.happened(c))
	}
	if when != "" {
		remarks = append(remarks, when)
	}
	remarks = append(remarks, r.marks(c).Remarks()...)
	line := fmt.Sprintf("[%s] %s: %s", said, who, text.Quote(words))
	if r.name != "" {
		line = "(" + r.name + ") " + line
	}
	if len(remarks) > 0 {
		line += " (" + strings.Join(remarks, "; ") + ")"
	}
	return line
}

// mentioned resolves the first few relative dates in a passage, in their order.
func mentioned(words string, said time.Time) string {
	var days []string
	for _, m := range dates.Mentions(words, said) {
		if m.Relative && len(days) < 3 {
			days = append(days, dates.Brief(m.Interval()))
		}
	}
	if len(days) == 0 {
		return ""
	}
	return "mentions " + strings.Join(slices.Compact(days), ", ")
}
