package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/eval/internal/baseline"
	"github.com/recollect/recollect/eval/internal/dataset"
	"github.com/recollect/recollect/eval/internal/metric"
	"github.com/recollect/recollect/eval/internal/report"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/model/llm"
	"github.com/recollect/recollect/internal/text/tokens"
	"github.com/recollect/recollect/prompts"
	"github.com/recollect/recollect/reconstruct"
)

const (
	// firstLimit and lastLimit bound the evidence that a recall is asked for.
	firstLimit, lastLimit = 25, 200
	replyTokens           = 500
)

// query is all that an arm learns of a question.
type query struct {
	text string
	now  time.Time
}

// attempt is what an arm made of a question.
type attempt struct {
	*report.Outcome
	units     []string         // distinct, best first
	items     []metric.Item    // the evidence, best first
	blocks    map[int][]string // the units of the per-turn block, by its budget
	abstained bool
	result    recollect.Result // empty for a baseline
}

func newAttempt() attempt { return attempt{Outcome: &report.Outcome{Scores: map[string]float64{}}} }

func (got attempt) timed(began time.Time) {
	got.Milliseconds = float64(time.Since(began).Microseconds()) / 1000
}

// recall asks the product. Several pieces of evidence can share a unit, so fast
// recalls first find the limit that fills the deepest k; the last recall counts.
func (t *trial) recall(ctx context.Context, a arm, q query) (attempt, error) {
	got := newAttempt()
	ask := recollect.Query{
		Question: q.text, Now: q.now, Mode: recollect.Fast, Limit: firstLimit,
		MaxTokens: t.opts.ContextTokens, Budget: t.opts.Budget, Without: a.without, Explain: a == t.arms[0],
	}
	for {
		began := time.Now()
		result, err := t.spaces[a.memory()].Recall(ctx, ask)
		if err != nil {
			return got, err
		}
		got.timed(began)
		got.result, got.units, got.items = result, t.unitsOf(result.Evidence...), nil
		for _, e := range result.Evidence {
			got.items = append(got.items, metric.NewItem(e.Text, t.unitsOf(e)...))
		}
		switch {
		case ask.Mode == recollect.Fast && t.tooLittle(got) && len(result.Evidence) == ask.Limit && ask.Limit < lastLimit:
			ask.Limit *= 2
		case ask.Mode != a.mode:
			ask.Mode = a.mode
		default:
			return got, got.take(result)
		}
	}
}

// block takes the question for a turn, and gets its block in each budget of tokens.
// The largest gives the ranking: what was recalled, best first, and then what stands.
func (t *trial) block(ctx context.Context, a arm, q query) (attempt, error) {
	got := newAttempt()
	got.blocks = map[int][]string{}
	budgets := t.bench.Budgets
	if len(budgets) == 0 {
		budgets = []int{t.opts.ContextTokens}
	}
	for _, budget := range budgets {
		began := time.Now()
		block, err := t.spaces[a.memory()].Context(ctx, recollect.Turn{Message: q.text, Now: q.now, MaxTokens: budget})
		if err != nil {
			return got, err
		}
		got.timed(began)
		slices.SortStableFunc(block.Evidence, func(a, b reconstruct.BlockEvidence) int {
			return cmp.Or(cmp.Compare(a.Why, b.Why), cmp.Compare(b.Score, a.Score))
		})
		var evidence []recollect.Evidence
		for _, e := range block.Evidence {
			evidence = append(evidence, e.Evidence)
		}
		got.units, got.ContextTokens = t.unitsOf(evidence...), block.Tokens
		got.blocks[budget], got.ContentsScored, got.ContentsRead = got.units, block.Usage.ContentsScored, block.Usage.ContentsRead
	}
	return got, nil
}

// tooLittle reports whether some metric would look at more evidence than there is.
func (t *trial) tooLittle(got attempt) bool {
	size := metric.Tokens(got.items)
	return len(got.units) < t.bench.Depth() || slices.ContainsFunc(t.bench.Budgets, func(budget int) bool { return size < float64(budget) })
}

// unitsOf returns the distinct units that evidence rests on, in order. A topic
// has none, since a summary does not show what its sources say.
func (t *trial) unitsOf(evidence ...recollect.Evidence) (units []string) {
	for _, e := range evidence {
		if e.Kind == graph.Topic {
			continue
		}
		for _, source := range e.Sources {
			units = append(units, t.sample.Unit(source.Conversation, source.Message))
		}
	}
	return metric.Distinct(units, len(units))
}

