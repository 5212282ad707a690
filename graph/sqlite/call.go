package sqlite

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"time"

	"github.com/recollect/recollect/graph"
)

// call is the statements that one method runs inside a transaction. It keeps
// the first error, after which statements do nothing and find nothing. The
// context is checked before each statement and row.
type call struct {
	ctx  context.Context
	conn *conn
	err  error

	*state // of the space, in a call on one
}

// access is a way to run a call: on a snapshot, or in a write transaction.
type access interface {
	run(ctx context.Context, fn func(*call)) error
}

// read returns the result of fn, unless one of its statements failed.
func read[T any](ctx context.Context, a access, op string, fn func(*call) T) (T, error) {
	var result, zero T
	if err := a.run(ctx, func(c *call) { result = fn(c) }); err != nil {
		return zero, failure(op, err)
	}
	return result, nil
}

func (c *call) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *call) ok() bool {
	c.fail(c.ctx.Err())
	return c.err == nil
}

// exec runs a statement and returns how many rows it changed.
func (c *call) exec(s statement, args ...any) int {
	return int(c.result(driver.Result.RowsAffected, s, args))
}

// insert runs an INSERT and returns the number of the new row, or zero if none
// was added.
func (c *call) insert(s statement, args ...any) int64 {
	return c.result(func(r driver.Result) (int64, error) {
		if added, err := r.RowsAffected(); added == 0 {
			return 0, err
		}
		return r.LastInsertId()
	}, s, args)
}

func (c *call) result(get func(driver.Result) (int64, error), s statement, args []any) int64 {
	if !c.ok() {
		return 0
	}
	result, err := c.conn.do(s, args...)
	if err != nil {
		c.fail(err)
		return 0
	}
	n, err := get(result)
	c.fail(err)
	return n
}

// each passes the rows of a query to fn, which must not keep the row itself.
func (c *call) each(fn func(row), s statement, args ...any) {
	c.while(func(r row) bool { fn(r); return true }, s, args...)
}

// while is each for as long as fn returns true.
func (c *call) while(fn func(row) bool, s statement, args ...any) {
	if !c.ok() {
		return
	}
	stmt, values, err := c.conn.bind(s, args)
	if err != nil {
		c.fail(err)
		return
	}
	rows, err := stmt.(driver.StmtQueryContext).QueryContext(context.Background(), values)
	if err != nil {
		c.fail(err)
		return
	}
	defer func() { c.fail(rows.Close()) }()
	r := make(row, len(rows.Columns()))
	for c.ok() {
		if err := rows.Next(r); err != nil {
			if !errors.Is(err, io.EOF) {
				c.fail(err)
			}
			return
		}
		if !fn(r) {
			return
		}
	}
}

// number returns the integer that a query finds, or zero.
func (c *call) number(s statement, args ...any) (n int64) {
	c.each(func(r row) { n = r.int64(0) }, s, args...)
	return n
}

// collect returns the rows of a query.
func collect[T any](c *call, scan func(row) T, s statement, args ...any) (found []T) {
	c.each(func(r row) { found = append(found, scan(r)) }, s, args...)
	return found
}

// lookUp runs a query for each distinct key, which follows the scope among the
// arguments, and returns the rows in the order asked.
func lookUp[K comparable, T any](c *call, scan func(row) T, s statement, keys []K, scope ...any) (found []T) {
	for _, key := range distinct(keys) {
		c.each(func(r row) { found = append(found, scan(r)) }, s, append(scope, key)...)
	}
	return found
}

// distinct returns the first of each item, in order.
func distinct[T comparable](items []T) []T {
	if len(items) < 2 {
		return items
	}
	seen := make(map[T]bool, len(items))
	kept := make([]T, 0, len(items))
	for _, item := range items {
		if !seen[item] {
			seen[item] = true
			kept = append(kept, item)
		}
	}
	return kept
}

// row is a row of a result. NULL and empty values read as zero values.
type row []driver.Value

func (r row) null(i int) bool      { return r[i] == nil }
func (r row) int64(i int) int64    { v, _ := r[i].(int64); return v }
func (r row) int(i int) int        { return int(r.int64(i)) }
func (r row) bool(i int) bool      { return r.int64(i) != 0 }
func (r row) text(i int) string    { v, _ := r[i].(string); return v }
func (r row) id(i int) graph.ID    { return graph.ID(r.text(i)) }
func (r row) bytes(i int) []byte   { v, _ := r[i].([]byte); return v }
func (r row) time(i int) time.Time { return timeAt(r.int64(i), r.int(i+1)) }
func (r row) utc(i int) time.Time  { return timeAt(r.int64(i), 0) }

func scanID(r row) graph.ID { return r.id(0) }

func timeAt(micros int64, offset int) time.Time {
	if offset == 0 {
		return time.UnixMicro(micros).UTC()
	}
	return time.UnixMicro(micros).In(time.FixedZone("", offset))
}

func offsetOf(t time.Time) int {
	_, offset := t.Zone()
	return offset
}
