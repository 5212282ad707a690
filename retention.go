package recollect

import (
	"context"

	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/ledger"
)

// Retention is how long a space keeps messages and episodes.
type Retention struct {
	Days int `json:"days" minimum:"0" doc:"Counted from when each was stored; 0 is for ever."`
}

// Retention returns the retention period of the space.
func (s *Space) Retention(ctx context.Context) (Retention, error) {
	state, err := whileLive(ctx, s, func() (ledger.State, error) { return ledger.ReadState(ctx, s.store) })
	return Retention{Days: state.Retention.Days}, err
}

// SetRetention sets the retention period of the space. What is older is
// forgotten before it returns, and the rest as it comes of age.
func (s *Space) SetRetention(ctx context.Context, r Retention) error {
	if r.Days < 0 || r.Days > ledger.MaxRetentionDays {
		return invalid.Field("days", "must be from 1 to %d, or 0 for ever", ledger.MaxRetentionDays)
	}
	defer s.memory.wake()
	return s.memory.ledger().SetRetention(ctx, s.store, r.Days)
}
