package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/storage"
)

// Expiry has one rule: whoever enters a space first forgets what is due. The
// space's timer, a job that is due at its earliest expiry, tells in one read
// whether anything is, and tells the workers which spaces nobody has entered.

const expiryKind = "expiry"

// expiry is the record of a message that is to expire. It outlives a message that
// is forgotten or given another time, and is then passed over when it is due.
type expiry struct {
	Key   graph.ID  `json:"key"`
	At    time.Time `json:"at"`
	Bytes int       `json:"bytes"`
}

// id sorts as At does.
func (e expiry) id() graph.ID {
	return graph.ID(fmt.Sprintf("%016x%s", max(e.At.UnixMicro(), 0), e.Key))
}

func expires(m storage.Message) bool { return !m.ExpiresAt.IsZero() }

func expiresSooner(m, than storage.Message) bool {
	return expires(m) && (!expires(than) || m.ExpiresAt.Before(than.ExpiresAt))
}

// putMessages stores messages with their expiry records. The caller sets the timer.
func putMessages(ctx context.Context, tx storage.Tx, messages []storage.Message) error {
	records := map[graph.ID]expiry{}
	for _, m := range messages {
		if expires(m) {
			e := expiry{m.Key(), m.ExpiresAt, m.Size()}
			records[e.id()] = e
		}
	}
	if err := writeRecords(ctx, tx, expiryKind, records); err != nil {
		return err
	}
	return tx.PutMessages(ctx, messages)
}

// SetTimer makes a space's timer due at its earliest expiry, or deletes it.
func (l Ledger) SetTimer(ctx context.Context, tx storage.Tx, state State) error {
	times := state.Retention.next()
	records, err := tx.ListRecords(ctx, expiryKind, "", 1)
	if err != nil {
		return err
	}
	for _, record := range records {
		e, err := decodeRecord[expiry](record)
		if err != nil {
			return err
		}
		times = append(times, e.At)
	}
	if len(times) == 0 {
		return tx.DeleteJobs(ctx, []graph.ID{timerID})
	}
	return tx.PutJobs(ctx, []storage.Job{{ID: timerID, Kind: storage.ExpiryTimer, Created: l.now(), Due: slices.MinFunc(times, time.Time.Compare)}})
}

var timerID = queue.SingleID(storage.ExpiryTimer)

// Expire forgets all that has expired in a space, and reports whether anything
// had. It leaves the scrubbing to an ExpireJob. Any number may run it at once.
func (l Ledger) Expire(ctx context.Context, sp storage.Space) (forgot bool, err error) {
	for now := l.now(); ; {
		timers, err := sp.Jobs(ctx, []graph.ID{timerID})
		if err != nil || len(timers) == 0 || timers[0].Due.After(now) {
			return forgot, err
		}
		err = sp.Update(ctx, func(tx storage.Tx) error {
			some, err := l.expirePage(ctx, tx, now)
			forgot = forgot || some
			return err
		})
		if err != nil {
			return forgot, fmt.Errorf("forget what has expired: %w", err)
		}
	}
}

// expirePage forgets some of what is due, and moves the timer on.
func (l Ledger) expirePage(ctx context.Context, tx storage.Tx, now time.Time) (forgot bool, err error) {
	live, err := Live(ctx, tx)
	if err != nil {
		return false, err
	}
	state, err := ReadState(ctx, tx)
	if err != nil {
		return false, err
	}
	if !live || state.Import.Unfinished { // the import's last step sets it again
		return false, tx.DeleteJobs(ctx, []graph.ID{timerID})
	}
	keys, err := takeExpired(ctx, tx, now)
	if err == nil && len(keys) == 0 {
		keys, err = state.Retention.oldMessages(ctx, tx, now)
	}
	if err != nil {
		return false, err
	}
	if forgot, err = l.forgetMessages(ctx, tx, &state, keys); err == nil && !forgot {
		forgot, err = state.Retention.forgetOldEpisodes(ctx, tx, now)
	}
	if err == nil && forgot {
		state.Expiries, state.Import = state.Expiries+1, Import{}
		err = errors.Join(tx.Touch(ctx), queue.Ensure(ctx, tx, storage.ExpireJob, now))
	}
	if err != nil {
		return false, err
	}
	return forgot, errors.Join(state.Write(ctx, tx), l.SetTimer(ctx, tx, state))
}

// takeExpired deletes a page of the records that are due, and returns the keys
// of the messages that they still hold for.
func takeExpired(ctx context.Context, tx storage.Tx, now time.Time) ([]graph.ID, error) {
	records, err := tx.ListRecords(ctx, expiryKind, "", page)
	if err != nil {
		return nil, err
	}
	var ids, keys []graph.ID
	size := 0
	for _, record := range records {
		e, err := decodeRecord[expiry](record)
		if err != nil {
			return nil, err
		}
		if e.At.After(now) || size >= storage.PageBytes {
			break
		}
		ids, keys, size = append(ids, record.ID), append(keys, e.Key), size+e.Bytes
	}
	messages, err := tx.Messages(ctx, keys)
	if err != nil {
		return nil, err
	}
	messages = slices.DeleteFunc(messages, func(m storage.Message) bool { return !expires(m) || m.ExpiresAt.After(now) })
	return keysOf(messages), tx.DeleteRecords(ctx, expiryKind, ids)
}

// Unexpired returns the space as one that runs Expire before each call that a
// reader or a writer begins with. A reader of messages or contents begins with
// Head or Changes, to learn whether the space has been forgotten.
func (l Ledger) Unexpired(sp storage.Space) storage.Space { return unexpired{sp, l} }

type unexpired struct {
	storage.Space
	ledger Ledger
}

func (u unexpired) Head(ctx context.Context) (storage.Head, error) {
	if _, err := u.ledger.Expire(ctx, u.Space); err != nil {
		return storage.Head{}, err
	}
	return u.Space.Head(ctx)
}

func (u unexpired) Changes(ctx context.Context, after int64, limit int) (storage.Head, []storage.Change, error) {
	if _, err := u.ledger.Expire(ctx, u.Space); err != nil {
		return storage.Head{}, nil, err
	}
	return u.Space.Changes(ctx, after, limit)
}

func (u unexpired) Episodes(ctx context.Context, keys []graph.ID) ([]storage.Episode, error) {
	if _, err := u.ledger.Expire(ctx, u.Space); err != nil {
		return nil, err
	}
	return u.Space.Episodes(ctx, keys)
}

func (u unexpired) ListEpisodes(ctx context.Context, after graph.ID, limit int) ([]storage.Episode, error) {
	if _, err := u.ledger.Expire(ctx, u.Space); err != nil {
		return nil, err
	}
	return u.Space.ListEpisodes(ctx, after, limit)
}

func (u unexpired) Update(ctx context.Context, fn func(storage.Tx) error) error {
	if _, err := u.ledger.Expire(ctx, u.Space); err != nil {
		return err
	}
	return u.Space.Update(ctx, fn)
}
