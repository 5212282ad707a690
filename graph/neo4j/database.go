package neo4j

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	driver "github.com/neo4j/neo4j-go-driver/v5/neo4j"
	"github.com/neo4j/neo4j-go-driver/v5/neo4j/config"
	"github.com/neo4j/neo4j-go-driver/v5/neo4j/notifications"
	"golang.org/x/sync/singleflight"
)

// runner runs one of the embedded queries, alone or in a transaction.
type runner interface {
	run(ctx context.Context, query string, p params) ([]row, error)
}

// database is the connection to one Neo4j database. It runs a query as a
// transaction of its own, in one round trip.
type database struct {
	target target
	pool   driver.DriverWithContext
	prober driver.DriverWithContext // apart from pool, which may be exhausted
	probes singleflight.Group

	// The driver must not be closed while it is in use.
	life  context.Context // ends when closing starts
	stop  context.CancelFunc
	mu    sync.Mutex // orders new users against stop
	users sync.WaitGroup
}

func newDatabase(t target) (*database, error) {
	auth := driver.NoAuth()
	if t.user != "" {
		auth = driver.BasicAuth(t.user, t.password, "")
	}
	address := t.server
	if t.routing != "" {
		address += "?" + t.routing
	}
	db := &database{target: t}
	db.life, db.stop = context.WithCancel(context.Background())
	for _, d := range []*driver.DriverWithContext{&db.pool, &db.prober} {
		var err error
		*d, err = driver.NewDriverWithContext(address, auth, func(c *config.Config) {
			c.UserAgent = "recollect"
			c.TelemetryDisabled = true
			c.NotificationsMinSeverity = notifications.DisabledLevel
			c.FetchSize = driver.FetchAll
			c.SocketConnectTimeout = 3 * time.Second
			c.ConnectionLivenessCheckTimeout = time.Minute // load balancers drop idle connections silently
		})
		if err != nil {
			return nil, fmt.Errorf("neo4j at %s: %w", t.server, err)
		}
	}
	return db, nil
}

// use counts the caller among the driver's users, until it calls users.Done.
func (db *database) use() error {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.life.Err() != nil {
		return errClosed
	}
	db.users.Add(1)
	return nil
}

// close refuses new requests, and waits for open transactions to end. Requests
// under way have up to probeAfter to finish.
func (db *database) close() error {
	db.mu.Lock()
	db.stop()
	db.mu.Unlock()
	db.users.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), probeFor)
	defer cancel()
	return errors.Join(db.pool.Close(ctx), db.prober.Close(ctx))
}

// session goes to a cluster's leader for reads too. Followers lag, and other
// processes' bookmarks are not known here.
func (db *database) session(ctx context.Context) driver.SessionWithContext {
	return db.pool.NewSession(ctx, driver.SessionConfig{DatabaseName: db.target.database, AccessMode: driver.AccessModeWrite})
}

func (db *database) run(ctx context.Context, query string, p params) (rows []row, err error) {
	err = retry(ctx, transient, func() (err error) {
		rows, _, err = db.once(ctx, queries[query], p)
		if err == nil && slices.ContainsFunc(rows, func(r row) bool { return r["intact"] == false }) {
			rows, err = nil, errTorn
		}
		return err
	})
	return rows, db.explain(ctx, query, err)
}

// once runs a statement as a transaction, and returns the driver's error as it is.
func (db *database) once(ctx context.Context, statement string, p params) ([]row, driver.ResultSummary, error) {
	var rows []row
	var summary driver.ResultSummary
	_, err := db.send(ctx, func(ctx context.Context) error {
		session := db.session(ctx)
		defer session.Close(ctx)
		result, err := session.Run(ctx, statement, params{"p": p})
		if err == nil {
			rows, err = collect(ctx, result)
		}
		if err == nil {
			summary, err = result.Consume(ctx)
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	return rows, summary, nil
}

// collect reads a result to its end, and unpacks the list in its one record.
func collect(ctx context.Context, result driver.ResultWithContext) ([]row, error) {
	records, err := result.Collect(ctx)
	if err != nil || len(records) == 0 {
		return nil, err
	}
	return asRows(records[0].Values[0]), nil
}
