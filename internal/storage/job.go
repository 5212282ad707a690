package storage

import (
	"time"

	"github.com/recollect/recollect/graph"
)

// JobKind names a kind of background work.
type JobKind string

// The kinds of job.
const (
	WindowJob    JobKind = "window"    // distil messages with a model
	ReconcileJob JobKind = "reconcile" // have a model compare the notes of windows that ran at once
	PassageJob   JobKind = "passages"  // derive the passages of a part of a large batch
	IndexJob     JobKind = "index"     // embed and link a space's new contents
	EpisodeJob   JobKind = "episodes"  // embed a space's new steps
	EraseJob     JobKind = "erase"     // remove the data of a forgotten space
	ExpireJob    JobKind = "expire"    // forget what has expired, and scrub the store

	// ExpiryTimer is never claimed. Nothing in its space expires before it is due.
	ExpiryTimer JobKind = "timer"
)

// Job is pending work. It is written in the transaction that makes it
// necessary, claimed and renewed under the space's write lock, and deleted in
// the transaction that completes it.
type Job struct {
	Space    string // set by the store
	ID       graph.ID
	Kind     JobKind
	Messages []graph.ID // the keys of its messages, in order
	Tokens   int        // a window's estimated size
	Created  time.Time
	Due      time.Time // when it may be claimed: after gathering, a lease or a retry's pause
	Fence    string    // random, set by each claim; only its holder may commit
	Attempts int
	Error    string // why the last attempt failed
	Code     string // the kind of that failure if it was the model's, as llm.Code gives it
	Parked   bool   // it failed too often, and waits for a person
}

// JobQuery selects jobs.
type JobQuery struct {
	Space  string // empty for all spaces
	Kind   JobKind
	Parked bool // the parked jobs instead of the others
	Limit  int
}

// JobStat sums up the parked or the unparked jobs of one kind.
type JobStat struct {
	Kind   JobKind
	Parked bool
	Jobs   int
	Tokens int
	Oldest time.Time // the earliest Created
}
