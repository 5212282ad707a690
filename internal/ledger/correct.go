package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/ledger/notes"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
)

// This file lets a person retract or reword a fact.
//
// A fact is computed from statements, one for each time that a model or a person
// stated it. Those are never changed. Instead a notes.Correction is stored, which
// says which statements are wrong, and may name a new one that replaces them.
// Facts that can succeed each other, such as Ada's cities, share a slot, and are
// computed together. All changes are made in a draft: the statements and
// corrections that one transaction has loaded, which apply writes back. A rebuild
// distils all messages again, and so may word a fact differently.

// FactBytes bounds a fact that a person writes, which is a sentence or two.
const FactBytes = 4096

// NoNote is the error for an ID that names no content.
func NoNote(id graph.ID) error {
	return fmt.Errorf("%w: there is no note %.40q: ids change when notes are distilled again, so list them afresh", invalid.ErrNotFound, id)
}

// amend lets fn change a draft, and stores the facts that result, in one transaction.
func (l Ledger) amend(ctx context.Context, sp storage.Space, fn func(*draft, *State) error) error {
	return l.change(ctx, sp, func(tx storage.Tx, state *State) (bool, error) {
		d, err := l.newDraft(ctx, tx)
		if err != nil {
			return false, err
		}
		if err := fn(d, state); err != nil {
			return false, err
		}
		_, err = d.apply(ctx)
		return true, err
	})
}

// Retract marks a fact as wrong. The correction that it stores outlasts a rebuild.
func (l Ledger) Retract(ctx context.Context, sp storage.Space, id graph.ID) error {
	return l.amend(ctx, sp, func(d *draft, _ *State) error {
		_, _, err := d.retract(ctx, id)
		return err
	})
}

// Correct retracts a fact and puts a person's text in its place. It returns
// the ID of the new fact.
func (l Ledger) Correct(ctx context.Context, sp storage.Space, id graph.ID, text string) (newID graph.ID, err error) {
	if err := invalid.Text("text", text, FactBytes); err != nil {
		return "", err
	}
	if text = strings.TrimSpace(text); text == "" {
		return "", invalid.Field("text", "is empty: give the fact as it should read, or retract it")
	}
	err = l.amend(ctx, sp, func(d *draft, state *State) error {
		c, retracted, err := d.retract(ctx, id)
		if err != nil {
			return err
		}
		newID = graph.NewID("corrected", string(c.ID), text)
		if c.Replacement == newID { // the call is a repeat
			return nil
		}
		if c.Replacement != "" {
			return fmt.Errorf("%w: fact %s has been corrected already: correct its successor, %s", invalid.ErrConflict, id, c.Replacement)
		}
		// If this text was given before and then retracted, that retraction is undone.
		delete(d.Corrections, notes.CorrectionID(newID))
		d.Statements[newID] = replacement(newID, text, d.stored[id], retracted, d.Names, notes.Order{At: l.now(), Ordinal: state.Ordinal})
		c.Replacement = newID
		d.Corrections[c.ID] = c
		return nil
	})
	return newID, err
}

// openFact loads a fact and the others of its slot into the draft, and returns the
// fact's statements. An error blames the request's field of this name.
func (d *draft) openFact(ctx context.Context, field string, id graph.ID) (statements []notes.Statement, err error) {
	if invalid.Text(field, string(id), NameBytes) != nil {
		return nil, NoNote(id)
	}
	found, err := d.loadByID(ctx, []graph.ID{id})
	fact, ok := found[id]
	switch {
	case err != nil || !ok:
		return nil, cmp.Or(err, NoNote(id))
	case fact.Kind != graph.Fact:
		return nil, invalid.Field(field, "names a note of the kind %q, and only facts can be changed: edit or forget its messages instead", fact.Kind)
	}
	for _, st := range d.statementsOf[id] {
		statements = append(statements, d.Statements[st])
	}
	return statements, d.loadRelated(ctx)
}

