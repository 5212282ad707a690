package reconstruct

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/search/rank"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/internal/text/dates"
	"github.com/recollect/recollect/internal/text/tokens"
	"github.com/recollect/recollect/prompts"
)

// Tokens of evidence that one prompt may add to what the model has seen.
const (
	firstTokens    = 1250
	overviewTokens = 2400 // in the first, for a question about a whole history
	laterTokens    = 1600
	leastTokens    = 500 // a further round that could add less is not offered
)

const (
	usualReply   = 250 // tokens
	excerptBytes = 700 // of a passage, unless the model reads on
	surelyShown  = 6   // the best evidence, which is shown even where a note restates it
	standingRead = 5   // standing facts in the first prompt
)

// seed chooses the evidence of the first prompt: the best by score, the
// standing facts nearest to the question, and an overview if it asks for one.
func (n *modelNavigator) seed(ctx context.Context) error {
	best := restatedLast(n.evidence())
	standing := n.byRelevance(n.probe, n.view.Standing(dates.DayOf(n.query.Now)))
	if asksOverview(n.query.Question) {
		best = best[:min(len(best), surelyShown)]
		n.overview(n.probe, "timeline of the question", way{via: "timeline"})
	}
	n.pending = append([]*listing{{next: best}}, n.pending...)
	n.request(&listing{refs: standing[:min(len(standing), standingRead)]}, way{via: "standing"})
	return n.gate(ctx)
}

// restatedLast moves to the end the passages that a better note already rests on.
func restatedLast(ranked []*candidate) []*candidate {
	var first, restated []*candidate
	noted := map[graph.Source]bool{}
	for place, c := range ranked {
		if c.doc.Kind == graph.Passage && place >= surelyShown && noted[c.content.Sources[0]] {
			restated = append(restated, c)
			continue
		}
		first = append(first, c)
		for _, source := range c.content.Sources {
			noted[source] = noted[source] || c.doc.Kind == graph.Event || c.doc.Kind == graph.Fact
		}
	}
	return append(first, restated...)
}

// prompt fits a round into what is left of the budget. If it cannot, there is
// no prompt and the result is partial.
func (n *modelNavigator) prompt(ctx context.Context) (*prompts.Navigate, error) {
	budget := n.query.Budget
	if n.spent.rounds >= budget.Rounds { // only after beginning again
		n.partial("the budget of %d rounds ended, since memory that the model had seen was forgotten or edited meanwhile", budget.Rounds)
		return nil, nil
	}
	if err := n.readContradictions(ctx); err != nil {
		return nil, err
	}
	p := &prompts.Navigate{Question: n.query.Question, Today: n.query.Now.Format(dayLayout), Finding: n.finding, Done: n.reports(), Last: true}
	left := budget.Tokens - n.spent.tokens
	forEvidence := left - p.Tokens() - usualReply
	added := n.addEvidence(forEvidence)
	p.Evidence, p.Done = n.evidenceLines(forEvidence), n.reports()
	if forEvidence < 0 || len(p.Evidence) == 0 && len(n.evidence()) > 0 {
		n.partial("the budget of %d tokens ended before the model had answered", budget.Tokens)
		return nil, nil
	}
	n.stuck, n.asked = n.asked && !added, true
	// A further round repeats this one's evidence, and adds to it.
	affordable := left >= 2*(p.Tokens()+usualReply)+outlineTokens+leastTokens
	if p.Last = n.stuck || !affordable || n.spent.rounds+1 >= budget.Rounds || n.query.Without.Rounds; p.Last {
		return p, nil
	}
	return p, n.addOutline(ctx, p)
}

// addEvidence shows more: what the model asked for, each listing in turn, and
// any new evidence that has risen to the top by itself. It takes only the
// tokens that what was shown before leaves, so nothing vanishes to make way.
// It reports whether there is anything new.
func (n *modelNavigator) addEvidence(budget int) (added bool) {
	allowance := laterTokens
	if len(n.shown) == 0 {
		if allowance = firstTokens; asksOverview(n.query.Question) {
			allowance = overviewTokens
		}
	}
	for _, line := range n.lines {
		budget -= lineTokens(line)
	}
	budget = min(budget, allowance)
	best := n.evidence()
	listings := append(n.pending, &listing{next: best[:min(len(best), rank.FirstWidth)]})
	n.pending = nil
	for turn := range max(n.local.want, maxListed) {
		for _, l := range listings {
			added = added || l.labels
			if turn >= len(l.next) {
				continue
			}
			for _, c := range n.withContradictions(l.next[turn]) {
				old, seen := n.lines[c]
				if c.content == nil || seen && !l.unabridged {
					continue
				}
				line := n.line(c, l)
				if cost := lineTokens(line) - lineTokens(old); line != old && cost <= budget {
					if n.lines[c], budget, added = line, budget-cost, true; !seen {
						n.shown = append(n.shown, c)
					}
				}
			}
		}
	}
	return added
}

