package distill

import (
	"context"
	"slices"
	"time"

	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/storage"
)

// A status reads causeSample jobs of each kind, and lists mostCauses of their failures.
const causeSample, mostCauses = 500, 20

// Status is the queued work of a space, or of all.
type Status struct {
	Pending int `json:"pending" doc:"Jobs that a run with these settings would take on."`
	// Windows counts the queued windows, whether pending or awaiting a model.
	Windows       int        `json:"windows"`
	AwaitingModel int        `json:"awaiting_model" doc:"Windows that wait for a chat model to be configured."`
	Failed        int        `json:"failed" doc:"Jobs that are parked until a retry."`
	Oldest        *time.Time `json:"oldest" doc:"When the oldest pending job was queued."`
	Failures      []Failure  `json:"failures,omitempty"` // the parked first
	// Estimated is what the queued windows will cost, and Spent what distilling has cost so far.
	Estimated Cost `json:"estimated"`
	Spent     Cost `json:"spent"`
}

// Status reports on a space, or on all if it is empty.
func (r *Runner) Status(ctx context.Context, space string) (Status, error) {
	status, err := r.queued(ctx, space)
	if err != nil {
		return status, err
	}
	err = r.eachSpace(ctx, space, func(_ storage.Space, state ledger.State) error {
		status.Spent = status.Spent.plus(Cost(state.Usage))
		return nil
	})
	return status, err
}

// Estimate returns what the queued windows of a space, or of all, will cost.
func (r *Runner) Estimate(ctx context.Context, space string) (Cost, error) {
	stats, err := r.cfg.Store.JobStats(ctx, space)
	return r.sum(stats).Estimated, err
}

// queued is Status without Spent, at a cost that does not grow with the spaces.
func (r *Runner) queued(ctx context.Context, space string) (Status, error) {
	stats, err := r.cfg.Store.JobStats(ctx, space)
	if err != nil {
		return Status{}, err
	}
	status := r.sum(stats)
	for _, parked := range []bool{true, false} {
		for _, stat := range stats {
			if stat.Parked != parked {
				continue
			}
			jobs, err := r.cfg.Store.Jobs(ctx, storage.JobQuery{Space: space, Kind: stat.Kind, Parked: parked, Limit: causeSample})
			if err != nil {
				return Status{}, err
			}
			for _, job := range jobs {
				status.addFailure(job)
			}
		}
	}
	return status, nil
}

func (r *Runner) sum(stats []storage.JobStat) (status Status) {
	for _, stat := range stats {
		if stat.Kind == storage.ExpiryTimer {
			continue
		}
		if stat.Parked {
			status.Failed += stat.Jobs
			continue
		}
		if stat.Kind == storage.WindowJob {
			status.Windows, status.Estimated = stat.Jobs, r.Cost(stat.Jobs, stat.Tokens)
		}
		if !slices.Contains(r.kinds(), stat.Kind) {
			status.AwaitingModel = status.Windows
			continue
		}
		status.Pending += stat.Jobs
		if status.Oldest == nil || stat.Oldest.Before(*status.Oldest) {
			status.Oldest = &stat.Oldest
		}
	}
	return status
}

// addFailure counts a job under the cause of its last failure, if it has one.
func (s *Status) addFailure(job storage.Job) {
	if job.Error == "" {
		return
	}
	i := slices.IndexFunc(s.Failures, func(f Failure) bool {
		return f.Space == job.Space && f.Kind == string(job.Kind) && f.Cause == job.Error && f.Parked == job.Parked
	})
	if i >= 0 {
		s.Failures[i].Jobs++
	} else if len(s.Failures) < mostCauses {
		s.Failures = append(s.Failures, Failure{
			Space: job.Space, Kind: string(job.Kind), Cause: job.Error, Jobs: 1,
			Parked: job.Parked, Transient: transient(job),
		})
	}
}
