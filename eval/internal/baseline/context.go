package baseline

import (
	"cmp"
	"slices"

	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/internal/text/tokens"
	"github.com/recollect/recollect/prompts"
)

// What a conversation's heading, and a line's speaker and quotes, add to a prompt.
const headingTokens, lineTokens = 14, 5

// Context is what a model is shown, oldest first, with its estimated size.
type Context struct {
	Runs   []prompts.AnswerRun
	Tokens int
}

// Within returns the best passages of a ranking that fit a budget of tokens.
func (c *Corpus) Within(r Ranking, budget int) Context {
	var fitting []int
	headed := map[string]bool{}
	for _, i := range r.passages {
		p := c.passages[i]
		cost := tokens.Estimate(p.Text) + lineTokens
		if !headed[p.conversation] {
			cost += headingTokens
		}
		if cost <= budget {
			fitting, budget, headed[p.conversation] = append(fitting, i), budget-cost, true
		} else if budget < 60 {
			break
		}
	}
	return c.context(fitting)
}

// Full returns the whole history.
func (c *Corpus) Full() Context {
	all := make([]int, len(c.passages))
	for i := range all {
		all[i] = i
	}
	return c.context(all)
}

func (c *Corpus) context(chosen []int) (out Context) {
	slices.SortFunc(chosen, func(a, b int) int { return cmp.Or(c.passages[a].Time.Compare(c.passages[b].Time), a-b) })
	conversation := ""
	for _, i := range chosen {
		p, date := c.passages[i], ""
		if !p.Time.IsZero() {
			date = p.Time.Format(prompts.AnswerDay)
		}
		if p.conversation != conversation || date != out.Runs[len(out.Runs)-1].Date {
			conversation, out.Runs = p.conversation, append(out.Runs, prompts.AnswerRun{Date: date})
			out.Tokens += headingTokens
		}
		run := &out.Runs[len(out.Runs)-1]
		run.Lines = append(run.Lines, prompts.AnswerLine{Speaker: cmp.Or(text.Name(p.Speaker), p.Role), Text: p.Text})
		out.Tokens += tokens.Estimate(p.Text) + lineTokens
	}
	return out
}
