package ledger

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/ledger/notes"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/internal/text/secrets"
)

// HandFact is a fact that a caller adds. Its text is stored as a message, which
// is its source: so it is exported, filtered and forgotten as any other fact is.
// No model is shown that message, and so no rebuild replaces the fact.
type HandFact struct {
	Statement
	Message storage.Message // checked, and without an id
	Single  *bool           // nil to go by the attribute
}

// addsUp matches attributes of which a second value must not end the first.
var addsUp = regexp.MustCompile(`(?i)allerg|intoleran|like|hobb|interest|restriction`)

// AddFact stores a fact, and returns the ID of the note that holds it: an
// earlier one, if it repeats that.
func (l Ledger) AddFact(ctx context.Context, sp storage.Space, f HandFact) (id graph.ID, err error) {
	err = l.change(ctx, sp, func(tx storage.Tx, state *State) (bool, error) {
		m := f.Message
		m.Message = storage.FactMessageID(graph.NewID(m.Text, fmt.Sprint(state.Ordinal)))
		p, err := planAdd(ctx, tx, []storage.Message{m}, AddOptions{Restore: true}, state.Ordinal, l.now())
		if err != nil {
			return false, err
		}
		if err := l.apply(ctx, tx, state, p); err != nil {
			return false, err
		}
		id, err = l.commitByHand(ctx, tx, f, Shown{Removals: state.Removals}, m.Key())
		return true, err
	})
	return id, err
}

func (l Ledger) commitByHand(ctx context.Context, tx storage.Tx, f HandFact, shown Shown, source graph.ID) (graph.ID, error) {
	c, err := l.beginCommit(ctx, tx, shown, []graph.ID{source}, nil)
	if err != nil {
		return "", err
	}
	f.Kind, f.Sources = graph.Fact, []graph.ID{source}
	f.Text, f.Value = secrets.Mask(f.Text), secrets.Mask(f.Value) // only the message keeps a credential
	if f.Statement.Single, err = c.isSingle(ctx, f); err != nil {
		return "", err
	}
	st, reason := c.statement(f.Statement)
	if reason != "" {
		return "", invalid.Field("subject", "holds no word: give a name")
	}
	st.ByHand, st.Standing, st.Generation = true, f.Standing, math.MaxInt32
	c.Statements[st.ID] = st
	if f.Replaces != "" {
		old, err := c.openFact(ctx, "replaces", f.Replaces)
		if err != nil {
			return "", err
		}
		if !c.Names.Same(old[0].Claim.Subject.ID, st.Claim.Subject.ID) {
			return "", invalid.Field("replaces", "names a fact about %q: give that subject", old[0].Claim.Subject.Name)
		}
		c.join(st, old[0])
	}
	projected, err := c.apply(ctx)
	for _, n := range projected {
		if slices.Contains(n.Content.Sources, st.Sources[0]) {
			return n.Content.ID, err
		}
	}
	return "", err
}

// isSingle takes an attribute to have one value at a time, unless the caller,
// its name or the subject's other facts say otherwise.
func (c *commit) isSingle(ctx context.Context, f HandFact) (single bool, err error) {
	if f.Single != nil {
		return *f.Single, nil
	}
	single = !addsUp.MatchString(f.Attribute)
	attribute := text.Cue(f.Attribute).ID
	err = EachContentPage(ctx, c.tx, storage.ContentQuery{Subject: notes.Subject(f.Subject.Name).ID}, func(facts []storage.Content) error {
		for _, fact := range facts {
			if text.Cue(fact.Attribute).ID != attribute {
				continue
			}
			h, err := notes.HistoryOf(fact)
			if err != nil {
				return err
			}
			single = h.Statements[0].Claim.Single
		}
		return nil
	})
	return single, err
}

// Mark records a person's word that a fact is standing or is not, or that it
// has ended. Like a correction it outlasts a rebuild.
func (l Ledger) Mark(ctx context.Context, sp storage.Space, id graph.ID, standing *bool, end bool) error {
	return l.amend(ctx, sp, func(d *draft, _ *State) error {
		statements, err := d.openFact(ctx, "id", id)
		if err != nil {
			return err
		}
		c, err := d.newCorrection(ctx, statements)
		if err != nil {
			return err
		}
		c.ID, c.Mark = graph.NewID("mark", string(id)), notes.MarkOf(statements)
		c.Mark.Standing = cmp.Or(standing, c.Mark.Standing)
		if end {
			c.Mark.Ended = cmp.Or(c.Mark.Ended, l.now().Format(time.DateOnly))
		}
		d.Corrections[c.ID] = c
		return nil
	})
}
