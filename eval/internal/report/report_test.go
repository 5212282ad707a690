package report_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/eval/internal/dataset"
	"github.com/recollect/recollect/eval/internal/report"
	"github.com/recollect/recollect/internal/model/llm"
	"github.com/recollect/recollect/reconstruct"
)

type scores = map[string]float64

func record(sample, category string, product, baseline scores) *report.Record {
	return &report.Record{
		Sample: sample, Category: category, Unanswerable: category == "adversarial",
		Arms:      map[string]*report.Outcome{"deep": {Scores: product, Usage: llm.Usage{Calls: 2, InputTokens: 900}}, "bm25": {Scores: baseline}},
		Distilled: map[string]report.Distillation{"product": {Usage: llm.Usage{InputTokens: 1000 * len(sample)}}},
	}
}

func summarise(records ...*report.Record) *report.Summary {
	bench, _ := dataset.Named("locomo")
	s := &report.Summary{Arms: []report.Arm{{Name: "deep"}, {Name: "bm25"}}}
	s.Summarise(bench, records)
	return s
}

func TestSummary(t *testing.T) {
	disputed := record("a", "multi-hop", scores{"correct": 0}, scores{"correct": 0})
	disputed.Disputed = true
	failed := record("bbb", "temporal", scores{"correct": 1}, scores{})
	failed.Arms["bm25"].Failure = "down"
	s := summarise(record("a", "temporal", scores{"correct": 1}, scores{"correct": 0}), disputed, failed,
		record("a", "adversarial", scores{"correct": 1}, scores{"correct": 1}))

	assert.Equal(t, []string{"all", "undisputed", "multi-hop", "temporal", "adversarial", "overall"}, s.Groups)
	for group, want := range map[string]float64{"all": 2.0 / 3, "undisputed": 1, "multi-hop": 0, "overall": 0.75} {
		assert.InDelta(t, want, s.Arms[0].Figures[group]["correct"].Mean, 1e-9, group)
	}
	difference := s.Arms[1].Differences["all"]["correct"]
	assert.Equal(t, []any{-0.5, 2}, []any{difference.Mean, difference.N}, "pairs only")
	assert.Equal(t, 2000.0, s.Distillation[0].InputTokens, "each sample counts once")
	assert.Equal(t, []int{1, 1, 2}, []int{s.Failed, s.Arms[1].Cost.FailedCount, s.Samples})
	assert.Equal(t, []string{"1 of 4 questions, bm25 failed: down"}, s.Notes)
}

func missOf(words string) *report.Record {
	r := record(words, words, scores{"recall@10": 0, "f1": 0.5}, scores{"recall@10": 1})
	r.ID, r.Question, r.Answer, r.Gold = words, words, words, []report.Gold{{Unit: words, Text: words}}
	r.Arms["deep"].Answer, r.Arms["deep"].Failure = &words, words
	r.Miss = &report.Miss{
		Evidence: []report.Found{{Unit: words, Text: words}},
		Rounds: []reconstruct.Round{{
			Number: 1, Finding: words, Moves: []string{words}, Cues: []reconstruct.RoundCue{{Name: words}},
			Pruned: []reconstruct.RoundTag{{Cue: words, Tag: words}}, Read: []reconstruct.Reading{{Text: words}},
		}},
	}
	return r
}

func TestDataStaysText(t *testing.T) {
	s := summarise(missOf("\x1b[2J\"><script>alert(1)</script>"))
	var page, table strings.Builder
	require.NoError(t, s.WriteHTML(&page))
	require.NoError(t, s.WriteTable(&table))
	assert.Contains(t, page.String(), "&lt;script&gt;")
	assert.Contains(t, page.String(), "Round 1")
	assert.Equal(t, 2, strings.Count(page.String(), "<svg"))
	for _, unwanted := range []string{"<script", "src=", "href=", "NaN", "Inf", "ZgotmplZ"} {
		assert.NotContains(t, page.String(), unwanted)
	}
	assert.NotContains(t, table.String(), "\x1b")
}

func TestPageIsBounded(t *testing.T) {
	var records []*report.Record
	for range 600 {
		records = append(records, missOf(strings.Repeat("word ", 400)))
	}
	var page strings.Builder
	require.NoError(t, summarise(records...).WriteHTML(&page))
	assert.Less(t, page.Len(), 5<<20)
	assert.Contains(t, page.String(), "all are in questions.jsonl")
}
