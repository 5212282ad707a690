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
	db      *database
	session driver.SessionWithContext
	tx      driver.ExplicitTransaction
	cause   error // the first failure, as the driver gave it
	failure error // the same, explained
}

// begin returns the driver's error as it is. The caller must call end.
func (db *database) begin(ctx context.Context) (*transaction, error) {
	if err := db.use(); err != nil {
		return nil, err
	}
	t := &transaction{db: db, session: db.session(ctx)}
	err := db.watch(ctx, func(ctx context.Context) (err error) {
		t.tx, err = t.session.BeginTransaction(ctx, driver.WithTxTimeout(longestTransaction))
		return err
	})
	if err != nil {
		t.end(ctx)
		return nil, err
	}
	return t, nil
}

func (t *transaction) run(ctx context.Context, query string, p params) (rows []row, err error) {
	err = t.do(ctx, query, func(ctx context.Context) error {
		result, err := t.tx.Run(ctx, queries[query], params{"p": p})
		if err == nil {
			rows, err = collect(ctx, result)
		}
		return err
	})
	return rows, err
}

func (t *transaction) commit(ctx context.Context) error {
	return t.do(ctx, "commit", t.tx.Commit)
}

func (t *transaction) do(ctx context.Context, op string, request func(context.Context) error) error {
	if t.failure == nil {
		t.cause = t.db.watch(ctx, request)
		t.failure = t.db.explain(ctx, op, t.cause)
	}
	return t.failure
}

// end rolls back what is not committed, even if ctx is done. Should that fail,
// the connection is dropped, which rolls back too.
func (t *transaction) end(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), probeFor)
	defer cancel()
	_ = t.session.Close(ctx)
	t.db.users.Done()
}
