package cluster_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/recollect/recollect/internal/search/cluster"
)

// planted returns noisy points around one axis for each size, and the axis of each point.
func planted(dimensions int, sizes ...int) (points [][]float32, axes []int) {
	random := rand.New(rand.NewPCG(7, 7))
	for axis, size := range sizes {
		for range size {
			p := make([]float32, dimensions)
			for i := range p {
				p[i] = float32(random.NormFloat64()) / 20
			}
			p[axis]++
			points, axes = append(points, p), append(axes, axis)
		}
	}
	return points, axes
}

func TestPartitionFindsGroupsOfUnequalSize(t *testing.T) {
	points, axes := planted(32, 60, 30, 15, 15)
	groups := cluster.Partition(points, 4)
	for i := range points {
		for j := range i {
			assert.Equal(t, axes[i] == axes[j], groups[i] == groups[j], "points %d and %d", i, j)
		}
	}
	assert.Equal(t, groups, cluster.Nearest(points, cluster.Sums(points, groups)))
}

func TestPointsWithoutDirectionMakeOneGroup(t *testing.T) {
	assert.Equal(t, []int{0, 0, 0}, cluster.Partition([][]float32{{0, 0}, {0, 0}, {0, 0}}, 2))
}

// The largest job that grouping a space's passages ever sets.
func BenchmarkPartition(b *testing.B) {
	points, _ := planted(896, 1000, 1000, 1000)
	for b.Loop() {
		cluster.Partition(points, 100)
	}
}
