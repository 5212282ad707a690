package embedding

import (
	"context"
	"io"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/embedding/bert"
)

func TestLoadOutlivesAnImpatientCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		loads := 0
		l := newLazy(func() (int, error) {
			loads++
			time.Sleep(time.Minute)
			return loads, nil
		})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := l.get(ctx)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		for range 2 {
			got, err := l.get(t.Context())
			require.NoError(t, err)
			require.Equal(t, 1, got)
			time.Sleep(time.Hour)
		}
	})
}

func TestFailedLoadIsRetriedLater(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		failure := io.ErrClosedPipe
		l := newLazy(func() (int, error) { return 0, failure })
		_, err := l.get(t.Context())
		require.ErrorIs(t, err, io.ErrClosedPipe)
		failure = nil
		_, err = l.get(t.Context())
		require.ErrorIs(t, err, ErrUnavailable)
		time.Sleep(retryAfter)
		_, err = l.get(t.Context())
		require.NoError(t, err)
	})
}

var longBatch = slices.Repeat([]bert.Input{make(bert.Input, passTokens)}, 40)

func TestBatchMakesRoomForQuestions(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const pass = reserveFor / 5
		var running atomic.Int32
		s, done := newSlots(2), make(chan struct{})
		go func() {
			defer close(done)
			_, err := schedule(t.Context(), s, longBatch, func([]bert.Input) ([]int, error) {
				running.Add(1)
				defer running.Add(-1)
				time.Sleep(pass)
				return []int{0}, nil
			})
			assert.NoError(t, err)
		}()
		time.Sleep(pass / 2)
		require.EqualValues(t, 2, running.Load())

		asked := time.Now()
		_, err := schedule(t.Context(), s, []bert.Input{{1}}, func([]bert.Input) ([]int, error) { return nil, nil })
		require.NoError(t, err)
		require.Zero(t, time.Since(asked))
		time.Sleep(2 * pass)
		require.EqualValues(t, 1, running.Load())
		time.Sleep(reserveFor)
		require.EqualValues(t, 2, running.Load())
		<-done
	})
}

func TestStoppedBatchFreesItsSlots(t *testing.T) {
	s := newSlots(1)
	_, err := schedule(t.Context(), s, longBatch, func([]bert.Input) ([]int, error) { return nil, io.ErrClosedPipe })
	require.ErrorIs(t, err, io.ErrClosedPipe)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err = schedule(ctx, s, longBatch, func([]bert.Input) ([]int, error) {
		cancel()
		return []int{0}, nil
	})
	require.ErrorIs(t, err, context.Canceled)
	require.Empty(t, s.common)
}
