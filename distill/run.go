package distill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/recollect/recollect/internal/pause"
	"github.com/recollect/recollect/internal/storage"
)

const (
	defaultParallel = 4
	// upkeepSlots is how many jobs that need no chat model run at once.
	upkeepSlots = 3
	// extraSlots is how many more jobs of each sort a server runs beside those that are stuck.
	extraSlots = 16
	// lateRounds is how often a run that does not follow takes on windows that were
	// opened after it began. On a busy store there is no end of them.
	lateRounds = 4
	// reviewEvery is how often a follower looks for work that no job names.
	reviewEvery = 10 * time.Minute
)

// Options shape one run.
type Options struct {
	// Space limits the run to one space. Empty means all.
	Space string
	// Parallel is how many windows are with the model at once; 4 by default. A
	// follower of all spaces keeps the last free slot for a space that has none,
	// and gives such a space an extra one while the others' calls do not end.
	Parallel int
	// BudgetTokens, unless 0, is a ceiling on input and output tokens together.
	// No window is begun whose estimated cost would pass it. Reaching it is no
	// error, unless not even one window fits: the report says so, and the rest
	// stays queued.
	BudgetTokens int
	// Follow keeps the run going until its context ends, as a server needs. It
	// lets windows gather, and outlasts failures of the store and the models.
	Follow bool
	// Progress is given the report so far, from one goroutine at a time. It must not block.
	Progress func(Report)
}

// run is one call of Run. A single goroutine lists jobs, starts them and
// gathers their results, and only it touches the fields above mu.
type run struct {
	*Runner
	opts    Options
	report  Report
	woken   chan struct{}
	results chan result
	stopped string // why work was put off, and
	failure error  // why the model could not be used; a follower reports neither

	backlog
	running map[jobKey]storage.Job
	started map[jobKey]time.Time // of those running
	outages map[string]int       // by space, the calls in a row that found the model unavailable
	failing map[string]bool      // the spaces with such a call since the last that succeeded

	mu          sync.Mutex
	suspensions map[scope]suspension
	awaited     map[string]int // spaces that callers of Wait are waiting for
	changed     chan struct{}  // closed, and replaced, whenever a job ends
}

// Run works on the queue. Unless it follows, it returns when nothing is left
// that it could do, and fails if any job is parked or the model cannot be used.
// When ctx ends, it hands its jobs back first.
func (r *Runner) Run(ctx context.Context, opts Options) (Report, error) {
	return r.newRun(opts).do(ctx, true)
}

func (r *Runner) newRun(opts Options) *run {
	opts.Parallel = cmp.Or(max(opts.Parallel, 0), defaultParallel)
	return &run{
		Runner: r, opts: opts, woken: make(chan struct{}, 1), results: make(chan result),
		running: map[jobKey]storage.Job{}, started: map[jobKey]time.Time{}, suspensions: map[scope]suspension{},
		outages: map[string]int{}, failing: map[string]bool{}, awaited: map[string]int{}, changed: make(chan struct{}),
	}
}

// do is Run, with or without a first review of the spaces.
func (x *run) do(ctx context.Context, review bool) (Report, error) {
	x.runs.Store(x, nil)
	defer x.announce()
	defer x.runs.Delete(x)

	work, stop := context.WithCancel(ctx)
	var reviews sync.WaitGroup
	var err error
	if x.opts.Follow {
		reviews.Go(func() { x.keepReviewing(work) })
	} else if review {
		err = x.persist(work, func() error { return x.review(work) })
	}
	if err == nil {
		err = x.loop(work)
	}
	stop()
	for len(x.running) > 0 {
		x.collect(<-x.results)
	}
	reviews.Wait()
	return x.conclude(ctx, err)
}

func (x *run) loop(ctx context.Context) error {
	x.cutoff = x.cfg.Now()
	timer := time.NewTimer(0)
	defer timer.Stop()
	for rescan, rounds := true, 0; ctx.Err() == nil; {
		if rescan {
			began := time.Now()
			if err := x.persist(ctx, func() error { return x.scan(ctx) }); err != nil {
				if !x.opts.Follow || ctx.Err() != nil {
					return err
				}
				x.cfg.Logger.Error("cannot read the queue", "cause", err)
				_ = pause.For(ctx, x.cfg.Policy.Lease)
				continue
			}
			// However large the queue, scanning it takes a small share of the time.
			timer.Reset(max(x.pollEvery(), min(10*time.Since(began), 5*time.Second)))
			x.progress()
		}
		x.launch(ctx)
		if idle := len(x.running) == 0; idle && !rescan {
			rescan = true
			continue
		} else if idle && !x.opts.Follow && !x.unfinished {
			if rounds++; !x.late || rounds > lateRounds {
				return nil
			}
			x.cutoff = x.cfg.Now()
			continue
		}
		select {
		case res := <-x.results:
			if x.collect(res); res.fatal != nil && !x.opts.Follow {
				return res.fatal
			}
			rescan = res.ended && !slices.ContainsFunc(x.ready, func(job storage.Job) bool { return job.Kind == res.job.Kind })
		case <-x.woken:
			rescan = true
		case <-timer.C:
			rescan = true
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// pollEvery is how soon a run sees what other processes have done.
func (x *run) pollEvery() time.Duration {
	if x.opts.Follow {
		return min(time.Second, x.cfg.Policy.Lease/4)
	}
	return min(200*time.Millisecond, x.cfg.Policy.Lease/15)
}

// launch fills the free slots.
func (x *run) launch(ctx context.Context) {
	for model, slots := range map[bool]int{true: x.opts.Parallel, false: upkeepSlots} {
		for job, ok := x.next(model, slots); ok; job, ok = x.next(model, slots) {
			x.running[keyOf(job)], x.started[keyOf(job)] = job, time.Now()
			t := &task{run: x, job: job, space: x.cfg.Store.Space(job.Space)}
			go func() { x.results <- t.attempt(ctx) }()
		}
	}
}

// collect adds what a job has done to the report, and frees its slot if it has ended.
func (x *run) collect(res result) {
	x.report.add(res.done)
	if res.ended {
		delete(x.running, keyOf(res.job))
		delete(x.started, keyOf(res.job))
		x.react(res)
		x.announce()
	}
	x.progress()
}

func (x *run) progress() {
	if x.opts.Progress != nil {
		x.opts.Progress(x.report.snapshot())
	}
}

func (x *run) wake() {
	select {
	case x.woken <- struct{}{}:
	default:
	}
}

// conclude completes the report with what is left in the queue.
func (x *run) conclude(ctx context.Context, err error) (Report, error) {
	report := &x.report
	switch {
	case ctx.Err() != nil && x.opts.Follow:
		report.Stopped = stoppedCancelled
		return *report, nil
	case ctx.Err() != nil:
		report.Stopped = stoppedCancelled
		return *report, fmt.Errorf("stopped with work left for the next run: %w", ctx.Err())
	}
	var status Status
	if err == nil {
		err = x.persist(ctx, func() (err error) {
			status, err = x.queued(ctx, x.opts.Space)
			return err
		})
	}
	if err != nil {
		report.Stopped = stoppedStore
		return *report, err
	}
	report.Stopped = cmp.Or(x.stopped, stoppedDone)
	report.Pending, report.Failed = status.Windows-status.AwaitingModel, status.Failed
	report.Failures = slices.DeleteFunc(status.Failures, func(f Failure) bool { return !f.Parked })
	return *report, errors.Join(x.failure, report.parkedError())
}
