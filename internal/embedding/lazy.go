package embedding

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// retryAfter is how long a failure to reach a model is remembered.
const retryAfter = 30 * time.Second

// lazy loads a value at its first use. The load is shared, and runs apart from
// its callers: one who gives up does not stop it.
type lazy[T any] struct {
	load func() (T, error)

	mu     sync.Mutex
	latest *attempt[T]
}

// attempt is one run of a load. The other fields are set before done is closed.
type attempt[T any] struct {
	done  chan struct{}
	ended time.Time
	value T
	err   error
}

func newLazy[T any](load func() (T, error)) *lazy[T] { return &lazy[T]{load: load} }

// get waits for the value. An error is the context's, or wraps ErrUnavailable.
func (l *lazy[T]) get(ctx context.Context) (none T, err error) {
	if err := ctx.Err(); err != nil {
		return none, err
	}
	a := l.current()
	select {
	case <-a.done:
		return a.value, a.err
	case <-ctx.Done():
		return none, fmt.Errorf("the model is still being downloaded or loaded: %w", ctx.Err())
	}
}

func (l *lazy[T]) current() *attempt[T] {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.latest == nil || l.latest.expired() {
		a := &attempt[T]{done: make(chan struct{})}
		l.latest = a
		go func() {
			defer close(a.done)
			if a.value, a.err = l.load(); a.err != nil {
				a.err = fmt.Errorf("%w: %w", ErrUnavailable, a.err)
			}
			a.ended = time.Now()
		}()
	}
	return l.latest
}

func (a *attempt[T]) expired() bool {
	select {
	case <-a.done:
		return a.err != nil && time.Since(a.ended) >= retryAfter
	default:
		return false
	}
}
