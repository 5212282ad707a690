package neo4j_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	"github.com/recollect/recollect/internal/storage"
)

// interrupt holds back the next thing that is sent, and calls cancel once it has.
func (p *proxy) interrupt(t *testing.T, cancel func()) {
	p.state.Store(stalling)
	t.Cleanup(func() { p.state.Store(passing) })
	go func() {
		for p.stalled.Load() == 0 && t.Context().Err() == nil {
			time.Sleep(time.Millisecond)
		}
		cancel()
	}()
}

func seq(t *testing.T, space storage.Space) int64 {
	t.Helper()
	head, err := space.Head(t.Context())
	require.NoError(t, err)
	return head.Seq
}

func TestACallerThatGivesUpCostsNoConnection(t *testing.T) {
	for name, call := range map[string]func(ctx context.Context, space storage.Space, interrupt func()) error{
		"in a read": func(ctx context.Context, space storage.Space, interrupt func()) error {
			interrupt()
			_, err := space.Head(ctx)
			return err
		},
		"as a transaction begins": func(ctx context.Context, space storage.Space, interrupt func()) error {
			interrupt()
			return touch(ctx, space)
		},
		"within a transaction": func(ctx context.Context, space storage.Space, interrupt func()) error {
			return space.Update(ctx, func(tx storage.Tx) error {
				interrupt()
				return tx.PutMessages(ctx, []storage.Message{message("c", 0, "never")})
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProxy(t)
			space := storetest.Open(t, p.url).Space(storetest.SpaceName(t))
			require.NoError(t, touch(t.Context(), space))

			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			require.ErrorIs(t, call(ctx, space, func() { p.interrupt(t, cancel) }), context.Canceled)
			assert.NotZero(t, p.stalled.Load(), "the caller does not wait for the server")

			p.state.Store(passing)
			require.NoError(t, touch(t.Context(), space))
			assert.EqualValues(t, 2, seq(t, space))
			conversations, err := space.Conversations(t.Context(), []string{"c"})
			require.NoError(t, err)
			assert.Empty(t, conversations)
			assert.Zero(t, p.ended.Load())
		})
	}
}

func TestACallerLearnsHowItsCommitEnded(t *testing.T) {
	p := newProxy(t)
	store := storetest.Open(t, p.url)
	space, kind := store.Space(storetest.SpaceName(t)), storetest.SpaceName(t)
	// interrupted runs a write whose context ends while the server is slow over its last step.
	interrupted := func(write func(ctx context.Context, interrupt func()) error) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		require.NoError(t, write(ctx, func() {
			p.interrupt(t, func() {
				cancel()
				time.Sleep(50 * time.Millisecond)
				p.state.Store(passing)
			})
		}))
		require.Error(t, ctx.Err())
	}
	shared := func() []storage.Record {
		records, err := store.Shared().ListRecords(t.Context(), kind, "", 10)
		require.NoError(t, err)
		return records
	}

	interrupted(func(ctx context.Context, interrupt func()) error {
		return space.Update(ctx, func(tx storage.Tx) error {
			defer interrupt() // a tombstone leaves the head as it is, so the commit is sent next
			return tx.PutTombstones(ctx, []graph.ID{"k"})
		})
	})
	tombstones, err := space.Tombstones(t.Context(), "", 10)
	require.NoError(t, err)
	assert.Equal(t, []graph.ID{"k"}, tombstones)

	interrupted(func(ctx context.Context, interrupt func()) error {
		interrupt()
		return store.Shared().PutRecords(ctx, []storage.Record{{Kind: kind, ID: "k", Data: []byte("1")}})
	})
	assert.Len(t, shared(), 1)

	interrupted(func(ctx context.Context, interrupt func()) error {
		interrupt()
		return store.Shared().DeleteRecords(ctx, kind, []graph.ID{"k"})
	})
	assert.Empty(t, shared())
}

func TestAnAbandonedRequestThatIsNeverAnsweredFreesItsSpace(t *testing.T) {
	t.Parallel()
	p := newProxy(t)
	space := storetest.Open(t, p.url).Space(storetest.SpaceName(t))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	require.ErrorIs(t, space.Update(ctx, func(tx storage.Tx) error {
		p.interrupt(t, cancel)
		return tx.PutTombstones(ctx, []graph.ID{"k"})
	}), context.Canceled)
	p.state.Store(swallowing)
	for p.stalled.Load() > 0 {
		time.Sleep(time.Millisecond)
	}
	p.state.Store(passing)

	require.NoError(t, touch(t.Context(), space))
	assert.NotZero(t, p.ended.Load(), "its connection is dropped")
}

// Otherwise callers that give up on one busy space could leave every connection waiting for it.
func TestWritersThatGaveUpLeaveOneWaiting(t *testing.T) {
	holder, _ := newSpace(t)
	p := newProxy(t)
	space := storetest.Open(t, p.url).Space(holder.Name())
	update(t, holder, func(context.Context, storage.Tx) error {
		for range 5 {
			ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
			assert.ErrorIs(t, touch(ctx, space), context.DeadlineExceeded)
			cancel()
		}
		return nil
	})
	require.NoError(t, touch(t.Context(), space))
	assert.EqualValues(t, 1, seq(t, space))
	assert.LessOrEqual(t, p.accepted.Load(), int32(2), "one connection, and perhaps a probe's")
}

// With the race detector, this also shows that giving up leaves the driver's routing table alone.
func TestCallersGiveUpAtAnyMoment(t *testing.T) {
	store := storetest.Open(t, storetest.Neo4jURL(t))
	var callers sync.WaitGroup
	for caller := range uint64(8) {
		space := store.Space(storetest.SpaceName(t))
		callers.Go(func() {
			random := rand.New(rand.NewPCG(1, caller))
			var committed int64
			for turn := range 60 {
				ctx, cancel := context.WithTimeout(t.Context(), 50*time.Microsecond<<random.IntN(12))
				var err error
				if turn%2 == 0 {
					_, err = space.Head(ctx)
				} else if err = touch(ctx, space); err == nil {
					committed++
				}
				cancel()
				assert.True(t, err == nil || errors.Is(err, context.DeadlineExceeded), "%v", err)
			}
			assert.NoError(t, touch(t.Context(), space))
			head, err := space.Head(t.Context())
			assert.NoError(t, err)
			assert.Equal(t, committed+1, head.Seq, "a write happened if and only if its caller was told so")
		})
	}
	callers.Wait()
}
