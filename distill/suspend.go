package distill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/model/embedding"
	"github.com/recollect/recollect/internal/model/llm"
	"github.com/recollect/recollect/internal/storage"
)

// outageAfter is how many windows in a row must find the model unavailable
// before the fault is taken to be the model's and not theirs.
const outageAfter = 8

// suspension stops a run from starting jobs of one kind, since all would fail
// alike. It lasts to the end of the run or, in a follower, for a growing pause.
type suspension struct {
	cause error
	until time.Time
	times int
}

// suspended returns why jobs of a kind are not to be started now, or nil.
func (x *run) suspended(kind storage.JobKind) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if s := x.suspensions[kind]; !x.opts.Follow || time.Now().Before(s.until) {
		return s.cause
	}
	return nil
}

func (x *run) suspend(kind storage.JobKind, cause error) {
	if x.suspended(kind) != nil {
		return
	}
	x.cfg.Logger.Warn("background work is suspended", "kind", kind, "cause", cause)
	x.mu.Lock()
	defer x.mu.Unlock()
	times := x.suspensions[kind].times + 1
	x.suspensions[kind] = suspension{cause, time.Now().Add(2 * x.cfg.Policy.Pause(times)), times}
}

// react suspends other jobs if the way in which one has ended calls for it.
func (x *run) react(res result) {
	kind := res.job.Kind
	switch err := res.err; {
	case res.fatal != nil:
		x.suspend(kind, res.fatal)
	case errors.Is(err, llm.ErrDenied):
		x.stopModel(stoppedDenied, err)
	case errors.Is(err, llm.ErrUnavailable):
		if x.outage++; x.outage >= outageAfter {
			x.stopModel(stoppedUnavailable, err)
		}
	case errors.Is(err, embedding.ErrUnavailable):
		x.report.warn("embedding waits for the next run, and recall goes by terms meanwhile: " + err.Error())
		x.stopped = cmp.Or(x.stopped, stoppedEmbedder)
		x.suspend(kind, err)
	case err == nil && res.claimed && x.suspended(kind) == nil:
		if queue.UsesModel(kind) {
			x.outage = 0
		}
		x.mu.Lock()
		delete(x.suspensions, kind)
		x.mu.Unlock()
	}
}

// stopModel starts no more calls. Those in flight are paid for, and go on.
func (x *run) stopModel(stopped string, cause error) {
	if x.failure == nil {
		x.stopped, x.failure = stopped, fmt.Errorf("distillation stopped, and the next run resumes it: %w", cause)
	}
	x.suspend(storage.WindowJob, cause)
	x.suspend(storage.ReconcileJob, cause)
}

// affords reports whether a job fits under the token ceiling beside those in
// flight. If it does not fit even alone, work with the model is suspended.
func (x *run) affords(job storage.Job) bool {
	calls, size := 1, job.Tokens
	for _, other := range x.running {
		if queue.UsesModel(other.Kind) {
			calls, size = calls+1, size+other.Tokens
		}
	}
	ceiling, cost := x.opts.BudgetTokens, x.Cost(calls, size).tokens()
	if ceiling <= 0 || x.report.cost().tokens()+cost <= ceiling {
		return true
	}
	if calls == 1 {
		cause := fmt.Errorf("the next window, at about %d tokens, would pass the ceiling of %d: the rest waits for the next run", cost, ceiling)
		if x.stopped = stoppedCeiling; x.report.Calls == 0 { // no later run would get further
			x.failure = fmt.Errorf("nothing was distilled: the next window takes about %d tokens, and the ceiling is %d: raise it", cost, ceiling)
		} else {
			x.report.warn(cause.Error())
		}
		x.suspend(storage.WindowJob, cause)
		x.suspend(storage.ReconcileJob, cause)
	}
	return false
}

// persist repeats a step while the store is unavailable. A follower never gives up.
func (x *run) persist(ctx context.Context, step func() error) error {
	patience := queue.Patience
	if x.opts.Follow {
		patience = math.MaxInt64
	}
	return queue.Persist(ctx, patience, func(err error) { x.cfg.Logger.Warn("waiting for the store", "cause", err) }, step)
}
