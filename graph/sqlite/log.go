package sqlite

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
	"time"
)

// The log is the list of the pages that scrub.go has to clear, so SQLite is not
// left to fold it into the file by itself.
//
// The table scrubbing shows whether the list is whole. The first write after a
// clearing sets its dirty flag, and nothing else writes its page until the next
// clearing. So while the flag is set, either the log holds that page, and with
// it all that was written since, or a log has been lost.

const (
	// checkpointPages is how far the log grows, so that a page which an import
	// changes again and again is copied into the file just once.
	checkpointPages = 16384
	// checkpointRetry is how much further it grows after a reader was in the way.
	checkpointRetry = 1024
)

var (
	selectChangeCount = prepared(`SELECT total_changes()`)
	selectSchemaCount = prepared(`PRAGMA schema_version`) // which a migration and VACUUM raise
	selectLogLength   = prepared(`PRAGMA wal_checkpoint(NOOP)`)
	foldLog           = prepared(`PRAGMA wal_checkpoint(PASSIVE)`)

	selectScrubbing     = prepared(`SELECT dirty, losses, passed FROM scrubbing WHERE rowid = 1`)
	selectScrubbingPage = prepared(`SELECT rootpage FROM sqlite_schema WHERE name = 'scrubbing'`)
	markDirty           = prepared(`UPDATE scrubbing SET dirty = 1 WHERE rowid = 1 AND dirty = 0`)
	markCleared         = prepared(`UPDATE scrubbing SET dirty = 0, losses = ?, passed = ? WHERE rowid = 1`)
)

// scrubState is the row of the table scrubbing, and the file's schema_version.
type scrubState struct {
	dirty                  bool
	losses, passed, schema int64
}

// complete reports whether every page outside the log is clear.
func (s scrubState) complete() bool { return s.passed == s.schema }

// clearLogged clears the pages that were written since it last did. If passed is
// given, all pages have been cleared since it returned that state. The caller
// has its turn at the writer.
func (w *writer) clearLogged(ctx context.Context, deadline time.Time, passed *scrubState) (s scrubState, err error) {
	err = w.transact(ctx, deadline, func(c *call) {
		s.schema = c.number(selectSchemaCount)
		c.each(func(r row) { s.dirty, s.losses, s.passed = r.bool(0), r.int64(1), r.int64(2) }, selectScrubbing)
		stored := s
		if s.dirty {
			pages, whole := loggedSince(w.logPath, c.number(selectScrubbingPage))
			if whole && c.number(selectPageCount) < ambiguousPageCount {
				c.clearAll(pages)
			} else {
				s.losses, s.passed = s.losses+1, 0
			}
		}
		if s.dirty = false; passed != nil && passed.losses == s.losses {
			s.passed = passed.schema
		}
		if s != stored {
			c.exec(markCleared, s.losses, s.passed)
		}
	})
	return s, err
}

// checkpoint folds the log into the file if it has grown long. A failure loses
// nothing: the log stays, and a later write tries again.
func (w *writer) checkpoint(ctx context.Context, deadline time.Time) {
	c := &call{ctx: ctx, conn: w.conn}
	var length int64
	c.each(func(r row) { length = r.int64(1) }, selectLogLength)
	if length < checkpointPages {
		w.foldedAt = 0
	} else if length >= w.foldedAt+checkpointRetry {
		w.foldedAt = length
		if _, err := w.clearLogged(ctx, deadline, nil); err == nil {
			c.number(foldLog)
		}
	}
}

// loggedSince returns the pages that a log holds from the last transaction that
// wrote the page mark on, and whether there is one. A log that cannot be read
// has none. The caller holds the write lock; SQLite locks nothing in this file,
// so it is safe to close. The layout is in "WAL File Format" at
// https://sqlite.org/fileformat2.html.
func loggedSince(path string, mark int64) (pages []int64, found bool) {
	f, err := os.Open(path)
	if err != nil {
		return nil, false
	}
	defer f.Close()
	var header [32]byte
	var frame [24]byte
	if _, err := io.ReadFull(f, header[:]); err != nil {
		return nil, false
	}
	var open []int64 // of a transaction whose commit has not come yet
	for at := int64(len(header)); ; at += int64(len(frame)) + int64(binary.BigEndian.Uint32(header[8:])) {
		_, err := f.ReadAt(frame[:], at)
		if err != nil || [8]byte(frame[8:]) != [8]byte(header[16:]) { // other salts are an earlier log's
			slices.Sort(pages)
			return slices.Compact(pages), found && (err == nil || errors.Is(err, io.EOF))
		}
		if open = append(open, int64(binary.BigEndian.Uint32(frame[:]))); binary.BigEndian.Uint32(frame[4:]) == 0 {
			continue
		}
		if slices.Contains(open, mark) {
			pages, found = pages[:0], true
		}
		pages, open = append(pages, open...), open[:0]
	}
}
