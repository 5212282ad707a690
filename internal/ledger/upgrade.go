package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger/notes"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
)

// upgradeKind is the kind of the shared records that name the spaces of format
// 1, each by its ID. The stores' migrations write them.
const upgradeKind = "upgrade"

// Upgrade derives again the passages and notes of every space that an earlier
// release wrote. It calls no model, takes up where it was cut off, and may run
// in any number of processes at once. With nothing to do it costs one query.
func (l Ledger) Upgrade(ctx context.Context, log *slog.Logger) error {
	waiting, err := readRecords[struct{}](ctx, l.Store.Shared(), upgradeKind)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(waiting)) {
		log.InfoContext(ctx, "upgrading a space to this release's format", "space", name)
		err := l.upgradeSpace(ctx, l.Store.Space(string(name)))
		if err == nil {
			err = l.Store.Shared().DeleteRecords(ctx, upgradeKind, []graph.ID{name})
		}
		switch {
		case err == nil:
		case ctx.Err() != nil || errors.Is(err, storage.ErrUnavailable):
			return fmt.Errorf("upgrade space %q: %w", name, err)
		default: // one damaged space must not lock everyone out
			log.ErrorContext(ctx, "the space was not upgraded, and may recall less; the next start tries again", "space", name, "error", err)
		}
	}
	return nil
}

// upgradeSpace takes a transaction for each page of messages, and one for the notes.
func (l Ledger) upgradeSpace(ctx context.Context, sp storage.Space) (err error) {
	for done := false; err == nil && !done; {
		err = sp.Update(ctx, func(tx storage.Tx) (err error) {
			done, err = l.upgradeStep(ctx, tx)
			return err
		})
	}
	return err
}

func (l Ledger) upgradeStep(ctx context.Context, tx storage.Tx) (done bool, err error) {
	if live, err := Live(ctx, tx); err != nil || !live {
		return true, err
	}
	state, err := ReadState(ctx, tx)
	if err != nil || state.Upgrade.Done {
		return true, err
	}
	messages, err := tx.ListMessages(ctx, state.Upgrade.Ordinal, page)
	switch {
	case err != nil:
	case len(messages) > 0:
		state.Upgrade.Ordinal = messages[len(messages)-1].Ordinal
		err = l.derivePassages(ctx, tx, messages)
	case state.Import.Unfinished: // its last step upgrades the notes
		state.Upgrade.Done = true
	default:
		state.Upgrade.Done, err = true, l.UpgradeNotes(ctx, tx)
	}
	if err != nil {
		return false, err
	}
	return state.Upgrade.Done, state.Write(ctx, tx)
}

// UpgradeNotes brings the notes, corrections and aliases of a space from format
// 1 to today's, and reconciles its facts again.
func (l Ledger) UpgradeNotes(ctx context.Context, tx storage.Tx) error {
	d, err := l.newDraft(ctx, tx)
	if err != nil {
		return err
	}
	if err := EachNotePage(ctx, tx, d.load); err != nil {
		return err
	}
	d.Upgrade()
	if err := d.rereadSources(ctx); err != nil {
		return err
	}
	d.aliases = map[graph.ID]notes.Alias{}
	for _, id := range slices.Sorted(maps.Keys(d.storedAliases)) {
		a := d.storedAliases[id]
		a.Name, a.Of = text.Cue(a.Name.Name), text.Cue(a.Of.Name)
		d.aliases[a.ID()] = a
	}
	// Format 1 kept hashes of forgotten messages here, which nothing reads or deletes.
	gaps, err := readRecords[json.RawMessage](ctx, tx, "gaps")
	if err != nil {
		return err
	}
	if err := tx.DeleteRecords(ctx, "gaps", slices.Collect(maps.Keys(gaps))); err != nil {
		return err
	}
	_, err = d.apply(ctx)
	return err
}

// rereadSources orders each fact's sources as a commit does, and marks it as
// standing if it reads so.
func (d *draft) rereadSources(ctx context.Context) error {
	var keys []graph.ID
	for _, st := range d.Statements {
		if st.Kind == graph.Fact {
			keys = append(keys, st.SourceKeys()...)
		}
	}
	messages, err := messagesByKey(ctx, d.tx, keys)
	if err != nil {
		return err
	}
	for id, st := range d.Statements {
		if st.Kind != graph.Fact {
			continue
		}
		var sources []storage.Message
		for _, key := range st.SourceKeys() {
			sources = append(sources, messages[key])
		}
		if st.Standing = st.Standing || readsAsStanding(st, sources); !st.ByPerson {
			st.Sources = statingFirst(st.Text, sources)
		}
		d.Statements[id] = st
	}
	return nil
}
