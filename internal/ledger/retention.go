package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

// MaxRetentionDays bounds a retention period.
const MaxRetentionDays = 36500

// Retention is how long a space keeps messages and episodes after storing them.
// It does not go by the time of saying, which any writer can change.
type Retention struct {
	Days int `json:"days"` // 0 for ever
	// No episode was stored before EpisodesFrom, and no message before MessagesFrom.
	EpisodesFrom time.Time `json:"episodes_from,omitzero"`
	MessagesFrom time.Time `json:"messages_from,omitzero"`
}

// SetRetention sets the retention period of a space, and forgets what is past it.
func (l Ledger) SetRetention(ctx context.Context, sp storage.Space, days int) error {
	err := l.change(ctx, sp, func(tx storage.Tx, state *State) (bool, error) {
		if state.Retention.Days == days {
			return false, nil
		}
		state.Retention = Retention{Days: days}
		return true, l.SetTimer(ctx, tx, *state)
	})
	if err == nil {
		_, err = l.Expire(ctx, sp)
	}
	return err
}

func (r Retention) end(stored time.Time) time.Time { return stored.AddDate(0, 0, r.Days) }

// next returns the earliest times at which a message and an episode can be past the period.
func (r Retention) next() []time.Time {
	if r.Days == 0 {
		return nil
	}
	return []time.Time{r.end(r.MessagesFrom), r.end(r.EpisodesFrom)}
}

// oldMessages returns the keys of a page of the messages that are past the
// period. They are the first by ordinal.
func (r *Retention) oldMessages(ctx context.Context, tx storage.Tx, now time.Time) ([]graph.ID, error) {
	if r.Days == 0 || r.end(r.MessagesFrom).After(now) {
		return nil, nil
	}
	messages, err := tx.ListMessages(ctx, 0, page)
	if kept := slices.IndexFunc(messages, func(m storage.Message) bool { return r.end(m.StoredAt).After(now) }); kept >= 0 {
		r.MessagesFrom, messages = messages[kept].StoredAt, messages[:kept]
	} else if len(messages) == 0 {
		r.MessagesFrom = now
	}
	return keysOf(messages), err
}

// forgetOldEpisodes forgets a page of the episodes that are past the period, and
// reports whether there were any.
func (r *Retention) forgetOldEpisodes(ctx context.Context, tx storage.Tx, now time.Time) (bool, error) {
	if r.Days == 0 || r.end(r.EpisodesFrom).After(now) {
		return false, nil
	}
	var old []graph.ID
	from := now
	err := EachEpisodePage(ctx, tx, func(episodes []storage.Episode) error {
		for _, e := range episodes {
			if !r.end(e.StoredAt).After(now) {
				old = append(old, e.Key)
			} else if e.StoredAt.Before(from) {
				from = e.StoredAt
			}
		}
		return StopIf(len(old) >= page)
	})
	if err != nil {
		return false, err
	}
	if len(old) < page {
		r.EpisodesFrom = from
	}
	return len(old) > 0, forgetEpisodes(ctx, tx, old)
}
