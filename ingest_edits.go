package recollect

import (
	"context"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

// heldEditBytes bounds the edits that wait for the end of a run.
const heldEditBytes = 16 << 20

type editKey struct {
	space string
	graph.Source
}

// heldEdits are edits that wait until all is read. A log that holds a message
// and, further on, its edit would otherwise undo and redo it on every run, and
// pay for that each time.
type heldEdits struct {
	packs  []pack
	latest map[editKey]int // the pack that has the last word on a message
	bytes  int
}

func (h *heldEdits) hold(from pack, edits []storage.Message) {
	if len(edits) == 0 {
		return
	}
	if h.latest == nil {
		h.latest = map[editKey]int{}
	}
	for _, m := range edits {
		h.latest[editKey{from.Space, m.Source}] = len(h.packs)
		h.bytes += len(m.Text) + len(m.Metadata)
	}
	from.Messages = edits
	h.packs = append(h.packs, from)
}

// takeHolding stores a pack but for its edits, and drops the held edits that it overtakes.
func (in *intake) takeHolding(ctx context.Context, p pack) error {
	for _, m := range p.Messages {
		delete(in.edits.latest, editKey{p.Space, m.Source})
	}
	if err := in.take(ctx, p, true); err != nil || in.edits.bytes < heldEditBytes {
		return err
	}
	return in.makeEdits(ctx)
}

// makeEdits stores the held edits that nothing has overtaken.
func (in *intake) makeEdits(ctx context.Context) error {
	held := in.edits
	in.edits = heldEdits{}
	for i, p := range held.packs {
		all := len(p.Messages)
		p.Messages = slices.DeleteFunc(p.Messages, func(m storage.Message) bool {
			at, ok := held.latest[editKey{p.Space, m.Source}]
			return !ok || at != i
		})
		in.report.Unchanged += all - len(p.Messages)
		if err := in.take(ctx, p, false); err != nil {
			return err
		}
	}
	return nil
}
