package neo4j

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/recollect/recollect/internal/pause"
)

const (
	retryFor   = 2 * time.Second // how long transient errors are retried
	probeAfter = 2 * time.Second // how long a request waits before the server's health is in doubt
	probeFor   = 5 * time.Second // how long the server then has to show a sign of life
	lingerFor  = 7 * time.Second // how long a request goes on after its caller has given up
)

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

// send runs a request to the driver, and waits for it until ctx ends. The
// request itself then lingers, so what it writes may be read only if err is nil.
// If it was left running, abandoned is not nil, and is closed when it has ended.
//
// The driver takes a cancelled request for a failed server. It drops all its
// connections, and edits the routing table while other requests read it.
func (db *database) send(ctx context.Context, request func(context.Context) error) (abandoned <-chan struct{}, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var outcome error
	done := make(chan struct{})
	go func() {
		defer close(done)
		ctx, release := lingering(ctx)
		defer release()
		outcome = db.watch(ctx, request)
	}()
	select {
	case <-done:
		return nil, outcome
	case <-ctx.Done():
		return done, ctx.Err()
	}
}

// lingering returns a context that ends lingerFor after ctx does, or ctx itself
// if it has ended already.
func lingering(ctx context.Context) (_ context.Context, release func()) {
	if ctx.Err() != nil {
		return ctx, func() {}
	}
	return pause.Outlast(ctx, lingerFor)
}

// watch runs a request, and cuts it short if it is slow and the server has
// fallen silent or the store is closing. A fixed time limit could not tell a
// dead server from a long query or a wait for a lock, so a slow request has the
// server probed on another connection.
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

// silent reports whether a probe got neither an answer nor a refusal from the
// server. None does once the store is closing.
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
