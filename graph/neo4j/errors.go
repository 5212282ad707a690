package neo4j

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	driver "github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"github.com/recollect/recollect/internal/storage"
)

var (
	errTorn   = errors.New("the data kept changing while it was read")
	errSilent = errors.New("the server does not answer")
	errBusy   = errors.New("another writer has held the space for over a minute")
	errClosed = errors.New("the store is closed")
)

// code returns Neo4j's status code for an error, if the server reported it.
func code(err error) string {
	if failure, ok := errors.AsType[*driver.Neo4jError](cause(err)); ok {
		return failure.Code
	}
	return ""
}

// cause looks inside the driver's connectivity errors, which do not unwrap.
func cause(err error) error {
	if lost, ok := errors.AsType[*driver.ConnectivityError](err); ok {
		return lost.Inner
	}
	return err
}

// transient reports whether the same request may succeed a moment later.
func transient(err error) bool {
	switch c := code(err); {
	case c == "Neo.ClientError.Statement.EntityNotFound": // deleted under a reader
		return true
	case strings.HasPrefix(c, "Neo.ClientError.Transaction.") && !strings.HasSuffix(c, "ForbiddenDueToTransactionType"):
		return true // terminated by a shutdown or by its time limit
	case c != "":
		return driver.IsRetryable(cause(err))
	}
	_, network := errors.AsType[net.Error](err)
	return network || driver.IsConnectivityError(err) || errors.Is(err, errTorn) || errors.Is(err, io.ErrUnexpectedEOF)
}

// explain translates a driver's error. The result does not wrap it, because
// the server's messages can quote stored values.
func (db *database) explain(ctx context.Context, op string, err error) error {
	if err == nil {
		return nil
	}
	prefix := fmt.Sprintf("neo4j at %s: %s", db.target.server, strings.ReplaceAll(op, "_", " "))
	switch c := code(err); {
	case ctx.Err() != nil:
		return fmt.Errorf("%s: %w", prefix, ctx.Err())
	case db.life.Err() != nil:
		return fmt.Errorf("%s: %w", prefix, errClosed)
	case c == "Neo.ClientError.Security.Unauthorized" || c == "Neo.ClientError.Security.AuthenticationRateLimit":
		return fmt.Errorf("%s: the server refused the user or password: check user:password@ in the store URL (%s)", prefix, c)
	case c == "Neo.ClientError.Database.DatabaseNotFound":
		return fmt.Errorf("%s: the server has no database %q: create it, or leave it out of the store URL", prefix, db.target.database)
	case c == "Neo.ClientError.Statement.SyntaxError":
		return fmt.Errorf("%s: Recollect needs Neo4j 5.26 or later: %s", prefix, describe(err))
	case strings.HasSuffix(c, "OutOfMemoryError") || strings.HasSuffix(c, "TransactionMemoryLimit"):
		return fmt.Errorf("%s: %w: %w: %s", prefix, storage.ErrUnavailable, storage.ErrNoMemory, describe(err))
	case errors.Is(err, errBusy) || errors.Is(err, errTorn) || c != "" && transient(err):
		return fmt.Errorf("%s: %w: %s", prefix, storage.ErrUnavailable, describe(err))
	case errors.Is(err, errSilent) || transient(err):
		return fmt.Errorf("%s: %w: %s (check that Neo4j runs there, on its Bolt port, and that the URL has +s only if it uses TLS)",
			prefix, storage.ErrUnavailable, describe(err))
	}
	return fmt.Errorf("%s: %s", prefix, describe(err))
}

// describe gives the server's own message only where it cannot quote data.
func describe(err error) string {
	failure, ok := errors.AsType[*driver.Neo4jError](cause(err))
	if !ok {
		return cause(err).Error()
	}
	for _, safe := range []string{"TransientError.", ".Security.", ".Cluster.", ".Transaction.T", ".SyntaxError", "AlreadyExists"} {
		if strings.Contains(failure.Code, safe) && !strings.Contains(failure.Code, "DatabaseError") {
			return failure.Code + ": " + failure.Msg
		}
	}
	return failure.Code + " (see the server's debug.log)"
}
