package sqlite

import (
	"context"
	"errors"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"
)

// A reader finds the file locked only while another process recovers or
// removes the log.
const readerSettings = `
	PRAGMA busy_timeout = 10000;
	PRAGMA query_only = ON;
	PRAGMA temp_store = MEMORY;
	PRAGMA cache_size = -8192;`

// pool holds the connections that read. They are opened as they are needed,
// and the one used last is used first, since its cache is the warmest.
type pool struct {
	uri   string
	size  int64
	slots *semaphore.Weighted

	mu     sync.Mutex
	idle   []*conn
	closed bool
}

func newPool(uri string) *pool {
	size := int64(min(max(runtime.GOMAXPROCS(0), 4), 16))
	return &pool{uri: uri, size: size, slots: semaphore.NewWeighted(size)}
}

// run calls fn on one snapshot of the file.
func (p *pool) run(ctx context.Context, fn func(*call)) error {
	if err := p.slots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer p.slots.Release(1)
	conn, err := p.take(ctx)
	if err != nil {
		return err
	}
	defer p.put(conn)
	c := &call{ctx: ctx, conn: conn}
	c.exec(beginRead)
	fn(c)
	return c.err
}

func (p *pool) take(ctx context.Context) (*conn, error) {
	if c, err := p.takeIdle(); c != nil || err != nil {
		return c, err
	}
	c, err := connect(p.uri)
	if err != nil {
		return nil, err
	}
	if err := c.script(ctx, readerSettings); err != nil {
		return nil, errors.Join(err, c.close())
	}
	return c, nil
}

func (p *pool) takeIdle() (c *conn, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, errClosed
	}
	if last := len(p.idle) - 1; last >= 0 {
		c, p.idle = p.idle[last], p.idle[:last]
	}
	return c, nil
}

func (p *pool) put(c *conn) {
	c.abandon()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, c)
}

func (p *pool) close() error {
	if err := p.slots.Acquire(context.Background(), p.size); err != nil {
		return err
	}
	defer p.slots.Release(p.size)
	p.mu.Lock()
	defer p.mu.Unlock()
	var errs []error
	for _, c := range p.idle {
		errs = append(errs, c.close())
	}
	p.idle, p.closed = nil, true
	return errors.Join(errs...)
}
