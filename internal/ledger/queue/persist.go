package queue

import (
	"context"
	"errors"
	"time"

	"github.com/recollect/recollect/internal/pause"
	"github.com/recollect/recollect/internal/storage"
)

// Patience is how long a run that is to end waits for its store: enough for a restart.
const Patience = 3 * time.Minute

// Persist repeats a step while the store is unavailable, for as long as the
// patience lasts. It calls waiting with the first such failure.
func Persist(ctx context.Context, patience time.Duration, waiting func(error), step func() error) error {
	var began time.Time
	for delay := 100 * time.Millisecond; ; delay = min(2*delay, 2*time.Second) {
		err := step()
		if !errors.Is(err, storage.ErrUnavailable) || ctx.Err() != nil {
			return err
		}
		if began.IsZero() {
			began = time.Now()
			waiting(err)
		}
		if time.Since(began) >= patience {
			return err
		}
		if ended := pause.For(ctx, delay); ended != nil {
			return errors.Join(ended, err)
		}
	}
}
