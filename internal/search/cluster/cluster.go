// Package cluster groups vectors by direction. The same input always gives the
// same groups.
package cluster

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/recollect/recollect/internal/search/vec"
)

const (
	// surplus is how many small clusters are made for each one wanted, and then
	// merged. That finds small topics, which k-means alone tends to split up.
	surplus    = 4
	iterations = 5
)

// Partition divides points into at most k groups, and returns the group of each.
// The cost grows with the points times k, and with k cubed.
func Partition(points [][]float32, k int) []int {
	quantised := quantise(points)
	var centres [][]float32
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(len(points))[:min(len(points), surplus*k)] { //nolint:gosec // the seeds only need to be spread
		centres = append(centres, points[i])
	}
	groups := kMeans(points, quantised, centres)
	return kMeans(points, quantised, merge(Sums(points, groups), k))
}

// Sums adds up the points of each group. A group with no points has a nil sum.
func Sums(points [][]float32, groups []int) [][]float32 {
	sums := make([][]float32, slices.Max(groups)+1)
	for i, g := range groups {
		if sums[g] == nil {
			sums[g] = make([]float32, len(points[i]))
		}
		add(sums[g], points[i])
	}
	return sums
}

// Nearest returns for each point the centre that is closest to it in direction,
// passing over nil centres.
func Nearest(points, centres [][]float32) []int { return nearest(quantise(points), centres) }

func nearest(points []vec.Vector, centres [][]float32) []int {
	groups, quantised := make([]int, len(points)), quantise(centres)
	for i, p := range points {
		best := float32(math.Inf(-1))
		for g, centre := range quantised {
			if cosine := vec.Cosine(p, centre); cosine > best && centres[g] != nil {
				best, groups[i] = cosine, g
			}
		}
	}
	return groups
}

func kMeans(points [][]float32, quantised []vec.Vector, centres [][]float32) []int {
	groups := nearest(quantised, centres)
	for range iterations - 1 {
		groups = nearest(quantised, Sums(points, groups))
	}
	return groups
}

// merge joins clusters, given by their sums, until k are left. Each step takes the
// pair whose points lose the least similarity to their centre (Ward's rule on a sphere).
func merge(sums [][]float32, k int) [][]float32 {
	sums = slices.DeleteFunc(sums, func(sum []float32) bool { return sum == nil })
	dots := make([][]float64, len(sums))
	for i := range sums {
		dots[i] = make([]float64, len(sums))
		for j := range i + 1 {
			dots[i][j] = dot(sums[i], sums[j])
			dots[j][i] = dots[i][j]
		}
	}
	for left := len(sums); left > k; left-- {
		a, b := cheapestPair(sums, dots)
		add(sums[a], sums[b])
		sums[b] = nil
		for i := range sums {
			dots[a][i] = dot(sums[i], sums[a])
			dots[i][a] = dots[a][i]
		}
	}
	return slices.DeleteFunc(sums, func(sum []float32) bool { return sum == nil })
}

func cheapestPair(sums [][]float32, dots [][]float64) (a, b int) {
	least := math.Inf(1)
	for i := range sums {
		for j := range i {
			if sums[i] == nil || sums[j] == nil {
				continue
			}
			loss := math.Sqrt(dots[i][i]) + math.Sqrt(dots[j][j]) - math.Sqrt(max(0, dots[i][i]+dots[j][j]+2*dots[i][j]))
			if loss < least {
				least, a, b = loss, j, i
			}
		}
	}
	return a, b
}

func quantise(points [][]float32) []vec.Vector {
	quantised := make([]vec.Vector, len(points))
	for i, p := range points {
		quantised[i] = vec.Pack(p)
	}
	return quantised
}

func add(sum, v []float32) {
	for i, x := range v {
		sum[i] += x
	}
}

func dot(a, b []float32) float64 {
	var sum float32
	for i, x := range a {
		sum += x * b[i]
	}
	return float64(sum)
}
