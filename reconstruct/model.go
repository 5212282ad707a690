package reconstruct

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/recollect/recollect/internal/model/llm"
	"github.com/recollect/recollect/internal/search/rank"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/internal/text/tokens"
	"github.com/recollect/recollect/prompts"
)

const (
	deepWidth      = 28   // contents read before the model is first asked
	evidenceTokens = 1500 // of evidence in one prompt
	replyTokens    = 500
	usualReply     = 150
	maxOpened      = 5 // paths a round
	maxModelCues   = 4
	maxMoves       = 3

	// A path's score from the model, out of 10.
	openFrom  = 6
	pruneUpTo = 2

	// What the model's choice adds to the score of evidence. What it passes
	// over only falls behind, and stays.
	keptBonus = 1.5
)

// modelNavigator lets a model steer and answer. The local navigator goes first,
// so the strongest paths have passed the gate before the model is asked, and an
// easy question costs one call.
type modelNavigator struct {
	local    localNavigator
	deadline time.Time
	asked    int
	stuck    bool // the model's last steering brought nothing new

	handles []*candidate // evidence, in the order in which it was first shown
	kept    []*candidate
	tried   []string // moves and cues
	finding string   // of the round before
	paths   int      // how many were known when it was last asked
}

func newModelNavigator(q Query) *modelNavigator {
	return &modelNavigator{
		local:    localNavigator{want: max(q.Limit, deepWidth)},
		deadline: time.Now().Add(time.Duration(q.Budget.Seconds) * time.Second),
	}
}

func (n *modelNavigator) steer(ctx context.Context, r *run) (bool, error) {
	if !n.local.done {
		if stop, err := n.local.steer(ctx, r); !stop || err != nil {
			return false, err
		}
	}
	if r.view.Count() == 0 {
		return true, nil
	}
	if n.asked >= r.query.Budget.Rounds { // only after beginning again
		r.partial("the budget of %d rounds ended, since memory that the model had seen was forgotten or edited meanwhile", r.query.Budget.Rounds)
		return true, nil
	}
	n.stuck = n.asked > 0 && len(r.fresh) == 0 && len(r.paths) == n.paths
	frontier, err := r.frontier(ctx)
	if err != nil {
		return false, err
	}
	n.paths = len(r.paths)
	prompt, ok := n.prompt(r, frontier)
	if !ok {
		r.partial("the budget of %d tokens ended before the model had answered", r.query.Budget.Tokens)
		return true, nil
	}
	reply, err := n.ask(ctx, r, prompt)
	if stale := r.checkForgotten(ctx); stale != nil {
		// Only what has been spent carries over to a new beginning.
		*n = modelNavigator{local: localNavigator{want: n.local.want}, deadline: n.deadline, asked: n.asked}
		return false, stale
	}
	if err != nil {
		return true, n.failed(ctx, r, err)
	}
	r.round.Navigator, r.round.Finding = "model", reply.Finding
	n.keep(r, reply)
	if n.conclude(r, reply, prompt.Last) {
		return true, nil
	}
	r.reverse(n.kept[:min(len(n.kept), rank.FirstWidth)])
	if err := n.scorePaths(ctx, r, frontier, reply.Paths); err != nil {
		return false, err
	}
	return false, n.explore(ctx, r, reply)
}

// prompt fits a round into what is left of the budget, and reports whether it could.
func (n *modelNavigator) prompt(r *run, frontier []*path) (prompts.Navigate, bool) {
	left := r.query.Budget.Tokens - r.result.Usage.InputTokens - r.result.Usage.OutputTokens
	p := prompts.Navigate{Question: r.query.Question, Today: r.query.Now.Format(dayLayout), Finding: n.finding, Tried: n.tried}
	bare := p.Tokens() + usualReply
	p.Evidence = n.show(r, min(evidenceTokens, left-bare))
	for i, path := range frontier {
		p.Paths = append(p.Paths, path.line(r, "p"+strconv.Itoa(i+1)))
	}
	// This round is the last if another like it, with no frontier, would not fit.
	p.Last = n.stuck || n.asked+1 >= r.query.Budget.Rounds || r.query.Without.Rounds ||
		left < p.Tokens()+usualReply+bare+evidenceTokens/2
	if p.Last {
		p.Paths = nil
	}
	return p, left > bare && (len(p.Evidence) > 0 || len(r.evidence()) == 0)
}

