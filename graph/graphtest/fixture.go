package graphtest

import (
	"context"
	"crypto/rand"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

// noLimit is a limit above anything that the suite stores.
const noLimit = 10_000

// fixture is a test with a space of its own, which does not exist yet.
type fixture struct {
	*testing.T
	ctx   context.Context
	store storage.Store
	space storage.Space
}

func newFixture(t *testing.T, store storage.Store) *fixture {
	f := &fixture{T: t, ctx: t.Context(), store: store}
	return f.in(unique())
}

func unique() string { return "conformance-" + strings.ToLower(rand.Text()) }

// in returns the same test in another space.
func (f *fixture) in(name string) *fixture {
	space := f.store.Space(name)
	f.Cleanup(func() { require.NoError(f, purge(context.WithoutCancel(f.ctx), space, noLimit)) })
	return &fixture{T: f.T, ctx: f.ctx, store: f.store, space: space}
}

func purge(ctx context.Context, space storage.Space, limit int) error {
	for done := false; !done; {
		err := space.Update(ctx, func(tx storage.Tx) (err error) {
			done, err = tx.Purge(ctx, limit)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// update runs a transaction that must succeed.
func (f *fixture) update(fn func(storage.Tx) error) {
	f.Helper()
	require.NoError(f, f.space.Update(f.ctx, fn))
}

// put stores things in one transaction.
func (f *fixture) put(things ...any) {
	f.Helper()
	f.update(func(tx storage.Tx) error { return put(f.ctx, tx, things...) })
}

// put stores messages, contents and so on, singly or in slices, with one call
// for each type.
func put(ctx context.Context, tx storage.Tx, things ...any) error {
	var err error
	putAll(ctx, &err, tx.PutMessages, things)
	putAll(ctx, &err, tx.PutContents, things)
	putAll(ctx, &err, tx.PutEmbeddings, things)
	putAll(ctx, &err, tx.PutEpisodes, things)
	putAll(ctx, &err, tx.PutSteps, things)
	putAll(ctx, &err, tx.PutRecords, things)
	putAll(ctx, &err, tx.PutJobs, things)
	return err
}

func putAll[T any](ctx context.Context, err *error, write func(context.Context, []T) error, things []any) {
	var items []T
	for _, thing := range things {
		switch v := thing.(type) {
		case T:
			items = append(items, v)
		case []T:
			items = append(items, v...)
		}
	}
	if *err == nil && items != nil {
		*err = write(ctx, items)
	}
}

// apply calls a method of a transaction with a list of IDs.
func (f *fixture) apply(method func(storage.Tx, context.Context, []graph.ID) error, ids ...graph.ID) {
	f.Helper()
	f.update(func(tx storage.Tx) error { return method(tx, f.ctx, ids) })
}

func (f *fixture) setLinks(from []graph.ID, links ...graph.Link) {
	f.Helper()
	f.update(func(tx storage.Tx) error { return tx.SetLinks(f.ctx, from, links) })
}

func (f *fixture) head() storage.Head {
	f.Helper()
	head, err := f.space.Head(f.ctx)
	require.NoError(f, err)
	return head
}

// result is what a read returned.
type result[T any] struct {
	items []T
	err   error
}

// got wraps the results of a read, so that they can be checked in one expression.
func got[T any](items []T, err error) result[T] { return result[T]{items, err} }

// gotChanges is like got, for a read of a change log.
func gotChanges[T any](_ storage.Head, items []T, err error) result[T] { return result[T]{items, err} }

type tester interface {
	require.TestingT
	Helper()
}

func (r result[T]) must(t tester) []T {
	t.Helper()
	require.NoError(t, r.err)
	return r.items
}

// is requires exactly these items. Times are equal if instant and offset are.
func (r result[T]) is(t tester, want ...T) {
	t.Helper()
	if items := r.must(t); len(want) == 0 {
		require.Empty(t, items)
	} else {
		require.Equal(t, withPlainZones(want), withPlainZones(items))
	}
}

// withPlainZones copies items, and drops the names of the zones of their times.
func withPlainZones[T any](items []T) []T {
	var visit func(v reflect.Value)
	visit = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.Pointer:
			if !v.IsNil() {
				clone := reflect.New(v.Type().Elem())
				clone.Elem().Set(v.Elem())
				v.Set(clone)
				visit(clone.Elem())
			}
		case reflect.Struct:
			if t, ok := v.Addr().Interface().(*time.Time); ok {
				_, offset := t.Zone()
				*t = t.In(time.FixedZone("", offset))
				return
			}
			for i := range v.NumField() {
				visit(v.Field(i))
			}
		}
	}
	items = append([]T(nil), items...)
	for i := range items {
		visit(reflect.ValueOf(&items[i]).Elem())
	}
	return items
}
