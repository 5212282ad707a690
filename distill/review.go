package distill

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/model/llm"
	"github.com/recollect/recollect/internal/pause"
	"github.com/recollect/recollect/internal/storage"
)

// review queues the work that no pending job names: vectors after a change of
// embedder, and jobs that were parked through no fault of their own.
func (x *run) review(ctx context.Context) error {
	_, err := x.requeueParked(ctx, x.opts.Space, func(job storage.Job) bool {
		return transient(job) && slices.Contains(x.kinds(), job.Kind)
	})
	if err != nil || x.cfg.Embedder == nil {
		return err
	}
	return x.eachSpace(ctx, x.opts.Space, func(sp storage.Space, state ledger.State) error {
		if state.Embedder == x.vectorModel() {
			return nil
		}
		return sp.Update(ctx, func(tx storage.Tx) error {
			if live, err := ledger.Live(ctx, tx); err != nil || !live {
				return err
			}
			episodes, err := tx.ListEpisodes(ctx, "", 1)
			if err == nil && len(episodes) > 0 {
				err = queue.Ensure(ctx, tx, storage.EpisodeJob, x.cfg.Now())
			}
			if err != nil {
				return err
			}
			return queue.Ensure(ctx, tx, storage.IndexJob, x.cfg.Now())
		})
	})
}

// transient reports whether a job failed through no fault of its own.
func transient(job storage.Job) bool {
	return job.Kind != storage.WindowJob || job.Code == llm.Code(llm.ErrUnavailable)
}

func (x *run) keepReviewing(ctx context.Context) {
	for ended := ctx.Err(); ended == nil; ended = pause.For(ctx, reviewEvery) {
		if err := x.persist(ctx, func() error { return x.review(ctx) }); err != nil && ctx.Err() == nil {
			x.cfg.Logger.Error("cannot review the spaces", "cause", err)
		}
		x.wake()
	}
}

// eachSpace visits one space, or all if name is empty.
func (r *Runner) eachSpace(ctx context.Context, name string, visit func(storage.Space, ledger.State) error) error {
	const page = 500
	for after := ""; ; {
		heads := []storage.Head{{Name: name}}
		if name == "" {
			var err error
			if heads, err = r.cfg.Store.Spaces(ctx, "", after, page); err != nil {
				return err
			}
		}
		for _, head := range heads {
			sp := r.cfg.Store.Space(head.Name)
			state, err := ledger.ReadState(ctx, sp)
			if err == nil {
				err = visit(sp, state)
			}
			if err != nil {
				return err
			}
			after = head.Name
		}
		if len(heads) < page {
			return nil
		}
	}
}

// Rebuild queues the messages of a space, or of all if it is empty, to be distilled again.
func (r *Runner) Rebuild(ctx context.Context, space string) error {
	defer r.Wake()
	return r.eachSpace(ctx, space, func(sp storage.Space, _ ledger.State) error { return r.cfg.Ledger.Rebuild(ctx, sp) })
}

// Retry queues the parked jobs of a space, or of all if it is empty, with a new
// set of attempts, and returns how many they were. Followers also resume the
// work that they had suspended.
func (r *Runner) Retry(ctx context.Context, space string) (int, error) {
	n, err := r.requeueParked(ctx, space, func(storage.Job) bool { return true })
	for key := range r.runs.Range {
		if x := key.(*run); x.opts.Follow {
			x.mu.Lock()
			clear(x.suspensions)
			x.mu.Unlock()
		}
	}
	r.Wake()
	return n, err
}

func (r *Runner) requeueParked(ctx context.Context, space string, wanted func(storage.Job) bool) (total int, err error) {
	jobs, err := r.cfg.Store.Jobs(ctx, storage.JobQuery{Space: space, Parked: true, Limit: math.MaxInt32})
	bySpace := map[string][]graph.ID{}
	for _, job := range jobs {
		if wanted(job) {
			bySpace[job.Space] = append(bySpace[job.Space], job.ID)
			total++
		}
	}
	for name, ids := range bySpace {
		err = cmp.Or(err, r.cfg.Store.Space(name).Update(ctx, func(tx storage.Tx) error { return queue.Retry(ctx, tx, ids, time.Now()) }))
	}
	return total, err
}
