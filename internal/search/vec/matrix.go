package vec

const (
	chunkRows   = 256
	sliceHeader = 24 // bytes
)

// Matrix is a growable table of vectors of one dimension, in which rows may be
// absent. The zero value is empty. Reads may run together, but not with Set.
type Matrix struct {
	width   int      // bytes in a row
	present int      // rows that hold a vector
	chunks  [][]byte // up to chunkRows rows each; an absent row has a scale of 0
}

// Set copies v into a row. The first vector put in an empty Matrix settles its
// dimension. A vector that is empty, has no direction or is of another
// dimension leaves the row absent.
func (m *Matrix) Set(row int, v Vector) {
	usable := v.Dim() > 0 && v.scale() != 0
	old := m.Row(row)
	switch {
	case old != nil && usable && len(v) == m.width:
		copy(old, v)
		return
	case old != nil:
		clear(old)
		m.present--
	}
	if m.present == 0 {
		*m = Matrix{width: len(v)}
	}
	if usable && len(v) == m.width {
		copy(m.place(row), v)
		m.present++
	}
}

// place makes room for a row. A chunk doubles until it is full, so that a
// Matrix of few rows is small.
func (m *Matrix) place(row int) []byte {
	for len(m.chunks) <= row/chunkRows {
		m.chunks = append(m.chunks, nil)
	}
	chunk, start := &m.chunks[row/chunkRows], row%chunkRows*m.width
	if end := start + m.width; end > len(*chunk) {
		grown := make([]byte, min(max(end, 2*len(*chunk)), chunkRows*m.width))
		copy(grown, *chunk)
		*chunk = grown
	}
	return (*chunk)[start : start+m.width]
}

// Row returns a row, or nil if it is absent. The result shares the Matrix's
// memory, and is good until the next Set.
func (m *Matrix) Row(row int) Vector {
	if row < 0 || row/chunkRows >= len(m.chunks) {
		return nil
	}
	chunk, start := m.chunks[row/chunkRows], row%chunkRows*m.width
	if start >= len(chunk) {
		return nil
	}
	if v := Vector(chunk[start : start+m.width : start+m.width]); v.scale() != 0 {
		return v
	}
	return nil
}

// Scores sets out[i] to the Cosine of q and row i, which is 0 for an absent row.
func (m *Matrix) Scores(q Vector, out []float32) {
	for i := range out {
		out[i] = Cosine(q, m.Row(i))
	}
}

// Bytes returns the memory that m holds.
func (m *Matrix) Bytes() int {
	total := cap(m.chunks) * sliceHeader
	for _, chunk := range m.chunks {
		total += len(chunk)
	}
	return total
}
