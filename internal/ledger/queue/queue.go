// Package queue is the durable work queue, written once over storage.Tx.
//
// Work is queued in the transaction that makes it necessary. A worker claims a
// job with a random fence and a short lease, renews the lease while it works,
// and deletes the job in the transaction that stores the result. That
// transaction checks the fence first, so a worker that was too slow commits
// nothing. A job that fails is tried again after a pause, and then parked.
//
// A space has any number of windows and reconciling jobs, and at most one job of
// each other kind.
package queue

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

// ErrLost means that a job is done, gone, or in another worker's hands.
var ErrLost = errors.New("the job's lease was lost")

const abandoned = "its worker stopped without finishing it"

// SingleID returns the ID of a space's one job of a kind other than WindowJob.
func SingleID(kind storage.JobKind) graph.ID { return graph.NewID("job", string(kind)) }

// UsesModel reports whether jobs of a kind call the chat model.
func UsesModel(kind storage.JobKind) bool {
	return kind == storage.WindowJob || kind == storage.ReconcileJob
}

// Ensure creates the space's one job of a kind, or leaves the one that exists.
// Its worker deletes it only in a transaction that sees nothing left to do, so
// work that arrives while it runs is not missed.
func Ensure(ctx context.Context, tx storage.Tx, kind storage.JobKind, now time.Time) error {
	id := SingleID(kind)
	jobs, err := tx.Jobs(ctx, []graph.ID{id})
	if err != nil || len(jobs) > 0 {
		return err
	}
	return tx.PutJobs(ctx, []storage.Job{{ID: id, Kind: kind, Created: now, Due: now}})
}

// Fresh reports whether a job is neither leased nor has failed. If such a job
// is not due yet, it is a window that gathers messages.
func Fresh(job storage.Job) bool {
	return job.Fence == "" && job.Attempts == 0 && job.Error == "" && !job.Parked
}

// Ready reports whether a job may be claimed. With flush, a window need not
// have finished gathering.
func Ready(job storage.Job, now time.Time, flush bool) bool {
	return !job.Parked && (!job.Due.After(now) || flush && Fresh(job))
}

// Policy says how long jobs are held and how often they are tried.
type Policy struct {
	Lease    time.Duration
	Attempts int
}

// Pause returns the time between a job's failed attempt and its next: a
// fifteenth of the lease at first, then twice as long each time, up to two leases.
func (p Policy) Pause(attempts int) time.Duration {
	return min(p.Lease/15<<min(max(attempts-1, 0), 5), 2*p.Lease)
}

// Claim leases a job, and reports whether it could. Taking over an expired
// lease costs the job an attempt, so that one that kills its workers is parked
// too: it then comes back with Parked set, unclaimed.
func (p Policy) Claim(ctx context.Context, tx storage.Tx, id graph.ID, now time.Time, flush bool) (storage.Job, bool, error) {
	jobs, err := tx.Jobs(ctx, []graph.ID{id})
	if err != nil || len(jobs) == 0 || !Ready(jobs[0], now, flush) {
		return storage.Job{}, false, err
	}
	job := jobs[0]
	if job.Fence != "" && UsesModel(job.Kind) {
		job = p.failed(job, "", abandoned, now)
	}
	if !job.Parked {
		job.Fence, job.Due = rand.Text(), now.Add(p.Lease)
	}
	return job, !job.Parked, tx.PutJobs(ctx, []storage.Job{job})
}

// Held returns a claimed job as it is now, or ErrLost. A lease that has run
// out still holds until another worker claims the job.
func Held(ctx context.Context, r storage.Reader, job storage.Job) (storage.Job, error) {
	jobs, err := r.Jobs(ctx, []graph.ID{job.ID})
	if err != nil {
		return storage.Job{}, err
	}
	if len(jobs) == 0 || jobs[0].Fence != job.Fence {
		return storage.Job{}, ErrLost
	}
	return jobs[0], nil
}

// Finish deletes a claimed job, or returns ErrLost.
func Finish(ctx context.Context, tx storage.Tx, job storage.Job) error {
	if _, err := Held(ctx, tx, job); err != nil {
		return err
	}
	return tx.DeleteJobs(ctx, []graph.ID{job.ID})
}

// Renew extends the lease of a claimed job.
func (p Policy) Renew(ctx context.Context, tx storage.Tx, job storage.Job, now time.Time) error {
	return change(ctx, tx, job, func(j *storage.Job) { j.Due = now.Add(p.Lease) })
}

// Place returns the due time at which a job keeps its place in line.
func Place(job storage.Job, now time.Time) time.Time {
	return slices.MinFunc([]time.Time{job.Created, now}, time.Time.Compare)
}

// Release hands a claimed job back at no cost to its attempts. The cause, if
// any, says what it waits for.
func Release(ctx context.Context, tx storage.Tx, job storage.Job, cause string, due time.Time) error {
	return change(ctx, tx, job, func(j *storage.Job) {
		j.Fence, j.Due = "", due
		if cause != "" || j.Attempts == 0 {
			j.Error = cause
		}
	})
}

// Fail counts a failed attempt of a claimed job, and reports whether that parked it.
func (p Policy) Fail(ctx context.Context, tx storage.Tx, job storage.Job, code, cause string, now time.Time) (parked bool, err error) {
	err = change(ctx, tx, job, func(j *storage.Job) {
		*j = p.failed(*j, code, cause, now)
		parked = j.Parked
	})
	return parked, err
}

func (p Policy) failed(job storage.Job, code, cause string, now time.Time) storage.Job {
	job.Attempts++
	job.Fence, job.Code, job.Error, job.Parked = "", code, cause, job.Attempts >= p.Attempts
	job.Due = now.Add(p.Pause(job.Attempts))
	return job
}

// Retry gives those of the jobs that are parked a new set of attempts, due now.
func Retry(ctx context.Context, tx storage.Tx, ids []graph.ID, now time.Time) error {
	jobs, err := tx.Jobs(ctx, ids)
	if err != nil {
		return err
	}
	var parked []storage.Job
	for _, job := range jobs {
		if job.Parked {
			parked = append(parked, unparked(job, now))
		}
	}
	return tx.PutJobs(ctx, parked)
}

func unparked(job storage.Job, due time.Time) storage.Job {
	job.Parked, job.Attempts, job.Error, job.Code, job.Due = false, 0, "", "", due
	return job
}

func change(ctx context.Context, tx storage.Tx, job storage.Job, edit func(*storage.Job)) error {
	job, err := Held(ctx, tx, job)
	if err != nil {
		return err
	}
	edit(&job)
	return tx.PutJobs(ctx, []storage.Job{job})
}
