package distill

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/recollect/recollect/internal/storage"
)

// The values of Distillation.State.
const (
	Done    = "done"
	Pending = "pending"
	Failed  = "failed"
)

// Distillation is how far the background work on a space has come. Windows
// that only await a chat model count as done. A space stays failed as long as
// one of its jobs is parked; its messages can be recalled all the same.
type Distillation struct {
	State string  `json:"state" doc:"Messages can be recalled in any state." enum:"done,pending,failed"`
	Error *string `json:"error" doc:"Why it failed."`
}

var pending = Distillation{State: Pending}

func failed(cause string) Distillation { return Distillation{State: Failed, Error: &cause} }

// State returns the state of a space without waiting.
func (r *Runner) State(ctx context.Context, space string) (Distillation, error) {
	return r.state(ctx, space, r.follower(space), time.Time{})
}

// Wait does or awaits the work that a space has queued now. Where a run follows
// the space, that run does the work, so that no call is lost if ctx ends.
func (r *Runner) Wait(ctx context.Context, space string) (Distillation, error) {
	state, err := r.wait(ctx, space)
	if err != nil && ctx.Err() != nil {
		return pending, nil //nolint:nilerr // running out of time is an outcome
	}
	return state, err
}

func (r *Runner) wait(ctx context.Context, space string) (Distillation, error) {
	cutoff := r.cfg.Now()
	for x := r.follower(space); x != nil; x = r.follower(space) {
		if state, err := x.await(ctx, space, cutoff); err != nil || state != pending {
			return state, err
		}
	}
	x := r.newRun(Options{Space: space})
	report, err := x.do(ctx, false)
	if report.Stopped == stoppedCancelled || report.Stopped == stoppedStore {
		return Distillation{}, err
	}
	return r.state(ctx, space, x, cutoff)
}

// await has a follower put a space first and flush its windows, until their
// work has ended or the follower has.
func (x *run) await(ctx context.Context, space string, cutoff time.Time) (Distillation, error) {
	x.mu.Lock()
	x.awaited[space]++
	x.mu.Unlock()
	defer func() {
		x.mu.Lock()
		defer x.mu.Unlock()
		if x.awaited[space]--; x.awaited[space] == 0 {
			delete(x.awaited, space)
		}
	}()
	x.wake()
	for {
		x.mu.Lock()
		changed := x.changed
		x.mu.Unlock()
		state, err := x.state(ctx, space, x, cutoff)
		if err != nil || state != pending || x.follower(space) != x {
			return state, err
		}
		select {
		case <-changed:
		case <-time.After(x.pollEvery() / 4): // another process may hold the job
		case <-ctx.Done():
			return state, ctx.Err()
		}
	}
}

// state judges a space by its jobs, leaving out windows opened after a cutoff
// if there is one. Jobs that x, if any, has suspended have failed for now.
func (r *Runner) state(ctx context.Context, space string, x *run, cutoff time.Time) (Distillation, error) {
	stats, err := r.cfg.Store.JobStats(ctx, space)
	if err != nil {
		return Distillation{}, err
	}
	state, parked := Distillation{State: Done}, false
	for _, stat := range stats {
		late := stat.Kind == storage.WindowJob && !cutoff.IsZero() && stat.Oldest.After(cutoff.Add(clockSkew))
		var suspended error
		if x != nil {
			suspended = x.suspended(stat.Kind, space)
		}
		switch {
		case stat.Parked:
			parked = true
		case late || !slices.Contains(r.kinds(), stat.Kind):
		case suspended != nil:
			state = failed(suspended.Error())
		default:
			return pending, nil
		}
	}
	if !parked || state.Error != nil {
		return state, nil
	}
	jobs, err := r.cfg.Store.Jobs(ctx, storage.JobQuery{Space: space, Parked: true, Limit: 1})
	if err != nil || len(jobs) == 0 { // retried just now
		return pending, err
	}
	return failed(jobs[0].Error), nil
}

// clockSkew is how far ahead the clock of the host that opened a window may be.
const clockSkew = 250 * time.Millisecond

// follower returns a run of this process that follows a space, or nil.
func (r *Runner) follower(space string) *run {
	for key := range r.runs.Range {
		if x := key.(*run); x.opts.Follow && (x.opts.Space == "" || x.opts.Space == space) {
			return x
		}
	}
	return nil
}

func (x *run) awaitedSpaces() []string {
	x.mu.Lock()
	defer x.mu.Unlock()
	return slices.Collect(maps.Keys(x.awaited))
}

// announce wakes the callers that wait for this run's work.
func (x *run) announce() {
	x.mu.Lock()
	defer x.mu.Unlock()
	close(x.changed)
	x.changed = make(chan struct{})
}
