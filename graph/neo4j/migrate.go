package neo4j

import (
	"context"
	"fmt"
	"strings"
	"time"

	driver "github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"github.com/recollect/recollect/internal/pause"
	"github.com/recollect/recollect/internal/storage"
)

// prepare makes the first contact, and migrates if need be. With nothing to
// migrate it costs one query.
func (db *database) prepare(ctx context.Context) error {
	var rows []row
	var summary driver.ResultSummary
	err := retry(ctx, transient, func() (err error) {
		rows, summary, err = db.once(ctx, queries["schema_version"], nil)
		return err
	})
	if err != nil {
		return db.explain(ctx, "connect", err)
	}
	// Without the name, the driver would ask for it before every query.
	if db.target.database == "" {
		db.target.database = summary.Database().Name()
	}
	version := first(rows).int("version")
	if version < len(migrations) {
		return db.migrate(ctx)
	}
	return db.checkVersion(version)
}

func (db *database) version(ctx context.Context) (int, error) {
	rows, err := db.run(ctx, "schema_version", nil)
	return first(rows).int("version"), err
}

func (db *database) checkVersion(version int) error {
	switch known := len(migrations); {
	case version > known:
		return fmt.Errorf("neo4j at %s: %w: its schema is version %d, and this program knows %d: upgrade Recollect",
			db.target.server, storage.ErrNewerStore, version, known)
	case version < known:
		return fmt.Errorf("neo4j at %s: the schema is version %d, not %d, so the database was emptied or restored: restart Recollect to migrate it",
			db.target.server, version, known)
	}
	return nil
}

// migrate applies the missing migrations. One transaction holds a lock
// throughout, so that processes that start together take turns.
func (db *database) migrate(ctx context.Context) error {
	if err := db.alter(ctx, queries["schema_lock_constraint"]); err != nil {
		return err
	}
	lock, err := db.begin(ctx, func() {})
	if err != nil {
		return db.explain(ctx, "migrate", err)
	}
	defer lock.end(ctx)
	if _, err := lock.run(ctx, "schema_lock", nil); err != nil {
		return err
	}
	version, err := db.version(ctx)
	if err != nil {
		return err
	}
	for ; version < len(migrations); version++ {
		if err := db.alter(ctx, migrations[version]...); err != nil {
			return err
		}
		if err := db.awaitIndexes(ctx); err != nil {
			return err
		}
		if _, err := db.run(ctx, "schema_set_version", params{"version": version + 1}); err != nil {
			return err
		}
	}
	return db.checkVersion(version)
}

// alter runs schema statements, each in a transaction of its own.
func (db *database) alter(ctx context.Context, statements ...string) error {
	// IF NOT EXISTS does not cover a rule that another process is still creating.
	raced := func(err error) bool { return transient(err) || strings.Contains(code(err), ".Schema.") }
	for _, statement := range statements {
		err := retry(ctx, raced, func() error {
			_, _, err := db.once(ctx, statement, nil)
			return err
		})
		if err != nil {
			return db.explain(ctx, "migrate", err)
		}
	}
	return nil
}

// awaitIndexes waits for our indexes only, unlike db.awaitIndexes.
func (db *database) awaitIndexes(ctx context.Context) error {
	for {
		pending, err := db.run(ctx, "schema_pending_indexes", nil)
		if err != nil || len(pending) == 0 {
			return err
		}
		for _, index := range pending {
			if index.str("state") == "FAILED" {
				return fmt.Errorf("neo4j at %s: migrate: the index %s failed to build: see SHOW INDEXES YIELD *, drop it, and start again",
					db.target.server, index.str("name"))
			}
		}
		if err := pause.For(ctx, 50*time.Millisecond); err != nil {
			return db.explain(ctx, "migrate", err)
		}
	}
}
