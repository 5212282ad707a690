package sqlite

import (
	"context"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

var (
	selectTombstone     = prepared(`SELECT key FROM tombstones WHERE space = ? AND key = ?`)
	selectTombstonePage = prepared(`SELECT key FROM tombstones WHERE space = ? AND key > ? ORDER BY key LIMIT ?+0`)
	putTombstone        = prepared(`INSERT OR IGNORE INTO tombstones (space, key) VALUES (?, ?)`)
	deleteTombstone     = prepared(`DELETE FROM tombstones WHERE space = ? AND key = ?`)
)

// graveyard names the space in its tombstones, which outlive it.
func (r reader) graveyard() string { return string(graph.NewID("space", r.name)) }

func (r reader) Tombstoned(ctx context.Context, keys []graph.ID) ([]graph.ID, error) {
	return read(ctx, r, "read tombstones", func(c *call) []graph.ID {
		// An import asks about every message, and most spaces have forgotten none.
		if len(keys) > 1 && collect(c, scanID, selectTombstonePage, r.graveyard(), "", 1) == nil {
			return nil
		}
		return lookUp(c, scanID, selectTombstone, keys, r.graveyard())
	})
}

func (r reader) Tombstones(ctx context.Context, after graph.ID, limit int) ([]graph.ID, error) {
	return read(ctx, r, "list tombstones", func(c *call) []graph.ID {
		return collect(c, scanID, selectTombstonePage, r.graveyard(), after, limit)
	})
}

func (t tx) PutTombstones(ctx context.Context, keys []graph.ID) error {
	return t.writeTombstones(ctx, "put tombstones", putTombstone, keys)
}

func (t tx) DeleteTombstones(ctx context.Context, keys []graph.ID) error {
	return t.writeTombstones(ctx, "delete tombstones", deleteTombstone, keys)
}

func (t tx) writeTombstones(ctx context.Context, op string, s statement, keys []graph.ID) error {
	graveyard := t.graveyard()
	return t.write(ctx, op, func(c *call) {
		for _, key := range keys {
			c.exec(s, graveyard, key)
		}
	})
}

func (t tx) BeginErase(ctx context.Context) error {
	return t.write(ctx, "begin erasure", func(c *call) { c.head.Erasing = c.space != 0 })
}

var (
	selectContentsToPurge = prepared(`SELECT id FROM contents WHERE space = ? ORDER BY seq LIMIT ?+0`)
	selectMessagesToPurge = prepared(`SELECT key FROM messages WHERE space = ? ORDER BY ordinal LIMIT ?+0`)
	purgeContent          = prepared(`DELETE FROM contents WHERE space = ? AND id = ?`)

	purgeSteps    = purging("steps", "")
	purgeEpisodes = purging("episodes", "")
	purgeRecords  = purging("records", "")
	purgeJobs     = purging("jobs", " AND kind <> '"+string(storage.EraseJob)+"'")

	deleteAllJobs = prepared(`DELETE FROM jobs WHERE space = ?`)
	deleteSpace   = prepared(`DELETE FROM spaces WHERE n = ?`)
)

func purging(table, condition string) statement {
	return prepared(`DELETE FROM ` + table + ` WHERE n IN
		(SELECT n FROM ` + table + ` WHERE space = ?` + condition + ` LIMIT ?+0)`)
}

// Purge takes contents and messages out as their Delete methods do. Row numbers
// are used again, so no batch may leave a reference to one behind.
func (t tx) Purge(ctx context.Context, limit int) (done bool, err error) {
	return read(ctx, t, "purge", func(c *call) bool {
		left := max(limit, 1)

		contents := collect(c, scanID, selectContentsToPurge, c.space, left)
		c.detachContents(contents)
		for _, id := range contents {
			left -= c.exec(purgeContent, c.space, id)
		}
		messages := collect(c, scanID, selectMessagesToPurge, c.space, left)
		c.deleteMessages(messages)
		left -= len(messages)
		for _, s := range []statement{purgeSteps, purgeEpisodes, purgeRecords} {
			left -= c.exec(s, c.space, left)
		}
		if left -= c.exec(purgeJobs, t.name, left); left == 0 {
			return false
		}

		c.exec(deleteAllJobs, t.name)
		c.exec(deleteSpace, c.space)
		gone := storage.Head{Name: t.name}
		*c.state = state{head: gone, saved: gone}
		return true
	})
}
