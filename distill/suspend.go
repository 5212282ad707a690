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

// outageAfter is how many calls of one space must find the model unavailable in a
// row before that space's calls are suspended, and how many spaces before all are.
const outageAfter = 8

// scope is the jobs that one fault stops: those of a kind, in one space or, if
// that is empty, in all. The kinds that use the model count as one.
type scope struct {
	kind  storage.JobKind
	space string
}

func scopeOf(kind storage.JobKind, space string) scope {
	if queue.UsesModel(kind) {
		kind = storage.WindowJob
	}
	return scope{kind, space}
}

// suspension stops a run from starting the jobs of a scope, since all would fail
// alike. It lasts to the end of the run or, in a follower, for a growing pause.
type suspension struct {
	cause error
	until time.Time
	times int
}

// suspended returns why a space's jobs of a kind are not to be started now, or nil.
// A space that a caller waits for gets its own try at a model that failed others.
func (x *run) suspended(kind storage.JobKind, space string) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, name := range []string{space, ""} {
		s, ok := x.suspensions[scopeOf(kind, name)]
		exempt := name != space && x.awaited[space] > 0 && errors.Is(s.cause, llm.ErrUnavailable)
		if ok && !exempt && (!x.opts.Follow || time.Now().Before(s.until)) {
			return s.cause
		}
	}
	return nil
}

func (x *run) suspend(kind storage.JobKind, space string, cause error) {
	if x.suspended(kind, space) != nil {
		return
	}
	x.cfg.Logger.Warn("background work is suspended", "kind", kind, "space", space, "cause", cause)
	x.mu.Lock()
	defer x.mu.Unlock()
	times := x.suspensions[scopeOf(kind, space)].times + 1
	x.suspensions[scopeOf(kind, space)] = suspension{cause, time.Now().Add(2 * x.cfg.Policy.Pause(times)), times}
}

// react suspends other jobs if the way in which one has ended calls for it.
func (x *run) react(res result) {
	kind, space := res.job.Kind, res.job.Space
	switch err := res.err; {
	case res.fatal != nil:
		x.suspend(kind, space, res.fatal)
	case errors.Is(err, llm.ErrDenied):
		x.stopModel("", stoppedDenied, err)
	case errors.Is(err, llm.ErrUnavailable):
		x.failing[space] = true
		if x.outages[space]++; x.outages[space] >= outageAfter {
			x.stopModel(space, stoppedUnavailable, err)
		}
		if len(x.failing) >= outageAfter {
			x.stopModel("", stoppedUnavailable, err)
		}
	case errors.Is(err, embedding.ErrUnavailable):
		x.report.warn("embedding waits for the next run, and recall goes by terms meanwhile: " + err.Error())
		x.stopped = cmp.Or(x.stopped, stoppedEmbedder)
		x.suspend(kind, "", err)
	case err == nil && res.claimed && x.suspended(kind, space) == nil:
		if queue.UsesModel(kind) {
			delete(x.outages, space)
			clear(x.failing)
		}
		x.mu.Lock()
		delete(x.suspensions, scopeOf(kind, space))
		delete(x.suspensions, scopeOf(kind, ""))
		x.mu.Unlock()
	}
}

// stopModel starts no more calls for a space, or for any if it is empty. Those in
// flight are paid for, and go on.
func (x *run) stopModel(space, stopped string, cause error) {
	if x.failure == nil {
		x.stopped, x.failure = stopped, fmt.Errorf("distillation stopped, and the next run resumes it: %w", cause)
	}
	x.suspend(storage.WindowJob, space, cause)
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
		x.suspend(job.Kind, "", cause)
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
