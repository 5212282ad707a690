package httpapi

import (
	"context"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"
)

// At most so many large JSON bodies, and so many uploads, are served at once.
const largeBodiesAtOnce, uploadsAtOnce = 8, 2

// room bounds the requests that need much memory, by their number and their total size.
type room struct {
	free        *semaphore.Weighted
	size, least int64
	patience    time.Duration
}

func newRoom(size, requests int64, patience time.Duration) room {
	return room{semaphore.NewWeighted(size), size, size / requests, patience}
}

// await waits in line for room, and gives up with a 429.
func (r room) await(ctx context.Context, size int64) (release func(), err error) {
	size = min(max(size, r.least), r.size)
	limited, cancel := context.WithTimeout(ctx, r.patience)
	defer cancel()
	if r.free.Acquire(limited, size) == nil {
		return func() { r.free.Release(size) }, nil
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return nil, retryAfter(problem(http.StatusTooManyRequests, "too many large requests are being served: try again shortly"), 5*time.Second)
}
