package distill

import (
	"context"

	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/storage"
)

// queueExpiries queues a job in each space whose timer is due.
func (x *run) queueExpiries(ctx context.Context) error {
	timers, err := x.cfg.Store.Jobs(ctx, storage.JobQuery{Space: x.opts.Space, Kind: storage.ExpiryTimer, Limit: jobPage})
	for _, timer := range timers {
		if err != nil || timer.Due.After(x.cfg.Now()) {
			break
		}
		err = x.cfg.Store.Space(timer.Space).Update(ctx, func(tx storage.Tx) error {
			if live, err := ledger.Live(ctx, tx); err != nil || !live {
				return err
			}
			return queue.Ensure(ctx, tx, storage.ExpireJob, x.cfg.Now())
		})
	}
	return err
}

// scrub removes what is left of expired text. Its job stays if more expired meanwhile.
func (t *task) scrub(ctx context.Context) error {
	before, err := ledger.ReadState(ctx, t.space)
	if err != nil {
		return err
	}
	t.cfg.Indexes.Forget(ctx, t.space)
	if err := t.cfg.Store.Scrub(ctx); err != nil {
		return err
	}
	return t.space.Update(ctx, func(tx storage.Tx) error {
		after, err := ledger.ReadState(ctx, tx)
		if err != nil {
			return err
		}
		if after.Expiries != before.Expiries {
			return errYield
		}
		return queue.Finish(ctx, tx, t.job)
	})
}
