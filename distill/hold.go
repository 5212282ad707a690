package distill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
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

// hold stops a run from starting jobs of one kind, since all would fail alike:
// for good in a run that is to end, for a growing pause in one that follows.
type hold struct {
	cause error
	until time.Time // zero for good
	times int
}

// held returns why jobs of a kind are not to be started now, or nil.
func (x *run) held(kind storage.JobKind) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if h := x.holds[kind]; h.until.IsZero() || time.Now().Before(h.until) {
		return h.cause
	}
	return nil
}

func (x *run) hold(kind storage.JobKind, cause error, forGood bool) {
	if x.held(kind) != nil {
		return
	}
	x.cfg.Logger.Warn("background work is on hold", "kind", kind, "cause", cause)
	x.mu.Lock()
	defer x.mu.Unlock()
	h := hold{cause: cause, times: x.holds[kind].times + 1}
	if x.opts.Follow && !forGood {
		h.until = time.Now().Add(2 * x.cfg.Policy.Pause(h.times))
	}
	x.holds[kind] = h
}

// resume ends the pauses of a follower.
func (x *run) resume() {
	x.mu.Lock()
	defer x.mu.Unlock()
	maps.DeleteFunc(x.holds, func(_ storage.JobKind, h hold) bool { return !h.until.IsZero() })
	x.wake()
}

// react draws from one job's end the consequences for the others.
func (x *run) react(res result) {
	kind := res.job.Kind
	switch err := res.err; {
	case res.fatal != nil:
		x.hold(kind, res.fatal, false)
	case errors.Is(err, llm.ErrDenied):
		x.giveUp(stoppedDenied, err)
	case errors.Is(err, llm.ErrUnavailable):
		if x.outage++; x.outage >= outageAfter {
			x.giveUp(stoppedUnavailable, err)
		}
	case errors.Is(err, embedding.ErrUnavailable):
		x.report.warn("embedding waits for the next run, and recall goes by terms meanwhile: " + err.Error())
		x.hold(kind, err, false)
		if !x.opts.Follow {
			x.report.Stopped = cmp.Or(x.report.Stopped, stoppedEmbedder)
		}
	case err == nil && res.claimed && x.held(kind) == nil:
		if kind == storage.WindowJob {
			x.outage = 0
		}
		x.mu.Lock()
		delete(x.holds, kind)
		x.mu.Unlock()
	}
}

// giveUp stops the use of the model. Calls in flight are paid for, and go on.
func (x *run) giveUp(stopped string, cause error) {
	if x.failure == nil && !x.opts.Follow {
		x.report.Stopped = stopped
		x.failure = fmt.Errorf("distillation stopped, and the next run resumes it: %w", cause)
	}
	x.hold(storage.WindowJob, cause, false)
}

// affords reports whether a window fits under the token ceiling beside those
// in flight. If it does not fit even alone, the run is done with the model.
func (x *run) affords(job storage.Job) bool {
	ceiling := x.opts.BudgetTokens
	if ceiling <= 0 {
		return true
	}
	windows, size := 1, job.Tokens
	for _, other := range x.running {
		if other.Kind == storage.WindowJob {
			windows, size = windows+1, size+other.Tokens
		}
	}
	cost := x.Cost(windows, size)
	if x.report.InputTokens+x.report.OutputTokens+cost.InputTokens+cost.OutputTokens <= ceiling {
		return true
	}
	if windows == 1 {
		cause := fmt.Errorf("the next window, at about %d tokens, would pass the ceiling of %d: the rest waits for the next run",
			cost.InputTokens+cost.OutputTokens, ceiling)
		if !x.opts.Follow {
			x.report.Stopped = stoppedCeiling
		}
		if !x.opts.Follow && x.report.Calls == 0 { // no later run would get further
			x.failure = fmt.Errorf("nothing was distilled: the next window takes about %d tokens, and the ceiling is %d: raise it",
				cost.InputTokens+cost.OutputTokens, ceiling)
		} else {
			x.report.warn(cause.Error())
		}
		x.hold(storage.WindowJob, cause, true)
	}
	return false
}

// persist repeats a step while the store is away. A follower never gives up.
func (x *run) persist(ctx context.Context, step func() error) error {
	patience := queue.Patience
	if x.opts.Follow {
		patience = math.MaxInt64
	}
	return queue.Persist(ctx, patience, func(err error) { x.cfg.Logger.Warn("waiting for the store", "cause", err) }, step)
}
