package embedding

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/recollect/recollect/internal/model/embedding/bert"
)

// retryAfter is how long a failure to reach a model is remembered.
const retryAfter = 30 * time.Second

// lazy loads a model at its first use. The load is shared, and runs apart from
// its callers: one who gives up does not stop it.
type lazy struct {
	load func() (*bert.Model, error)

	mu     sync.Mutex
	latest *attempt
}

// attempt is one run of a load. The other fields are set before done is closed.
type attempt struct {
	done  chan struct{}
	ended time.Time
	model *bert.Model
	err   error
}

// get waits for the model. An error is the context's, or wraps ErrUnavailable.
func (l *lazy) get(ctx context.Context) (*bert.Model, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	a := l.current()
	select {
	case <-a.done:
		return a.model, a.err
	case <-ctx.Done():
		return nil, fmt.Errorf("the model is still being downloaded or loaded: %w", ctx.Err())
	}
}

func (l *lazy) current() *attempt {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.latest == nil || l.latest.expired() {
		a := &attempt{done: make(chan struct{})}
		l.latest = a
		go func() {
			defer close(a.done)
			if a.model, a.err = l.load(); a.err != nil {
				a.err = fmt.Errorf("%w: %w", ErrUnavailable, a.err)
			}
			a.ended = time.Now()
		}()
	}
	return l.latest
}

func (a *attempt) expired() bool {
	select {
	case <-a.done:
		return a.err != nil && time.Since(a.ended) >= retryAfter
	default:
		return false
	}
}
