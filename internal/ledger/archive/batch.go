package archive

import (
	"cmp"
	"context"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/ledger/notes"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/storage"
)

// batch is the records that one transaction writes.
type batch struct {
	number      int
	space       *space
	tombstones  []graph.ID
	restored    []graph.ID // keys of the batch's messages and episodes, whose tombstones are deleted
	messages    []storage.Message
	notes       []storage.Content
	embeddings  []storage.Embedding
	linkedFrom  []graph.ID
	links       []graph.Link
	corrections map[graph.ID]notes.Correction
	aliases     map[graph.ID]notes.Alias
	undone      map[graph.ID]struct{}
	episodes    []storage.Episode // each with only the steps that have come so far
	steps       []storage.Step
	current     storage.Episode // the latest episode, whole
	pending     []graph.ID      // keys of the messages so far that await a model
}

func newBatch(number int) *batch {
	return &batch{number: number, corrections: map[graph.ID]notes.Correction{}, aliases: map[graph.ID]notes.Alias{}, undone: map[graph.ID]struct{}{}}
}

// next returns the batch that follows, which may go on with an episode's steps.
func (b *batch) next() *batch {
	next := newBatch(b.number + 1)
	next.current, next.pending = b.current, b.pending
	return next
}

// add takes a record that has been checked.
func (b *batch) add(rec record) error {
	switch r := rec.(type) {
	case *space:
		b.space = r
	case *tombstone:
		b.tombstones = append(b.tombstones, r.Key)
	case *message:
		m := r.stored()
		b.messages, b.restored = append(b.messages, m), append(b.restored, m.Key())
		if r.Pending {
			b.pending = append(b.pending, m.Key())
		}
	case *note:
		if err := r.History.Attach(&r.Content); err != nil {
			return err
		}
		index.FinishNote(&r.Content, r.History.Basis, r.History.IsCorrection())
		b.notes = append(b.notes, r.Content)
	case *vector:
		b.embeddings = append(b.embeddings, storage.Embedding(*r))
	case *links:
		b.linkedFrom = append(b.linkedFrom, r.From)
		for _, l := range r.Links {
			b.links = append(b.links, graph.Link{From: r.From, To: l.To, Kind: l.Kind, Relation: l.Relation})
		}
	case *correction:
		b.corrections[r.ID] = notes.Correction(*r)
	case *alias:
		b.aliases[notes.Alias(*r).ID()] = notes.Alias(*r)
	case *undone:
		b.undone[r.ID] = struct{}{}
	case *episode:
		r.Key = storage.EpisodeKey(r.ID)
		b.current, b.restored = storage.Episode(*r), append(b.restored, r.Key)
		b.truncateEpisode(0)
	case *step:
		r.Episode = b.current.Key
		b.steps = append(b.steps, storage.Step(*r))
		b.truncateEpisode(r.Index + 1)
	}
	return nil
}

// truncateEpisode puts the current episode in the batch, counting only its first steps,
// so that a stored episode never claims steps that a later batch brings.
func (b *batch) truncateEpisode(steps int) {
	e := b.current
	e.Steps, e.Embedded = steps, min(steps, e.Embedded)
	if last := len(b.episodes) - 1; last >= 0 && b.episodes[last].Key == e.Key {
		b.episodes = b.episodes[:last]
	}
	b.episodes = append(b.episodes, e)
}

// write stores the batch. Tombstones are all those of the export.
func (b *batch) write(ctx context.Context, l ledger.Ledger, tx storage.Tx, state *ledger.State, tombstones map[graph.ID]bool) error {
	if b.space != nil {
		state.Ordinal, state.Generation = b.space.Ordinal, b.space.Generation
		state.Retention.Days = cmp.Or(state.Retention.Days, b.space.RetentionDays)
	}
	for _, write := range []func() error{
		func() error { return tx.PutTombstones(ctx, b.tombstones) },
		func() error { return tx.DeleteTombstones(ctx, b.restored) },
		func() error { return l.Append(ctx, tx, state, b.messages) },
		func() error { return tx.PutContents(ctx, b.notes) },
		func() error { return tx.PutEmbeddings(ctx, b.embeddings) },
		func() error { return tx.SetLinks(ctx, b.linkedFrom, b.links) },
		func() error { return ledger.Corrections.Put(ctx, tx, b.corrections) },
		func() error { return ledger.Aliases.Put(ctx, tx, b.aliases) },
		func() error { return ledger.Undone.Put(ctx, tx, b.undone) },
		func() error { return ledger.LiftTombstones(ctx, tx, b.messages, tombstones) },
		func() error { return tx.PutEpisodes(ctx, b.episodes) },
		func() error { return tx.PutSteps(ctx, b.steps) },
	} {
		if err := write(); err != nil {
			return err
		}
	}
	return nil
}
