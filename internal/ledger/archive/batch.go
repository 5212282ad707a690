package archive

import (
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
	restored    []graph.ID // keys of what the batch holds, which is forgotten no more
	messages    []storage.Message
	notes       []storage.Content
	embeddings  []storage.Embedding
	linkedFrom  []graph.ID
	links       []graph.Link
	corrections []notes.Correction
	aliases     []notes.Alias
	undone      []graph.ID
	episodes    []storage.Episode // each with only the steps that have come so far
	steps       []storage.Step
	open        storage.Episode // the latest episode, whole
	pending     []graph.ID      // keys of the messages so far that await a model
}

// next returns the batch that follows, which may go on with an episode's steps.
func (b *batch) next() *batch { return &batch{number: b.number + 1, open: b.open, pending: b.pending} }

func (s *space) addTo(b *batch) error {
	b.space = s
	return nil
}

func (t *tombstone) addTo(b *batch) error {
	b.tombstones = append(b.tombstones, t.Key)
	return nil
}

func (m *message) addTo(b *batch) error {
	stored := m.stored()
	b.messages, b.restored = append(b.messages, stored), append(b.restored, stored.Key())
	if m.Pending {
		b.pending = append(b.pending, stored.Key())
	}
	return nil
}

func (n *note) addTo(b *batch) error {
	c, err := n.stored()
	index.FinishNote(&c, n.History.Basis, n.History.IsCorrection())
	b.notes = append(b.notes, c)
	return err
}

func (v *vector) addTo(b *batch) error {
	b.embeddings = append(b.embeddings, storage.Embedding{Content: v.Content, Of: v.Of, Model: v.Model, Vector: v.Vector})
	return nil
}

func (l *links) addTo(b *batch) error {
	b.linkedFrom = append(b.linkedFrom, l.From)
	for _, link := range l.Links {
		b.links = append(b.links, graph.Link{From: l.From, To: link.To, Kind: link.Kind, Relation: link.Relation})
	}
	return nil
}

func (c *correction) addTo(b *batch) error {
	b.corrections = append(b.corrections, c.Correction)
	return nil
}

func (a *alias) addTo(b *batch) error {
	b.aliases = append(b.aliases, a.Alias)
	return nil
}

func (u *undone) addTo(b *batch) error {
	b.undone = append(b.undone, u.ID)
	return nil
}

func (*gaps) addTo(*batch) error { return nil }

func (e *episode) addTo(b *batch) error {
	b.open = e.stored()
	b.restored = append(b.restored, b.open.Key)
	b.reach(0)
	return nil
}

func (s *step) addTo(b *batch) error {
	b.steps = append(b.steps, storage.Step{
		Episode: b.open.Key, Index: s.Index, State: s.State, Action: s.Action, Observation: s.Observation,
		Time: s.Time, Metadata: s.Metadata, Vector: s.Vector,
	})
	b.reach(s.Index + 1)
	return nil
}

// reach makes the batch hold the open episode as it is after some steps.
func (b *batch) reach(steps int) {
	e := b.open
	e.Steps, e.Embedded = steps, min(steps, e.Embedded)
	if last := len(b.episodes) - 1; last >= 0 && b.episodes[last].Key == e.Key {
		b.episodes = b.episodes[:last]
	}
	b.episodes = append(b.episodes, e)
}

func (b *batch) write(ctx context.Context, tx storage.Tx, state *ledger.State) error {
	if b.space != nil {
		state.Ordinal, state.Generation = b.space.Ordinal, b.space.Generation
	}
	for _, write := range []func() error{
		func() error { return tx.PutTombstones(ctx, b.tombstones) },
		func() error { return tx.DeleteTombstones(ctx, b.restored) },
		func() error { return ledger.Append(ctx, tx, state, b.messages) },
		func() error { return tx.PutContents(ctx, b.notes) },
		func() error { return tx.PutEmbeddings(ctx, b.embeddings) },
		func() error { return tx.SetLinks(ctx, b.linkedFrom, b.links) },
		func() error { return ledger.PutCorrections(ctx, tx, b.corrections) },
		func() error { return ledger.PutAliases(ctx, tx, b.aliases) },
		func() error { return ledger.PutUndone(ctx, tx, b.undone) },
		func() error { return ledger.LiftTombstones(ctx, tx, b.messages) },
		func() error { return tx.PutEpisodes(ctx, b.episodes) },
		func() error { return tx.PutSteps(ctx, b.steps) },
	} {
		if err := write(); err != nil {
			return err
		}
	}
	return nil
}