// lineTokens returns the cost of a line of evidence with its handle.
func lineTokens(line string) int {
	if line == "" {
		return 0
	}
	return tokens.Estimate(line) + 3
}

// evidenceLines returns all that has been shown, oldest first. Only if a reply
// overran the budget must some go: the worst of what the model passed over.
func (n *modelNavigator) evidenceLines(budget int) []prompts.NavigateEvidence {
	shown := slices.Clone(n.shown)
	slices.SortFunc(shown, func(a, b *candidate) int { return cmp.Or(cmp.Compare(b.steering, a.steering), byScore(a, b)) })
	shown = slices.DeleteFunc(shown, func(c *candidate) bool {
		budget -= lineTokens(n.lines[c])
		return budget < 0
	})
	n.sortAsSaid(shown)
	lines := make([]prompts.NavigateEvidence, len(shown))
	for i, c := range shown {
		lines[i] = prompts.NavigateEvidence{Handle: handleOf(c, "e", n.shown), Line: n.lines[c]}
	}
	return lines
}

// line writes evidence for the model. A long passage is cut down to where it
// speaks of what was looked for, and says that its message goes on.
func (n *modelNavigator) line(c *candidate, l *listing) string {
	words := c.content.Text
	if c.content.Standing {
		return n.describe(c, words) + " (standing)"
	} else if c.doc.Kind != graph.Passage {
		return n.describe(c, words)
	}
	if !l.unabridged {
		words = excerpt(cmp.Or(l.focus, n.probe), words, cmp.Or(l.excerptBytes, excerptBytes))
	}
	line := n.describe(c, words)
	if parts := len(n.view.Passages(c.ref)); parts > 1 {
		line += fmt.Sprintf(" (part %d of %d)", c.doc.Part+1, parts)
	}
	return line
}

// excerpt returns about limit bytes of s, from where it covers most of the question.
func excerpt(p *rank.Match, s string, limit int) string {
	best, top := clip(s, limit), float32(-1)
	for rest, lead := s, ""; len(s) > limit; lead = "…" {
		if covered := p.Coverage(text.Head(rest, limit)); covered > top {
			best, top = lead+clip(rest, limit), covered
		}
		if len(rest) <= limit {
			break
		}
		rest = strings.TrimSpace(rest[len(text.Head(rest, limit/3)):])
	}
	return best
}

// reports says of each opened tag and each move how much of it has been shown,
// so that the model knows when a list is complete.
func (n *modelNavigator) reports() []prompts.NavigateDone {
	reports := make([]prompts.NavigateDone, len(n.done))
	for i, l := range n.done {
		reports[i] = prompts.NavigateDone{Name: l.name, Outcome: l.outcome}
		if l.outcome != "" {
			continue
		}
		var counts []string
		for _, noun := range []string{"notes", "passages"} {
			refs := slices.DeleteFunc(slices.Clone(l.refs), func(ref index.Ref) bool {
				return (n.view.Doc(ref).Kind == graph.Passage) != (noun == "passages") || n.withheld(ref)
			})
			if unseen := len(n.unseen(refs)); unseen > 0 {
				counts = append(counts, fmt.Sprintf("only %d of %d %s shown", len(refs)-unseen, len(refs), noun))
			} else if len(refs) > 0 {
				counts = append(counts, fmt.Sprintf("all %d %s shown", len(refs), noun))
			}
		}
		reports[i].Outcome = cmp.Or(strings.Join(counts, ", "), "nothing there")
	}
	return reports
}

// unseen returns those of some contents that the model could still be shown.
func (n *modelNavigator) unseen(refs []index.Ref) []index.Ref {
	return slices.DeleteFunc(slices.Clone(refs), func(ref index.Ref) bool { return n.lines[n.candidates[ref]] != "" || n.withheld(ref) })
}

// withheld reports whether the gate has tried to read a content, and could not.
func (r *run) withheld(ref index.Ref) bool { return r.candidates[ref] != nil && r.candidates[ref].gone }
