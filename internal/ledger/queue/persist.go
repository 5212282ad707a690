package queue

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/recollect/recollect/internal/storage"
)

// Patience is how long a command waits for its store: enough for a restart.
const Patience = 3 * time.Minute

// Persist repeats a step while the store is unavailable, for as long as the
// patience, which is positive, lasts. It calls waiting before each pause.
func Persist(ctx context.Context, patience time.Duration, waiting func(error), step func() error) error {
	pauses := &backoff.ExponentialBackOff{InitialInterval: 100 * time.Millisecond, Multiplier: 2, MaxInterval: 5 * time.Second}
	_, err := backoff.Retry(ctx, func() (any, error) {
		err := step()
		if errors.Is(err, storage.ErrUnavailable) {
			return nil, err
		}
		return nil, backoff.Permanent(err)
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(patience), backoff.WithNotify(func(err error, _ time.Duration) { waiting(err) }))
	return err
}
