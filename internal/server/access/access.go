// Package access holds API keys and what they grant.
//
// A key is one shared record: its name, its grant and the SHA-256 of its
// secret. A revoked key keeps its record, so a store that has ever had a key
// stays closed.
package access

import (
	"context"
	"slices"
	"strings"
	"time"
)

// Everything is the pattern that matches every space.
const Everything = "*"

// Grant is what a caller may do. The zero value allows nothing.
type Grant struct {
	Spaces []string // each a name, or a prefix followed by *
	Write  bool
}

// Allows reports whether the grant covers reading a space or, if write is set, changing it.
func (g Grant) Allows(space string, write bool) bool {
	if space == "" || write && !g.Write {
		return false
	}
	return slices.ContainsFunc(g.Spaces, func(pattern string) bool {
		prefix, open := strings.CutSuffix(pattern, Everything)
		return space == pattern || open && strings.HasPrefix(space, prefix)
	})
}

// AllSpaces reports whether the grant covers every space.
func (g Grant) AllSpaces() bool { return slices.Contains(g.Spaces, Everything) }

// Caller is who stands behind a request that the server has let in.
type Caller struct {
	Grant
	KeyID string // empty on a server without keys
	// Deep is the server's cap on concurrent deep recalls; nil is none.
	Deep Slots
	// OnRecall, if set, counts a recall in the server's metrics.
	OnRecall func(Recall)
}

// Recall is how a caller's recall went.
type Recall struct {
	Mode, Status                     string // no status if it ended in an error
	Calls, InputTokens, OutputTokens int
	Took                             time.Duration
}

// BeginDeep takes a place for one deep recall, or fails with ErrBusy.
func (c Caller) BeginDeep() (done func(), err error) { return c.Deep.Take() }

type callerKey struct{}

// With returns a context that carries the caller.
func With(ctx context.Context, c Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, c)
}

// From returns the caller of a request. If there is none, the Caller allows nothing.
func From(ctx context.Context) Caller {
	c, _ := ctx.Value(callerKey{}).(Caller)
	return c
}