// show picks the evidence for a prompt: what the model has kept, what it asked
// for, what else it has not yet seen, and last what it passed over.
func (n *modelNavigator) show(r *run, budget int) []prompts.NavigateEvidence {
	evidence := r.evidence()
	urgency := func(c *candidate) int {
		switch {
		case slices.Contains(n.kept, c):
			return 0
		case slices.Contains(n.handles, c):
			return 3
		case c.opened:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(evidence, func(a, b *candidate) int { return cmp.Compare(urgency(a), urgency(b)) })
	var shown []*candidate
	for _, c := range evidence {
		if cost := tokens.Estimate(r.line(c, true)) + 3; cost <= budget {
			shown, budget = append(shown, c), budget-cost
		} else if budget < 60 {
			break
		}
	}
	r.sortAsSaid(shown)
	lines := make([]prompts.NavigateEvidence, len(shown))
	for i, c := range shown {
		if !slices.Contains(n.handles, c) {
			n.handles = append(n.handles, c)
		}
		lines[i] = prompts.NavigateEvidence{Handle: "e" + strconv.Itoa(slices.Index(n.handles, c)+1), Line: r.line(c, true)}
	}
	return lines
}

func (n *modelNavigator) ask(ctx context.Context, r *run, p prompts.Navigate) (reply prompts.NavigateReply, err error) {
	req, err := p.Request()
	if err != nil {
		return reply, err
	}
	req.MaxTokens, req.Check = replyTokens, func() error { return reply.Check() }
	ctx, cancel := context.WithDeadline(ctx, n.deadline)
	defer cancel()
	usage, err := r.Model.Call(ctx, req, &reply)
	n.asked++
	r.spend(usage)
	return reply, err
}

func (r *run) spend(u llm.Usage) {
	r.round.InputTokens, r.round.OutputTokens = u.InputTokens, u.OutputTokens
	r.result.Usage.LLMCalls += u.Calls
	r.result.Usage.InputTokens += u.InputTokens
	r.result.Usage.OutputTokens += u.OutputTokens
}

// failed turns a model's failure into a warning, unless the caller has gone.
func (n *modelNavigator) failed(ctx context.Context, r *run, err error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, context.DeadlineExceeded) && !time.Now().Before(n.deadline):
		r.result.ModelError = ErrOutOfTime
		r.partial("the budget of %d seconds ended before the model had answered", r.query.Budget.Seconds)
	default:
		r.result.ModelError = err
		r.partial("the model failed, so this is the evidence found without it: %v", err)
	}
	return nil
}

func (r *run) partial(format string, args ...any) {
	r.result.Status = Partial
	r.warn(format, args...)
}

// handle returns the item that a handle such as "e3" names, or the zero value.
func handle[T any](name, prefix string, items []T) (item T) {
	i, err := strconv.Atoi(strings.TrimPrefix(strings.ToLower(strings.Trim(name, " []")), prefix))
	if err != nil || i < 1 || i > len(items) {
		return item
	}
	return items[i-1]
}

// keep raises the evidence that the model names. A handle that names none changes nothing.
func (n *modelNavigator) keep(r *run, reply prompts.NavigateReply) {
	for _, c := range n.kept {
		c.cited = false
	}
	n.kept, n.finding = nil, text.Head(reply.Finding, 400)
	for _, name := range reply.Evidence {
		if c := handle(name, "e", n.handles); c != nil && !slices.Contains(n.kept, c) {
			c.steering, n.kept = keptBonus, append(n.kept, c)
		}
	}
	r.score()
	slices.SortFunc(n.kept, byScore)
}

// conclude takes the model's answer, and reports whether the reconstruction is over.
func (n *modelNavigator) conclude(r *run, reply prompts.NavigateReply, last bool) bool {
	answer := strings.TrimSpace(reply.Answer)
	if reply.Status == prompts.NotFound {
		r.result.Status, r.result.Answer = NotFound, nil
		return true
	}
	// An answer so far stands in case a later round fails.
	if answer != "" {
		r.result.Answer = &answer
	}
	for _, c := range n.kept {
		c.cited = r.result.Answer != nil
	}
	switch {
	case reply.Status == prompts.Answered:
		if len(n.kept) == 0 {
			r.warn("the model's answer cites no evidence")
		}
	case n.stuck:
		r.partial("the model asked for more, but its last round had found nothing new")
	case last:
		r.partial("the model asked for more when its budget of %d rounds and %d tokens had ended", r.query.Budget.Rounds, r.query.Budget.Tokens)
	default:
		return false
	}
	return true
}

// scorePaths opens the paths that the model scores high, and prunes those it scores low.
func (n *modelNavigator) scorePaths(ctx context.Context, r *run, frontier []*path, scores []prompts.PathScore) error {
	slices.SortStableFunc(scores, func(a, b prompts.PathScore) int { return cmp.Compare(b.Score, a.Score) })
	var open, seen []*path
	for _, s := range scores {
		p := handle(s.Path, "p", frontier)
		if p == nil || slices.Contains(seen, p) {
			continue
		}
		seen = append(seen, p)
		switch {
		case s.Score >= openFrom && len(open) < maxOpened:
			open = append(open, p)
		case s.Score <= pruneUpTo:
			r.prune(p)
		}
		r.notePath(p, min(max(s.Score, 0), 10)/10, p.pruned)
	}
	return r.open(ctx, open)
}

// explore takes up the model's own cues and moves.
func (n *modelNavigator) explore(ctx context.Context, r *run, reply prompts.NavigateReply) error {
	var words []string
	for _, name := range reply.Cues[:min(len(reply.Cues), maxModelCues)] {
		if l := text.Cue(name); l.ID != "" {
			r.activate(l, fromModel, nil)
			words = append(words, l.Name)
		}
	}
	moves := reply.Moves[:min(len(reply.Moves), maxMoves)]
	if len(words) > 0 { // a cue may be worded otherwise in memory
		moves = append(slices.Clone(moves), prompts.Move{Move: "search", Target: strings.Join(words, ", ")})
	}
	for _, m := range moves {
		target := text.Head(strings.TrimSpace(m.Target), maxMoveTarget)
		name := m.Move + ": " + target
		if target == "" || slices.Contains(n.tried, name) {
			continue
		}
		made, err := r.move(ctx, m.Move, target, handle(target, "e", n.handles))
		if err != nil {
			return err
		}
		if made {
			n.tried, r.round.Moves = append(n.tried, name), append(r.round.Moves, name)
		}
	}
	return nil
}
