// Package pause waits in a way that a context can end.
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
