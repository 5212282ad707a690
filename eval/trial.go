package eval

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/eval/internal/baseline"
	"github.com/recollect/recollect/eval/internal/dataset"
	"github.com/recollect/recollect/eval/internal/metric"
	"github.com/recollect/recollect/eval/internal/report"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/internal/text/tokens"
)

// What the record of a miss keeps.
const shownEvidence, shownBytes = 20, 300

// trial is one sample, ready to be asked.
type trial struct {
	*run
	sample    *dataset.Sample
	spaces    map[string]*recollect.Space // by memory
	distilled map[string]report.Distillation
	corpus    *baseline.Corpus
	full      baseline.Context
	sizes     map[string]int // tokens by unit
}

func (r *run) prepare(ctx context.Context, s *dataset.Sample, digest string) (*trial, error) {
	t := &trial{run: r, sample: s, spaces: map[string]*recollect.Space{}, distilled: map[string]report.Distillation{}, sizes: map[string]int{}}
	for _, name := range r.memoryNames() {
		if err := t.remember(ctx, name, digest); err != nil {
			return nil, err
		}
	}
	for conversation, m := range s.Messages() {
		t.sizes[s.Unit(conversation, m.ID)] += tokens.Estimate(m.Text)
	}
	if r.hasArm(bm25Arm, vectorsArm, fusionArm, fullArm) {
		t.corpus = baseline.New(s)
	}
	if r.hasArm(fullArm) {
		t.full = t.corpus.Full()
	}
	if r.hasArm(bm25Arm, fusionArm) {
		t.corpus.IndexTerms()
	}
	if r.hasArm(vectorsArm, fusionArm) {
		return t, t.corpus.IndexVectors(ctx, r.embedder)
	}
	return t, nil
}

// remember builds the sample's space in one of the memories.
func (t *trial) remember(ctx context.Context, name, digest string) error {
	m := t.memories[name]
	space, err := m.Space(m.prefix + digest)
	if err != nil {
		return err
	}
	t.spaces[name] = space
	reused, err := m.fill(ctx, space, t.sample)
	if err != nil {
		return err
	}
	if reused {
		t.reused.Add(1)
	}
	d, err := m.distil(ctx, space.Name())
	if err != nil {
		return err
	}
	if m.model {
		t.distilled[name] = d
	}
	// This loads the space's index, which would else be timed with the first question.
	_, err = space.Recall(ctx, recollect.Query{Question: "anything", Mode: recollect.Fast, Limit: 1})
	return err
}

// release forgets the spaces that are not to be kept.
func (t *trial) release(ctx context.Context) error {
	for name, space := range t.spaces {
		if t.memories[name].discard {
			if _, err := space.Forget(ctx, recollect.Forget{All: true}); err != nil {
				return err
			}
		}
	}
	return nil
}

// ask puts a question to every arm. A failed model call is part of the record,
// unless no later call could succeed either.
func (t *trial) ask(ctx context.Context, q dataset.Question) (*report.Record, error) {
	record := &report.Record{
		ID: q.ID, Sample: t.sample.ID, Category: q.Category, Question: q.Text, Answer: q.Answer,
		Unanswerable: q.Unanswerable, Disputed: t.disputed.Has(q), Arms: map[string]*report.Outcome{}, Distilled: t.distilled,
	}
	var first attempt
	for i, a := range t.arms {
		try := t.recall
		if a.group == baselines {
			try = t.baseline
		} else if a.name == contextArm {
			try = t.block
		}
		got, err := try(ctx, a, query{q.Text, q.Now})
		if err == nil && a.answers() && got.Failure == "" {
			err = t.grade(ctx, q, &got)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", a.name, err)
		}
		if a.name != fullArm {
			t.scoreEvidence(q, &got)
		}
		if record.Arms[a.name] = got.Outcome; i == 0 {
			first = got
		}
	}
	t.explain(record, q, first)
	return record, nil
}

func (t *trial) scoreEvidence(q dataset.Question, got *attempt) {
	got.Ranked = metric.Distinct(got.units, t.bench.Depth())
	if len(q.Gold) == 0 {
		return
	}
	for _, k := range t.bench.Ks {
		got.Scores[t.bench.At(k)] = t.bench.Recall(got.Ranked, q.Gold, k)
		size := 0
		for _, unit := range metric.Distinct(got.Ranked, k) {
			size += t.sizes[unit]
		}
		got.SourceTokens = append(got.SourceTokens, size)
	}
	for _, budget := range t.bench.Budgets {
		units, ok := got.blocks[budget]
		if !ok {
			units = metric.Within(got.items, budget)
		}
		got.Scores[t.bench.In(budget)] = metric.Recall(units, q.Gold, len(units))
	}
	if len(q.AuthorsGold) > 0 {
		for _, k := range t.bench.TableKs {
			got.Scores[report.ByAuthors+t.bench.At(k)] = t.bench.Recall(got.Ranked, q.AuthorsGold, k)
		}
	}
	if q.Newest != "" {
		got.Scores[report.NewestReturned] = metric.Recall(got.Ranked, []string{q.Newest}, t.bench.K)
		got.Scores[report.NewestFirst] = metric.Recall(got.Ranked, []string{q.Newest}, 1)
	}
}

// explain records where the product ranked the gold and, for a miss, what it did instead.
func (t *trial) explain(record *report.Record, q dataset.Question, got attempt) {
	missed := got.Failure != "" || got.Wrong(q.Unanswerable) || len(q.Gold) > 0 && got.Scores[t.bench.At(t.bench.K)] < 1
	for _, unit := range q.Gold {
		gold := report.Gold{Unit: unit, Rank: slices.Index(got.units, unit) + 1}
		if missed {
			gold.Text = t.opening(unit)
		}
		record.Gold = append(record.Gold, gold)
	}
	if !missed {
		return
	}
	record.Miss = &report.Miss{Rounds: got.result.Rounds}
	for _, e := range got.result.Evidence[:min(len(got.result.Evidence), shownEvidence)] {
		units := t.unitsOf(e)
		record.Miss.Evidence = append(record.Miss.Evidence, report.Found{
			ID: e.ID, Unit: strings.Join(units, " "), Score: e.Score, Text: shown(e.Speaker, e.Role, e.Text),
			Gold: slices.ContainsFunc(units, func(unit string) bool { return slices.Contains(q.Gold, unit) }),
		})
	}
}

// opening returns how a unit begins.
func (t *trial) opening(unit string) string {
	for conversation, m := range t.sample.Messages() {
		if t.sample.Unit(conversation, m.ID) == unit {
			return shown(m.Speaker, m.Role, m.Text)
		}
	}
	return ""
}

func shown(speaker, role, words string) string {
	line := cmp.Or(speaker, role) + ": " + words
	if len(line) > shownBytes {
		return text.Head(line, shownBytes) + "…"
	}
	return line
}
