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

	"github.com/recollect/recollect/internal/model/embedding/bert"
)

func TestLoadOutlivesAnImpatientCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		loads, model := 0, new(bert.Model)
		l := lazy{load: func() (*bert.Model, error) {
			loads++
			time.Sleep(time.Minute)
			return model, nil
		}}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := l.get(ctx)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		for range 2 {
			got, err := l.get(t.Context())
			require.NoError(t, err)
			require.Same(t, model, got)
			require.Equal(t, 1, loads)
			time.Sleep(time.Hour)
		}
	})
}

func TestFailedLoadIsRetriedLater(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		failure := io.ErrClosedPipe
		l := lazy{load: func() (*bert.Model, error) { return nil, failure }}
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
			_, err := s.run(t.Context(), longBatch, func([]bert.Input) ([][]float32, error) {
				running.Add(1)
				defer running.Add(-1)
				time.Sleep(pass)
				return nil, nil
			})
			assert.NoError(t, err)
		}()
		time.Sleep(pass / 2)
		require.EqualValues(t, 2, running.Load())

		asked := time.Now()
		_, err := s.run(t.Context(), []bert.Input{{1}}, func([]bert.Input) ([][]float32, error) { return nil, nil })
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
	_, err := s.run(t.Context(), longBatch, func([]bert.Input) ([][]float32, error) { return nil, io.ErrClosedPipe })
	require.ErrorIs(t, err, io.ErrClosedPipe)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err = s.run(ctx, longBatch, func([]bert.Input) ([][]float32, error) {
		cancel()
		return nil, nil
	})
	require.ErrorIs(t, err, context.Canceled)
	require.Empty(t, s.common)
}
