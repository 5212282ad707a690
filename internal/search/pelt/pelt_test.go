package pelt

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// cost is the objective, worked out from its definition.
func cost(points [][]float32, changes []int, penalty float64) float64 {
	total, from := penalty*float64(len(changes)), 0
	for _, to := range append(slices.Clone(changes), len(points)) {
		if to-from < minSegment {
			return math.Inf(1)
		}
		for d := range points[0] {
			var mean float64
			for _, p := range points[from:to] {
				mean += float64(p[d]) / float64(to-from)
			}
			for _, p := range points[from:to] {
				total += (float64(p[d]) - mean) * (float64(p[d]) - mean)
			}
		}
		from = to
	}
	return total
}

func TestChangesAreExact(t *testing.T) {
	r, withChanges := rand.New(rand.NewPCG(1, 2)), 0
	for trial := range 1500 {
		points := make([][]float32, 2+r.IntN(10))
		for i := range points {
			points[i] = []float32{r.Float32(), float32(r.IntN(3))}
			if trial%2 == 0 { // many ties
				points[i][0] = 0
			}
		}
		penalty, least := 2*r.Float64()*r.Float64(), math.Inf(1)
		for set := range 1 << (len(points) - 1) {
			var changes []int
			for i := 1; i < len(points); i++ {
				if set>>(i-1)&1 == 1 {
					changes = append(changes, i)
				}
			}
			least = min(least, cost(points, changes, penalty))
		}
		changes := Changes(points, penalty)
		require.InDelta(t, least, cost(points, changes, penalty), 1e-6, "%v with penalty %v", points, penalty)
		withChanges += min(len(changes), 1)
	}
	assert.Greater(t, withChanges, 500)
}

func phases(lengths ...int) (points [][]float32) {
	for phase, n := range lengths {
		point := make([]float32, len(lengths))
		point[phase] = 1
		points = append(points, slices.Repeat([][]float32{point}, n)...)
	}
	return points
}

func TestPenaltyScalesToTheData(t *testing.T) {
	for name, c := range map[string]struct {
		points [][]float32
		want   []int
	}{
		"none":             {nil, []int{}},
		"one point":        {phases(1), []int{}},
		"constant":         {phases(40), []int{}},
		"the shortest":     {phases(2, 2), []int{2}},
		"three phases":     {phases(3, 5, 4), []int{3, 8}},
		"beyond exactness": {phases(3000, 3000), []int{3000}},
	} {
		assert.Equal(t, c.want, Changes(c.points, Penalty(c.points)), name)
	}
}

func TestNoiseIsNoChange(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	points := make([][]float32, 60)
	for i := range points {
		for range 64 {
			points[i] = append(points[i], float32(r.NormFloat64()/8))
		}
	}
	assert.Empty(t, Changes(points, Penalty(points)))
}
