package embedding

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/recollect/recollect/internal/model/embedding/bert"
)

// retryAfter is how long a failure to reach a model is remembered.
const retryAfter = 30 * time.Second

// lazy loads a model at its first use. The load is shared, and runs apart from
// its callers: one who gives up does not stop it.
type lazy struct {
	load func() (*bert.Model, error)

	loading singleflight.Group // guards the fields below
	model   *bert.Model
	err     error
	failed  time.Time
}

// get waits for the model. An error is the context's, or wraps ErrUnavailable.
func (l *lazy) get(ctx context.Context) (*bert.Model, error) {
	select {
	case loaded := <-l.loading.DoChan("", l.once):
		return loaded.Val.(*bert.Model), cmp.Or(ctx.Err(), loaded.Err)
	case <-ctx.Done():
		return nil, fmt.Errorf("the model is still being downloaded or loaded: %w", ctx.Err())
	}
}

func (l *lazy) once() (any, error) {
	if l.model == nil && time.Since(l.failed) >= retryAfter {
		if l.model, l.err = l.load(); l.err != nil {
			l.err, l.failed = fmt.Errorf("%w: %w", ErrUnavailable, l.err), time.Now()
		}
	}
	return l.model, l.err
}
