package ledger

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/ledger/notes"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
)

const undoneKind = "alias_undone"

// Aliases returns the aliases of a space, by their IDs.
func Aliases(ctx context.Context, r storage.Reader) (map[graph.ID]notes.Alias, error) {
	return readRecords[notes.Alias](ctx, r, index.AliasKind)
}

// PutAliases stores aliases as they are, and leaves facts alone.
func PutAliases(ctx context.Context, tx storage.Tx, aliases []notes.Alias) error {
	byID := map[graph.ID]notes.Alias{}
	for _, a := range aliases {
		byID[a.ID()] = a
	}
	return writeRecords(ctx, tx, index.AliasKind, byID)
}

// Undone returns the IDs of the aliases that people have undone, in order.
func Undone(ctx context.Context, r storage.Reader) ([]graph.ID, error) {
	undone, err := readRecords[struct{}](ctx, r, undoneKind)
	return slices.Sorted(maps.Keys(undone)), err
}

// PutUndone keeps a model from making these aliases.
func PutUndone(ctx context.Context, tx storage.Tx, ids []graph.ID) error {
	undone := map[graph.ID]struct{}{}
	for _, id := range ids {
		undone[id] = struct{}{}
	}
	return writeRecords(ctx, tx, undoneKind, undone)
}

// Name returns the label of a name that a caller gave.
func Name(field, name string) (graph.Label, error) {
	if err := invalid.Text(field, name, NameBytes); err != nil {
		return graph.Label{}, err
	}
	label := text.Cue(name)
	if label.ID == "" {
		return label, invalid.Field(field, "holds no word: give a name")
	}
	return label, nil
}

// Alias records a person's word that name is another name for of.
func (l Ledger) Alias(ctx context.Context, sp storage.Space, name, of string) error {
	x, nameErr := Name("name", name)
	y, ofErr := Name("of", of)
	switch err := cmp.Or(nameErr, ofErr); {
	case err != nil:
		return err
	case notes.DifferInNumber(name, of):
		return invalid.Field("name", "differs from %q in a number, and such names never merge", y.Name)
	case text.Identity(name) == text.Identity(of):
		return invalid.Field("name", "counts as the same name as %q already", y.Name)
	}
	return l.amend(ctx, sp, func(b *book, _ *State) error {
		a := notes.Alias{Name: x, Of: y, ByPerson: true}
		a.Origins = b.aliases[a.ID()].Origins
		if err := b.tx.DeleteRecords(ctx, undoneKind, []graph.ID{a.CueID()}); err != nil {
			return err
		}
		return b.setAliases(ctx, []notes.Alias{a})
	})
}

// Unalias parts a name from all that it is an alias of, for good.
func (l Ledger) Unalias(ctx context.Context, sp storage.Space, name string) error {
	label, err := Name("name", name)
	if err != nil {
		return err
	}
	return l.amend(ctx, sp, func(b *book, _ *State) error {
		var ids []graph.ID
		var parted []notes.Alias
		for _, a := range b.aliases {
			if text.Identity(a.Name.Name) == text.Identity(label.Name) {
				ids, parted = append(ids, a.CueID()), append(parted, notes.Alias{Name: a.Name, Of: a.Of})
			}
		}
		if len(ids) == 0 {
			return fmt.Errorf("%w: that name is not an alias of another: list the aliases, and give the first name of one", invalid.ErrNotFound)
		}
		if err := PutUndone(ctx, b.tx, ids); err != nil {
			return err
		}
		return b.setAliases(ctx, parted)
	})
}

// setAliases stores aliases, deletes those that nobody stands behind, and
// opens the facts whose slots this changes.
func (b *book) setAliases(ctx context.Context, changed []notes.Alias) error {
	if len(changed) == 0 {
		return nil
	}
	var kept []notes.Alias
	var gone []graph.ID
	for _, a := range changed {
		if a.ByPerson || len(a.Origins) > 0 {
			b.aliases[a.ID()], kept = a, append(kept, a)
		} else {
			delete(b.aliases, a.ID())
			gone = append(gone, a.ID())
		}
	}
	if err := PutAliases(ctx, b.tx, kept); err != nil {
		return err
	}
	if err := b.tx.DeleteRecords(ctx, index.AliasKind, gone); err != nil {
		return err
	}
	before := b.Names
	b.Names = notes.NamesOf(b.aliases)
	named := notes.Names{}
	maps.Copy(named, before)
	maps.Copy(named, b.Names)
	// A fact under one name may hold statements under another, so whole groups are opened.
	regrouped := map[graph.ID]bool{}
	for subject := range named {
		if was := before.Main(subject); was != b.Names.Main(subject) {
			regrouped[was] = true
		}
	}
	for subject := range named {
		if regrouped[before.Main(subject)] {
			if err := EachContentPage(ctx, b.tx, storage.ContentQuery{Subject: subject}, b.take); err != nil {
				return err
			}
		}
	}
	return b.tx.Touch(ctx)
}
