package eval

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/eval/internal/dataset"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/search/rank"
)

// fitPasses is how often every question is asked. Some signals depend on what a
// recall reads first, so they are gathered again under the first pass's weights.
const fitPasses = 2

// FitSet is a set of questions with known evidence. Its fields mean what those of [Options] do.
type FitSet struct {
	Benchmark     string   `json:"benchmark"`
	File          string   `json:"file"`
	QuestionsFile string   `json:"questions"`
	Samples       []string `json:"samples"`
	// Weight is how much the set counts against the others, whatever its size; 1 by default.
	Weight float64 `json:"weight"`
}

// Fit fits the weights of fast recall's signals, and returns them as JSON. Of
// opts it uses the memory, the caches and the log. It calls no model, and does
// not depend on the weights that the program was built with.
func Fit(ctx context.Context, sets []FitSet, opts Options) (_ json.RawMessage, err error) {
	if len(sets) == 0 || slices.ContainsFunc(sets, func(s FitSet) bool { return s.Weight < 0 }) {
		return nil, invalid.Field("plan", "has no set of questions, or one with a negative weight")
	}
	opts.Mode, opts.Arms, opts.LocalDistillation = recollect.Fast, []string{"none"}, true
	var questions []fitQuestion
	total := 0.0
	for _, set := range sets {
		opts.Benchmark, opts.File, opts.QuestionsFile, opts.Samples = set.Benchmark, set.File, set.QuestionsFile, set.Samples
		r, fault := newRun(opts)
		if fault != nil {
			return nil, fault
		}
		defer func() { err = errors.Join(err, r.close()) }()
		more, fault := r.fitQuestions(ctx, cmp.Or(set.Weight, 1))
		if fault != nil {
			return nil, fault
		}
		questions, total = append(questions, more...), total+cmp.Or(set.Weight, 1)
	}
	weights := rank.StartingWeights()
	for range fitPasses {
		examples := make([]rank.Example, len(questions))
		for i, q := range questions {
			if examples[i], err = q.example(ctx, weights); err != nil {
				return nil, fmt.Errorf("question %q: %w", q.ID, err)
			}
			examples[i].Weight /= total
		}
		weights = rank.Fit(examples)
	}
	return json.MarshalIndent(weights, "", "  ")
}

// fitQuestion is a question whose space is ready to be asked.
type fitQuestion struct {
	dataset.Question
	space  *recollect.Space
	units  map[index.Hash]string // by the key of each message
	weight float64
}

// fitQuestions builds the spaces of a set, and shares a weight out among its questions.
func (r *run) fitQuestions(ctx context.Context, weight float64) (questions []fitQuestion, err error) {
	if err := r.openModels(); err != nil {
		return nil, err
	}
	if r.plan, err = r.makePlan(ctx); err != nil {
		return nil, err
	}
	r.printPlan()
	if err := r.openMemories(ctx); err != nil {
		return nil, err
	}
	for s, err := range r.bench.Samples(ctx, r.opts.files()) {
		if err != nil {
			return nil, err
		}
		s.Questions = slices.DeleteFunc(s.Questions, func(q dataset.Question) bool {
			return !slices.ContainsFunc(r.plan.questions, func(p plannedQuestion) bool { return p.id == q.ID })
		})
		if len(s.Questions) == 0 {
			continue
		}
		t, err := r.prepare(ctx, s, s.Digest())
		if err != nil {
			return nil, fmt.Errorf("sample %q: %w", s.ID, err)
		}
		units := map[index.Hash]string{}
		for conversation, m := range s.Messages() {
			units[index.HashOf(graph.Source{Conversation: conversation, Message: m.ID}.Key())] = s.Unit(conversation, m.ID)
		}
		for _, q := range s.Questions {
			questions = append(questions, fitQuestion{q, t.spaces[productMemory], units, weight / float64(len(r.plan.questions))})
		}
	}
	return questions, nil
}

// example asks the question under some weights, and sorts its candidates into gold and others.
func (q fitQuestion) example(ctx context.Context, weights rank.Weights) (rank.Example, error) {
	trainer := &rank.Trainer{Weights: weights}
	_, err := q.space.Recall(rank.WithTrainer(ctx, trainer), recollect.Query{Question: q.Text, Now: q.Now, Mode: recollect.Fast})
	e := rank.Example{Gold: make([][][]float32, len(q.Gold)), Weight: q.weight / float64(len(q.Gold))}
	for _, c := range trainer.Scored {
		isGold := false
		for i, unit := range q.Gold {
			if slices.ContainsFunc(c.Messages, func(key index.Hash) bool { return q.units[key] == unit }) {
				e.Gold[i], isGold = append(e.Gold[i], c.Signals), true
			}
		}
		if !isGold {
			e.Others = append(e.Others, c.Signals)
		}
	}
	e.Gold = slices.DeleteFunc(e.Gold, func(candidates [][]float32) bool { return len(candidates) == 0 })
	return e, err
}
