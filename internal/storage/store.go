// Package storage holds what a store keeps, and the contracts that both stores
// meet. A store keeps and walks the graph; it ranks nothing and decides nothing.
// The package is internal so that the contracts can change in any release.
//
// Every time comes back from a store as the same instant, to the microsecond.
// A time of storing or expiry and a job's times come back in UTC, and all others with the
// offset that they had. The zero time means unknown.
// Every string comes back byte for byte, provided that it is valid UTF-8.
package storage

import (
	"context"
	"errors"

	"github.com/recollect/recollect/graph"
)

// Stores translate their drivers' errors into these, and wrap them with the
// operation and the cause. No error holds a password or stored text.
var (
	// ErrUnavailable means that the store cannot be reached, or stayed busy.
	// The same call may succeed later.
	ErrUnavailable = errors.New("store unavailable")
	// ErrNoMemory comes with ErrUnavailable if the store had no room for a transaction.
	ErrNoMemory = errors.New("the store has too little memory for the transaction")
	// ErrNewerStore means that a later version of Recollect wrote the store.
	ErrNewerStore = errors.New("store was written by a newer version of Recollect")
)

// Store is a database of spaces. It is safe for concurrent use, also by
// several processes. A read sees every write acknowledged before it began,
// whichever process made it.
type Store interface {
	// Space returns the handle of one space, without touching the database.
	Space(name string) Space
	// Spaces lists up to limit spaces whose names start with prefix and sort
	// after after, by name. Those being erased are included.
	Spaces(ctx context.Context, prefix, after string, limit int) ([]Head, error)

	// Jobs lists pending work, by due time and then by space and ID.
	Jobs(ctx context.Context, q JobQuery) ([]Job, error)
	// JobStats sums up the jobs of a space, or of all when space is empty, by
	// kind and then unparked first. Empty groups are left out.
	JobStats(ctx context.Context, space string) ([]JobStat, error)

	// Shared holds the records that belong to no space.
	Shared() SharedRecords

	// Scrub removes what deleted data has left in the store's files, as far
	// as the database allows.
	Scrub(ctx context.Context) error
	// Ping checks that the store answers and that its schema is this version's.
	Ping(ctx context.Context) error
	Close() error
}

// Head is the state of a space as a whole.
type Head struct {
	Name    string
	Epoch   string // random, and new each time the space comes to exist; empty if it does not
	Seq     int64  // the latest number in its change sequence
	Erasing bool   // it has been forgotten, and its data is being removed
}

// Space is the only way to a space's data, and reaches no other space's. Each
// read sees committed data only. Reading a space that does not exist finds
// nothing and creates nothing.
type Space interface {
	Reader
	// Name returns the name of the space.
	Name() string
	// Update runs fn in one transaction, alone among the writers of this space
	// in all processes, and returns once it is durable. If fn fails nothing is
	// written and its error is returned. fn may be run more than once, and must
	// not use the Space itself. The space comes to exist only if fn writes to
	// it something other than tombstones.
	Update(ctx context.Context, fn func(Tx) error) error
	// Snapshot runs fn on the space as it is at one moment. The writers of this
	// space may have to wait for it, and so may Scrub, but no other space's do.
	// fn may be run more than once, and must not use the Space itself.
	Snapshot(ctx context.Context, fn func(Reader) error) error
}

// Reader is all that can be asked of a space. Methods that take a list make
// one round trip, accept any length including none, pass over what does not
// exist, and answer a repeated item once. A limit is always positive.
type Reader interface {
	MessageReader
	ContentReader
	Walker
	EpisodeReader
	RecordReader

	// Head returns the state of the space.
	Head(ctx context.Context) (Head, error)
	// Jobs returns the jobs with these IDs, in the order asked.
	Jobs(ctx context.Context, ids []graph.ID) ([]Job, error)
	// Tombstoned returns those of keys that have a tombstone, in the order asked.
	Tombstoned(ctx context.Context, keys []graph.ID) ([]graph.ID, error)
	// Tombstones lists up to limit tombstones that sort after after, in order.
	Tombstones(ctx context.Context, after graph.ID, limit int) ([]graph.ID, error)
}

// Tx is a write transaction on one space. It reads its own writes, and is for
// one goroutine. Every Put replaces what has the same identity, and every
// Delete passes over what is absent, so that all writes can be repeated. No
// list given to a write holds the same identity twice.
type Tx interface {
	Reader
	MessageWriter
	ContentWriter
	EpisodeWriter
	RecordWriter

	PutJobs(ctx context.Context, jobs []Job) error
	DeleteJobs(ctx context.Context, ids []graph.ID) error

	// PutTombstones marks keys of messages or episodes as forgotten. Tombstones
	// outlive their space and hold no text, not even its name.
	PutTombstones(ctx context.Context, keys []graph.ID) error
	DeleteTombstones(ctx context.Context, keys []graph.ID) error

	// Touch advances the change sequence, for a change that is no content's.
	Touch(ctx context.Context) error
	// BeginErase sets Erasing in the head of a space that exists.
	BeginErase(ctx context.Context) error
	// Purge removes a batch of whatever the space holds, in about limit
	// deletions, tombstones excepted. Its EraseJob and its head go last, and
	// together: then done is true, and the space no longer exists.
	Purge(ctx context.Context, limit int) (done bool, err error)
}
