package vec

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func noise(seed, dim int) []float32 {
	random, v := rand.New(rand.NewPCG(uint64(seed), 0)), make([]float32, dim)
	for i := range v {
		v[i] = float32(random.NormFloat64() + 0.5)
	}
	return v
}

func product(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i] * b[i])
	}
	return sum
}

func TestStoredForm(t *testing.T) {
	require.Equal(t, Vector{0x04, 0x02, 0x01, 0x3c, 0, 0x81}, Pack([]float32{0, -5})) // 1/127, then 0 and -127
}

func TestCosineIsCloseToExact(t *testing.T) {
	for _, dim := range []int{3, 32, 100, 384, 3072} {
		for seed := range 20 {
			a, b := noise(seed, dim), noise(seed+100, dim)
			require.Equal(t, dim, Pack(a).Dim())
			require.InDelta(t, product(a, b)/math.Sqrt(product(a, a)*product(b, b)), Cosine(Pack(a), Pack(b)), 0.005)
			require.InDelta(t, 1, Cosine(Pack(a), Pack(a)), 1e-6)
			require.InDelta(t, Cosine(Pack(a), Pack(b)), product(Pack(a).Floats(), Pack(b).Floats()), 1e-6)
		}
	}
}

func TestVectorsWithoutDirection(t *testing.T) {
	good := Pack([]float32{1, 2})
	for _, v := range []Vector{
		nil, {1, 2}, Pack(nil), Pack([]float32{0, 0}), Pack([]float32{1, 2, 3}),
		Pack([]float32{float32(math.NaN()), 1}), Pack([]float32{1, float32(math.Inf(-1))}),
	} {
		require.Zero(t, Cosine(good, v))
		require.Zero(t, Cosine(v, good))
		require.Len(t, v.Floats(), v.Dim())
	}
}

func TestDotMatchesPortable(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for n := range 200 {
		a, b, lowest := make([]byte, n), make([]byte, n), make([]byte, n)
		for i := range n {
			a[i], b[i], lowest[i] = byte(random.Int()), byte(random.Int()), 0x80
		}
		require.Equal(t, dotPortable(a, b), dot(a, b))
		require.EqualValues(t, n*128*128, dot(lowest, lowest))
	}
}

func TestMatrixMatchesMap(t *testing.T) {
	const rows, dim = 3*chunkRows + 7, 40
	var m Matrix
	model, random := map[int]Vector{}, rand.New(rand.NewPCG(1, 0))
	for step := range 1500 {
		row, v := random.IntN(rows), Pack(noise(step, dim))
		if step%4 == 0 {
			v = nil
		}
		m.Set(row, v)
		model[row] = v
	}
	q, scores := Pack(noise(-1, dim)), noise(0, rows+chunkRows)
	m.Scores(q, scores)
	for row, score := range scores {
		require.Equal(t, model[row], m.Row(row))
		require.Equal(t, Cosine(q, model[row]), score)
	}
}

func TestMatrixHasOneDimension(t *testing.T) {
	var m Matrix
	small, large := Pack(noise(1, 8)), Pack(noise(1, 16))
	m.Set(0, small)
	m.Set(1, small)
	m.Set(1, large)
	require.Nil(t, m.Row(1))
	require.Equal(t, small, m.Row(0))
	m.Set(0, large) // the last of the old dimension goes
	require.Equal(t, large, m.Row(0))
}

func TestMatrixSize(t *testing.T) {
	var m Matrix
	require.Zero(t, m.Bytes())
	v := Pack(noise(1, 384))
	for row := range 1000 {
		m.Set(row, v)
		require.GreaterOrEqual(t, m.Bytes(), (row+1)*len(v))
		require.LessOrEqual(t, m.Bytes(), 2*(row+1)*len(v))
	}
}

func BenchmarkScores100k(b *testing.B) {
	var m Matrix
	q, scores := Pack(noise(1, 384)), make([]float32, 100_000)
	for row := range scores {
		m.Set(row, q)
	}
	for b.Loop() {
		m.Scores(q, scores)
	}
}
