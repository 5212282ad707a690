package sqlite

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/recollect/recollect/internal/storage"
)

// applicationID marks a file as a Recollect store: "RCLT".
const applicationID = 0x52434c54

// The migrations apply in the order of their names, and a file's user_version
// counts those that it has had. A released migration never changes.
//
//go:embed migrations/*.sql
var migrationFiles embed.FS

var migrations, _ = fs.Glob(migrationFiles, "migrations/*.sql") // fails only on a bad pattern

var (
	selectApplication = prepared(`PRAGMA application_id`)
	selectVersion     = prepared(`PRAGMA user_version`)
	countObjects      = prepared(`SELECT count(*) FROM sqlite_schema`)
	enableLog         = prepared(`PRAGMA journal_mode = WAL`)
)

// migrate brings the schema up to date, and takes no write lock if it is. It
// writes nothing before it knows that the file is empty or ours.
func migrate(ctx context.Context, conn *conn) error {
	c := &call{ctx: ctx, conn: conn}
	defer conn.abandon()

	c.exec(beginRead)
	version := c.identify()
	c.exec(commit)

	// Also for a store that is up to date: a copy may have come without a log.
	c.each(func(r row) {
		if r.text(0) != "wal" {
			c.fail(errors.New("its file system cannot hold a write-ahead log; move it to a local disk"))
		}
	}, enableLog)
	if version == len(migrations) {
		return c.err
	}

	c.exec(beginWrite)
	// Another process may have come first.
	version = c.identify()
	isNew := version == 0
	for ; version < len(migrations) && c.ok(); version++ {
		sql, err := migrationFiles.ReadFile(migrations[version])
		if err != nil {
			return err
		}
		c.fail(conn.script(ctx, fmt.Sprintf("%s\nPRAGMA application_id = %d; PRAGMA user_version = %d;",
			sql, applicationID, version+1)))
	}
	if isNew {
		c.exec(markCleared, 0, c.number(selectSchemaCount))
	}
	c.exec(commit)
	return c.err
}

// identify returns the schema version of a store, or zero for an empty file.
func (c *call) identify() int {
	application, version := c.number(selectApplication), c.schemaVersion()
	if application == applicationID && version > 0 {
		c.refuseNewer(version)
	} else if application != 0 || version != 0 || c.number(countObjects) != 0 {
		c.fail(errForeign)
	}
	return version
}

func (c *call) schemaVersion() int { return int(c.number(selectVersion)) }

func (c *call) refuseNewer(version int) {
	if version > len(migrations) {
		c.fail(fmt.Errorf("%w: its schema is version %d and this program knows up to %d; upgrade Recollect",
			storage.ErrNewerStore, version, len(migrations)))
	}
}

// requireCurrentSchema notices a migration by a later release that shares the file.
func (c *call) requireCurrentSchema() {
	version := c.schemaVersion()
	c.refuseNewer(version)
	if version < len(migrations) {
		c.fail(fmt.Errorf("its schema has gone back to version %d; restart to migrate it", version))
	}
}
