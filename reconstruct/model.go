package reconstruct

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/recollect/recollect/internal/search/rank"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/prompts"
)

const (
	deepWidth   = 28 // contents read before the model is first asked
	replyTokens = 1200
	// citedBonus is what the model's choice adds to the score of evidence. What
	// it passes over only falls behind, and stays.
	citedBonus = 1.5
	// wrapUp is the most time kept back from a caller's deadline, in which to
	// return what was found.
	wrapUp = 3 * time.Second
)

// spending is what the model has used of the budget. It carries over when a
// reconstruction begins again.
type spending struct {
	rounds, tokens int
	deadline       time.Time
	callersOwn     bool // the deadline comes from the caller's context, not from Budget.Seconds
}

func newSpending(ctx context.Context, b Budget) *spending {
	s := &spending{deadline: time.Now().Add(time.Duration(b.Seconds) * time.Second)}
	if end, ok := ctx.Deadline(); ok {
		if end = end.Add(-min(wrapUp, time.Until(end)/4)); end.Before(s.deadline) {
			s.deadline, s.callersOwn = end, true
		}
	}
	return s
}

// modelNavigator lets a model steer and answer. The local navigator goes first,
// so the strongest paths have passed the gate before the model is asked, and an
// easy question costs one call.
type modelNavigator struct {
	*run // of the space that it is looking at
	*dialogue
}

// dialogue is what has passed between the navigator and the model, in all spaces.
type dialogue struct {
	local localNavigators
	spent *spending

	shown    []*candidate          // in the order of their handles
	lines    map[*candidate]string // as the model has seen them
	kept     []*candidate          // named in its last reply, best first
	finding  string                // of its last reply
	branches []*branch             // the lines of the outline, in the order of their handles
	pending  []*listing            // asked for, to be shown in the next prompt
	done     []*listing            // all that it has asked for
	asked    bool                  // it has had a prompt
	stuck    bool                  // its last reply brought nothing new
}

func newModelNavigator(r *run, spent *spending) *modelNavigator {
	local := newLocalNavigators(r, max(r.query.Limit, deepWidth))
	return &modelNavigator{r, &dialogue{local: local, spent: spent, lines: map[*candidate]string{}}}
}

// in returns the navigator as it looks at another of the recall's spaces.
func (n *modelNavigator) in(r *run) *modelNavigator { return &modelNavigator{r, n.dialogue} }

func (n *modelNavigator) spaces() (all []*modelNavigator) {
	for _, r := range n.runs {
		all = append(all, n.in(r))
	}
	return all
}

func (n *modelNavigator) steer(ctx context.Context, r *run) (stop bool, err error) {
	if !n.asked {
		empty := !slices.ContainsFunc(r.runs, func(r *run) bool { return r.view.Count() > 0 })
		if stop, err := n.local.steer(ctx, r); !stop || err != nil || empty {
			return stop, err
		}
		if err := n.seed(ctx); err != nil {
			return false, err
		}
	}
	prompt, err := n.prompt(ctx)
	if prompt == nil {
		return true, err
	}
	reply, err := n.ask(ctx, *prompt)
	if reply == nil {
		return true, err
	}
	n.keep(*reply)
	if n.conclude(*reply, prompt.Last) {
		return true, nil
	}
	for _, r := range r.runs {
		kept := slices.DeleteFunc(slices.Clone(n.kept), func(c *candidate) bool { return c.run != r })
		r.reverse(kept[:min(len(kept), rank.FirstWidth)])
	}
	n.scoreBranches(reply.Paths)
	return false, n.makeMoves(ctx, *reply)
}

// ask returns the model's reply. If the model fails there is none, and the
// result is partial. That is an error only if the caller has gone.
func (n *modelNavigator) ask(ctx context.Context, p prompts.Navigate) (*prompts.NavigateReply, error) {
	req, err := p.Request()
	if err != nil {
		return nil, err
	}
	var reply prompts.NavigateReply
	req.MaxTokens, req.Check = replyTokens, func() error { return reply.Check() }
	inTime, cancel := context.WithDeadline(ctx, n.spent.deadline)
	defer cancel()
	used, failure := n.Model.Call(inTime, req, &reply)

	n.spent.rounds++
	n.spent.tokens += used.InputTokens + used.OutputTokens - used.ThinkingTokens
	n.round.InputTokens, n.round.OutputTokens = used.InputTokens, used.OutputTokens
	n.result.Usage.LLMCalls += used.Calls
	n.result.Usage.InputTokens += used.InputTokens
	n.result.Usage.OutputTokens += used.OutputTokens

	if err := cmp.Or(ctx.Err(), n.checkForgotten(ctx)); err != nil {
		return nil, err
	}
	switch {
	case failure == nil:
		n.round.Navigator, n.round.Finding = "model", reply.Finding
		return &reply, nil
	case inTime.Err() == nil:
		n.result.ModelError = failure
		n.partial("the model failed, so this is the evidence found without it: %v", failure)
	case n.spent.callersOwn:
		n.result.ModelError = ErrOutOfTime
		n.partial("the request's deadline came before the model had answered")
	default:
		n.result.ModelError = ErrOutOfTime
		n.partial("the budget of %d seconds ended before the model had answered", n.query.Budget.Seconds)
	}
	return nil, nil
}

func (r *run) partial(format string, args ...any) {
	r.result.Status = Partial
	r.warn(format, args...)
}

// byHandle returns the item that a handle such as "e3" names, or nil.
func byHandle[T any](handle, prefix string, items []*T) *T {
	i, err := strconv.Atoi(strings.TrimPrefix(strings.ToLower(strings.Trim(handle, " []")), prefix))
	if err != nil || i < 1 || i > len(items) {
		return nil
	}
	return items[i-1]
}

func handleOf[T any](item *T, prefix string, items []*T) string {
	return prefix + strconv.Itoa(slices.Index(items, item)+1)
}

// keep raises the evidence that the model names. A handle that names none changes nothing.
func (n *modelNavigator) keep(reply prompts.NavigateReply) {
	for _, c := range n.kept {
		c.cited = false
	}
	n.kept, n.finding = nil, text.Head(reply.Finding, 400)
	for _, handle := range reply.Evidence {
		if c := byHandle(handle, "e", n.shown); c != nil && !slices.Contains(n.kept, c) {
			c.steering, n.kept = citedBonus, append(n.kept, c)
		}
	}
	for _, r := range n.runs {
		r.score()
	}
	slices.SortFunc(n.kept, byScore)
}

// conclude takes the model's answer, and reports whether the reconstruction is over.
func (n *modelNavigator) conclude(reply prompts.NavigateReply, last bool) bool {
	if reply.Status == prompts.NotFound {
		n.result.Status, n.result.Answer = NotFound, nil
		return true
	}
	// An answer so far stands in case a later round fails.
	if answer := strings.TrimSpace(reply.Answer); answer != "" {
		n.result.Answer = &answer
	}
	for _, c := range n.kept {
		c.cited = n.result.Answer != nil
	}
	switch {
	case reply.Status == prompts.Answered:
		if len(n.kept) == 0 {
			n.warn("the model's answer cites no evidence")
		}
	case n.stuck:
		n.partial("the model asked for more, but its last round had found nothing new")
	case last:
		n.partial("the model asked for more when its budget of %d rounds and %d tokens had ended", n.query.Budget.Rounds, n.query.Budget.Tokens)
	default:
		return false
	}
	return true
}
