package distill

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/storage"
)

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

// backlog is what a run saw when it last scanned the queue.
type backlog struct {
	ready      []storage.Job  // those that could start, oldest first
	unfinished bool           // jobs remain that the run must see to their end
	cutoff     time.Time      // windows opened after it are late: not flushed, not waited for
	late       bool           // there are such windows
	cursor     string         // the last space that was listed in turn
	served     map[string]int // the value of starts when each space last had a job started
	starts     int
	counted    time.Time // when Report.Pending was last read from the store
}

// kinds returns the kinds of job that this process can do.
func (r *Runner) kinds() []storage.JobKind {
	kinds := []storage.JobKind{storage.EraseJob, storage.ExpireJob, storage.PassageJob, storage.IndexJob, storage.EpisodeJob}
	if r.cfg.Model != nil {
		kinds = append(kinds, storage.WindowJob, storage.ReconcileJob)
	}
	return kinds
}

// scan renews the backlog from the store.
func (x *run) scan(ctx context.Context) error {
	if err := x.queueExpiries(ctx); err != nil {
		return err
	}
	now, awaited, served := time.Now(), x.awaitedSpaces(), map[string]int{}
	x.ready, x.unfinished, x.late = nil, false, false
	windows := map[string][]storage.Job{} // by space, but for those that gather messages
	for _, kind := range x.kinds() {
		if x.suspended(kind, "") != nil && len(awaited) == 0 {
			continue
		}
		jobs, err := x.list(ctx, kind, awaited, now)
		if err != nil {
			return err
		}
		for _, job := range jobs {
			if x.suspended(kind, job.Space) != nil {
				// Its space's backlog may hide that of spaces whose turn to be listed is to come.
				x.unfinished = x.unfinished || kind == storage.WindowJob && x.cursor != ""
				continue
			}
			served[job.Space] = x.served[job.Space]
			late := kind == storage.WindowJob && !x.opts.Follow && job.Created.After(x.cutoff)
			x.unfinished, x.late = x.unfinished || !late, x.late || late
			flush := kind != storage.WindowJob || !x.opts.Follow && !late || slices.Contains(awaited, job.Space)
			_, running := x.running[keyOf(job)]
			ready := !running && queue.Ready(job, now, flush)
			if kind == storage.WindowJob && (ready || running || !queue.Fresh(job)) {
				windows[job.Space] = append(windows[job.Space], job)
			}
			if ready && (kind != storage.ReconcileJob || len(windows[job.Space]) == 0) {
				x.ready = append(x.ready, job)
			}
		}
	}
	x.served = served
	for space, jobs := range windows {
		if err := x.seed(ctx, space, jobs, now); err != nil {
			return err
		}
	}
	if x.opts.Progress == nil || x.cfg.Model == nil || now.Sub(x.counted) < 2*time.Second {
		return nil
	}
	stats, err := x.cfg.Store.JobStats(ctx, x.opts.Space) // for a progress bar
	x.counted, x.report.Pending = now, x.sum(stats).Windows
	return err
}

// seed lets only the window with the oldest messages start in a space that has
// had none committed, so that the others see its tags, facts and names.
func (x *run) seed(ctx context.Context, name string, windows []storage.Job, now time.Time) error {
	space := x.cfg.Store.Space(name)
	if len(windows) < 2 {
		return nil
	}
	if seeded, err := queue.Seeded(ctx, space); err != nil || seeded {
		return err
	}
	inSpace := func(job storage.Job) bool { return job.Space == name && job.Kind == storage.WindowJob }
	begun := slices.ContainsFunc(slices.Collect(maps.Values(x.running)), inSpace) ||
		slices.ContainsFunc(windows, func(job storage.Job) bool { return job.Fence != "" && job.Due.After(now) })
	var firsts []graph.ID
	for _, job := range x.ready {
		if inSpace(job) && !begun {
			firsts = append(firsts, job.Messages[0])
		}
	}
	first, err := earliest(ctx, space, firsts)
	x.ready = slices.DeleteFunc(x.ready, func(job storage.Job) bool { return inSpace(job) && job.Messages[0] != first })
	return err
}

