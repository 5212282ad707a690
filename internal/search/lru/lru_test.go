package lru_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/recollect/recollect/internal/search/lru"
)

func TestTheSpacesUsedLastAreKept(t *testing.T) {
	var cache lru.Cache[int]
	use := func(space string, bytes int64) *int {
		value := cache.Get(space, func() *int { return new(int) })
		cache.Resize(space, value, bytes, 10)
		return value
	}
	a, b := use("a", 4), use("b", 4)
	assert.Same(t, a, use("a", 5))
	use("c", 4)
	assert.Same(t, a, use("a", 5))
	assert.NotSame(t, b, use("b", 4))

	large := use("large", 99)
	assert.EqualValues(t, 99, cache.Bytes(), "the space in use stays, alone")
	cache.Drop("large")
	cache.Resize("large", large, 99, 10)
	assert.Zero(t, cache.Bytes())
}
