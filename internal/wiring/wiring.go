// Package wiring holds what passes between package recollect and its three
// pipelines. They are public for the sake of their queries and results; with
// these types internal, no other program can set one up, and what they work
// with can change in any release.
package wiring

import (
	"context"
	"log/slog"
	"time"

	"github.com/recollect/recollect/internal/embedding"
	"github.com/recollect/recollect/internal/index"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/llm"
	"github.com/recollect/recollect/internal/queue"
	"github.com/recollect/recollect/internal/stepindex"
	"github.com/recollect/recollect/internal/storage"
)

// Recall is what a reconstruction works with.
type Recall struct {
	Space    storage.Space
	Indexes  *index.Cache
	Embedder embedding.Embedder // nil for none
	Model    llm.Model          // needed in deep mode
}

// Distill is what the job runner works with.
type Distill struct {
	Store    storage.Store
	Indexes  *index.Cache
	Ledger   ledger.Ledger
	Embedder embedding.Embedder // nil for none
	Model    llm.Model          // nil for none: windows then stay queued
	// Episodes embeds a space's new steps. It calls finish in a transaction
	// that sees none left.
	Episodes func(ctx context.Context, space storage.Space, finish func(storage.Tx) error) error

	Policy               queue.Policy
	Guidance             string
	NoLinks, NoEvolution bool
	Logger               *slog.Logger
	Now                  func() time.Time // stamps what is stored; leases go by the system clock
}

// WorkState is how far the work on a space has come.
type WorkState struct {
	Pending bool
	Failure string // if it is not pending, why it is not done either
}

// Traces is what trace memory works with.
type Traces struct {
	Space    storage.Space
	Indexes  *stepindex.Cache
	Embedder embedding.Embedder // nil for none
	// Update runs a transaction that brings new data to a space, after any
	// erasure that would take the data along.
	Update func(context.Context, storage.Space, func(storage.Tx) error) error
	Now    func() time.Time

	TextBytes     int // the limit on a task, state, action or observation
	MetadataBytes int
	MetadataDepth int
	IndexBytes    int64
}

// Recorded says what became of some episodes.
type Recorded struct {
	Stored    int // new or changed
	Unchanged int
	Forgotten int      // passed over, since they were forgotten
	IDs       []string // of all, in order
}

// RecordOptions say how episodes are recorded.
type RecordOptions struct {
	// FromFile leaves a missing time unknown, where it would be that of arrival.
	FromFile bool
	// KeepForgotten passes over forgotten episodes, where their tombstones would be lifted.
	KeepForgotten bool
}
