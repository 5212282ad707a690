// Package pelt finds where the mean of a sequence of vectors changes, by the
// pruned exact linear time method (Killick, Fearnhead and Eckley, 2012).
package pelt

import (
	"math"
	"slices"
)

const (
	// minSegment is the fewest points between two changes: one odd point is an
	// outlier, not a phase.
	minSegment = 2
	// maxBounds caps the places where a change may fall. Pruning does nothing
	// for a long stretch without a change, whose cost is quadratic.
	maxBounds = 2000

	penaltyBase  = 1.35
	penaltyByLog = 0.34
	// leastNoise keeps a change too small to mean anything from counting as one
	// among unit vectors that are otherwise equal.
	leastNoise = 0.02
)

// Penalty returns the price of a change among these unit vectors: a multiple
// of their variance within a phase, which grows slowly with their number. The
// variance is taken from the distances between neighbours, leaving out the
// largest, so that the changes themselves do not inflate it.
func Penalty(points [][]float32) float64 {
	var jumps []float64
	for i := 1; i < len(points); i++ {
		jumps = append(jumps, SquaredDistance(points[i-1], points[i]))
	}
	slices.Sort(jumps)
	jumps = jumps[:len(jumps)*4/5]
	var noise float64
	for _, jump := range jumps {
		noise += jump / 2 / float64(len(jumps))
	}
	return max(noise, leastNoise) * (penaltyBase + penaltyByLog*math.Log(float64(len(points)+1)))
}

// SquaredDistance returns the squared Euclidean distance of equally long vectors.
func SquaredDistance(a, b []float32) (sum float64) {
	for i, x := range a {
		d := float64(x - b[i])
		sum += d * d
	}
	return sum
}

// Changes returns the first index of every segment but the first, in the
// segmentation that has the least sum of squared distances from each point to
// its segment's mean plus penalty for each change. It is exact for up to 2,000
// points. Beyond that, changes fall on a grid of 2,000 places.
func Changes(points [][]float32, penalty float64) []int {
	changes := []int{}
	if len(points) < 2*minSegment {
		return changes
	}
	bounds := boundsOf(points)
	best, previous := make([]float64, len(bounds)), make([]int, len(bounds))
	starts := []start{{dropAt: math.MaxInt}}
	for t := 1; t < len(bounds); t++ {
		end := bounds[t]
		starts = slices.DeleteFunc(starts, func(s start) bool { return s.dropAt <= end.at })
		best[t] = math.Inf(1)
		for i, s := range starts {
			starts[i].cost = best[s.bound] + bounds[s.bound].costTo(end)
			if end.at-bounds[s.bound].at >= minSegment && starts[i].cost+penalty < best[t] {
				best[t], previous[t] = starts[i].cost+penalty, s.bound
			}
		}
		// A start that is beaten now stays beaten, but only from when a segment
		// that starts here is long enough to take its place.
		for i, s := range starts {
			if s.cost >= best[t]-1e-9 {
				starts[i].dropAt = min(s.dropAt, end.at+minSegment)
			}
		}
		if !math.IsInf(best[t], 1) {
			starts = append(starts, start{bound: t, dropAt: math.MaxInt})
		}
	}
	for t := previous[len(bounds)-1]; t > 0; t = previous[t] {
		changes = append(changes, bounds[t].at)
	}
	slices.Reverse(changes)
	return changes
}

// start is a place where the last segment may yet begin.
type start struct {
	bound, dropAt int
	cost          float64
}

// bound is a place between points, with the sum of all that come before it.
type bound struct {
	at  int
	sum []float64
}

func boundsOf(points [][]float32) []bound {
	stride := (len(points) + maxBounds - 1) / maxBounds
	sum := make([]float64, len(points[0]))
	bounds := []bound{{sum: slices.Clone(sum)}}
	for i, point := range points {
		for d, x := range point {
			sum[d] += float64(x)
		}
		if at := i + 1; at%stride == 0 || at == len(points) {
			bounds = append(bounds, bound{at, slices.Clone(sum)})
		}
	}
	return bounds
}

// costTo returns a segment's cost less its points' squared lengths, which add
// up to the same in every segmentation.
func (b bound) costTo(end bound) float64 {
	var squares float64
	for d, x := range end.sum {
		squares += (x - b.sum[d]) * (x - b.sum[d])
	}
	return -squares / float64(end.at-b.at)
}
