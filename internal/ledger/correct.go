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
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
)

const (
	correctionKind = "correction"
	// FactBytes bounds a fact that a person writes, which is a sentence or two.
	FactBytes = 4096
)

// Corrections returns the corrections of a space, by their IDs.
func Corrections(ctx context.Context, r storage.Reader) (map[graph.ID]notes.Correction, error) {
	return readRecords[notes.Correction](ctx, r, correctionKind)
}

// PutCorrections stores corrections as they are, and leaves facts alone.
func PutCorrections(ctx context.Context, tx storage.Tx, corrections []notes.Correction) error {
	byID := map[graph.ID]notes.Correction{}
	for _, c := range corrections {
		byID[c.ID] = c
	}
	return writeRecords(ctx, tx, correctionKind, byID)
}

// NoNote is the error for an ID that names no content.
func NoNote(id graph.ID) error {
	return fmt.Errorf("%w: there is no note %.40q: ids change when notes are distilled again, so list them afresh", invalid.ErrNotFound, id)
}

// amend lets a person change the book.
func (l Ledger) amend(ctx context.Context, sp storage.Space, fn func(*book, *State) error) error {
	return l.change(ctx, sp, func(tx storage.Tx, state *State) (bool, error) {
		b, err := openBook(ctx, tx)
		if err != nil {
			return false, err
		}
		if err := fn(b, state); err != nil {
			return false, err
		}
		return true, b.save(ctx, l.now())
	})
}

// save settles the notes, and queues the making of their vectors.
func (b *book) save(ctx context.Context, now time.Time) error {
	if projected, err := b.settle(ctx); err != nil || len(projected) == 0 {
		return err
	}
	return queue.Ensure(ctx, b.tx, storage.IndexJob, now)
}

// Retract records a person's word that a fact is wrong.
func (l Ledger) Retract(ctx context.Context, sp storage.Space, id graph.ID) error {
	return l.amend(ctx, sp, func(b *book, _ *State) error {
		_, _, err := b.strike(ctx, id, l.now())
		return err
	})
}

// Correct retracts a fact and puts a person's text in its place. It returns
// the ID of the new fact.
func (l Ledger) Correct(ctx context.Context, sp storage.Space, id graph.ID, text string) (right graph.ID, err error) {
	if err := invalid.Text("text", text, FactBytes); err != nil {
		return "", err
	}
	if text = strings.TrimSpace(text); text == "" {
		return "", invalid.Field("text", "is empty: give the fact as it should read, or retract it")
	}
	err = l.amend(ctx, sp, func(b *book, state *State) error {
		c, struck, err := b.strike(ctx, id, l.now())
		if err != nil {
			return err
		}
		right = graph.NewID("corrected", string(c.ID), text)
		if c.Replacement == right {
			return nil
		}
		if c.Replacement != "" {
			return fmt.Errorf("%w: fact %s has been corrected already: correct its successor, %s", invalid.ErrConflict, id, c.Replacement)
		}
		// The same text may have been given before, and retracted.
		delete(b.Corrections, notes.CorrectionID(right))
		if err := b.tx.DeleteRecords(ctx, correctionKind, []graph.ID{notes.CorrectionID(right)}); err != nil {
			return err
		}
		b.Statements[right] = replacement(right, text, b.stored[id], struck, b.Names, notes.Order{At: l.now(), Ordinal: state.Ordinal})
		c.Replacement = right
		return b.putCorrection(ctx, c)
	})
	return right, err
}

func (b *book) putCorrection(ctx context.Context, c notes.Correction) error {
	b.Corrections[c.ID] = c
	return PutCorrections(ctx, b.tx, []notes.Correction{c})
}

// openFact loads a fact with all of its slot, and returns its statements.
func (b *book) openFact(ctx context.Context, field string, id graph.ID) (statements []notes.Statement, err error) {
	if invalid.Text(field, string(id), NameBytes) != nil {
		return nil, NoNote(id)
	}
	found, err := b.fetch(ctx, []graph.ID{id})
	fact, ok := found[id]
	switch {
	case err != nil || !ok:
		return nil, cmp.Or(err, NoNote(id))
	case fact.Kind != graph.Fact:
		return nil, invalid.Field(field, "names a note of the kind %q, and only facts can be changed: edit or forget its messages instead", fact.Kind)
	}
	for _, st := range b.opening[id] {
		statements = append(statements, b.Statements[st])
	}
	return statements, b.complete(ctx)
}

// strike returns the correction of a fact, making it if there is none, and the
// fact's statements.
func (b *book) strike(ctx context.Context, id graph.ID, now time.Time) (c notes.Correction, struck []notes.Statement, err error) {
	if struck, err = b.openFact(ctx, "id", id); err != nil {
		return c, nil, err
	}
	if c, ok := b.Striking(struck[0]); ok {
		return c, struck, nil
	}
	if c, err = b.newCorrection(ctx, struck, now); err != nil {
		return c, nil, err
	}
	return c, struck, b.putCorrection(ctx, c)
}

// newCorrection makes a correction that recognises one fact's statements, and
// spares the other facts of their messages.
func (b *book) newCorrection(ctx context.Context, statements []notes.Statement, now time.Time) (notes.Correction, error) {
	fact := b.stored[statements[0].ID]
	sources := notes.Origin{Sources: fact.Sources}.SourceKeys()
	siblings, err := b.tx.Dependents(ctx, sources)
	if err == nil {
		err = b.take(siblings)
	}
	var others []notes.Statement
	shared := setOf(sources)
	for _, st := range b.Statements {
		if st.Kind == graph.Fact && st.RestsOn(shared) && !slices.Contains(b.opening[fact.ID], st.ID) {
			others = append(others, st)
		}
	}
	return notes.NewCorrection(statements, others, now), err
}

// replacement makes a person's statement. For a current fact it is said now,
// and so outranks all that was said before. For an outdated one it takes that
// one's place in the past.
func replacement(id graph.ID, wording string, wrong storage.Content, struck []notes.Statement, names notes.Names, now notes.Order) notes.Statement {
	first, latest := struck[0], struck[len(struck)-1]
	st := notes.Statement{
		ID: id, Kind: graph.Fact, Text: wording, Tags: wrong.Tags, Role: graph.RoleUser, ByPerson: true,
		Happened: first.Happened, BeganBy: first.BeganBy, Standing: wrong.Standing,
		Claim:  notes.NewClaim(first.Claim.Subject, first.Claim.Attribute, wording, first.Claim.Single, false),
		Origin: notes.Origin{Sources: wrong.Sources, Influences: wrong.Influences, SaidAt: first.SaidAt, Order: first.Order},
	}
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

// followCorrections moves a person's fact to the slot of the wrong one, when a
// rebuild has filed that under another attribute.
func (b *book) followCorrections(ctx context.Context, added []notes.Statement) error {
	for _, st := range added {
		if st.Kind != graph.Fact {
			continue
		}
		wrong := b.Statements[st.ID]
		place := wrong.Claim.Place(b.Names)
		for range b.Corrections { // a correction may have been corrected in turn
			c, ok := b.Striking(wrong)
			if !ok || c.Replacement == "" {
				break
			}
			if _, err := b.fetch(ctx, []graph.ID{c.Replacement}); err != nil {
				return err
			}
			if wrong, ok = b.Statements[c.Replacement]; !ok {
				break
			}
			b.move(wrong, place)
		}
	}
	return nil
}
