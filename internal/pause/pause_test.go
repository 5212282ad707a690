package pause_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/recollect/recollect/internal/pause"
)

func TestOutlast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, left := range []time.Duration{0, time.Hour} {
			began := time.Now()
			ctx, cancel := context.WithTimeout(t.Context(), left)
			later, release := pause.Outlast(ctx, time.Minute)
			<-later.Done()
			assert.Equal(t, left+time.Minute, time.Since(began))
			release()
			cancel()
		}

		later, release := pause.Outlast(t.Context(), time.Minute)
		release()
		assert.ErrorIs(t, later.Err(), context.Canceled)
	})
}
