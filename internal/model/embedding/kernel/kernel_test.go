package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// onEach runs a test on this processor's routines and on the portable ones.
func onEach(t *testing.T, test func(t *testing.T)) {
	t.Cleanup(func() { active = fastest() })
	for name, r := range map[string]routines{"fastest": fastest(), "portable": portable} {
		active = r
		t.Run(name, test)
	}
}

func noise(seed uint64, n int) []float32 {
	random, x := rand.New(rand.NewPCG(seed, 0)), make([]float32, n)
	for i := range x {
		x[i] = float32(random.NormFloat64())
	}
	return x
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

func TestLinear(t *testing.T) {
	onEach(t, func(t *testing.T) {
		for _, size := range [][3]int{{1, 16, 16}, {7, 384, 48}, {blockRows + 5, 48, 32}, {6, 1536, 16}} {
			rows, inputs, outputs := size[0], size[1], size[2]
			in, weights, biases := noise(1, rows*inputs), noise(2, outputs*inputs), noise(3, outputs)
			var l Linear
			l.Append(weights, biases)
			out := make([]float32, Pad(rows, TileRows)*outputs)
			l.Apply(out, in, new(Scratch))
			for i := range rows {
				for j := range outputs {
					want := dot(in[i*inputs:][:inputs], weights[j*inputs:]) + float64(biases[j])
					require.InDelta(t, want, out[i*outputs+j], 1e-4*float64(inputs), "%v at %d, %d", size, i, j)
				}
			}
		}
	})
}

// A row times itself, or its negation, is the largest sum there can be.
func TestLinearCannotOverflow(t *testing.T) {
	const inputs = 1536
	rows := make([]float32, TileCols*inputs)
	for i := range inputs {
		rows[i], rows[inputs+i] = 1e6, -1e6
	}
	rows[2*inputs], rows[3*inputs] = 3, -3 // all in one value; the other rows are zero
	onEach(t, func(t *testing.T) {
		var l Linear
		l.Append(rows, make([]float32, TileCols))
		out := make([]float32, TileRows*TileCols)
		l.Apply(out, rows[:TileRows*inputs], new(Scratch))
		for i := range TileRows {
			for j := range TileCols {
				want := dot(rows[i*inputs:][:inputs], rows[j*inputs:])
				require.InDelta(t, want, out[i*TileCols+j], 2e-3*math.Abs(want))
			}
		}
	})
}

func TestMultiply(t *testing.T) {
	onEach(t, func(t *testing.T) {
		const rows, cols = 12, 32
		for _, depth := range []int{1, 2, 33} {
			a, b, c := View{noise(1, rows*40), 40}, View{noise(2, depth*50), 50}, View{make([]float32, rows*35), 35}
			Multiply(c, a, b, rows, cols, depth)
			for i := range rows {
				for j := range c.Stride {
					var want float32 // and the gaps between rows stay untouched
					for k := 0; k < depth && j < cols; k++ {
						want += a.Data[i*a.Stride+k] * b.Data[k*b.Stride+j]
					}
					require.InDelta(t, want, c.Data[i*c.Stride+j], 1e-4)
				}
			}
		}
	})
}

func TestGELU(t *testing.T) {
	onEach(t, func(t *testing.T) {
		x := make([]float32, 2048)
		for i := range x {
			x[i] = float32(i-1024) / 100
		}
		x[0], x[1] = -1e30, 1e4
		got := slices.Clone(x)
		GELU(got)
		for i, v := range x {
			require.InDelta(t, float64(v)*math.Erfc(-float64(v)/math.Sqrt2)/2, got[i], 5e-6, "at %v", v)
		}
	})
}

func TestSoftmax2(t *testing.T) {
	onEach(t, func(t *testing.T) {
		for peak := range 48 {
			x := noise(1, 48)
			x[(peak+1)%48], x[peak] = -math.MaxFloat32, float32(peak*peak)
			var sum float64
			for _, v := range x {
				sum += math.Exp2(float64(v - x[peak]))
			}
			got := slices.Clone(x)
			Softmax2(got)
			for i, v := range x {
				require.InDelta(t, math.Exp2(float64(v-x[peak]))/sum, got[i], 2e-6)
			}
		}
	})
}

func TestNorm(t *testing.T) {
	onEach(t, func(t *testing.T) {
		const width = 32
		n := Norm{noise(1, width), noise(2, width), 1e-12}
		x, residual := slices.Repeat([]float32{1, 5}, width), slices.Repeat([]float32{2, 4}, width)
		n.Apply(x, residual)
		for i, got := range x {
			require.InDelta(t, float32(i%2*2-1)*n.Weights[i%width]+n.Biases[i%width], got, 1e-5)
		}
	})
}

func TestBadSizesNeverReachAssembly(t *testing.T) {
	require.Panics(t, func() { GELU(make([]float32, 17)) })
	require.Panics(t, func() { Softmax2(nil) })
	var l Linear
	l.Append(noise(1, 16*16), noise(2, 16))
	require.Panics(t, func() { l.Apply(make([]float32, 16), noise(3, 16), new(Scratch)) })
}

func BenchmarkLinear(b *testing.B) {
	const inputs, outputs = 384, 1536
	var l Linear
	l.Append(noise(1, inputs*outputs), noise(2, outputs))
	in, out, s := noise(3, blockRows*inputs), make([]float32, blockRows*outputs), new(Scratch)
	for b.Loop() {
		l.Apply(out, in, s)
	}
	b.ReportMetric(float64(b.N)*blockRows*inputs*outputs/1e9/b.Elapsed().Seconds(), "Gproducts/s")
}
