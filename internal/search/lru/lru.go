// Package lru keeps the search indexes of the spaces that were used last,
// within a bound on their size.
package lru

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Cache holds a V for each space. The zero value is ready for use, and safe for concurrent use.
type Cache[V any] struct {
	mu    sync.Mutex
	items *simplelru.LRU[string, *sized[V]]
	bytes int64
}

type sized[V any] struct {
	value *V
	bytes int64
}

func (c *Cache[V]) lock() (unlock func()) {
	c.mu.Lock()
	if c.items == nil { // NewLRU fails only for a size below 1
		c.items, _ = simplelru.NewLRU(math.MaxInt, func(_ string, item *sized[V]) { c.bytes -= item.bytes })
	}
	return c.mu.Unlock
}

// Get returns the value of a space, made by create if it has none.
func (c *Cache[V]) Get(space string, create func() *V) *V {
	defer c.lock()()
	item, ok := c.items.Get(space)
	if !ok {
		item = &sized[V]{value: create()}
		c.items.Add(space, item)
	}
	return item.value
}

// Peek returns the value of a space, or nil.
func (c *Cache[V]) Peek(space string) *V {
	defer c.lock()()
	if item, ok := c.items.Peek(space); ok {
		return item.value
	}
	return nil
}

// Resize notes the size of a space's value, unless it has been dropped, and
// drops the values of other spaces until all fit in limit.
func (c *Cache[V]) Resize(space string, value *V, bytes, limit int64) {
	defer c.lock()()
	if item, ok := c.items.Get(space); ok && item.value == value {
		c.bytes, item.bytes = c.bytes+bytes-item.bytes, bytes
	}
	for c.bytes > limit && c.items.Len() > 1 {
		c.items.RemoveOldest()
	}
}

// Drop forgets the value of a space.
func (c *Cache[V]) Drop(space string) {
	defer c.lock()()
	c.items.Remove(space)
}

// Bytes returns the size of all values.
func (c *Cache[V]) Bytes() int64 {
	defer c.lock()()
	return c.bytes
}
