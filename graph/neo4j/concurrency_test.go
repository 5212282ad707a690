package neo4j_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/graph/neo4j"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	"github.com/recollect/recollect/internal/storage"
)

// Each writer has a store of its own, so that only the lock in Neo4j keeps them apart.
func TestWritersTakeTurnsAcrossPurges(t *testing.T) {
	ctx, name := t.Context(), storetest.SpaceName(t)
	inside := make(chan struct{}, 1)
	var group errgroup.Group
	for writer := range 16 {
		space := storetest.Open(t, storetest.Neo4jURL(t)).Space(name)
		for turn := range 2 {
			group.Go(func() error {
				return space.Update(ctx, func(tx storage.Tx) error {
					select {
					case inside <- struct{}{}:
						defer func() { <-inside }()
					default:
						t.Error("two writers hold the space")
					}
					// Tombstones outlive a purge, so each turn sees all those before it.
					earlier, err := tx.Tombstones(ctx, "", 100)
					if err != nil {
						return err
					}
					if err := tx.PutTombstones(ctx, []graph.ID{graph.ID(rune('A' + len(earlier)))}); err != nil {
						return err
					}
					if (writer+turn)%3 == 0 {
						_, err := tx.Purge(ctx, 100)
						return err
					}
					return tx.Touch(ctx)
				})
			})
		}
	}
	require.NoError(t, group.Wait())
	turns, err := storetest.Open(t, storetest.Neo4jURL(t)).Space(name).Tombstones(ctx, "", 100)
	require.NoError(t, err)
	assert.Len(t, turns, 32)
}

func TestAWaitingWriterCanGiveUp(t *testing.T) {
	space, _ := newSpace(t)
	other := storetest.Open(t, storetest.Neo4jURL(t)).Space(space.Name())
	update(t, space, func(ctx context.Context, _ storage.Tx) error {
		for _, waiter := range []storage.Space{space, other} {
			ctx, cancel := context.WithCancel(ctx)
			time.AfterFunc(100*time.Millisecond, cancel)
			assert.ErrorIs(t, touch(ctx, waiter), context.Canceled)
		}
		return nil
	})
	require.NoError(t, touch(t.Context(), other))
}

func TestCloseEndsCallsUnderWay(t *testing.T) {
	space, _ := newSpace(t)
	store := storetest.Open(t, storetest.Neo4jURL(t))
	update(t, space, func(ctx context.Context, _ storage.Tx) error {
		var closer errgroup.Group
		closer.Go(func() error { time.Sleep(100 * time.Millisecond); return store.Close() })
		assert.ErrorContains(t, touch(ctx, store.Space(space.Name())), "the store is closed")
		return closer.Wait()
	})
	assert.ErrorContains(t, store.Ping(t.Context()), "the store is closed")
}

// Large commits are seen in part for long enough that a reader meets them.
// They also leave data enough to plan the queries for.
func TestAFollowerOfLargeCommitsMissesNothing(t *testing.T) {
	space, browser := newSpace(t)
	const total = 4 * batch
	var seen int
	var follower errgroup.Group
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	follower.Go(func() error {
		for after := int64(0); after < total; {
			head, changes, err := space.Changes(ctx, after, 2*total)
			if err != nil {
				return err
			}
			seen, after = seen+len(changes), head.Seq
		}
		return nil
	})
	c := newChat()
	for range total / batch {
		c.store(t, space, batch)
	}
	require.NoError(t, follower.Wait())
	assert.Equal(t, total, seen)

	t.Run("plans for a database with data", func(t *testing.T) { checkPlans(t, browser) })
	purge(t, space)
}

// A commit that never becomes whole must not leave readers waiting.
func TestChangesAfterANodeIsDeletedByHand(t *testing.T) {
	space, browser := newSpace(t)
	c := newChat()
	c.store(t, space, 2)
	browser(`MATCH (c:Content {rc_space: $key, id: $id}) DETACH DELETE c`,
		map[string]any{"key": neo4j.SpaceKey(space.Name()), "id": c.contents[0].ID})
	head, changes, err := space.Changes(t.Context(), 0, 10)
	require.NoError(t, err)
	assert.EqualValues(t, 2, head.Seq)
	require.Len(t, changes, 1)
	assert.Equal(t, c.contents[1].ID, changes[0].Content)
}
