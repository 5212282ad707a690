package neo4j

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	driver "github.com/neo4j/neo4j-go-driver/v5/neo4j"
	"github.com/neo4j/neo4j-go-driver/v5/neo4j/config"
	"github.com/neo4j/neo4j-go-driver/v5/neo4j/notifications"
	"golang.org/x/sync/singleflight"

	"github.com/recollect/recollect/internal/pause"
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

// close cuts short the requests under way, and waits for open transactions to end.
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
func (db *database) once(ctx context.Context, statement string, p params) (rows []row, summary driver.ResultSummary, err error) {
	err = db.watch(ctx, func(ctx context.Context) error {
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
	return rows, summary, err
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
	for delay := 4 * time.Millisecond; ; delay = min(2*delay, 250*time.Millisecond) {
		err := attempt()
		if err == nil || !worthIt(err) {
			return err
		}
		if deadline.IsZero() {
			deadline = time.Now().Add(retryFor)
		}
		if time.Now().After(deadline) || pause.For(ctx, delay/2+rand.N(delay)) != nil {
			return err
		}
	}
}

// watch runs a request, and cuts it short if the server falls silent. A fixed
// time limit could not tell a dead server from a long query or a wait for a
// lock, so a slow request has the server probed on another connection.
func (db *database) watch(ctx context.Context, request func(context.Context) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := db.use(); err != nil {
		return err
	}
	defer db.users.Done()
	// The driver heeds cancellation only in a context that also has a deadline.
	ctx, release := context.WithTimeout(ctx, 24*time.Hour)
	defer release()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(db.life, func() { cancel(errClosed) })()
	timer := time.AfterFunc(probeAfter, func() {
		for !db.silent() {
			if pause.For(ctx, probeAfter) != nil {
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
		if err := db.use(); err != nil {
			return nil, err
		}
		defer db.users.Done()
		ctx, cancel := context.WithTimeout(db.life, probeFor)
		defer cancel()
		err := db.prober.VerifyConnectivity(ctx)
		if err != nil && code(err) == "" && ctx.Err() == nil {
			err = db.prober.VerifyConnectivity(ctx) // the first try may have met a stale connection
		}
		return nil, err
	})
	return err != nil && code(err) == ""
}
