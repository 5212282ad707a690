package eval

import (
	"cmp"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/distill"
	"github.com/recollect/recollect/eval/internal/dataset"
	"github.com/recollect/recollect/eval/internal/report"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text/tokens"
)

// What calls usually cost, in tokens.
const (
	usualWindow            = 5000
	deepCalls              = 2
	deepInput, deepOutput  = 2400, 150
	answerInput, shortText = 320, 70
	judgeInput             = 420
)

// sampleSize is how large a history is. Its tokens are counted only if a model will see them.
type sampleSize struct {
	bytes, tokens         int
	windows, windowTokens int // as distillation shows it to a model
}

func (r *run) sizeOf(s *dataset.Sample) (size sampleSize) {
	left := 0
	for _, m := range s.Messages() {
		if size.bytes += len(m.Text); r.arms[0].answers() && r.hasArm(fullArm) {
			size.tokens += tokens.Estimate(m.Text) + 5
		}
		if r.opts.Memory.LLM.DistillModel == "" {
			continue
		}
		shown := queue.PromptTokens(storage.Message{Role: m.Role, Text: m.Text})
		if shown > left {
			size.windows, left = size.windows+1, cmp.Or(r.opts.Memory.Distill.WindowTokens, usualWindow)
		}
		size.windowTokens, left = size.windowTokens+shown, left-shown
	}
	return size
}

type costItem struct {
	name string
	recollect.Cost
}

func (e *costItem) add(calls, input, output int) {
	e.Calls, e.InputTokens, e.OutputTokens = e.Calls+calls, e.InputTokens+input, e.OutputTokens+output
}

// estimate lists what the plan will cost if nothing is cached and no call fails.
func (r *run) estimate() []costItem {
	distilling, judging := costItem{name: "distillation"}, costItem{name: "judge"}
	runner := distill.New(distill.Config{Guidance: r.opts.Memory.Distill.Guidance})
	for range r.memoryNames() {
		for _, s := range r.plan.samples {
			cost := runner.Cost(s.size.windows, s.size.windowTokens)
			distilling.add(cost.Calls, cost.InputTokens, cost.OutputTokens)
		}
	}
	items := []costItem{distilling}
	for _, a := range r.arms {
		e := costItem{name: a.name}
		for _, q := range r.plan.questions {
			switch {
			case !a.answers():
				continue
			case a.name == fullArm:
				e.add(1, answerInput+q.sample.size.tokens, shortText)
			case a.group == baselines:
				e.add(1, answerInput+r.opts.ContextTokens, shortText)
			default:
				e.add(deepCalls, deepCalls*deepInput, deepCalls*deepOutput)
			}
			if r.opts.Judge {
				judging.add(1, judgeInput, shortText)
			}
		}
		items = append(items, e)
	}
	return append(items, judging)
}

// printPlan tells the plan and its cost.
func (r *run) printPlan() {
	say := func(format string, args ...any) {
		message.NewPrinter(language.English).Fprintf(r.opts.Log, format, args...)
	}
	say("%s: %s on %s; arms: %s\n", r.bench.Title,
		report.Count(len(r.plan.questions), "question"), report.Count(len(r.plan.samples), "sample"), strings.Join(r.armNames(), ", "))
	total, items := costItem{name: "total"}, r.estimate()
	for _, e := range items {
		total.add(e.Calls, e.InputTokens, e.OutputTokens)
	}
	if total.Calls == 0 {
		say("No chat model is called.\n")
		return
	}
	say("Estimated cost, less whatever is cached or resumed:\n")
	for _, e := range append(items, total) {
		if e.Calls > 0 {
			say("  %-14s %7d calls %13d tokens in %11d out\n", e.name, e.Calls, e.InputTokens, e.OutputTokens)
		}
	}
}
