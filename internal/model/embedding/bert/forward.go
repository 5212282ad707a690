package bert

import (
	"math"
	"runtime"
	"slices"

	"github.com/recollect/recollect/internal/model/embedding/kernel"
)

// Input is a tokenised text.
type Input []int32

// Tokenize prepares a text, cut at the model's limit.
func (m *Model) Tokenize(text string) Input {
	start, end := m.tokenizer.Marks()
	return slices.Concat(Input{start}, m.tokenizer.Encode(text, m.config.MaxTokens-2), Input{end})
}

// Embed returns a vector for each input, not normalised. The inputs share one
// pass over the weights, and have no effect on each other's vectors.
func (m *Model) Embed(inputs []Input) ([][]float32, error) {
	width := m.config.Width
	vectors := make([][]float32, 0, len(inputs))
	err := m.forward(inputs, func(states []float32) {
		if m.config.PoolFirst {
			states = states[:width]
		}
		sum := make([]float32, width)
		for state := range slices.Chunk(states, width) {
			for i, x := range state {
				sum[i] += x
			}
		}
		vectors = append(vectors, sum)
	})
	return vectors, err
}

// workspace is the memory of one pass. Inputs lie end to end, a row to a token.
type workspace struct {
	state, next, wide []float32
	keys, scores      []float32
	scratch           kernel.Scratch
}

// forward runs the encoder, and lends each input's final states to use, in order.
func (m *Model) forward(inputs []Input, use func(states []float32)) error {
	w := m.workspaces.Get().(*workspace)
	defer m.workspaces.Put(w)
	c, tokens := m.config, 0
	for _, input := range inputs {
		tokens += len(input)
	}
	rows := tokens + kernel.TileRows // the last tile may overhang
	w.state, w.next = sized(w.state, rows*c.Width), sized(w.next, rows*c.Width)
	w.wide = sized(w.wide, rows*max(c.Inner, 3*c.Width))
	state, next, inner := w.state[:tokens*c.Width], w.next[:tokens*c.Width], w.wide[:tokens*c.Inner]

	if err := m.lookUp(inputs, state, next); err != nil {
		return err
	}
	for i := range m.layers {
		l := &m.layers[i]
		l.queryKeyValue.Apply(w.wide, state, &w.scratch)
		first := 0
		for _, input := range inputs {
			m.attend(w, first, len(input))
			first += len(input)
		}
		l.mix.Apply(w.wide, next, &w.scratch)
		l.attentionNorm.Apply(state, w.wide)

		l.expand.Apply(w.wide, state, &w.scratch)
		kernel.GELU(inner)
		l.contract.Apply(w.next, inner, &w.scratch)
		l.outputNorm.Apply(state, next)
		if len(inputs) > 1 {
			runtime.Gosched() // a batch lets waiting requests by
		}
	}
	for _, input := range inputs {
		use(state[:len(input)*c.Width])
		state = state[len(input)*c.Width:]
	}
	return nil
}

// lookUp sets each row of state from its token's word and position, and the first segment.
func (m *Model) lookUp(inputs []Input, state, spare []float32) error {
	width, row := m.config.Width, 0
	for _, input := range inputs {
		for position, id := range input {
			if err := m.words.read(state[row:row+width], int(id)*width); err != nil {
				return err
			}
			for i, x := range m.positions[position*width:][:width] {
				spare[row+i] = x + m.segments[i]
			}
			row += width
		}
	}
	m.inputNorm.Apply(state, spare)
	return nil
}

// attend computes self-attention over n rows from first, reading queries, keys
// and values in w.wide and writing w.next. Its last tile spills into the rows
// that follow, so inputs must be taken in order.
func (m *Model) attend(w *workspace, first, n int) {
	width := m.config.Width
	size, stride, cols := width/m.config.Heads, 3*width, kernel.Pad(n, kernel.TileCols)
	w.keys, w.scores = sized(w.keys, size*cols), sized(w.scores, kernel.TileRows*cols)
	keys, scores := kernel.View{Data: w.keys, Stride: cols}, kernel.View{Data: w.scores, Stride: cols}
	scale := float32(math.Log2E / math.Sqrt(float64(size))) // Softmax2 works in base 2

	for head := 0; head < width; head += size {
		packed := w.wide[first*stride+head:]
		for token := range n {
			for i, x := range packed[token*stride+width:][:size] {
				keys.Data[i*cols+token] = x * scale
			}
		}
		values := kernel.View{Data: packed[2*width:], Stride: stride}
		for row := 0; row < n; row += kernel.TileRows {
			queries := kernel.View{Data: packed[row*stride:], Stride: stride}
			kernel.Multiply(scores, queries, keys, kernel.TileRows, n, size)
			for i := range min(kernel.TileRows, n-row) {
				weights := scores.Data[i*cols:][:cols]
				for j := n; j < cols; j++ {
					weights[j] = -math.MaxFloat32
				}
				kernel.Softmax2(weights)
			}
			out := kernel.View{Data: w.next[(first+row)*width+head:], Stride: width}
			kernel.Multiply(out, scores, values, kernel.TileRows, size, n)
		}
	}
}