// earliest returns which of the keys belongs to the message that was said first, or
// the first key if all are gone. It reads a few at a time, since each may be large.
func earliest(ctx context.Context, r storage.Reader, keys []graph.ID) (graph.ID, error) {
	var oldest []storage.Message
	for few := range slices.Chunk(keys, 4) {
		messages, err := r.Messages(ctx, few)
		if err != nil {
			return "", err
		}
		oldest = append(oldest, messages...)
		slices.SortStableFunc(oldest, func(a, b storage.Message) int { return a.SaidAt.Compare(b.SaidAt) })
		oldest = oldest[:min(len(oldest), 1)]
	}
	if len(oldest) == 0 {
		return cmp.Or(keys...), nil
	}
	return oldest[0].Key(), nil
}

// list returns the head of the queue, the jobs of the awaited spaces, and,
// where the queue is long, those of some spaces in turn, which one space's
// backlog could otherwise hide for hours. A job may be listed twice.
func (x *run) list(ctx context.Context, kind storage.JobKind, awaited []string, now time.Time) ([]storage.Job, error) {
	q := storage.JobQuery{Space: x.opts.Space, Kind: kind, Limit: jobPage}
	jobs, err := x.cfg.Store.Jobs(ctx, q)
	after := x.cursor
	if kind == storage.WindowJob {
		x.cursor = ""
	}
	if err != nil || x.opts.Space != "" || len(jobs) < jobPage {
		return jobs, err
	}
	spaces := slices.Clone(awaited)
	if kind == storage.WindowJob && !jobs[jobPage-1].Due.After(now) {
		heads, err := x.cfg.Store.Spaces(ctx, "", after, spacePage)
		if err != nil {
			return nil, err
		}
		for _, head := range heads {
			spaces = append(spaces, head.Name)
		}
		if len(heads) == spacePage {
			x.cursor = heads[spacePage-1].Name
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

// next takes the job to start next among those that use the model, or those
// that do not, if it may start. It is the oldest job of the space with the
// fewest running, then of one that a caller waits for, then of the one served
// longest ago.
func (x *run) next(model bool, slots int) (best storage.Job, ok bool) {
	running, awaited, free := map[string]int{}, x.awaitedSpaces(), slots
	stuck := time.Duration(math.MaxInt64) // how long the latest job has been running
	for key, job := range x.running {
		if queue.UsesModel(job.Kind) == model {
			running[job.Space]++
			free, stuck = free-1, min(stuck, time.Since(x.started[key]))
		}
	}
	rank := func(job storage.Job) []int {
		if slices.Contains(awaited, job.Space) {
			return []int{running[job.Space], 0, x.served[job.Space]}
		}
		return []int{running[job.Space], 1, x.served[job.Space]}
	}
	x.ready = slices.DeleteFunc(x.ready, func(job storage.Job) bool { return x.suspended(job.Kind, job.Space) != nil })
	for _, job := range x.ready {
		if queue.UsesModel(job.Kind) == model && (!ok || slices.Compare(rank(job), rank(best)) < 0) {
			best, ok = job, true
		}
	}
	// Calls may hang, so a server keeps room for a space that has no job running: the
	// last slot at the model, and an extra one once all that run have done so for a while.
	switch {
	case !x.opts.Follow || x.opts.Space != "":
	case running[best.Space] > 0 && model:
		free--
	case running[best.Space] == 0 && (stuck > x.cfg.Policy.Lease || stuck > 2*x.pollEvery() && slices.Contains(awaited, best.Space)):
		free += extraSlots
	}
	if !ok || free <= 0 || model && !x.affords(best) {
		return best, false
	}
	x.ready = slices.DeleteFunc(x.ready, func(job storage.Job) bool { return keyOf(job) == keyOf(best) })
	x.starts++
	x.served[best.Space] = x.starts
	return best, true
}
