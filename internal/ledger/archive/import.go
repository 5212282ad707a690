package archive

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/spool"
	"github.com/recollect/recollect/internal/storage"
)

// A transaction takes this many records, or bytes. An import resumes by
// counting batches, so they depend on nothing but the export.
const (
	batchRecords = 1000
	batchBytes   = 8 << 20
)

// Import verifies an export, and then writes it to a space in batches. The
// space's state counts them, so that calling it again writes only the rest.
func Import(ctx context.Context, l ledger.Ledger, limits ledger.Limits, sp storage.Space, r io.Reader) (Counts, error) {
	var records spool.Buffer
	defer records.Discard()
	v, err := verify(ctx, r, limits, &records)
	if err != nil {
		return Counts{}, err
	}
	im := importer{l, sp, v}
	b, size, count := newBatch(0), 0, 0
	scanner := scannerOn(records.Reader())
	for scanner.Scan() {
		_, rec, err := decode(scanner.Bytes())
		if vec, isVector := rec.(*vector); err == nil && (!isVector || !v.unusable[vec.Model]) {
			err = b.add(rec)
		}
		if err != nil {
			return Counts{}, err
		}
		if size, count = size+len(scanner.Bytes()), count+1; size >= batchBytes || count == batchRecords {
			if err := im.write(ctx, b, false); err != nil {
				return Counts{}, err
			}
			b, size, count = b.next(), 0, 0
		}
	}
	if err := scanner.Err(); err != nil {
		return Counts{}, err
	}
	if err := im.write(ctx, b, true); err != nil {
		return Counts{}, err
	}
	return v.Counts, nil
}

type importer struct {
	ledger ledger.Ledger
	space  storage.Space
	verified
}

func (im importer) write(ctx context.Context, b *batch, last bool) error {
	l := im.ledger.Prepare(b.messages)
	return l.UpdateState(ctx, im.space, func(tx storage.Tx, state ledger.State) error {
		if state.Import.Checksum != im.checksum {
			if err := im.checkEmpty(ctx, tx, state, b.number); err != nil {
				return err
			}
		} else if state.Import.Batches > b.number {
			return nil
		}
		if err := b.write(ctx, l, tx, &state, im.tombstones); err != nil {
			return err
		}
		if err := tx.Touch(ctx); err != nil {
			return err
		}
		state.Import = ledger.Import{Checksum: im.checksum, Batches: b.number + 1, Unfinished: !last}
		if last {
			if err := im.finish(ctx, tx, &state, b.pending); err != nil {
				return err
			}
		}
		return state.Write(ctx, tx)
	})
}

// checkEmpty refuses to start an import in a space that has data, or to go on
// with one whose earlier batches are gone.
func (im importer) checkEmpty(ctx context.Context, tx storage.Tx, state ledger.State, batch int) error {
	if batch > 0 {
		return fmt.Errorf("%w: space %q was forgotten or changed during the import", invalid.ErrConflict, im.space.Name())
	}
	if err := state.Import.Refuse(im.space.Name()); err != nil {
		return err
	}
	messages, err := tx.ListMessages(ctx, 0, 1)
	if err != nil {
		return err
	}
	episodes, err := tx.ListEpisodes(ctx, "", 1)
	if err != nil {
		return err
	}
	aliases, err := ledger.Aliases.All(ctx, tx)
	if err == nil && len(messages)+len(episodes)+len(aliases) > 0 {
		return fmt.Errorf("%w: space %q holds other data: import into a new space, or forget this one first", invalid.ErrConflict, im.space.Name())
	}
	return err
}

// finish queues the work that the export left undone. It comes last, so that no
// model is asked about a space that is half there.
func (im importer) finish(ctx context.Context, tx storage.Tx, state *ledger.State, pending []graph.ID) error {
	if im.Version == 1 {
		if err := im.ledger.UpgradeNotes(ctx, tx); err != nil {
			return err
		}
	}
	for keys := range slices.Chunk(pending, batchRecords) {
		messages, err := tx.Messages(ctx, keys)
		if err != nil {
			return err
		}
		if err := im.ledger.Windows.Enqueue(ctx, tx, messages, im.ledger.Now()); err != nil {
			return err
		}
	}
	state.Retention = ledger.Retention{Days: state.Retention.Days} // what came in was stored long ago
	if err := im.ledger.SetTimer(ctx, tx, *state); err != nil {
		return err
	}
	head, err := tx.Head(ctx)
	if err != nil {
		return err
	}
	if state.LinkCursor = 0; im.Linked {
		state.LinkCursor = head.Seq
	}
	for kind, held := range map[storage.JobKind]int{storage.IndexJob: im.Messages, storage.EpisodeJob: im.Episodes} {
		if held > 0 {
			if err := queue.Ensure(ctx, tx, kind, im.ledger.Now()); err != nil {
				return err
			}
		}
	}
	return nil
}
