package distill

import (
	"context"
	"slices"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/storage"
)

// Jobs run in two lanes, each with its own slots.
const (
	windowLane = iota
	upkeepLane
	lanes
)

func laneOf(kind storage.JobKind) int {
	if kind == storage.WindowJob {
		return windowLane
	}
	return upkeepLane
}

const (
	// jobPage is how many jobs of a kind one look at the queue takes in.
	jobPage = 256
	// spacePage is how many spaces are asked in turn when that page is full.
	spacePage = 32
)

type jobKey struct {
	space string
	id    graph.ID
}

func keyOf(job storage.Job) jobKey { return jobKey{job.Space, job.ID} }

// backlog is a run's latest picture of the queue.
type backlog struct {
	ready   [lanes][]storage.Job
	open    map[storage.JobKind]bool // kinds of which jobs remain that the run must see to their end
	cutoff  time.Time                // windows opened after it are late: not flushed, not waited for
	late    bool
	latest  time.Time      // when the last of those was opened
	turn    string         // the last space that was asked in turn
	served  map[string]int // when each space last had a job started, by starts
	starts  int
	counted time.Time // when Report.Pending was last read from the store
}

// kinds returns the kinds of job that this process can do.
func (r *Runner) kinds() []storage.JobKind {
	kinds := []storage.JobKind{storage.EraseJob, storage.IndexJob, storage.EpisodeJob}
	if r.cfg.Model != nil {
		kinds = append(kinds, storage.WindowJob)
	}
	return kinds
}

// scan renews the picture.
func (x *run) scan(ctx context.Context) error {
	now, awaited := time.Now(), x.awaitedSpaces()
	x.ready, x.open, x.late = [lanes][]storage.Job{}, map[storage.JobKind]bool{}, false
	seen, served := map[jobKey]bool{}, map[string]int{}
	for _, kind := range x.kinds() {
		if x.held(kind) != nil {
			continue
		}
		jobs, err := x.list(ctx, kind, awaited, now)
		if err != nil {
			return err
		}
		for _, job := range jobs {
			served[job.Space] = x.served[job.Space]
			late := kind == storage.WindowJob && !x.opts.Follow && job.Created.After(x.cutoff)
			if !late {
				x.open[kind] = true
			} else if x.late = true; job.Created.After(x.latest) {
				x.latest = job.Created
			}
			flush := kind != storage.WindowJob || !x.opts.Follow && !late || slices.Contains(awaited, job.Space)
			if _, running := x.running[keyOf(job)]; !running && !seen[keyOf(job)] && queue.Ready(job, now, flush) {
				seen[keyOf(job)] = true
				x.ready[laneOf(kind)] = append(x.ready[laneOf(kind)], job)
			}
		}
	}
	x.served = served
	return x.count(ctx, now)
}

// list returns the head of the queue, the jobs of the awaited spaces, and,
// where the queue is long, those of some spaces in turn, which one space's
// backlog could otherwise hide for hours.
func (x *run) list(ctx context.Context, kind storage.JobKind, awaited []string, now time.Time) ([]storage.Job, error) {
	q := storage.JobQuery{Space: x.opts.Space, Kind: kind, Limit: jobPage}
	jobs, err := x.cfg.Store.Jobs(ctx, q)
	if err != nil || x.opts.Space != "" || len(jobs) < jobPage {
		return jobs, err
	}
	spaces := slices.Clone(awaited)
	if kind == storage.WindowJob && !jobs[jobPage-1].Due.After(now) {
		heads, err := x.cfg.Store.Spaces(ctx, "", x.turn, spacePage)
		if err != nil {
			return nil, err
		}
		for _, head := range heads {
			spaces, x.turn = append(spaces, head.Name), head.Name
		}
		if len(heads) < spacePage {
			x.turn = ""
		}
	}
	for _, q.Space = range spaces {
		q.Limit = 2 * x.opts.Parallel
		more, err := x.cfg.Store.Jobs(ctx, q)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, more...)
	}
	return jobs, nil
}

// count keeps Report.Pending true for a progress bar.
func (x *run) count(ctx context.Context, now time.Time) error {
	if x.opts.Progress == nil || x.cfg.Model == nil || now.Sub(x.counted) < 2*time.Second {
		return nil
	}
	stats, err := x.cfg.Store.JobStats(ctx, x.opts.Space)
	if err != nil {
		return err
	}
	x.counted, x.report.Pending = now, 0
	for _, stat := range stats {
		if stat.Kind == storage.WindowJob && !stat.Parked {
			x.report.Pending = stat.Jobs
		}
	}
	return nil
}

// unfinished reports whether jobs remain that will become ready: after a
// pause, or when another worker's lease ends.
func (x *run) unfinished() bool {
	for kind := range x.open {
		if x.held(kind) == nil {
			return true
		}
	}
	return false
}

func (x *run) busy(lane int) (n int) {
	for _, job := range x.running {
		if laneOf(job.Kind) == lane {
			n++
		}
	}
	return n
}

// next takes the job to start next: the oldest of the space with the fewest
// running, then of one that a caller waits for, then of the one served least
// lately. So spaces share the slots, and within a space later windows see as
// many notes of earlier ones as they can.
func (x *run) next(lane int) (storage.Job, bool) {
	x.ready[lane] = slices.DeleteFunc(x.ready[lane], func(job storage.Job) bool { return x.held(job.Kind) != nil })
	if len(x.ready[lane]) == 0 {
		return storage.Job{}, false
	}
	running, awaited := map[string]int{}, x.awaitedSpaces()
	for _, job := range x.running {
		if laneOf(job.Kind) == lane {
			running[job.Space]++
		}
	}
	rank := func(job storage.Job) []int {
		if slices.Contains(awaited, job.Space) {
			return []int{running[job.Space], 0, x.served[job.Space]}
		}
		return []int{running[job.Space], 1, x.served[job.Space]}
	}
	best := 0
	for i, job := range x.ready[lane] {
		if slices.Compare(rank(job), rank(x.ready[lane][best])) < 0 {
			best = i
		}
	}
	job := x.ready[lane][best]
	if lane == windowLane && !x.affords(job) {
		return storage.Job{}, false
	}
	x.ready[lane] = slices.Delete(x.ready[lane], best, best+1)
	x.starts++
	x.served[job.Space] = x.starts
	return job, true
}
