package graphtest

import (
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/storage"
)

func testJobs(f *fixture) {
	whole, bare := f.dataset("fence", "cause", noon).job, f.job(2, storage.IndexJob)
	misplaced := bare
	misplaced.Space = unique() // the store sets it
	f.put(whole, misplaced)
	got(f.space.Jobs(f.ctx, ids(2, 9, 1, 2))).is(f, bare, whole)
	got(f.store.Jobs(f.ctx, storage.JobQuery{Space: misplaced.Space, Limit: noLimit})).is(f)

	replaced := f.job(1, storage.WindowJob)
	f.put(replaced)
	f.apply(storage.Tx.DeleteJobs, id(2), id(9))
	got(f.space.Jobs(f.ctx, ids(1, 2))).is(f, replaced)
	got(f.store.Jobs(f.ctx, storage.JobQuery{Space: replaced.Space, Limit: noLimit})).is(f, replaced)
	got(f.store.Jobs(f.ctx, storage.JobQuery{Space: replaced.Space, Parked: true, Limit: noLimit})).is(f)
}

func testJobQueue(f *fixture) {
	a, b := f.in(f.space.Name()+"a"), f.in(f.space.Name()+"b")
	kind, otherKind := storage.JobKind(unique()), storage.JobKind(unique())
	job := func(f *fixture, n int, kind storage.JobKind, after time.Duration) storage.Job {
		j := f.job(n, kind)
		j.Due = someday.Add(after)
		return j
	}
	first, other, parked := job(b, 9, kind, 0), job(a, 5, otherKind, time.Microsecond), job(a, 6, kind, 0)
	tied := []storage.Job{job(a, 2, kind, time.Hour), job(a, 3, kind, time.Hour), job(b, 1, kind, time.Hour)}
	last := job(a, 1, kind, 2*time.Hour)
	last.Due = last.Due.In(time.FixedZone("", -8*3600)) // earlier on the clock, yet later
	parked.Parked = true
	b.put(tied[2], first)
	a.put(last, tied[1], tied[0], other, parked)
	last.Due = last.Due.UTC()
	list := func(q storage.JobQuery) result[storage.Job] { return got(f.store.Jobs(f.ctx, q)) }

	list(storage.JobQuery{Kind: kind, Limit: noLimit}).is(f, first, tied[0], tied[1], tied[2], last)
	list(storage.JobQuery{Kind: kind, Limit: 2}).is(f, first, tied[0])
	list(storage.JobQuery{Kind: kind, Parked: true, Limit: noLimit}).is(f, parked)
	list(storage.JobQuery{Space: other.Space, Limit: noLimit}).is(f, other, tied[0], tied[1], last)
	list(storage.JobQuery{Space: other.Space, Kind: kind, Limit: 2}).is(f, tied[0], tied[1])
	list(storage.JobQuery{Space: first.Space, Parked: true, Limit: noLimit}).is(f)

	everyones := list(storage.JobQuery{Limit: 100 * noLimit}).must(f)
	ours := slices.DeleteFunc(everyones, func(j storage.Job) bool { return j.Kind != kind && j.Kind != otherKind })
	got(ours, nil).is(f, first, other, tied[0], tied[1], tied[2], last)
}

func testJobStats(f *fixture) {
	kind := storage.JobKind(unique())
	job := func(n int, kind storage.JobKind, tokens int, age time.Duration, parked bool) storage.Job {
		j := f.job(n, kind)
		j.Tokens, j.Created, j.Parked = tokens, noon.Add(-age), parked
		return j
	}
	stat := func(kind storage.JobKind, parked bool, jobs, tokens int, age time.Duration) storage.JobStat {
		return storage.JobStat{Kind: kind, Parked: parked, Jobs: jobs, Tokens: tokens, Oldest: noon.Add(-age).UTC()}
	}
	f.put(job(1, kind+"b", 5, 0, true), job(2, kind+"a", 7, time.Minute, true),
		job(3, kind+"a", 10, time.Second, false), job(4, kind+"a", 20, time.Hour, false))
	f.in(unique()).put(job(1, kind+"a", 100, 2*time.Hour, false))

	want := []storage.JobStat{
		stat(kind+"a", false, 2, 30, time.Hour), stat(kind+"a", true, 1, 7, time.Minute), stat(kind+"b", true, 1, 5, 0),
	}
	own := got(f.store.JobStats(f.ctx, f.space.Name()))
	own.is(f, want...)
	require.Equal(f, time.UTC, own.items[0].Oldest.Location())

	want[0] = stat(kind+"a", false, 3, 130, 2*time.Hour)
	everyones := got(f.store.JobStats(f.ctx, "")).must(f)
	ours := slices.DeleteFunc(everyones, func(s storage.JobStat) bool { return s.Kind != kind+"a" && s.Kind != kind+"b" })
	got(ours, nil).is(f, want...)
}
