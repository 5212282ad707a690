package ledger

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/ledger/notes"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
)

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
	return l.amend(ctx, sp, func(d *draft, _ *State) error {
		a := notes.Alias{Name: x, Of: y, ByPerson: true}
		a.Origins = d.aliases[a.ID()].Origins
		d.aliases[a.ID()] = a
		return d.tx.DeleteRecords(ctx, string(Undone), []graph.ID{a.CueID()})
	})
}

// Unalias parts a name from all that it is an alias of, for good.
func (l Ledger) Unalias(ctx context.Context, sp storage.Space, name string) error {
	label, err := Name("name", name)
	if err != nil {
		return err
	}
	return l.amend(ctx, sp, func(d *draft, _ *State) error {
		parted := map[graph.ID]struct{}{}
		for id, a := range d.aliases {
			if text.Identity(a.Name.Name) == text.Identity(label.Name) {
				parted[a.CueID()] = struct{}{}
				delete(d.aliases, id)
			}
		}
		if len(parted) == 0 {
			return fmt.Errorf("%w: that name is not an alias of another: list the aliases, and give the first name of one", invalid.ErrNotFound)
		}
		return Undone.Put(ctx, d.tx, parted)
	})
}

// regroup follows a change of the aliases: it deletes those that neither a
// person nor a message supports, and loads the facts whose slots change.
func (d *draft) regroup(ctx context.Context) error {
	maps.DeleteFunc(d.aliases, func(_ graph.ID, a notes.Alias) bool { return !a.ByPerson && len(a.Origins) == 0 })
	before := d.Names
	d.Names = notes.NamesOf(d.aliases)
	named := notes.Names{}
	maps.Copy(named, before)
	maps.Copy(named, d.Names)
	// A fact under one name may hold statements under another, so whole groups are opened.
	regrouped := map[graph.ID]bool{}
	for subject := range named {
		if was := before.Main(subject); was != d.Names.Main(subject) {
			regrouped[was] = true
		}
	}
	for subject := range named {
		if regrouped[before.Main(subject)] {
			if err := EachContentPage(ctx, d.tx, storage.ContentQuery{Subject: subject}, d.load); err != nil {
				return err
			}
		}
	}
	return nil
}
