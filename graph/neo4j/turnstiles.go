package neo4j

import (
	"context"
	"sync"
)

// turnstiles lets the writers of a space in this process through one at a
// time. The lock in Neo4j is what makes them safe; this keeps those who wait
// for it from taking up every connection.
type turnstiles struct {
	mu     sync.Mutex
	spaces map[string]*turnstile
}

type turnstile struct {
	inside chan struct{}
	users  int
}

func (ts *turnstiles) enter(ctx context.Context, space string) (leave func(), err error) {
	ts.mu.Lock()
	t := ts.spaces[space]
	if t == nil {
		if ts.spaces == nil {
			ts.spaces = map[string]*turnstile{}
		}
		t = &turnstile{inside: make(chan struct{}, 1)}
		ts.spaces[space] = t
	}
	t.users++
	ts.mu.Unlock()

	forget := func() {
		ts.mu.Lock()
		defer ts.mu.Unlock()
		if t.users--; t.users == 0 {
			delete(ts.spaces, space)
		}
	}
	select {
	case t.inside <- struct{}{}:
		return func() { <-t.inside; forget() }, nil
	case <-ctx.Done():
		forget()
		return nil, context.Cause(ctx)
	}
}
