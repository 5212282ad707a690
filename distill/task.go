package distill

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/model/embedding"
	"github.com/recollect/recollect/internal/model/llm"
	"github.com/recollect/recollect/internal/pause"
	"github.com/recollect/recollect/internal/storage"
)

// grace is how long after a run is cancelled its jobs may still write: to
// commit a reply that has been paid for, or to hand a lease back.
const grace = 5 * time.Second

// errYield ends a long job's turn, so that other spaces get theirs.
var errYield = errors.New("the job's turn is over")

// result is what a task reports to its run: progress, or that it has ended.
type result struct {
	job     storage.Job
	done    Report
	ended   bool
	claimed bool
	err     error // why the job did not finish
	fatal   error // the store failed to record that
}

// task is one attempt at one job.
type task struct {
	*run
	job    storage.Job
	space  storage.Space
	state  ledger.State    // of the space, when a job for the model was claimed
	mark   int64           // from queue.BeginWindow
	writes context.Context // outlasts the run's context by the grace
	done   Report
}

// attempt claims the job, works on it under a renewed lease, and leaves it deleted,
// handed back or failed.
func (t *task) attempt(ctx context.Context) result {
	writes, release := pause.Outlast(ctx, grace)
	defer release()
	t.writes = writes

	res := result{job: t.job, ended: true}
	var job storage.Job
	res.fatal = t.update(func(tx storage.Tx) (err error) {
		// The listing has judged whether a gathering window is wanted now.
		job, res.claimed, err = t.cfg.Policy.Claim(writes, tx, res.job.ID, time.Now(), true)
		if err == nil && res.claimed && queue.UsesModel(job.Kind) {
			// Without the lock, Neo4j may show a forget's counter before its deletions.
			t.state, err = ledger.ReadState(writes, tx)
		}
		if err == nil && res.claimed && job.Kind == storage.WindowJob {
			t.mark, err = queue.BeginWindow(writes, tx)
		}
		return err
	})
	if res.fatal != nil || !res.claimed {
		return res
	}
	t.job = job
	res.err = t.runLeased(ctx)
	res.fatal = t.recordFailure(res.err, ctx.Err() != nil)
	res.done = t.done
	return res
}

// runLeased does the job's work, and cancels it if the lease is lost.
func (t *task) runLeased(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	var heartbeat sync.WaitGroup
	defer heartbeat.Wait()
	defer cancel(nil)
	job := t.job
	heartbeat.Go(func() {
		for pause.For(ctx, t.cfg.Policy.Lease/3) == nil {
			err := t.space.Update(ctx, func(tx storage.Tx) error { return t.cfg.Policy.Renew(ctx, tx, job, time.Now()) })
			if errors.Is(err, queue.ErrLost) && job.Kind != storage.EraseJob { // which scrubs after deleting its job
				cancel(err)
			}
		}
	})
	err := t.work(ctx)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (t *task) work(ctx context.Context) error {
	var expired bool
	err := t.persist(ctx, func() (err error) {
		expired, err = t.cfg.Ledger.Expire(ctx, t.space)
		return err
	})
	if err != nil {
		return err
	}
	if expired && queue.UsesModel(t.job.Kind) {
		return ledger.ErrStale // it may have lost messages
	}
	switch t.job.Kind {
	case storage.ExpireJob:
		err = t.persist(ctx, func() error { return t.scrub(ctx) })
	case storage.PassageJob:
		err = t.persist(ctx, func() error { return t.cfg.Ledger.DoPassageJob(ctx, t.space, t.job) })
	case storage.WindowJob:
		err = t.distil(ctx)
	case storage.ReconcileJob:
		err = t.reconcile(ctx)
	case storage.IndexJob:
		err = t.persist(ctx, func() error { return t.index(ctx) })
	case storage.EpisodeJob:
		err = t.persist(ctx, func() error { return t.episodes(ctx) })
	case storage.EraseJob:
		err = t.persist(ctx, func() error { return t.erase(ctx) })
	}
	return err
}

// recordFailure records why a job did not finish, and what it spent all the same.
// Only a fault that may be the job's own costs it an attempt.
func (t *task) recordFailure(cause error, cancelled bool) error {
	if cause == nil {
		return nil
	}
	if errors.Is(cause, storage.ErrUnavailable) {
		return cause // the lease will run out
	}
	var failed, parked bool
	err := t.finish(func(tx storage.Tx) (err error) {
		ctx, now := t.writes, time.Now()
		switch {
		case errors.Is(cause, errYield):
			err = queue.Release(ctx, tx, t.job, "", now)
		case cancelled, errors.Is(cause, ledger.ErrStale), errors.Is(cause, queue.ErrLost):
			err = queue.Release(ctx, tx, t.job, "", queue.Place(t.job, now))
		case errors.Is(cause, llm.ErrDenied), errors.Is(cause, embedding.ErrUnavailable):
			err = queue.Release(ctx, tx, t.job, cause.Error(), queue.Place(t.job, now))
		default:
			policy := t.cfg.Policy
			if errors.As(cause, new(permanentError)) {
				policy.Attempts = 1
			}
			parked, err = policy.Fail(ctx, tx, t.job, llm.Code(cause), cause.Error(), now)
			failed = err == nil
		}
		if errors.Is(err, queue.ErrLost) {
			return nil
		}
		return err
	})
	if err == nil && failed {
		t.done.Retries++
		if parked {
			t.done.Failed++
		}
		t.cfg.Logger.Warn("a job failed", "space", t.space.Name(), "kind", t.job.Kind, "parked", parked, "cause", cause)
	}
	return err
}

// update runs a transaction, and waits for the store if need be.
func (t *task) update(fn func(storage.Tx) error) error {
	return t.persist(t.writes, func() error { return t.space.Update(t.writes, fn) })
}

// tell reports the progress of a job that goes on.
func (t *task) tell(done Report) { t.results <- result{job: t.job, done: done} }
