package sqlite

import (
	"context"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

const (
	jobColumns = `SELECT space, id, kind, parked, due, created, tokens, attempts, fence, error, messages, code FROM jobs `
	jobQueue   = ` parked = ? ORDER BY due, space, id LIMIT ?+0`
	jobSums    = `SELECT kind, parked, count(*), sum(tokens), min(created) FROM jobs `
)

var (
	selectJob = prepared(jobColumns + `WHERE space = ? AND id = ?`)

	selectJobs             = prepared(jobColumns + `WHERE` + jobQueue)
	selectJobsOfKind       = prepared(jobColumns + `WHERE kind = ? AND` + jobQueue)
	selectSpaceJobs        = prepared(jobColumns + `WHERE space = ? AND` + jobQueue)
	selectSpaceJobsOfKind  = prepared(jobColumns + `WHERE space = ? AND kind = ? AND` + jobQueue)
	selectJobStats         = prepared(jobSums + `GROUP BY kind, parked ORDER BY kind, parked`)
	selectJobStatsForSpace = prepared(jobSums + `WHERE space = ? GROUP BY kind, parked ORDER BY kind, parked`)

	putJob = prepared(`INSERT OR REPLACE INTO jobs (space, id, kind, parked, due, created,
		tokens, attempts, fence, error, messages, code) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`)
	deleteJob = prepared(`DELETE FROM jobs WHERE space = ? AND id = ?`)
)

func (c *call) scanJob(r row) storage.Job {
	messages := c.unpack(r.bytes(10))
	return storage.Job{
		Space: r.text(0), ID: r.id(1), Kind: storage.JobKind(r.text(2)), Parked: r.bool(3),
		Due: r.utc(4), Created: r.utc(5), Tokens: r.int(6), Attempts: r.int(7),
		Fence: r.text(8), Error: r.text(9), Code: r.text(11), Messages: messages.ids(),
	}
}

func scanJobStat(r row) storage.JobStat {
	return storage.JobStat{
		Kind: storage.JobKind(r.text(0)), Parked: r.bool(1), Jobs: r.int(2), Tokens: r.int(3),
		Oldest: r.utc(4),
	}
}

func (s *store) Jobs(ctx context.Context, q storage.JobQuery) ([]storage.Job, error) {
	query, args := selectJobs, []any(nil)
	switch {
	case q.Space != "" && q.Kind != "":
		query, args = selectSpaceJobsOfKind, []any{q.Space, q.Kind}
	case q.Space != "":
		query, args = selectSpaceJobs, []any{q.Space}
	case q.Kind != "":
		query, args = selectJobsOfKind, []any{q.Kind}
	}
	return read(ctx, s.readers, "list jobs", func(c *call) []storage.Job {
		return collect(c, c.scanJob, query, append(args, q.Parked, q.Limit)...)
	})
}

func (s *store) JobStats(ctx context.Context, space string) ([]storage.JobStat, error) {
	return read(ctx, s.readers, "sum up jobs", func(c *call) []storage.JobStat {
		if space == "" {
			return collect(c, scanJobStat, selectJobStats)
		}
		return collect(c, scanJobStat, selectJobStatsForSpace, space)
	})
}

func (r reader) Jobs(ctx context.Context, ids []graph.ID) ([]storage.Job, error) {
	return read(ctx, r, "read jobs", func(c *call) []storage.Job {
		return lookUp(c, c.scanJob, selectJob, ids, r.name)
	})
}

func (t tx) PutJobs(ctx context.Context, jobs []storage.Job) error {
	return t.put(ctx, "put jobs", len(jobs), func(c *call) {
		for _, j := range jobs {
			var messages packer
			messages.ids(j.Messages)
			c.exec(putJob, t.name, j.ID, j.Kind, j.Parked, j.Due.UnixMicro(), j.Created.UnixMicro(),
				j.Tokens, j.Attempts, j.Fence, j.Error, messages, j.Code)
		}
	})
}

func (t tx) DeleteJobs(ctx context.Context, ids []graph.ID) error {
	return t.write(ctx, "delete jobs", func(c *call) {
		for _, id := range ids {
			c.exec(deleteJob, t.name, id)
		}
	})
}
