package kernel

import (
	"math"
	"slices"
)

// portable runs anywhere, and is what the assembly is tested against.
var portable = routines{intTile, floatTile, squares, round, gelu, softmax}

func intTile(c []float32, stride int, a []int16, rowScales []float32, p *panel) {
	depth := len(a) / TileRows
	for i := 0; i < TileRows; i += 2 {
		// Two rows share each multiplication, in the halves of a 64-bit integer.
		upper, lower := a[i*depth:][:depth], a[(i+1)*depth:][:depth]
		for j := 0; j < TileCols; j += 4 {
			var s0, s1, s2, s3 int64
			for k := 1; k < depth; k += 2 {
				x, y := int64(upper[k-1])<<32+int64(lower[k-1]), int64(upper[k])<<32+int64(lower[k])
				w := (*[8]int16)(p.weights[(k-1)*TileCols+2*j:])
				s0 += x*int64(w[0]) + y*int64(w[1])
				s1 += x*int64(w[2]) + y*int64(w[3])
				s2 += x*int64(w[4]) + y*int64(w[5])
				s3 += x*int64(w[6]) + y*int64(w[7])
			}
			for n, sum := range [...]int64{s0, s1, s2, s3} {
				low := int32(sum)
				high := int32((sum - int64(low)) >> 32)
				c[i*stride+j+n] = float32(high)*rowScales[i]*p.scales[j+n] + p.biases[j+n]
				c[(i+1)*stride+j+n] = float32(low)*rowScales[i+1]*p.scales[j+n] + p.biases[j+n]
			}
		}
	}
}

func floatTile(c, a, b []float32, cStride, aStride, bStride, depth int) {
	for i := range TileRows {
		var sums [TileCols]float32
		for k, x := range a[i*aStride:][:depth] {
			for j, y := range b[k*bStride:][:TileCols] {
				sums[j] += x * y
			}
		}
		copy(c[i*cStride:], sums[:])
	}
}

func squares(x []float32) (sum float32) {
	for _, v := range x {
		sum += v * v
	}
	return sum
}

func round(dst []int16, x []float32, factor float32) {
	for i, v := range x {
		dst[i] = int16(math.RoundToEven(float64(v * factor)))
	}
}

func gelu(x []float32) {
	for i, v := range x {
		x[i] = v * float32(1+math.Erf(float64(v)/math.Sqrt2)) / 2
	}
}

func softmax(x []float32) {
	peak := slices.Max(x)
	var sum float32
	for i, v := range x {
		x[i] = float32(math.Exp2(float64(max(v-peak, lowestPower))))
		sum += x[i]
	}
	for i := range x {
		x[i] /= sum
	}
}

// lowestPower keeps softmax clear of subnormal numbers, which are slow.
const lowestPower = -60
