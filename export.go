package recollect

import (
	"context"
	"io"

	"github.com/recollect/recollect/internal/ledger/archive"
)

// Imported counts what an export held.
type Imported struct {
	Messages int `json:"messages"`
	Notes    int `json:"notes"`
	Episodes int `json:"episodes"`
	Pending  int `json:"pending"` // messages that still await a model
}

// Export writes the whole space as JSON Lines, as it was at one moment, even
// while others write to it. docs/export.md describes the format.
func (s *Space) Export(ctx context.Context, w io.Writer) error {
	return archive.Export(ctx, s.memory.ledger(), s.store, w)
}

// Import reads an export, plain or gzipped, into a space that holds nothing
// else, with no model call. It checks all of it first: one that is cut off,
// damaged or of a later version is an InputError, and nothing is written. A
// space with other data is ErrConflict. If Import is interrupted, call it again
// with the same export, and it goes on from where it stopped.
func (s *Space) Import(ctx context.Context, r io.Reader) (Imported, error) {
	counts, err := archive.Import(ctx, s.memory.ledger(), s.memory.messageLimits(), s.store, r)
	if err == nil {
		s.memory.wake()
	}
	return Imported(counts), err
}
