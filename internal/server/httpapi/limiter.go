package httpapi

import (
	"cmp"
	"context"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

// At most so many large JSON bodies, and so many uploads, are served at once.
const largeBodiesAtOnce, uploadsAtOnce = 8, 2

// limiter bounds the requests that need much memory, by their total size and their number.
type limiter struct {
	free           *semaphore.Weighted
	size, requests int64
	timeout        time.Duration
}

func newLimiter(size, requests int64, timeout time.Duration) limiter {
	return limiter{semaphore.NewWeighted(size), size, requests, timeout}
}

// acquire waits its turn, and gives up with a 429.
func (l limiter) acquire(ctx context.Context, size int64) (release func(), err error) {
	size = min(max(size, l.size/l.requests), l.size)
	limited, cancel := context.WithTimeout(ctx, l.timeout)
	defer cancel()
	if l.free.Acquire(limited, size) == nil {
		return func() { l.free.Release(size) }, nil
	}
	return nil, cmp.Or[error](ctx.Err(), newProblem(http.StatusTooManyRequests, "too many large requests are being served: try again shortly").retryAfter(5*time.Second))
}

// turns lets one request of each space go on at a time. The zero value is ready for use.
type turns struct{ running sync.Map } // by space, a channel that is closed when its request ends

// take waits for a space's turn, and gives up with a 429.
func (t *turns) take(ctx context.Context, space string, timeout time.Duration) (release func(), err error) {
	own, limit := make(chan struct{}), time.After(timeout)
	for {
		other, busy := t.running.LoadOrStore(space, own)
		if !busy {
			return func() { t.running.Delete(space); close(own) }, nil
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-limit:
			return nil, newProblem(http.StatusTooManyRequests, "another upload to this space is running: try again when it has ended").retryAfter(5 * time.Second)
		}
	}
}

// deepRecalls counts those that are running. The zero value is ready for use.
type deepRecalls struct {
	mu      sync.Mutex
	total   int
	bySpace map[string]int
}

// begin reports whether a recall may start under a limit; a negative one is none.
// For a space's first, each other space counts once, so that none can shut it out.
func (d *deepRecalls) begin(space string, limit int) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if limit >= 0 && d.total >= limit && (d.bySpace[space] > 0 || len(d.bySpace) >= limit) {
		return false
	}
	if d.bySpace == nil {
		d.bySpace = map[string]int{}
	}
	d.total++
	d.bySpace[space]++
	return true
}

func (d *deepRecalls) end(space string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.total--
	if d.bySpace[space]--; d.bySpace[space] == 0 {
		delete(d.bySpace, space)
	}
}
