// Package vec holds embeddings as 8-bit integers, the form in which they are
// stored and searched. It takes a quarter of the room of floats, and moves a
// cosine by about a thousandth.
package vec

import (
	"encoding/binary"
	"math"
)

const scaleBytes = 4

// Vector is a unit vector: a little-endian float32 scale, then one int8 for
// each dimension. The empty Vector stands for no vector.
type Vector []byte

// Pack normalises and quantises v. If v has no direction (it is all zeros, or
// not finite), the result has a cosine of 0 with everything.
func Pack(v []float32) Vector {
	if len(v) == 0 {
		return nil
	}
	packed := make(Vector, scaleBytes+len(v))
	var peak float64
	for _, x := range v {
		peak = max(peak, math.Abs(float64(x)))
	}
	if peak == 0 || math.IsNaN(peak) || math.IsInf(peak, 0) {
		return packed
	}
	var squares float64
	for i, x := range v {
		level := math.Round(float64(x) / peak * math.MaxInt8)
		packed[scaleBytes+i] = byte(int8(level))
		squares += level * level
	}
	// Normalising after rounding gives every vector a cosine of 1 with itself.
	binary.LittleEndian.PutUint32(packed, math.Float32bits(float32(1/math.Sqrt(squares))))
	return packed
}

// Dim returns the number of dimensions.
func (v Vector) Dim() int { return max(0, len(v)-scaleBytes) }

// Floats returns the unit vector that v stands for, or nil if v is empty.
func (v Vector) Floats() []float32 {
	if v.Dim() == 0 {
		return nil
	}
	floats, scale := make([]float32, v.Dim()), v.scale()
	for i, level := range v[scaleBytes:] {
		floats[i] = float32(int8(level)) * scale
	}
	return floats
}

func (v Vector) scale() float32 { return math.Float32frombits(binary.LittleEndian.Uint32(v)) }

// Cosine returns the cosine of a and b, or 0 if either is empty or their
// dimensions differ. The result is the same on every processor.
func Cosine(a, b Vector) float32 {
	if a.Dim() == 0 || len(a) != len(b) {
		return 0
	}
	return float32(dot(a[scaleBytes:], b[scaleBytes:])) * (a.scale() * b.scale())
}

// dot multiplies two equally long runs of int8.
func dot(a, b []byte) int32 {
	const block = 32
	whole := len(a) &^ (block - 1)
	if !hasSIMD || whole == 0 {
		return dotPortable(a, b)
	}
	return dotBlocks(a[:whole], b[:whole]) + dotPortable(a[whole:], b[whole:])
}

func dotPortable(a, b []byte) (sum int32) {
	b = b[:len(a)]
	for i, x := range a {
		sum += int32(int8(x)) * int32(int8(b[i]))
	}
	return sum
}
