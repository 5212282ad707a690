package rank

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheWeightsFileNamesEverySignalAndNoOther(t *testing.T) {
	written, err := json.Marshal(shipped)
	require.NoError(t, err)
	assert.JSONEq(t, string(weightsFile), string(written))
}

func TestFitFindsWhichSignalsChoseTheGold(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	examples := make([]Example, 400)
	for i := range examples {
		e, best := Example{Weight: 1 / float64(len(examples))}, math.Inf(-1)
		for range 30 {
			values := make([]float32, len(signals))
			for j := range 3 {
				values[j] = float32(random.NormFloat64())
			}
			e.Others = append(e.Others, values)
			// With this noise, the winner is drawn by the softmax of the scores.
			if score := float64(2*values[0]-values[1]) - math.Log(random.ExpFloat64()); score > best {
				best, e.Others[0], e.Others[len(e.Others)-1] = score, values, e.Others[0]
			}
		}
		e.Gold, e.Others = [][][]float32{e.Others[:1]}, e.Others[1:]
		examples[i] = e
	}
	w := Fit(examples)
	assert.Greater(t, w[0], float32(1))
	assert.InDeltaSlice(t, []float32{-0.5, 0}, []float32{w[1] / w[0], w[2] / w[0]}, 0.15)
	assert.Equal(t, make(Weights, len(w)-3), w[3:], "a signal that never varies gets no weight")
}
