package recollect

import (
	"context"

	"github.com/recollect/recollect/distill"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/storage"
)

// WorkOptions shape one call of [Memory.Work]. Package distill documents the fields.
type WorkOptions = distill.Options

// WorkReport says what a call of [Memory.Work] has done, and why it stopped.
type WorkReport = distill.Report

// WorkFailure is jobs of one kind and space that failed for one cause.
type WorkFailure = distill.Failure

func (m *Memory) newRunner() *distill.Runner {
	o := m.opts.Distill
	return distill.New(distill.Config{
		Store: m.store, Indexes: m.indexes, Ledger: m.ledger(), Embedder: m.embedder, Model: m.distillModel,
		Episodes: func(ctx context.Context, space storage.Space, finish func(storage.Tx) error) error {
			return (&Space{memory: m, store: space}).traces().Embed(ctx, finish)
		},
		Policy:   queue.Policy{Lease: o.Lease, Attempts: o.Attempts},
		Guidance: o.Guidance, NoLinks: o.NoLinks, NoEvolution: o.NoEvolution, Logger: m.log, Now: m.now,
	})
}

// wake tells this process's workers that work has been queued.
func (m *Memory) wake() { m.runner().Wake() }

// Work embeds, links and distils what is queued. Any number of calls, in any
// processes, may share a store: each job is committed once.
//
// Without Follow it returns when all pending work is finished, also that which
// other workers hold. It fails if a job is parked or the model cannot be used,
// and the report is valid even so. With no chat model, windows stay queued,
// which is no failure. When ctx ends, jobs in hand go back to the queue.
func (m *Memory) Work(ctx context.Context, opts WorkOptions) (WorkReport, error) {
	if err := m.checkScope(opts.Space); err != nil {
		return WorkReport{}, err
	}
	return m.runner().Run(ctx, opts)
}

// checkScope accepts the name of a space, or none for all.
func (m *Memory) checkScope(space string) (err error) {
	if space != "" {
		_, err = m.Space(space)
	}
	return err
}

// The values of Distillation.State.
const (
	DistillationDone    = distill.Done
	DistillationPending = distill.Pending
	DistillationFailed  = distill.Failed
)

// Distillation is how far the background work on a space has come.
type Distillation = distill.Distillation

// Wait returns once the work that the space has queued has ended, or with the
// state pending when ctx has. If [Memory.Work] is following the space, it is
// hurried and goes on afterwards; otherwise Wait does the work itself.
func (s *Space) Wait(ctx context.Context) (Distillation, error) {
	return s.memory.runner().Wait(ctx, s.Name())
}

// Distillation returns the state of the space's work, without waiting.
func (s *Space) Distillation(ctx context.Context) (Distillation, error) {
	return s.memory.runner().State(ctx, s.Name())
}
