// Package pause waits in a way that a context can end, and puts off the end of one.
package pause

import (
	"context"
	"time"
)

// For waits until d has passed or ctx has ended, and returns ctx's error.
func For(ctx context.Context, d time.Duration) error {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// Outlast returns a context with ctx's values that ends d after ctx does, or
// when it is released.
func Outlast(ctx context.Context, d time.Duration) (_ context.Context, release func()) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		_ = For(later, d)
		cancel()
	})
	return later, func() { stop(); cancel() }
}
