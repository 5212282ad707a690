package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/storage"
)

const (
	requestKind = "request"
	// requestLife is how long an idempotency key is honoured.
	requestLife = 7 * 24 * time.Hour
	// requestSweep is how many records each request looks at for expired ones.
	requestSweep = 8
)

// request is the outcome of an add that had an idempotency key. It holds
// hashes and counts only, so forgetting need not find it.
type request struct {
	id        graph.ID   // empty if there is no key
	Body      graph.ID   `json:"body"`
	Expires   time.Time  `json:"expires"`
	Stored    int        `json:"stored"`
	Edited    int        `json:"edited,omitempty"`
	Unchanged int        `json:"unchanged"`
	Forgotten int        `json:"forgotten"`
	Keys      []graph.ID `json:"keys,omitempty"` // of the messages that came without an id
}

func newRequest(o AddOptions, messages []storage.Message, now time.Time) request {
	if o.IdempotencyKey == "" || len(messages) == 0 {
		return request{}
	}
	var parts []string
	for _, m := range messages {
		parts = append(parts, m.Conversation, m.Message, m.Role, m.Speaker, m.Text, m.SaidAt.Format(time.RFC3339Nano), string(m.Metadata))
		if !m.ExpiresAt.IsZero() {
			parts = append(parts, m.ExpiresAt.Format(time.RFC3339Nano))
		}
	}
	return request{id: graph.NewID(requestKind, o.IdempotencyKey), Body: graph.NewID(parts...), Expires: now.Add(requestLife)}
}

func (q request) expiredBy(later request) bool {
	return !q.Expires.After(later.Expires.Add(-requestLife))
}

// replay returns the outcome of an earlier request with the same key.
func (q request) replay(ctx context.Context, r storage.Reader, messages []storage.Message) (Added, bool, error) {
	if q.id == "" {
		return Added{}, false, nil
	}
	earlier, found, err := readRecord[request](ctx, r, requestKind, q.id)
	if err != nil || !found || earlier.expiredBy(q) {
		return Added{}, false, err
	}
	if earlier.Body != q.Body {
		return Added{}, false, fmt.Errorf("%w: this idempotency key was used for other messages: send a new key with each new request", invalid.ErrConflict)
	}
	stored, err := messagesByKey(ctx, r, earlier.Keys)
	added := Added{Stored: earlier.Stored, Edited: earlier.Edited, Unchanged: earlier.Unchanged, Forgotten: earlier.Forgotten}
	for _, m := range messages {
		if m.Message == "" && len(earlier.Keys) > 0 {
			// The id of a message that has been forgotten since stays empty.
			m.Message, earlier.Keys = stored[earlier.Keys[0]].Message, earlier.Keys[1:]
		}
		added.IDs = append(added.IDs, m.Message)
	}
	return added, true, err
}

// remember stores the outcome, and deletes the expired among the records next
// to it. IDs are as good as random, so that keeps their share small.
func (q request) remember(ctx context.Context, tx storage.Tx, messages []storage.Message, added Added) error {
	if q.id == "" {
		return nil
	}
	q.Stored, q.Edited, q.Unchanged, q.Forgotten = added.Stored, added.Edited, added.Unchanged, added.Forgotten
	for i, m := range messages {
		if m.Message == "" {
			m.Message = added.IDs[i]
			q.Keys = append(q.Keys, m.Key())
		}
	}
	following, err := tx.ListRecords(ctx, requestKind, q.id, requestSweep)
	if err != nil {
		return err
	}
	var expired []graph.ID
	for _, record := range following {
		other, err := decodeRecord[request](record)
		if err != nil {
			return err
		}
		if other.expiredBy(q) {
			expired = append(expired, record.ID)
		}
	}
	if err := tx.DeleteRecords(ctx, requestKind, expired); err != nil {
		return err
	}
	return writeRecords(ctx, tx, requestKind, map[graph.ID]request{q.id: q})
}