// take reads a recall's answer and cost. A refused key or quota ends the run.
func (got *attempt) take(result recollect.Result) error {
	u := result.Usage
	got.Usage = llm.Usage{Calls: u.LLMCalls, InputTokens: u.InputTokens, OutputTokens: u.OutputTokens}
	got.ContentsScored, got.ContentsRead, got.ContextTokens = u.ContentsScored, u.ContentsRead, tokens.Estimate(result.Context)
	got.Answer, got.abstained = result.Answer, result.Status == reconstruct.NotFound
	if result.Answer != nil && len(result.Rounds) > 0 {
		got.Scores[report.CitedFromTag] = metric.Is(len(result.CitedFromTags()) > 0)
	}
	switch {
	case errors.Is(result.ModelError, llm.ErrDenied):
		return result.ModelError
	case result.ModelError != nil:
		got.Failure, got.Answer = result.ModelError.Error(), nil
	default:
		got.Warnings = append(got.Warnings, result.Warnings...)
	}
	got.Partial = result.Status == reconstruct.Partial && got.Failure == ""
	return nil
}

// baseline retrieves once and, in deep mode, answers in one shot.
func (t *trial) baseline(ctx context.Context, a arm, q query) (got attempt, err error) {
	got = newAttempt()
	defer got.timed(time.Now())
	var ranking baseline.Ranking
	switch a.name {
	case bm25Arm:
		ranking = t.corpus.BM25(q.text)
	case vectorsArm:
		ranking, err = t.corpus.Vectors(ctx, q.text)
	case fusionArm:
		ranking, err = t.corpus.Fusion(ctx, q.text)
	}
	excerpts := t.full
	if a.name != fullArm {
		excerpts, got.units = t.corpus.Within(ranking, t.opts.ContextTokens), t.corpus.Units(ranking, t.bench.Depth())
		got.items = t.corpus.Items(ranking, lastLimit)
	}
	if got.ContextTokens = excerpts.Tokens; err != nil || !a.answers() {
		return got, err
	}
	prompt := prompts.Answer{Question: q.text, Runs: excerpts.Runs}
	if !q.now.IsZero() {
		prompt.Today = q.now.Format(prompts.AnswerDay)
	}
	var reply prompts.AnswerReply
	if got.Usage, err = call(ctx, t.answerer, prompt, &reply, func() error { return reply.Check() }); err != nil {
		return got, got.fail(ctx, err)
	}
	if got.abstained = reply.Status == prompts.NotFound; !got.abstained {
		got.Answer = new(strings.TrimSpace(reply.Answer))
	}
	return got, nil
}

// grade scores what an arm said. Only an answer needs the judge: an abstention
// is right just where there is none, and running out of budget never is.
func (t *trial) grade(ctx context.Context, q dataset.Question, got *attempt) (err error) {
	answer := *cmp.Or(got.Answer, new(""))
	got.Scores[report.Abstained] = metric.Is(got.abstained)
	if f1, ok := q.F1(answer); ok {
		got.Scores[report.F1] = f1
	}
	if t.judge == nil {
		return nil
	}
	if got.Answer == nil {
		got.Scores[report.Correct] = metric.Is(got.abstained && q.Unanswerable)
		return nil
	}
	if len(q.Points) > 0 {
		return t.gradePoints(ctx, prompts.Rubric{Question: q.Text, Answer: answer, Points: q.Points}, got)
	}
	var reply prompts.JudgeReply
	prompt := prompts.Judge{Question: q.Text, Reference: q.Answer, Answer: answer, Rubric: q.Rubric, Unanswerable: q.Unanswerable}
	if got.JudgeUsage, err = call(ctx, t.judge, prompt, &reply, func() error { return reply.Check() }); err != nil {
		return got.fail(ctx, fmt.Errorf("the judge: %w", err))
	}
	got.Scores[report.Correct], got.Verdict = metric.Is(reply.Right()), reply.Finding
	return nil
}

// gradePoints scores an answer by the share of a rubric's points that it makes.
func (t *trial) gradePoints(ctx context.Context, prompt prompts.Rubric, got *attempt) (err error) {
	var reply prompts.RubricReply
	check := func() error { return reply.Check(len(prompt.Points)) }
	if got.JudgeUsage, err = call(ctx, t.judge, prompt, &reply, check); err != nil {
		return got.fail(ctx, fmt.Errorf("the judge: %w", err))
	}
	got.Scores[report.Correct], got.Verdict = reply.Score(), reply.Finding
	return nil
}

// fail records a failed call, or returns its error if the run must stop.
func (got *attempt) fail(ctx context.Context, err error) error {
	if ctx.Err() != nil || errors.Is(err, llm.ErrDenied) {
		return err
	}
	got.Failure = err.Error()
	return nil
}

func call(ctx context.Context, m llm.Model, prompt interface{ Request() (llm.Request, error) }, reply any, check func() error) (llm.Usage, error) {
	request, err := prompt.Request()
	if err != nil {
		return llm.Usage{}, err
	}
	request.MaxTokens, request.Check = replyTokens, check
	return m.Call(ctx, request, reply)
}
