// Package trajectory is trace memory: it keeps how tasks went, as episodes of
// ordered steps with a reward, and finds what was done next from a state like
// the present one.
//
// It stores episodes and steps, a vector for each task, state and action, and
// one record for each space of how far embedding has come. An episode can be
// found as soon as it is stored, by its terms; vectors add to that when they
// arrive. No chat model is involved.
//
// Programs use this package for its queries and results, with the methods of
// recollect.Space. Only package recollect can set up [Traces].
package trajectory

import (
	"fmt"

	"github.com/recollect/recollect/internal/invalid"
)

// Traces are the episodes of one space. They are safe for concurrent use.
type Traces struct{ cfg Config }

// New returns the Traces of a space, without touching the store. It is for
// package recollect.
func New(cfg Config) *Traces { return &Traces{cfg} }

func (t *Traces) vectorModel() string {
	if t.cfg.Embedder == nil {
		return ""
	}
	return t.cfg.Embedder.Model()
}

func notFound(id string) error { return fmt.Errorf("episode %q: %w", id, invalid.ErrNotFound) }
