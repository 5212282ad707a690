package kernel

import (
	"math"
	"slices"
	"unsafe"
)

// blockRows is how many input rows meet every panel before the next ones do:
// few enough to stay in a core's second-level cache.
const blockRows = 16 * TileRows

// Linear is a dense layer. Its numbers of inputs and outputs are multiples of
// TileCols.
type Linear struct {
	inputs int
	panels []panel
}

// panel holds the weights of TileCols outputs.
type panel struct {
	// weights has, for each pair of inputs, that pair's weights in each output.
	weights []int16
	scales  [TileCols]float32
	biases  [TileCols]float32
}

// Append adds outputs to l: one for each bias, with its row of weights.
func (l *Linear) Append(weights, biases []float32) {
	l.inputs = len(weights) / len(whole(biases))
	packed, row := make([]int16, len(weights)), make([]int16, l.inputs)
	for first := 0; first < len(biases); first += TileCols {
		p := panel{weights: packed[first*l.inputs:][:TileCols*l.inputs], biases: [TileCols]float32(biases[first:])}
		for col := range TileCols {
			p.scales[col] = quantize(row, weights[(first+col)*l.inputs:][:l.inputs])
			column := pairs(p.weights)[col:]
			for k, pair := range pairs(row) {
				column[k*TileCols] = pair
			}
		}
		l.panels = append(l.panels, p)
	}
}

// pairs views x two values at a time. Packing is most of a model's load time.
func pairs(x []int16) [][2]int16 { return unsafe.Slice((*[2]int16)(x), len(x)/2) }

// Scratch is working memory for Apply. The zero value is ready for use.
type Scratch struct {
	rows   []int16
	scales [blockRows]float32
}

// Apply sets each row of out from the same row of in. A row's result does not
// depend on the others. Out must have room for whole tiles of rows.
func (l *Linear) Apply(out, in []float32, s *Scratch) {
	c := View{out, len(l.panels) * TileCols}
	s.rows = slices.Grow(s.rows[:0], blockRows*l.inputs)[:blockRows*l.inputs]
	for first, total := 0, len(in)/l.inputs; first < total; first += blockRows {
		rows := min(blockRows, total-first)
		for i := range rows {
			s.scales[i] = quantize(s.rows[i*l.inputs:], in[(first+i)*l.inputs:][:l.inputs])
		}
		for j := range l.panels {
			for i := 0; i < rows; i += TileRows {
				active.intTile(c.block(first+i, j*TileCols, TileRows, TileCols), c.Stride,
					s.rows[i*l.inputs:][:TileRows*l.inputs], s.scales[i:i+TileRows], &l.panels[j])
			}
		}
	}
}

// quantize rounds x into dst, and returns the scale that undoes it.
func quantize(dst []int16, x []float32) float32 {
	const (
		length   = math.MaxInt16 - 1 // room for the error of the sum
		smallest = 1e-15             // keeps the factor finite for a row of zeros
	)
	norm := max(smallest, float32(math.Sqrt(float64(active.squares(whole(x))))))
	active.round(dst[:len(x)], x, length/norm)
	return norm / length
}

// Norm is a layer normalisation, of a width that is a multiple of TileCols.
type Norm struct {
	Weights, Biases []float32
	Epsilon         float32
}

// Apply replaces each row of x by the normalised sum of it and residual's row.
func (n *Norm) Apply(x, residual []float32) {
	width := len(whole(n.Weights))
	weights, biases := n.Weights[:width], n.Biases[:width]
	for start := 0; start < len(x); start += width {
		row, extra := x[start:][:width], residual[start:][:width]
		var even, odd float32
		for i := 1; i < width; i += 2 {
			a, b := row[i-1]+extra[i-1], row[i]+extra[i]
			row[i-1], row[i] = a, b
			even, odd = even+a, odd+b
		}
		mean := (even + odd) / float32(width)
		variance := max(0, active.squares(row)/float32(width)-mean*mean)
		factor := float32(1 / math.Sqrt(float64(variance+n.Epsilon)))
		for i, v := range row {
			row[i] = (v-mean)*factor*weights[i] + biases[i]
		}
	}
}
