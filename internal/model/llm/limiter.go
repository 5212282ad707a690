package llm

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/recollect/recollect/internal/pause"
)

// Limiter paces the requests of all the gateways that share it. When a server
// tells one of them to wait, they all do.
type Limiter struct {
	rate *rate.Limiter

	mu    sync.Mutex
	until time.Time
}

// NewLimiter returns a limiter that spaces requests evenly. With 0 it sets no
// rate, and only passes on pauses.
func NewLimiter(requestsPerMinute int) *Limiter {
	limit := rate.Inf
	if requestsPerMinute > 0 {
		limit = rate.Limit(float64(requestsPerMinute) / 60)
	}
	return &Limiter{rate: rate.NewLimiter(limit, 1)}
}

// wait returns when a request may be sent, or with the context's error.
func (l *Limiter) wait(ctx context.Context) error {
	for {
		if err := pause.For(ctx, l.paused()); err != nil {
			return err
		}
		// rate.Limiter.Wait would fail ahead of a deadline, with an error of its own.
		turn := l.rate.Reserve()
		if err := pause.For(ctx, turn.Delay()); err != nil {
			turn.Cancel()
			return err
		}
		if l.paused() <= 0 {
			return nil
		}
	}
}

// pause holds every request back for at least d.
func (l *Limiter) pause(d time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if until := time.Now().Add(d); until.After(l.until) {
		l.until = until
	}
}

func (l *Limiter) paused() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return time.Until(l.until)
}
