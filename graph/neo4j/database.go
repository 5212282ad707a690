package neo4j

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	driver "github.com/neo4j/neo4j-go-driver/v5/neo4j"
	"github.com/neo4j/neo4j-go-driver/v5/neo4j/config"
	"github.com/neo4j/neo4j-go-driver/v5/neo4j/notifications"
	"golang.org/x/sync/singleflight"
)

const (
	retryFor   = 2 * time.Second // how long transient errors are retried
	probeAfter = 2 * time.Second // how long a request waits before the server's health is in doubt
	probeFor   = 5 * time.Second // how long the server then has to show a sign of life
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
	closed atomic.Bool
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

func (db *database) close() error {
	db.closed.Store(true)
	ctx, cancel := context.WithTimeout(context.Background(), probeFor)
	defer cancel()
	return errors.Join(db.pool.Close(ctx), db.prober.Close(ctx))
}

// session goes to a cluster's leader for reads too. Followers lag, and other
// processes' bookmarks are not known here.
func (db *database) session(ctx context.Context) driver.SessionWithContext {
	return db.pool.NewSession(ctx, driver.SessionConfig{DatabaseName: db.target.database, AccessMode: driver.AccessModeWrite})
}

func (db *database) run(ctx context.Context, query string, p params) ([]row, error) {
	var rows []row
	err := retry(ctx, transient, func() error {
		return db.watch(ctx, func(ctx context.Context) error {
			session := db.session(ctx)
			defer session.Close(ctx)
			result, err := session.Run(ctx, queries[query], params{"p": p})
			if err != nil {
				return err
			}
			if rows, err = collect(ctx, result); err != nil {
				return err
			}
			for _, r := range rows {
				if r["intact"] == false {
					return errTorn
				}
			}
			return nil
		})
	})
	return rows, db.explain(ctx, query, err)
}

// collect reads a result to its end, and unpacks the list in its one record.
func collect(ctx context.Context, result driver.ResultWithContext) ([]row, error) {
	records, err := result.Collect(ctx)
	if err != nil || len(records) == 0 {
		return nil, err
	}
	return asRows(records[0].Values[0]), nil
}

// retry repeats attempt while it fails in a way worth repeating, for retryFor
// from the first failure. The driver's own retries start with too long a pause.
func retry(ctx context.Context, worthIt func(error) bool, attempt func() error) error {
	var deadline time.Time
	for pause := 4 * time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		err := attempt()
		if err == nil || !worthIt(err) {
			return err
		}
		if deadline.IsZero() {
			deadline = time.Now().Add(retryFor)
		}
		if time.Now().After(deadline) || sleep(ctx, pause/2+rand.N(pause)) != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// watch runs a request, and cuts it short if the server falls silent. A fixed
// time limit could not tell a dead server from a long query or a wait for a
// lock, so a slow request has the server probed on another connection.
func (db *database) watch(ctx context.Context, request func(context.Context) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// The driver heeds cancellation only in a context that also has a deadline.
	ctx, release := context.WithTimeout(ctx, 24*time.Hour)
	defer release()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(probeAfter, func() {
		for !db.silent() {
			if sleep(ctx, probeAfter) != nil {
				return
			}
		}
		cancel(errSilent)
	})
	defer timer.Stop()
	err := request(ctx)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// silent reports whether a probe got neither an answer nor a refusal from the server.
func (db *database) silent() bool {
	_, err, _ := db.probes.Do("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.Background(), probeFor)
		defer cancel()
		err := db.prober.VerifyConnectivity(ctx)
		if err != nil && code(err) == "" && ctx.Err() == nil {
			err = db.prober.VerifyConnectivity(ctx) // the first try may have met a stale connection
		}
		return nil, err
	})
	return err != nil && code(err) == ""
}
