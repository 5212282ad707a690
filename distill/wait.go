package distill

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/recollect/recollect/internal/storage"
)

// WorkState is how far the work on a space has come.
type WorkState struct {
	Pending bool
	Failure string // if it is not pending, why it is not done either
}

// State returns the state of a space without waiting.
func (r *Runner) State(ctx context.Context, space string) (WorkState, error) {
	return r.state(ctx, space, r.follower(space), time.Time{})
}

// Wait does or awaits the work that a space has queued now. Where a run follows
// the space, that run does the work, so that no call is lost if ctx ends.
func (r *Runner) Wait(ctx context.Context, space string) (WorkState, error) {
	state, err := r.wait(ctx, space)
	if err != nil && ctx.Err() != nil {
		return WorkState{Pending: true}, nil //nolint:nilerr // running out of time is an outcome
	}
	return state, err
}

func (r *Runner) wait(ctx context.Context, space string) (WorkState, error) {
	cutoff := r.cfg.Now()
	for x := r.follower(space); x != nil; x = r.follower(space) {
		if state, err := x.await(ctx, space, cutoff); err != nil || !state.Pending {
			return state, err
		}
	}
	x := r.newRun(Options{Space: space})
	report, err := x.do(ctx, false)
	if report.Stopped == stoppedCancelled || report.Stopped == stoppedStore {
		return WorkState{}, err
	}
	return r.state(ctx, space, x, cutoff)
}

// await has a follower put a space first and flush its windows, until their
// work has ended or the follower has.
func (x *run) await(ctx context.Context, space string, cutoff time.Time) (WorkState, error) {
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
		if err != nil || !state.Pending || x.follower(space) != x {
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
// if there is one. Jobs that x, if any, has put on hold have failed for now.
func (r *Runner) state(ctx context.Context, space string, x *run, cutoff time.Time) (state WorkState, err error) {
	stats, err := r.cfg.Store.JobStats(ctx, space)
	if err != nil {
		return state, err
	}
	parked := false
	for _, stat := range stats {
		late := stat.Kind == storage.WindowJob && !cutoff.IsZero() && stat.Oldest.After(cutoff.Add(clockSkew))
		var held error
		if x != nil {
			held = x.held(stat.Kind)
		}
		switch {
		case stat.Parked:
			parked = true
		case late || !slices.Contains(r.kinds(), stat.Kind):
		case held != nil:
			state.Failure = held.Error()
		default:
			return WorkState{Pending: true}, nil
		}
	}
	if !parked || state.Failure != "" {
		return state, nil
	}
	jobs, err := r.cfg.Store.Jobs(ctx, storage.JobQuery{Space: space, Parked: true, Limit: 1})
	if err != nil || len(jobs) == 0 { // retried just now
		return WorkState{Pending: true}, err
	}
	return WorkState{Failure: jobs[0].Error}, nil
}

// clockSkew is how far ahead the clock of the host that opened a window may be.
const clockSkew = 250 * time.Millisecond

// follower returns a run of this process that follows a space, or nil.
func (r *Runner) follower(space string) *run {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, x := range r.runs {
		if x.opts.Follow && (x.opts.Space == "" || x.opts.Space == space) {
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
