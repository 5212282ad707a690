package dataset_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/eval/internal/dataset"
)

func fixture(name string) string { return filepath.Join("..", "..", "testdata", name+".json") }

func read(t *testing.T, name, path string) (samples []*dataset.Sample, err error) {
	t.Helper()
	bench, ok := dataset.Named(name)
	require.True(t, ok)
	for s, err := range bench.Samples(t.Context(), dataset.Files{Data: path}) {
		if err != nil {
			return samples, err
		}
		samples = append(samples, s)
	}
	return samples, nil
}

func TestLoCoMo(t *testing.T) {
	samples, err := read(t, "locomo", fixture("locomo"))
	require.NoError(t, err)
	qs := samples[0].Questions
	require.Len(t, qs, 5)
	assert.Equal(t, []string{"D1:1", "D10:1"}, qs[0].Gold, "mended")
	assert.Equal(t, []string{"D1:1"}, qs[1].Gold, "once, and without what cannot be read")
	assert.Empty(t, qs[2].Gold, "no such turn")
	assert.Equal(t, "2023", qs[1].Answer)
	assert.Equal(t, time.Date(2023, 6, 2, 9, 0, 0, 0, time.UTC), qs[0].Now.UTC())
	assert.Equal(t, "locomo_1_qa0", samples[1].Questions[0].ID)

	list, _ := qs[0].F1("cello")
	lead, _ := qs[2].F1("yes")
	assert.InDeltaSlice(t, []float64{1.0 / 3, 1}, []float64{list, lead}, 1e-9)
	_, scored := qs[4].F1("trap")
	assert.False(t, scored)
	assert.True(t, qs[4].Unanswerable)
	assert.Empty(t, qs[4].Answer, "the adversarial answer is the wrong one")
	assert.Empty(t, qs[4].Gold)
}

func TestLongMemEval(t *testing.T) {
	samples, err := read(t, "longmemeval", fixture("longmemeval"))
	require.NoError(t, err)
	update, rubric, absent := samples[0].Questions[0], samples[1].Questions[0], samples[2].Questions[0]
	assert.Equal(t, []string{"s001", "s003"}, update.Gold)
	assert.Equal(t, "s001", update.Newest, "by date, not by place")
	assert.Equal(t, "s003", samples[0].Unit("s004", ""), "a repeated gold session is one unit")
	assert.Equal(t, time.Date(2023, 6, 1, 8, 0, 0, 0, time.UTC), update.Now.UTC())
	assert.Equal(t, update.Gold, update.AuthorsGold)
	assert.Equal(t, []int{1, 0}, []int{len(rubric.Gold), len(rubric.AuthorsGold)}, "the authors count only what a user is marked as saying")
	assert.True(t, rubric.Rubric)
	assert.Empty(t, rubric.Newest)
	assert.Equal(t, []any{true, "abstention", "7007"}, []any{absent.Unanswerable, absent.Category, absent.Answer})
	assert.Empty(t, absent.Gold)
}

func TestFaultsNameTheirCause(t *testing.T) {
	_, err := read(t, "locomo", fixture("longmemeval"))
	require.ErrorContains(t, err, "recollect eval longmemeval")

	for _, c := range []struct{ name, old, new, want string }{
		{"locomo", `"category": 2`, `"category": 9`, "sample 1: qa[1] needs"},
		{"locomo", `"answer": 2023`, `"answer": [2023]`, "sample 1: qa:"},
		{"longmemeval", `"question_id": "SECRET2",`, "", "sample 2: it needs a question_id"},
		{"longmemeval", "2023/06/01 (Thu) 08:00", "soon", "question_date"},
	} {
		data, err := os.ReadFile(fixture(c.name))
		require.NoError(t, err)
		path := filepath.Join(t.TempDir(), "changed.json")
		require.NoError(t, os.WriteFile(path, []byte(strings.Replace(string(data), c.old, c.new, 1)), 0o600))
		_, err = read(t, c.name, path)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestDisputedGoesByIDAndText(t *testing.T) {
	d := dataset.Disputed{"a": "Why?", "b": ""}
	assert.True(t, d.Has(dataset.Question{ID: "a", Text: "Why? "}))
	assert.False(t, d.Has(dataset.Question{ID: "a", Text: "How?"}))
	assert.True(t, d.Has(dataset.Question{ID: "b", Text: "How?"}))
	assert.False(t, d.Has(dataset.Question{ID: "c"}))
}
