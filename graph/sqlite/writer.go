package sqlite

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/recollect/recollect/internal/pause"
)

// Checkpoints are made in log.go.
const writerSettings = `
	PRAGMA synchronous = FULL;
	PRAGMA fullfsync = ON;
	PRAGMA secure_delete = ON;
	PRAGMA temp_store = MEMORY;
	PRAGMA cache_size = -32768;
	PRAGMA wal_autocheckpoint = 0;
	PRAGMA journal_size_limit = 83886080;`

// SQLite has no queue for its write lock: whoever asks while it is free gets
// it. So a process that waits asks often, and one that has held it for a whole
// turn leaves it free for long enough that the others ask.
const (
	pollInterval = time.Millisecond
	turnLength   = 100 * time.Millisecond
	turnPause    = 4 * pollInterval

	defaultPatience = 30 * time.Second
)

// writer is the one connection that writes, and the queue for it.
type writer struct {
	queue    *semaphore.Weighted // first come, first served
	patience time.Duration       // how long to wait for other processes

	conn      *conn // nil once closed
	logPath   string
	wrote     bool  // it has changed the store
	foldedAt  int64 // the length of the log at its last checkpoint, if that has not emptied it
	turnBegan time.Time
	released  time.Time
}

func newWriter(ctx context.Context, path string) (*writer, error) {
	target, err := filepath.EvalSymlinks(path) // beside which SQLite keeps the log
	if err != nil {
		return nil, err
	}
	c, err := connect(fileURI(path))
	if err != nil {
		return nil, err
	}
	w := &writer{queue: semaphore.NewWeighted(1), patience: defaultPatience, conn: c, logPath: target + "-wal"}
	err = whileBusy(ctx, time.Now().Add(w.patience), func() error {
		if err := c.script(ctx, writerSettings); err != nil {
			return err
		}
		return migrate(ctx, c)
	})
	if err != nil {
		return nil, errors.Join(err, c.close())
	}
	return w, nil
}

// use waits in the queue, and then calls fn with the time at which to give up
// on other processes.
func (w *writer) use(ctx context.Context, fn func(deadline time.Time) error) error {
	deadline := time.Now().Add(w.patience)
	if err := w.queue.Acquire(ctx, 1); err != nil {
		return err
	}
	defer w.queue.Release(1)
	if w.conn == nil {
		return errClosed
	}
	return fn(deadline)
}

// run calls fn in a write transaction, which it commits unless the call fails.
func (w *writer) run(ctx context.Context, fn func(*call)) error {
	return w.use(ctx, func(deadline time.Time) error {
		err := w.transact(ctx, deadline, func(c *call) {
			before := c.number(selectChangeCount)
			if fn(c); c.number(selectChangeCount) != before {
				w.wrote = true
				c.exec(markDirty)
			}
		})
		if err == nil {
			w.checkpoint(ctx, deadline)
		}
		return err
	})
}

// transact is run for a caller that has its turn.
func (w *writer) transact(ctx context.Context, deadline time.Time, fn func(*call)) error {
	if err := w.lock(ctx, deadline); err != nil {
		return err
	}
	committed := false
	defer func() {
		if !committed {
			w.conn.abandon()
		}
		w.released = time.Now()
	}()
	c := &call{ctx: ctx, conn: w.conn}
	if c.requireCurrentSchema(); c.ok() {
		fn(c)
	}
	c.exec(commit)
	committed = c.err == nil
	return c.err
}

// lock begins a write transaction, after giving other processes their turn.
func (w *writer) lock(ctx context.Context, deadline time.Time) error {
	delay := turnPause - time.Since(w.released)
	newTurn := delay <= 0 || time.Since(w.turnBegan) >= turnLength
	if newTurn && delay > 0 {
		if err := pause.For(ctx, delay); err != nil {
			return err
		}
	}
	err := whileBusy(ctx, deadline, func() error {
		_, err := w.conn.do(beginWrite)
		return err
	})
	if newTurn {
		w.turnBegan = time.Now()
	}
	return err
}

// whileBusy repeats try for as long as another process's lock is in its way.
func whileBusy(ctx context.Context, deadline time.Time, try func() error) error {
	for {
		if err := try(); !isBusy(err) || time.Now().After(deadline) {
			return err
		}
		if err := pause.For(ctx, pollInterval); err != nil {
			return err
		}
	}
}

func (w *writer) close() error {
	err := w.use(context.Background(), func(time.Time) error {
		defer func() { w.conn = nil }()
		if w.wrote { // the last connection folds the log; a failure only costs the next Scrub time
			_, _ = w.clearLogged(context.Background(), time.Now().Add(turnLength), nil)
		}
		return w.conn.close()
	})
	if errors.Is(err, errClosed) {
		return nil
	}
	return err
}
