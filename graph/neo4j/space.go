package neo4j

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

// longestWait is how long a writer waits for its turn at a space.
const longestWait = time.Minute

type space struct {
	reader
	store *store
}

func (s *space) Name() string { return s.name }

func (s *space) Head(ctx context.Context) (storage.Head, error) {
	rows, err := s.ask(ctx, "space_head", params{})
	return decodeHead(s.name, first(rows)), err
}

func decodeHead(name string, r row) storage.Head {
	return storage.Head{Name: name, Epoch: r.str("epoch"), Seq: decodeCommit(r).seq, Erasing: r.bool("erasing")}
}

func (s *space) Update(ctx context.Context, fn func(storage.Tx) error) error {
	return s.update(ctx, func(t *tx) error { return fn(t) })
}

// Snapshot takes the space's lock, since Neo4j has no snapshots.
func (s *space) Snapshot(ctx context.Context, fn func(storage.Reader) error) error {
	return s.update(ctx, func(t *tx) error { return fn(t) })
}

func (s *space) update(ctx context.Context, fn func(*tx) error) error {
	var again bool
	return retry(ctx, func(error) bool { return again }, func() (err error) {
		again, err = s.attempt(ctx, fn)
		return err
	})
}

// impatient gives up a wait for the space after longestWait.
func impatient(wait func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		ctx, cancel := context.WithTimeoutCause(ctx, longestWait, errBusy)
		defer cancel()
		err := wait(ctx)
		if err != nil && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return err
	}
}

// attempt runs fn in one transaction, and says whether a failure is worth another.
func (s *space) attempt(ctx context.Context, fn func(*tx) error) (again bool, err error) {
	db := s.store.db
	var leave func()
	// The wait is watched, so that in an outage waiting writers fail together and not in turn.
	err = db.watch(ctx, impatient(func(ctx context.Context) (err error) {
		leave, err = s.store.writers.enter(ctx, s.key)
		return err
	}))
	if err != nil {
		return false, db.explain(ctx, "lock space", err)
	}
	conn, err := db.begin(ctx, leave)
	if err != nil {
		return transient(err), db.explain(ctx, "begin", err)
	}
	defer conn.end(ctx)

	t := &tx{reader: newReader(conn, s.name), changed: map[changeKind]map[graph.ID]bool{}}
	if err = t.lock(ctx, conn); err == nil {
		err = fn(t)
	}
	if err == nil {
		err = t.saveHead(ctx)
	}
	if err != nil || conn.failure != nil {
		if err == nil {
			err = conn.failure
		}
		return conn.cause != nil && transient(conn.cause), err
	}
	// A commit whose answer was lost may have happened, so it is not repeated.
	err = conn.commit(ctx)
	return code(conn.cause) == "Neo.TransientError.Transaction.DeadlockDetected", err
}

// tx is a write transaction. It keeps the head in memory, and saves it last.
type tx struct {
	reader
	head    storage.Head
	stored  storage.Head                     // the head as it is in the database
	changed map[changeKind]map[graph.ID]bool // what has taken a number of the sequence
	purged  bool                             // so the last commit's counts no longer hold
}

func (t *tx) lock(ctx context.Context, conn *transaction) error {
	var rows []row
	err := conn.do(ctx, "lock space", impatient(conn.request("space_lock", params{"space": t.key}, &rows)))
	if err != nil {
		return err
	}
	t.stored = decodeHead(t.name, first(rows))
	t.head = t.stored
	return conn.db.checkVersion(first(rows).int("version"))
}

func (t *tx) saveHead(ctx context.Context) error {
	if !t.exists() || t.head == t.stored && !t.purged {
		return nil
	}
	return t.do(ctx, "space_save", params{
		"epoch": t.head.Epoch, "erasing": t.head.Erasing, "last_commit": t.commit().encode(),
	})
}

func (t *tx) exists() bool { return t.head.Epoch != "" }

// create makes the space exist.
func (t *tx) create() {
	if !t.exists() {
		t.head.Epoch = rand.Text()
	}
}

func (t *tx) Head(context.Context) (storage.Head, error) { return t.head, nil }

func (t *tx) Touch(context.Context) error {
	t.create()
	t.head.Seq++
	return nil
}

func (t *tx) BeginErase(context.Context) error {
	t.head.Erasing = t.exists()
	return nil
}

func (t *tx) Purge(ctx context.Context, limit int) (done bool, err error) {
	t.purged = true
	clear(t.changed)
	for _, query := range []string{"purge_paths", "purge_nodes"} {
		rows, err := t.ask(ctx, query, params{"limit": limit, "erase": storage.EraseJob})
		if limit -= first(rows).int("deleted"); err != nil || limit <= 0 {
			return false, err
		}
	}
	t.head = storage.Head{Name: t.name}
	t.stored = t.head
	err = t.do(ctx, "purge_head", params{})
	return err == nil, err
}
