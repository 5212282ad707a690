package neo4j

import (
	"context"
	"time"

	driver "github.com/neo4j/neo4j-go-driver/v5/neo4j"
)

// longestTransaction is when the server frees the locks of a client that has frozen.
const longestTransaction = 10 * time.Minute

// transaction runs queries in one explicit transaction. Its first failure is
// final: the server has rolled it back.
type transaction struct {
	db        *database
	session   driver.SessionWithContext
	tx        driver.ExplicitTransaction
	cause     error           // the first failure, as the driver gave it
	failure   error           // the same, explained
	abandoned <-chan struct{} // the end of the request that still has the session, if any
	ended     func()
}

// begin returns the driver's error as it is. Unless it fails, the caller must
// call end. Either way ended is called, once the server has no more to do.
func (db *database) begin(ctx context.Context, ended func()) (*transaction, error) {
	if err := db.use(); err != nil {
		ended()
		return nil, err
	}
	t := &transaction{db: db, session: db.session(ctx), ended: ended}
	t.abandoned, t.cause = db.send(ctx, func(ctx context.Context) (err error) {
		t.tx, err = t.session.BeginTransaction(ctx, driver.WithTxTimeout(longestTransaction))
		return err
	})
	if t.cause != nil {
		t.end(ctx)
		return nil, t.cause
	}
	return t, nil
}

func (t *transaction) run(ctx context.Context, query string, p params) ([]row, error) {
	var rows []row
	if err := t.do(ctx, query, t.request(query, p, &rows)); err != nil {
		return nil, err
	}
	return rows, nil
}

// request returns the request that runs a query and keeps its rows.
func (t *transaction) request(query string, p params, rows *[]row) func(context.Context) error {
	return func(ctx context.Context) error {
		result, err := t.tx.Run(ctx, queries[query], params{"p": p})
		if err == nil {
			*rows, err = collect(ctx, result)
		}
		return err
	}
}

// commit, once begun, is waited for a while after ctx ends, so that the caller
// learns whether the write happened.
func (t *transaction) commit(ctx context.Context) error {
	ctx, release := lingering(ctx)
	defer release()
	return t.do(ctx, "commit", t.tx.Commit)
}

func (t *transaction) do(ctx context.Context, op string, request func(context.Context) error) error {
	if t.failure == nil {
		t.abandoned, t.cause = t.db.send(ctx, request)
		t.failure = t.db.explain(ctx, op, t.cause)
	}
	return t.failure
}

// end rolls back what is not committed, even if ctx is done. Should that fail,
// the connection is dropped, which rolls back too. After an abandoned request
// it does so in the background.
func (t *transaction) end(ctx context.Context) {
	finish := func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), probeFor)
		defer cancel()
		_ = t.session.Close(ctx)
		t.ended()
		t.db.users.Done()
	}
	if t.abandoned == nil {
		finish()
		return
	}
	go func() { <-t.abandoned; finish() }()
}
