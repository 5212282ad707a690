// Package kernel is the arithmetic of a transformer, in AVX2, NEON and plain Go.
//
// Linear layers multiply 16-bit integers, which halves the memory that a pass
// reads and doubles the products in an AVX2 instruction. Each row of weights
// and of inputs is scaled to a Euclidean length of at most 32,767. By
// Cauchy-Schwarz no sum can then overflow 32 bits, and rounding moves a row by
// a few parts in ten thousand.
package kernel

// Products are computed a tile at a time, and buffers are padded to whole tiles.
const (
	TileRows = 6
	TileCols = 16
)

// routines are the inner loops. Those in assembly check no bounds, so the
// exported functions check for them. Lengths are positive multiples of TileCols.
type routines struct {
	// intTile sets a tile of c, whose rows are stride apart, to the product of
	// TileRows rows of a and a panel, scaled and shifted.
	intTile func(c []float32, stride int, a []int16, rowScales []float32, p *panel)
	// floatTile sets a tile of c to the product of a and b over any depth > 0.
	floatTile func(c, a, b []float32, cStride, aStride, bStride, depth int)
	// squares returns the sum of the squares of x.
	squares func(x []float32) float32
	// round sets dst to the integers nearest to x times factor.
	round   func(dst []int16, x []float32, factor float32)
	gelu    func(x []float32)
	softmax func(x []float32)
}

var active = fastest()

// Pad rounds n up to a multiple of unit.
func Pad(n, unit int) int { return (n + unit - 1) / unit * unit }

// View is a matrix within a slice: row i starts at Data[i*Stride].
type View struct {
	Data   []float32
	Stride int
}

// block returns the span of v that holds rows by cols values from (row, col).
func (v View) block(row, col, rows, cols int) []float32 {
	start := row*v.Stride + col
	return v.Data[start : start+(rows-1)*v.Stride+cols]
}

// Multiply sets c (rows by cols) to a (rows by depth) times b (depth by cols).
// It reads and writes whole tiles, so the views must have room for them.
func Multiply(c, a, b View, rows, cols, depth int) {
	for j := 0; j < cols; j += TileCols {
		right := b.block(0, j, depth, TileCols)
		for i := 0; i < rows; i += TileRows {
			active.floatTile(c.block(i, j, TileRows, TileCols), a.block(i, 0, TileRows, depth), right,
				c.Stride, a.Stride, b.Stride, depth)
		}
	}
}

// GELU replaces each x by x·Φ(x). The length is a multiple of TileCols.
func GELU(x []float32) { active.gelu(whole(x)) }

// Softmax2 replaces each x by its share of the sum of 2^x. The length is a
// multiple of TileCols.
func Softmax2(x []float32) { active.softmax(whole(x)) }

func whole(x []float32) []float32 {
	if len(x) == 0 || len(x)%TileCols != 0 {
		panic("kernel: length is not a positive multiple of TileCols")
	}
	return x
}
