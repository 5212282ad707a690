package sqlite

import (
	"context"
	"database/sql/driver"
	"errors"
	"reflect"

	"modernc.org/sqlite"
)

// statement is the number of an SQL statement, which each connection compiles
// once. Limits are written ?+0, because SQLite compiles a statement again
// whenever a bare parameter of LIMIT is bound.
type statement int

// statements is complete once the package has been initialised.
var statements []string

func prepared(sql string) statement {
	statements = append(statements, sql)
	return statement(len(statements) - 1)
}

// conn is a connection, for one goroutine at a time. It speaks to the driver
// directly: most statements here touch one row, and would take less time than
// the locks and goroutines that database/sql spends on each.
type conn struct {
	db       driver.Conn
	compiled []driver.Stmt
	args     []driver.NamedValue
}

func connect(uri string) (*conn, error) {
	db, err := new(sqlite.Driver).Open(uri)
	if err != nil {
		return nil, err
	}
	return &conn{db: db, compiled: make([]driver.Stmt, len(statements))}, nil
}

// script runs statements that take no arguments and are not worth keeping.
func (c *conn) script(ctx context.Context, sql string) error {
	_, err := c.db.(driver.ExecerContext).ExecContext(ctx, sql, nil)
	return err
}

// bind returns the compiled statement, and its arguments in the driver's types.
func (c *conn) bind(s statement, args []any) (driver.Stmt, []driver.NamedValue, error) {
	if c.compiled[s] == nil {
		stmt, err := c.db.Prepare(statements[s])
		if err != nil {
			return nil, nil, err
		}
		c.compiled[s] = stmt
	}
	c.args = c.args[:0]
	for i, arg := range args {
		c.args = append(c.args, driver.NamedValue{Ordinal: i + 1, Value: driverValue(arg)})
	}
	return c.compiled[s], c.args, nil
}

func driverValue(arg any) driver.Value {
	switch arg.(type) {
	case nil, int64, string, bool, float64:
		return arg
	}
	switch v := reflect.ValueOf(arg); v.Kind() {
	case reflect.Int:
		return v.Int()
	case reflect.String:
		return v.String()
	case reflect.Slice:
		if v.Len() == 0 {
			return nil
		}
		return v.Bytes()
	default:
		return arg
	}
}

var (
	beginRead  = prepared(`BEGIN`)
	beginWrite = prepared(`BEGIN IMMEDIATE`)
	commit     = prepared(`COMMIT`)
	rollback   = prepared(`ROLLBACK`)
)

// do runs a statement whatever has become of the caller's context.
func (c *conn) do(s statement, args ...any) (driver.Result, error) {
	stmt, values, err := c.bind(s, args)
	if err != nil {
		return nil, err
	}
	return stmt.(driver.StmtExecContext).ExecContext(context.Background(), values)
}

// abandon ends the transaction. It fails only if there is none, as after an
// error on which SQLite has rolled back by itself.
func (c *conn) abandon() { _, _ = c.do(rollback) }

func (c *conn) close() error {
	var errs []error
	for _, stmt := range c.compiled {
		if stmt != nil {
			errs = append(errs, stmt.Close())
		}
	}
	return errors.Join(append(errs, c.db.Close())...)
}
