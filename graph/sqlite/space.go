package sqlite

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

// state is a space as one transaction sees it.
type state struct {
	space int64 // its row; zero, which no row refers to, if it does not exist
	head  storage.Head
	saved storage.Head // what the row holds

	messageRows map[graph.ID]int64 // of messages that the transaction has met, by key
}

var (
	selectSpace = prepared(`SELECT name, epoch, seq, erasing, n FROM spaces WHERE name = ?`)
	insertSpace = prepared(`INSERT INTO spaces (name, epoch, seq, erasing) VALUES (?, ?, 0, 0)`)
	updateSpace = prepared(`UPDATE spaces SET seq = ?, erasing = ? WHERE n = ?`)
)

func scanHead(r row) storage.Head {
	return storage.Head{Name: r.text(0), Epoch: r.text(1), Seq: r.int64(2), Erasing: r.bool(3)}
}

// enter binds the call to a space.
func (c *call) enter(name string) {
	c.state = &state{head: storage.Head{Name: name}}
	c.each(func(r row) { c.head, c.space = scanHead(r), r.int64(4) }, selectSpace, name)
	c.saved = c.head
}

// create makes the space exist.
func (c *call) create() {
	if c.space == 0 {
		c.head.Epoch = rand.Text()
		c.space = c.insert(insertSpace, c.head.Name, c.head.Epoch)
	}
}

// nextSeq takes the next number of the change sequence.
func (s *state) nextSeq() int64 {
	s.head.Seq++
	return s.head.Seq
}

// reader implements storage.Reader, for a space and for a transaction.
type reader struct {
	access
	name string
}

func (r reader) Head(ctx context.Context) (storage.Head, error) {
	return read(ctx, r, "read head", func(c *call) storage.Head { return c.head })
}

// snapshots runs each call on a snapshot of its own.
type snapshots struct {
	store *store
	name  string
}

func (s snapshots) run(ctx context.Context, fn func(*call)) error {
	return s.store.readers.run(ctx, func(c *call) {
		c.enter(s.name)
		fn(c)
	})
}

type space struct {
	reader
	store *store
}

func (s *space) Name() string { return s.name }

func (s *space) Update(ctx context.Context, fn func(storage.Tx) error) error {
	if s.name == "" {
		return failure("update", errors.New("the space has no name"))
	}
	var fnErr error
	err := s.store.writer.run(ctx, func(c *call) {
		if c.enter(s.name); !c.ok() {
			return
		}
		open := &transaction{outer: c}
		defer func() { open.outer = nil }()
		fnErr = fn(tx{reader{name: s.name, access: open}})
		c.fail(fnErr)
		if c.head != c.saved {
			c.exec(updateSpace, c.head.Seq, c.head.Erasing, c.space)
		}
	})
	if fnErr != nil {
		return fnErr
	}
	return failure("update", err)
}

// Snapshot has a connection of its own, so that long ones leave the pool to others.
func (s *space) Snapshot(ctx context.Context, fn func(storage.Reader) error) error {
	own := newPool(s.store.readers.uri)
	var fnErr error
	err := own.run(ctx, func(c *call) {
		if c.enter(s.name); c.ok() {
			open := &transaction{outer: c}
			defer func() { open.outer = nil }()
			fnErr = fn(reader{name: s.name, access: open})
		}
	})
	return cmp.Or(fnErr, failure("read a snapshot", errors.Join(err, own.close())))
}

// transaction runs calls inside an Update or a Snapshot. A call that fails may have done half
// of its work, so it fails the transaction even if its error is ignored.
type transaction struct {
	outer *call // nil once it has ended
}

func (t *transaction) run(ctx context.Context, fn func(*call)) error {
	if t.outer == nil {
		return errFinished
	}
	c := &call{ctx: ctx, conn: t.outer.conn, err: t.outer.err, state: t.outer.state}
	if c.ok() {
		fn(c)
	}
	t.outer.fail(c.err)
	return c.err
}

// tx implements storage.Tx.
type tx struct{ reader }

func (t tx) write(ctx context.Context, op string, fn func(*call)) error {
	return failure(op, t.run(ctx, fn))
}

// put is a write of some items, which makes the space exist if there are any.
func (t tx) put(ctx context.Context, op string, items int, fn func(*call)) error {
	return t.write(ctx, op, func(c *call) {
		if items > 0 {
			c.create()
			fn(c)
		}
	})
}

func (t tx) Touch(ctx context.Context) error {
	return t.put(ctx, "touch", 1, func(c *call) { c.nextSeq() })
}
