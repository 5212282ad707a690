package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ingest/formats"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/storage"
)

// deferredBytes bounds the edits that wait for the end of a run.
const deferredBytes = 16 << 20

// deferredEdits wait until all is read. A log that holds a message and, further
// on, its edit would otherwise undo and redo it on every run, and pay each time.
type deferredEdits struct {
	batches []batch
	latest  map[messageKey]int // the batch with a message's latest version
	bytes   int
}

type messageKey struct {
	space string
	graph.Source
}

// storeNew stores a batch's new messages and defers its edits. A deferred edit
// is dropped if the batch has a later version.
func (r *run) storeNew(ctx context.Context, b batch) (err error) {
	if err := r.settleDoubts(ctx, b); err != nil {
		return err
	}
	d := &r.edits
	if d.latest == nil {
		d.latest = map[messageKey]int{}
	}
	for _, m := range b.Messages {
		delete(d.latest, messageKey{b.Space, m.Source})
	}
	if b.Messages, err = r.store(ctx, b, true); err != nil || len(b.Messages) == 0 {
		return err
	}
	for _, m := range b.Messages {
		d.latest[messageKey{b.Space, m.Source}] = len(d.batches)
		d.bytes += len(m.Text) + len(m.Metadata)
	}
	if d.batches = append(d.batches, b); d.bytes < deferredBytes {
		return nil
	}
	return r.storeEdits(ctx)
}

// storeEdits stores the deferred edits that are still the latest.
func (r *run) storeEdits(ctx context.Context) error {
	d := r.edits
	r.edits = deferredEdits{}
	for i, b := range d.batches {
		all := len(b.Messages)
		b.Messages = slices.DeleteFunc(b.Messages, func(m storage.Message) bool {
			at, ok := d.latest[messageKey{b.Space, m.Source}]
			return !ok || at != i
		})
		r.report.Unchanged += all - len(b.Messages)
		if _, err := r.store(ctx, b, false); err != nil {
			return err
		}
	}
	return nil
}

// replaceDocument stores a document's sections, and removes those that it has lost.
func (r *run) replaceDocument(ctx context.Context, b batch, conversation string) error {
	all := b.Messages
	for b.Messages = range slices.Chunk(all, largestBatch) {
		if _, err := r.store(ctx, b, false); err != nil {
			return err
		}
	}
	if r.NoForget {
		return nil
	}
	var removed int
	err := r.write(ctx, b, func(space storage.Space) (err error) {
		removed, err = r.Ledger.KeepOnly(ctx, space, conversation, all, r.DryRun)
		return err
	})
	r.report.Removed += removed
	r.showProgress()
	return err
}

// store adds a batch in one transaction. With deferEdits, it returns the edits unmade.
func (r *run) store(ctx context.Context, b batch, deferEdits bool) (edits []storage.Message, err error) {
	if len(b.Messages) == 0 {
		return nil, nil
	}
	var added ledger.Added
	err = r.write(ctx, b, func(space storage.Space) (err error) {
		added, err = r.Ledger.Add(ctx, space, b.Messages, ledger.AddOptions{
			History: true, Restore: r.Restore, NoForget: r.NoForget, DryRun: r.DryRun, HoldEdits: deferEdits,
		})
		return err
	})
	r.count(b, added)
	return added.Held, err
}

// count adds what became of a batch to the report.
func (r *run) count(b batch, added ledger.Added) {
	r.report.Stored += added.Stored
	r.report.Edited += added.Edited
	r.report.Unchanged += added.Unchanged
	r.report.Forgotten += added.Forgotten
	r.estimate.add(r.Ledger.Windows, b, added.Changed)
	r.report.Estimated = r.Cost(r.estimate.windows, r.estimate.tokens)
	if added.Stored > 0 && !r.DryRun {
		r.Wake()
	}
}

// write changes a batch's space, and waits for a store that is away. A space
// that takes no writes at present refuses the batch, and the run goes on.
func (r *run) write(ctx context.Context, b batch, change func(storage.Space) error) error {
	space, err := r.Open(b.Space)
	if err == nil {
		waiting := func(err error) { r.Log.Warn("waiting for the store", "cause", err) }
		err = queue.Persist(ctx, queue.Patience, waiting, func() error { return change(space) })
	}
	if errors.Is(err, invalid.ErrConflict) {
		r.refuse(&formats.RecordError{File: b.File, Line: b.Line, Err: fmt.Errorf("%d records from here on: %w", len(b.Messages)+len(b.Facts), err)})
	} else if err != nil {
		return fmt.Errorf("store the messages from %s:%d on: %w", b.File, b.Line, err)
	}
	return nil
}

// estimate cuts the stored messages into windows as the queue does.
type estimate struct {
	last            map[string]window // of each space
	windows, tokens int
}

type window struct{ messages, tokens int }

func (e *estimate) add(limits queue.Windows, b batch, changed []int) {
	last := e.last[b.Space]
	for _, i := range changed {
		size := queue.PromptTokens(b.Messages[i])
		if size == 0 {
			continue
		}
		if last.messages == 0 || !limits.Fits(last.messages, last.tokens, size) {
			last = window{}
			e.windows++
		}
		last.messages, last.tokens, e.tokens = last.messages+1, last.tokens+size, e.tokens+size
	}
	e.last[b.Space] = last
}
