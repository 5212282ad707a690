package recollect

import (
	"context"

	"github.com/recollect/recollect/distill"
)

// WorkStatus is the queued work of a space, or of all: what is pending, what
// has failed and why, what has been spent and what the rest will cost.
type WorkStatus = distill.Status

// Cost is model calls and their tokens.
type Cost = distill.Cost

// Status reports on the work of a space, or of all if space is empty.
func (m *Memory) Status(ctx context.Context, space string) (WorkStatus, error) {
	if err := m.checkScope(space); err != nil {
		return WorkStatus{}, err
	}
	return m.runner().Status(ctx, space)
}

// Estimate returns what distilling the queued messages of a space, or of all if
// space is empty, will cost. It needs no model.
func (m *Memory) Estimate(ctx context.Context, space string) (Cost, error) {
	if err := m.checkScope(space); err != nil {
		return Cost{}, err
	}
	return m.runner().Estimate(ctx, space)
}

// Retry queues the parked jobs of a space, or of all if space is empty, for the
// next [Memory.Work], and returns how many they were.
func (m *Memory) Retry(ctx context.Context, space string) (int, error) {
	if err := m.checkScope(space); err != nil {
		return 0, err
	}
	return m.runner().Retry(ctx, space)
}

// Rebuild queues all messages of a space, or of all if space is empty, to be
// distilled again by [Memory.Work], as after a change of model or guidance.
// Each note stays until its window has been done again, so recall works
// meanwhile. People's corrections are kept.
func (m *Memory) Rebuild(ctx context.Context, space string) error {
	if err := m.checkScope(space); err != nil {
		return err
	}
	return m.runner().Rebuild(ctx, space)
}
