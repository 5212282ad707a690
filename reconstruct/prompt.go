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
	best, overview := restatedLast(n.allEvidence()), n.probe.AsksOverview
	if overview {
		best = best[:min(len(best), surelyShown)]
	}
	n.pending = []*listing{{next: best}}
	for _, n := range n.spaces() {
		if overview {
			n.overview(n.probe, false, "timeline of the question", way{via: "timeline"})
		}
		standing := n.byRelevance(n.probe, n.view.Standing(dates.DayOf(n.query.Now)))
		n.request(&listing{refs: standing[:min(len(standing), standingRead)]}, way{via: "standing"})
		if err := n.gate(ctx); err != nil {
			return err
		}
	}
	return nil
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
	for _, r := range n.runs {
		if err := r.readContradictions(ctx); err != nil {
			return nil, err
		}
	}
	p := &prompts.Navigate{Question: n.query.Question, Today: n.query.Now.Format(dayLayout), Finding: n.finding, Done: n.reports(), Last: true}
	left := budget.Tokens - n.spent.tokens
	forEvidence := left - p.Tokens() - usualReply
	added := n.addEvidence(forEvidence)
	p.Evidence, p.Done = n.evidenceLines(forEvidence), n.reports()
	if forEvidence < 0 || len(p.Evidence) == 0 && len(n.allEvidence()) > 0 {
		n.partial("the budget of %d tokens ended before the model had answered", budget.Tokens)
		return nil, nil
	}
	n.stuck, n.asked = n.asked && !added, true
	// A further round repeats this one's evidence, and adds to it.
	affordable := left >= 2*(p.Tokens()+usualReply)+n.outlineBudget()+leastTokens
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
		if allowance = firstTokens; n.probe.AsksOverview {
			allowance = overviewTokens
		}
	}
	for _, line := range n.lines {
		budget -= lineTokens(line)
	}
	budget = min(budget, allowance)
	best := n.allEvidence()
	listings := append(n.pending, &listing{next: best[:min(len(best), rank.FirstWidth)]})
	n.pending = nil
	for turn := range max(n.query.Limit, maxListed) {
		for _, l := range listings {
			added = added || l.labels
			if turn >= len(l.next) {
				continue
			}
			for _, c := range l.next[turn].withContradictions() {
				old, seen := n.lines[c]
				if c.content == nil || seen && !l.unabridged {
					continue
				}
				line := c.run.promptLine(c, l)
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
	slices.SortFunc(shown, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(b.steering, a.steering), byScoreAcrossSpaces(a, b))
	})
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

// promptLine writes evidence for the model. A long passage is cut down to where
// it speaks of what was looked for, and says that its message goes or.
func (r *run) promptLine(c *candidate, l *listing) string {
	words := c.content.Text
	if c.content.Standing {
		return r.describe(c, words) + " (standing)"
	} else if c.doc.Kind != graph.Passage {
		return r.describe(c, words)
	}
	if !l.unabridged {
		words = excerpt(cmp.Or(l.focus, r.probe), words, cmp.Or(l.excerptBytes, excerptBytes))
	}
	line := r.describe(c, words)
	if parts := len(r.view.Passages(c.ref)); parts > 1 {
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
func (n *modelNavigator) reports() (reports []prompts.NavigateDone) {
	for i, first := range n.done {
		if slices.ContainsFunc(n.done[:i], func(l *listing) bool { return l.name == first.name }) {
			continue // the same move, in another space
		}
		outcome, all, shown := "", map[string]int{}, map[string]int{}
		for _, l := range n.done {
			if l.name != first.name {
				continue
			}
			outcome = cmp.Or(outcome, l.outcome)
			for _, ref := range l.refs {
				noun := "notes"
				if l.run.view.Doc(ref).Kind == graph.Passage {
					noun = "passages"
				}
				if c := l.run.candidates[ref]; c == nil || !c.gone {
					all[noun], shown[noun] = all[noun]+1, shown[noun]+min(1, len(n.lines[c]))
				}
			}
		}
		var counts []string
		for _, noun := range []string{"notes", "passages"} {
			if shown[noun] < all[noun] {
				counts = append(counts, fmt.Sprintf("only %d of %d %s shown", shown[noun], all[noun], noun))
			} else if all[noun] > 0 {
				counts = append(counts, fmt.Sprintf("all %d %s shown", all[noun], noun))
			}
		}
		reports = append(reports, prompts.NavigateDone{Name: first.name, Outcome: cmp.Or(outcome, strings.Join(counts, ", "), "nothing there")})
	}
	return reports
}

// unseen returns those of some contents that the model could still be shown.
func (n *modelNavigator) unseen(refs []index.Ref) []index.Ref {
	return slices.DeleteFunc(slices.Clone(refs), func(ref index.Ref) bool {
		c := n.candidates[ref]
		return c != nil && (c.gone || n.lines[c] != "")
	})
}
