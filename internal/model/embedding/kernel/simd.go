//go:build amd64 || arm64

package kernel

import "math"

// simd is written in AVX2 or NEON.
var simd = routines{intTileSIMD, floatTileSIMD, squaresSIMD, roundSIMD, geluSIMD, softmaxSIMD}

// geluTerms serves geluSIMD, which computes max(x, 0) - t/2/p(t)^16 with
// t = min(|x|, 8). The polynomial p is formula 7.1.28 of Abramowitz and Stegun
// for erfc(t/√2), highest power first. Then come the limit and the half.
var geluTerms = [...]float32{ //nolint:unused // read by assembly
	0.0000430638 / 8, 0.0002765672 / 4 / math.Sqrt2, 0.0001520143 / 4,
	0.0092705272 / 2 / math.Sqrt2, 0.0422820123 / 2, 0.0705230784 / math.Sqrt2, 1,
	8, 0.5,
}

// powerTerms serves softmaxSIMD: the Taylor series of 2^f for |f| ≤ 1/2, highest
// power first, then the lowest exponent.
var powerTerms = [...]float32{ //nolint:unused // read by assembly
	ln2Squared * ln2Squared * math.Ln2 / 120, ln2Squared * ln2Squared / 24,
	ln2Squared * math.Ln2 / 6, ln2Squared / 2, math.Ln2, 1,
	lowestPower,
}

const ln2Squared = math.Ln2 * math.Ln2 //nolint:unused // read by assembly

//go:noescape
func intTileSIMD(c []float32, stride int, a []int16, rowScales []float32, p *panel)

//go:noescape
func floatTileSIMD(c, a, b []float32, cStride, aStride, bStride, depth int)

//go:noescape
func squaresSIMD(x []float32) float32

//go:noescape
func roundSIMD(dst []int16, x []float32, factor float32)

//go:noescape
func geluSIMD(x []float32)

//go:noescape
func softmaxSIMD(x []float32)
