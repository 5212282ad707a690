package metric_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/recollect/recollect/eval/internal/metric"
)

func TestF1WorkedExamples(t *testing.T) {
	for _, c := range []struct {
		name         string
		score        func(answer, gold string) float64
		answer, gold string
		want         float64
	}{
		{"case, punctuation and articles go", metric.F1, "The Oboe!", "an oboe", 1},
		{"and goes", metric.F1, "salt and pepper", "pepper, salt", 1},
		{"stems", metric.F1, "she painted sunsets", "painting a sunset", 0.8}, // precision 2/3, recall 1
		{"a date in part", metric.F1, "May 2023", "7 May, 2023", 0.8},         // precision 1, recall 2/3
		{"a repeat counts once", metric.F1, "dog dog dog", "dog cat", 0.4},    // precision 1/3, recall 1/2
		{"punctuation leaves no space", metric.F1, "self-care $1,000", "selfcare 1000", 1},
		{"so a hyphen is no space", metric.F1, "self care", "self-care", 0},
		{"articles within words stay", metric.F1, "band theory", "b ory", 0},
		{"short words are not stemmed", metric.F1, "is", "i", 0},
		{"nothing said", metric.F1, "", "oboe", 0},
		{"nothing but articles", metric.F1, "the", "the", 0},
		{"each gold part takes its best match", metric.ListF1, "pottery, camping trips", "pottery, camping, swimming", (1 + 2.0/3 + 0) / 3},
		{"extra items cost nothing", metric.ListF1, "chess, go, bridge", "go", 1},
		{"a list without commas is one item", metric.ListF1, "chess and go", "chess, go", 2.0 / 3},
		{"reasons after a semicolon go", metric.LeadF1, "Likely no", "Likely no; she dislikes boats", 1},
		{"but not from the answer", metric.LeadF1, "no; never", "no", 2.0 / 3},
	} {
		assert.InDelta(t, c.want, c.score(c.answer, c.gold), 1e-9, c.name)
	}
}

func TestRecallCountsDistinctUnits(t *testing.T) {
	ranked, gold := []string{"a", "a", "b", "a", "c", "d"}, []string{"b", "d"}
	for k, want := range map[int]float64{1: 0, 2: 0.5, 3: 0.5, 4: 1, 9: 1} {
		assert.Equal(t, want, metric.Recall(ranked, gold, k), "k=%d", k)
	}
	assert.Zero(t, metric.RecallAll(ranked, gold, 3))
	assert.Equal(t, 1.0, metric.RecallAll(ranked, gold, 4))
}

func TestIntervals(t *testing.T) {
	same := func(want []float64, f metric.Figure) {
		t.Helper()
		assert.InDeltaSlice(t, want, []float64{f.Mean, f.Low, f.High}, 5e-4)
	}
	same([]float64{0.8, 0.4902, 0.9433}, metric.Share([]float64{1, 1, 1, 1, 1, 1, 1, 1, 0, 0}))
	same([]float64{1, 0.5101, 1}, metric.Share([]float64{1, 1, 1, 1}))
	// The deviation is 0.1069, and t with 7 degrees of freedom is 2.365.
	same([]float64{0.5, 0.4106, 0.5894}, metric.Share([]float64{0.4, 0.6, 0.4, 0.6, 0.4, 0.6, 0.4, 0.6}))
	same([]float64{-0.2, -0.4484, 0.0484}, metric.Difference([]float64{-0.1, -0.2, -0.3}))
	same([]float64{0.5, -1, 1}, metric.Difference([]float64{0.5}))
	assert.Equal(t, 2.0, metric.Quantile([]float64{4, 1, 3, 2}, 0.5))
	assert.Equal(t, 4.0, metric.Quantile([]float64{4, 1, 3, 2}, 0.95))
}
