package sqlite

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/recollect/recollect/internal/pause"
	"github.com/recollect/recollect/internal/storage"
)

// Deleted text can survive in three places. Freed rows and pages are zeroed at
// once, by secure_delete. Old versions of pages lie in the log until it is
// truncated. And when SQLite rebalances a tree, it leaves copies of the rows
// that it moved in the unused middle of their old page, where a later deletion
// does not look.
//
// So the middle of every page that was written is zeroed before the log, which
// lists those pages, is folded into the file. If a log was folded without that,
// as by another program, Scrub reads all pages once, without a lock. A page that
// is written meanwhile can only get copies of rows that still exist. VACUUM
// would do as well, but it locks out all writers.

const (
	scrubBatch = 1024 // pages in one transaction

	// Pages outside trees begin with a page number, whose first byte could be
	// taken for the type of a tree's page in a file with this many pages.
	ambiguousPageCount = 2 << 24
)

var (
	selectPageCount = prepared(`PRAGMA page_count`)
	selectPage      = prepared(`SELECT data FROM sqlite_dbpage WHERE pgno = ?`)
	updatePage      = prepared(`UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?`)
	truncateLog     = prepared(`PRAGMA wal_checkpoint(TRUNCATE)`)
)

func (s *store) Scrub(ctx context.Context) error {
	return failure("scrub", s.scrubs.share(ctx, func() error {
		seen, err := s.writer.emptyLog(ctx, nil)
		if err != nil || seen.complete() {
			return err
		}
		if err := s.clearPages(ctx); err != nil {
			return err
		}
		_, err = s.writer.emptyLog(ctx, &seen)
		return err
	}))
}

// passes runs a pass over the file for one caller at a time.
type passes struct {
	turn      *semaphore.Weighted
	begun     atomic.Int64
	succeeded int64 // the number of the latest that did; guarded by turn
}

// share returns once a pass that began after the call has succeeded, so all who
// arrive during one pass are served by the next.
func (p *passes) share(ctx context.Context, pass func() error) error {
	earlier := p.begun.Load()
	if err := p.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer p.turn.Release(1)
	if p.succeeded > earlier {
		return nil
	}
	number := p.begun.Add(1)
	if err := pass(); err != nil {
		return err
	}
	p.succeeded = number
	return nil
}

func (s *store) clearPages(ctx context.Context) error {
	var count int64
	if err := s.readers.run(ctx, func(c *call) { count = c.number(selectPageCount) }); err != nil {
		return err
	}
	if count >= ambiguousPageCount/2 { // with room for the file to grow meanwhile
		return s.writer.vacuum(ctx)
	}
	var stale []int64
	for first := int64(2); first <= count; first += scrubBatch { // page 1 holds the schema
		err := s.readers.run(ctx, func(c *call) {
			for n := first; n <= min(first+scrubBatch-1, count); n++ {
				if c.clearedPage(n) != nil {
					stale = append(stale, n)
				}
			}
		})
		if err != nil {
			return err
		}
	}
	for batch := range slices.Chunk(stale, scrubBatch) {
		if err := s.writer.run(ctx, func(c *call) { c.clearAll(batch) }); err != nil {
			return err
		}
	}
	return nil
}

// clearAll zeroes the unused middle of pages.
func (c *call) clearAll(pages []int64) {
	for _, n := range pages {
		if page := c.clearedPage(n); page != nil {
			c.exec(updatePage, page, n)
		}
	}
}

// clearedPage returns a page with its unused middle zeroed, or nil if that
// changes nothing.
func (c *call) clearedPage(n int64) (page []byte) {
	c.each(func(r row) { page = r.bytes(0) }, selectPage, n)
	unused := unallocated(page)
	if bytes.Count(unused, []byte{0}) == len(unused) {
		return nil
	}
	clear(unused)
	return page
}

// unallocated returns the part of a tree's page between its cell pointers and
// its cells, and nil for any other page. The layout is in "B-tree Pages" at
// https://sqlite.org/fileformat2.html.
func unallocated(page []byte) []byte {
	if len(page) < 512 {
		return nil
	}
	var header int
	switch page[0] {
	case 2, 5: // interior
		header = 12
	case 10, 13: // leaf
		header = 8
	default:
		return nil
	}
	from := header + 2*int(binary.BigEndian.Uint16(page[3:]))
	to := int(binary.BigEndian.Uint16(page[5:]))
	if to == 0 {
		to = 1 << 16
	}
	if from > to || to > len(page) {
		return nil
	}
	return page[from:to]
}

func (w *writer) vacuum(ctx context.Context) error {
	return w.use(ctx, func(deadline time.Time) error {
		defer w.conn.set(`temp_store = FILE`, `temp_store = MEMORY`)()
		return whileBusy(ctx, deadline, func() error { return w.conn.script(ctx, `VACUUM`) })
	})
}

// emptyLog copies the log into the file and truncates it, which it can do only
// when no reader is left on an older snapshot. Writers go on between attempts.
// Its argument and its result are those of clearLogged.
func (w *writer) emptyLog(ctx context.Context, passed *scrubState) (seen scrubState, err error) {
	for deadline := time.Now().Add(w.patience); ; {
		var blocked bool
		err := w.use(ctx, func(deadline time.Time) (err error) {
			if seen, err = w.clearLogged(ctx, deadline, passed); err != nil {
				return err
			}
			// SQLite keeps new writes out while it waits, so that readers drain.
			defer w.conn.set(`busy_timeout = 250`, `busy_timeout = 0`)()
			c := &call{ctx: ctx, conn: w.conn}
			blocked = c.number(truncateLog) != 0
			return c.err
		})
		switch {
		case !isBusy(err) && (err != nil || !blocked):
			return seen, err
		case time.Now().After(deadline):
			return seen, fmt.Errorf("%w: an export or another process keeps a transaction open, so deleted text may remain "+
				"in the store's files; try again when it has finished", storage.ErrUnavailable)
		}
		if err := pause.For(ctx, 5*turnPause); err != nil {
			return seen, err
		}
	}
}

// set changes a setting that only tunes the connection, and returns a function
// that changes it back.
func (c *conn) set(setting, usual string) (restore func()) {
	_ = c.script(context.Background(), "PRAGMA "+setting)
	return func() { _ = c.script(context.Background(), "PRAGMA "+usual) }
}
