package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/recollect/recollect/eval/internal/dataset"
	"github.com/recollect/recollect/eval/internal/metric"
)

// The groups of questions beside the categories.
const (
	All        = "all"        // those that have an answer
	Undisputed = "undisputed" // of those, the ones that no audit disputes
	Overall    = "overall"    // every question, with an answer or not
)

const mostNotes = 12

// Summary is a whole run: the content of summary.json.
type Summary struct {
	Benchmark string    `json:"benchmark"`
	Settings  []Setting `json:"settings"`
	Samples   int       `json:"samples"`
	Questions int       `json:"questions"`
	Failed    int       `json:"failed"` // questions that rest on a failed model call
	Groups    []string  `json:"groups"`
	Arms      []Arm     `json:"arms"`
	// Distillation is the cost of each memory that a model distilled.
	Distillation []Distilled `json:"distillation,omitempty"`
	Notes        []string    `json:"notes,omitempty"`

	bench   dataset.Benchmark
	records []*Record
}

// Setting is something that a reader needs in order to repeat the run.
type Setting struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Figures are by group, and then by score.
type Figures map[string]map[string]metric.Figure

// Arm sums up one method.
type Arm struct {
	Name     string  `json:"name"`
	Ablation bool    `json:"ablation,omitempty"`
	Figures  Figures `json:"figures"`
	// Differences are from the first arm, paired by question.
	Differences Figures `json:"differences,omitempty"`
	Cost        Cost    `json:"cost"`
}

// Cost is by question, but for the counts.
type Cost struct {
	Calls          float64   `json:"calls"`
	InputTokens    float64   `json:"input_tokens"`
	OutputTokens   float64   `json:"output_tokens"`
	JudgeCalls     float64   `json:"judge_calls"`
	JudgeTokens    float64   `json:"judge_tokens"`
	ContextTokens  float64   `json:"context_tokens"`
	SourceTokens   []float64 `json:"source_tokens,omitempty"`
	ContentsScored float64   `json:"contents_scored"`
	ContentsRead   float64   `json:"contents_read"`
	MedianMillis   float64   `json:"milliseconds_p50"`
	SlowMillis     float64   `json:"milliseconds_p95"`
	FailedCount    int       `json:"failed"`
	PartialCount   int       `json:"partial"`
}

// Distilled is by sample, but for the failed windows.
type Distilled struct {
	Memory        string  `json:"memory"`
	Calls         float64 `json:"calls"`
	InputTokens   float64 `json:"input_tokens"`
	OutputTokens  float64 `json:"output_tokens"`
	FailedWindows int     `json:"failed_windows"`
}

// Summarise fills in a summary that has its Settings, Notes and the names of its Arms.
func (s *Summary) Summarise(bench dataset.Benchmark, records []*Record) {
	s.bench, s.records, s.Benchmark, s.Questions = bench, records, bench.Name, len(records)
	s.Groups = groups(bench, records)
	for i := range s.Arms {
		arm := &s.Arms[i]
		arm.Cost = s.cost(arm.Name)
		arm.Figures = s.figures(metric.Share, func(r *Record) map[string]float64 { return r.Arms[arm.Name].Scores })
		if i > 0 {
			arm.Differences = s.figures(metric.Difference, func(r *Record) map[string]float64 {
				return minus(r.Arms[arm.Name].Scores, r.Arms[s.Arms[0].Name].Scores)
			})
		}
	}
	s.distillation()
	s.troubles()
}

func groups(bench dataset.Benchmark, records []*Record) []string {
	var categories []string
	var disputed, apart bool
	for _, r := range records {
		if !slices.Contains(categories, r.Category) {
			categories = append(categories, r.Category)
		}
		disputed, apart = disputed || r.Disputed, apart || r.Unanswerable
	}
	slices.SortFunc(categories, func(a, b string) int {
		return cmp.Or(slices.Index(bench.Categories, a)-slices.Index(bench.Categories, b), cmp.Compare(a, b))
	})
	names := []string{All}
	if disputed {
		names = append(names, Undisputed)
	}
	if names = append(names, categories...); apart {
		names = append(names, Overall)
	}
	return names
}

