package index

import (
	"context"
	"fmt"

	"github.com/recollect/recollect/internal/search/lru"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
)

// pageSize is how many changes are fetched at a time. The memory that Neo4j's
// driver takes to read a reply grows with the square of its size.
const pageSize = 1024

// Cache keeps the indexes of the spaces used last, within a bound on memory.
// The one in use stays even if it alone is past the bound.
type Cache struct {
	limit int64
	slots lru.Cache[slot]
}

type slot struct {
	turn  chan struct{} // held while catching up
	index *index
}

// NewCache returns a cache of about maxBytes.
func NewCache(maxBytes int64) *Cache { return &Cache{limit: maxBytes} }

// View returns the contents of a space as of now, with the vectors of one
// model. It is empty for a space that is absent or being erased.
func (c *Cache) View(ctx context.Context, sp storage.Space, vectorModel string) (*View, error) {
	s := c.slots.Get(sp.Name(), func() *slot { return &slot{turn: make(chan struct{}, 1)} })
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if s.index == nil || s.index.model != vectorModel || s.index.wasteful() {
		s.index = newIndex("", vectorModel)
	}
	// What was loaded before a failure is kept, so that callers who give up
	// early still get a large space loaded between them.
	err := s.catchUp(ctx, sp)
	c.slots.Resize(sp.Name(), s, s.index.size(), c.limit)
	if err != nil {
		return nil, fmt.Errorf("load the search index: %w", err)
	}
	return s.index.view(), nil
}

func (s *slot) catchUp(ctx context.Context, sp storage.Space) error {
	for {
		x := s.index
		head, changes, err := sp.Changes(ctx, x.seq, pageSize)
		switch {
		case err != nil:
			return err
		case head.Epoch == "" || head.Erasing:
			s.index = newIndex("", x.model)
			return nil
		case x.seq > 0 && (head.Epoch != x.epoch || head.Seq < x.seq): // made anew, or restored from a backup
			s.index = newIndex(head.Epoch, x.model)
			continue
		case head.Seq == x.settled && len(changes) == 0:
			return nil
		}
		x.epoch = head.Epoch
		if err := x.apply(changes); err != nil {
			return err
		}
		if len(changes) < pageSize {
			x.purge()
			if err := x.loadAliases(ctx, sp); err != nil {
				return err
			}
			x.seq, x.settled = max(x.seq, head.Seq), head.Seq
			return nil
		}
	}
}

// Forget takes what has been deleted from a space out of its index, if that is in
// memory, and forgets the words that the process has analysed.
func (c *Cache) Forget(ctx context.Context, sp storage.Space) {
	text.ForgetWords()
	s := c.slots.Peek(sp.Name())
	if s == nil {
		return
	}
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
		if s.index != nil && s.index.settled > 0 && s.catchUp(ctx, sp) == nil && s.index.epoch != "" {
			c.slots.Resize(sp.Name(), s, s.index.size(), c.limit)
			return
		}
	case <-ctx.Done():
	}
	c.slots.Drop(sp.Name())
}

// Bytes returns the estimated size of all indexes.
func (c *Cache) Bytes() int64 { return c.slots.Bytes() }
