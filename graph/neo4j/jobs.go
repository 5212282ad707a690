package neo4j

import (
	"context"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

func decodeJob(r row) storage.Job {
	return storage.Job{
		Space: r.str("space"), ID: rowID(r), Kind: storage.JobKind(r.str("kind")),
		Messages: r.ids("messages"), Tokens: r.int("tokens"), Created: r.micros("rc_created"), Due: r.micros("rc_due"),
		Fence: r.str("fence"), Attempts: r.int("attempts"), Error: r.str("error"), Code: r.str("code"), Parked: r.bool("parked"),
	}
}

func (s *store) Jobs(ctx context.Context, q storage.JobQuery) ([]storage.Job, error) {
	query := "queue"
	if q.Space != "" {
		query += "_space"
	}
	if q.Kind != "" {
		query += "_kind"
	}
	rows, err := s.db.run(ctx, query, params{
		"space": spaceKey(q.Space), "kind": q.Kind, "parked": q.Parked, "limit": q.Limit,
	})
	return each(rows, decodeJob), err
}

func (s *store) JobStats(ctx context.Context, space string) ([]storage.JobStat, error) {
	if space != "" {
		space = spaceKey(space)
	}
	rows, err := s.db.run(ctx, "queue_stats", params{"space": space})
	return each(rows, func(r row) storage.JobStat {
		return storage.JobStat{
			Kind: storage.JobKind(r.str("kind")), Parked: r.bool("parked"),
			Jobs: r.int("jobs"), Tokens: r.int("tokens"), Oldest: r.micros("oldest"),
		}
	}), err
}

func (r reader) Jobs(ctx context.Context, ids []graph.ID) ([]storage.Job, error) {
	rows, err := r.get(ctx, "jobs_get", ids, params{})
	return each(rows, decodeJob), err
}

func (t *tx) PutJobs(ctx context.Context, jobs []storage.Job) error {
	if len(jobs) == 0 {
		return nil
	}
	t.create()
	return t.do(ctx, "jobs_put", params{"jobs": each(jobs, func(j storage.Job) any {
		return params{
			"space": t.name, "id": j.ID, "kind": j.Kind, "messages": optionalList(j.Messages), "tokens": j.Tokens,
			"rc_created": j.Created.UnixMicro(), "rc_due": j.Due.UnixMicro(),
			"fence": optional(j.Fence), "attempts": j.Attempts, "error": optional(j.Error), "code": optional(j.Code), "parked": j.Parked,
		}
	})})
}

func (t *tx) DeleteJobs(ctx context.Context, ids []graph.ID) error {
	_, err := t.about(ctx, "jobs_delete", ids, params{})
	return err
}