func (r *Record) in(group string) bool {
	switch group {
	case All:
		return !r.Unanswerable
	case Undisputed:
		return !r.Unanswerable && !r.Disputed
	}
	return group == Overall || group == r.Category
}

func (s *Summary) figures(sum func([]float64) metric.Figure, scores func(*Record) map[string]float64) Figures {
	figures := Figures{}
	for _, group := range s.Groups {
		values := map[string][]float64{}
		for _, r := range s.records {
			if !r.in(group) {
				continue
			}
			for name, score := range scores(r) {
				if group != Overall || name == Correct { // the only score that means the same for both kinds
					values[name] = append(values[name], score)
				}
			}
		}
		figures[group] = map[string]metric.Figure{}
		for name, list := range values {
			figures[group][name] = sum(list)
		}
	}
	return figures
}

func minus(scores, others map[string]float64) map[string]float64 {
	differences := map[string]float64{}
	for name, score := range scores {
		if other, ok := others[name]; ok {
			differences[name] = score - other
		}
	}
	return differences
}

func (s *Summary) cost(arm string) (c Cost) {
	var times []float64
	n, ranked := float64(len(s.records)), 0.0
	for _, r := range s.records {
		o := r.Arms[arm]
		c.Calls += float64(o.Usage.Calls) / n
		c.InputTokens += float64(o.Usage.InputTokens) / n
		c.OutputTokens += float64(o.Usage.OutputTokens) / n
		c.JudgeCalls += float64(o.JudgeUsage.Calls) / n
		c.JudgeTokens += float64(o.JudgeUsage.InputTokens+o.JudgeUsage.OutputTokens) / n
		c.ContextTokens += float64(o.ContextTokens) / n
		c.ContentsScored += float64(o.ContentsScored) / n
		c.ContentsRead += float64(o.ContentsRead) / n
		c.FailedCount += int(metric.Is(o.Failure != ""))
		c.PartialCount += int(metric.Is(o.Partial))
		times = append(times, o.Milliseconds)
		if len(o.SourceTokens) == len(s.bench.Ks) {
			if ranked++; c.SourceTokens == nil {
				c.SourceTokens = make([]float64, len(s.bench.Ks))
			}
			for i, size := range o.SourceTokens {
				c.SourceTokens[i] += (float64(size) - c.SourceTokens[i]) / ranked
			}
		}
	}
	c.MedianMillis, c.SlowMillis = metric.Quantile(times, 0.5), metric.Quantile(times, 0.95)
	return c
}

func (s *Summary) distillation() {
	samples := map[string]map[string]Distillation{}
	for _, r := range s.records {
		samples[r.Sample] = r.Distilled
	}
	s.Samples = len(samples)
	totals := map[string]Distillation{}
	for _, memories := range samples {
		for name, d := range memories {
			total := totals[name]
			total.Add(d.Usage)
			total.FailedWindows += d.FailedWindows
			totals[name] = total
		}
	}
	for _, name := range slices.Sorted(maps.Keys(totals)) {
		t, n := totals[name], float64(s.Samples)
		s.Distillation = append(s.Distillation, Distilled{name, float64(t.Calls) / n, float64(t.InputTokens) / n, float64(t.OutputTokens) / n, t.FailedWindows})
	}
}

// troubles notes the commonest failures and warnings, with their counts.
func (s *Summary) troubles() {
	counts := map[string]int{}
	for _, r := range s.records {
		s.Failed += int(metric.Is(r.Failed()))
		for name, o := range r.Arms {
			if o.Failure != "" {
				counts[name+" failed: "+o.Failure]++
			}
			for _, warning := range o.Warnings {
				counts[name+": "+warning]++
			}
		}
		for _, d := range r.Distilled {
			if d.FailedWindows > 0 {
				counts["asked of a memory with windows that were not distilled: "+d.Failure]++
			}
		}
	}
	causes := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	for _, cause := range causes[:min(len(causes), mostNotes)] {
		s.Notes = append(s.Notes, fmt.Sprintf("%d of %d questions, %s", counts[cause], s.Questions, cause))
	}
}