// retract adds a correction of a fact to the draft, unless it has one. It returns
// the correction and the fact's statements.
func (d *draft) retract(ctx context.Context, id graph.ID) (c notes.Correction, retracted []notes.Statement, err error) {
	if retracted, err = d.openFact(ctx, "id", id); err != nil {
		return c, nil, err
	}
	if c, ok := d.CorrectionOf(retracted[0]); ok {
		return c, retracted, nil
	}
	c, err = d.newCorrection(ctx, retracted)
	d.Corrections[c.ID] = c
	return c, retracted, err
}

// newCorrection makes a correction that matches one fact's statements, even if a
// rebuild rewords them, and does not match other facts from the same messages.
func (d *draft) newCorrection(ctx context.Context, statements []notes.Statement) (notes.Correction, error) {
	fact := d.stored[statements[0].ID]
	sources := notes.Origin{Sources: fact.Sources}.SourceKeys()
	sameSources, err := d.tx.Dependents(ctx, sources)
	if err == nil {
		err = d.load(sameSources)
	}
	var others []notes.Statement
	shared := setOf(sources)
	for _, st := range d.Statements {
		if st.Kind == graph.Fact && st.RestsOn(shared) && !slices.Contains(d.statementsOf[fact.ID], st.ID) {
			others = append(others, st)
		}
	}
	return notes.NewCorrection(statements, others, d.now), err
}

// replacement makes the statement that a person puts in place of a wrong fact. If
// that fact is current, the statement is dated now, and so supersedes all earlier
// ones. If it is outdated, the statement is dated as the wrong one was.
func replacement(id graph.ID, wording string, wrong storage.Content, retracted []notes.Statement, names notes.Names, now notes.Order) notes.Statement {
	first, latest := retracted[0], retracted[len(retracted)-1]
	st := notes.Statement{
		ID: id, Kind: graph.Fact, Text: wording, Tags: wrong.Tags, Role: graph.RoleUser, ByPerson: true,
		Happened: first.Happened, BeganBy: first.BeganBy, Standing: wrong.Standing,
		Claim:  notes.NewClaim(first.Claim.Subject, first.Claim.Attribute, wording, first.Claim.Single, false),
		Origin: notes.Origin{Sources: wrong.Sources, Influences: wrong.Influences, SaidAt: first.SaidAt, Order: first.Order},
	}
	// It goes into the wrong fact's slot, although its value is another.
	st.Claim.Joins, st.Claim.Replaces, st.Claim.Introduction = first.Claim.Place(names), first.Claim.Replaces, first.Claim.Introduction
	if wrong.SupersededBy == "" {
		st.SaidAt, st.Order = now.At, now
		if latest.Order.Compare(now) > 0 {
			st.Order = latest.Order
		}
		if st.Happened.From == "" && !first.SaidAt.IsZero() {
			st.Happened.From = first.SaidAt.Format(time.DateOnly)
		}
	}
	fileUnder(&st, text.Cue(first.Claim.Subject.Name), first.Claim.Attribute)
	return st
}

// followCorrections keeps a person's replacement in the same slot as the fact that
// it corrects, when a rebuild has added that fact again under another attribute.
func (d *draft) followCorrections(ctx context.Context, added []notes.Statement) error {
	for _, st := range added {
		if st.Kind != graph.Fact {
			continue
		}
		wrong := d.Statements[st.ID]
		place := wrong.Claim.Place(d.Names)
		for range d.Corrections { // follow corrections of corrections; their number bounds the chain
			c, ok := d.CorrectionOf(wrong)
			if !ok || c.Replacement == "" {
				break
			}
			if _, err := d.loadByID(ctx, []graph.ID{c.Replacement}); err != nil {
				return err
			}
			if wrong, ok = d.Statements[c.Replacement]; !ok {
				break
			}
			d.move(wrong, place)
		}
	}
	return nil
}
