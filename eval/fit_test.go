package eval_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/eval"
)

func TestFitFollowsTheLabelsAndRepeatsItself(t *testing.T) {
	const history = `{"conversation": "c1", "id": "1", "role": "user", "content": "The boiler needs a valve."}
{"conversation": "c2", "id": "1", "role": "assistant", "content": "The boiler needs a pump."}
`
	fit := func(gold string) (weights map[string]float64) {
		o := ownOptions(t, history, `{"question": "What does the boiler need?", "evidence": [{"conversation": "`+gold+`", "message": "1"}]}`+"\n")
		data, err := eval.Fit(t.Context(), []eval.FitSet{{Benchmark: o.Benchmark, File: o.File, QuestionsFile: o.QuestionsFile}}, o)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(data, &weights))
		return weights
	}
	byPerson := fit("c1")
	assert.Positive(t, byPerson["asker's side"])
	assert.Negative(t, fit("c2")["asker's side"])
	assert.Equal(t, byPerson, fit("c1"))

	_, err := eval.Fit(t.Context(), nil, runOptions(t, "locomo"))
	require.ErrorContains(t, err, "no set")
}
