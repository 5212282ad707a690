package ledger_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger"
	lt "github.com/recollect/recollect/internal/ledger/ledgertest"
	"github.com/recollect/recollect/internal/storage"
)

// reworded is another model: the same facts in other words, under another attribute.
func reworded(window []storage.Message) ledger.Proposal {
	p := lt.Distil(window)
	for i := range p.Statements {
		if s := &p.Statements[i]; s.Single {
			s.Text, s.Attribute = s.Subject.Name+" resides in "+s.Value, "residence"
		}
	}
	return p
}

func TestCorrectionsOutlastARebuildThatRewords(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		ctx := t.Context()
		w.Tell(lt.Said("a/1", "2025-01-01", "Ada lives in Paris, Ada likes olives and Ada likes figs"))
		wrong := w.Find("Ada lives in Paris")
		right, err := w.Correct(ctx, wrong.ID, "Ada lives in Lyon")
		require.NoError(t, err)
		assert.True(t, right.Statements[0].ByPerson)
		assert.Equal(t, wrong.Sources, right.Sources)
		assert.Equal(t, []string{wrong.Text, right.Text}, textsOf(right.History))
		assert.True(t, right.History[0].Retracted)

		again, err := w.Correct(ctx, wrong.ID, "Ada lives in Lyon")
		require.NoError(t, err)
		assert.Equal(t, right, again)
		_, err = w.Correct(ctx, wrong.ID, "Ada lives in Nice")
		assert.ErrorIs(t, err, recollect.ErrConflict)
		_, err = w.Correct(ctx, right.ID, "Ada lives in Nice")
		require.NoError(t, err)
		for range 2 {
			require.NoError(t, w.Retract(ctx, w.Find("Ada likes olives").ID))
		}

		require.NoError(t, w.Ledger.Rebuild(ctx, w.Graph))
		w.Drain(reworded)
		assert.Equal(t, []string{"Ada likes figs", "Ada lives in Nice"}, w.Current())
		w.Put(lt.Said("b/1", "2025-07-01", "Ada lives in Rome"))
		w.Drain(reworded)
		assert.Equal(t, []string{"Ada likes figs", "Ada resides in Rome"}, w.Current())
		w.Audit()

		w.Drop(recollect.Forget{Conversation: "a"})
		assert.NotRegexp(t, `Lyon|Nice|"correction"`, w.Exported())
		w.Audit()
	})
}

func TestCorrectingThePastLeavesThePresent(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		w.Tell(lt.Said("a/1", "2025-01-01", "Ada lives in Paris"), lt.Said("a/2", "2025-02-01", "Ada lives in Rome"))
		_, err := w.Correct(t.Context(), w.Find("Ada lives in Paris").ID, "Ada lives in Lyon")
		require.NoError(t, err)
		assert.Equal(t, []string{"Ada lives in Rome"}, w.Current())

		require.NoError(t, w.Retract(t.Context(), w.Find("Ada lives in Rome").ID))
		assert.Equal(t, []string{"Ada lives in Lyon"}, w.Current(), "what a retracted fact had closed holds again")
		w.Tell(lt.Said("a/2", "", "Ada lives in Oslo"))
		assert.Equal(t, []string{"Ada lives in Oslo"}, w.Current(), "an edit says something new")
		w.Audit()
	})
}

func TestAPersonsFactStandsWhenTheModelNoLongerFindsTheWrongOne(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		w.Put(lt.Said("a/1", "2025-01-01", "She lives by the sea"), lt.Said("b/1", "2025-01-01", "Zanzibella keeps quokkas"))
		w.Drain(func(window []storage.Message) ledger.Proposal {
			s := lt.Fact(window[0], "Zanzibella", "quokka home", "sea", "Zanzibella lives by the sea")
			s.Influences = lt.Keys(window)
			return ledger.Proposal{Statements: []ledger.Statement{s}}
		})
		_, err := w.Correct(t.Context(), w.Notes(graph.Fact)[0].ID, "She lives by a lake")
		require.NoError(t, err)
		w.Drop(recollect.Forget{Conversation: "b"})
		w.Drain(lt.Distil)
		assert.Equal(t, []string{"She lives by a lake"}, w.Current())
		assert.NotRegexp(t, `(?i)zanzibella|quokka`, w.Exported())
		w.Audit()
	})
}

func TestAliasesMergeFactsAndCanBeUndoneForGood(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		ctx := t.Context()
		both := []string{"Mel lives in Paris", "Melanie lives in Rome"}
		w.Tell(lt.Said("a/1", "2025-01-01", both[0]), lt.Said("a/2", "2025-02-01", both[1]))
		assert.Equal(t, both, w.Current())
		o := w.Tell(lt.Said("b/1", "2025-03-01", "Mel is short for Melanie, Romana is short for Romania, Gate14 is short for Gate15"))
		assert.Equal(t, map[string]int{ledger.RefusedAlias: 2}, o.Refused)
		assert.Equal(t, both[1:], w.Current())

		require.NoError(t, w.Unalias(ctx, "mel"))
		assert.ErrorIs(t, w.Unalias(ctx, "mel"), recollect.ErrNotFound)
		require.NoError(t, w.Ledger.Rebuild(ctx, w.Graph))
		assert.Equal(t, 1, w.Drain(lt.Distil).Refused[ledger.RefusedUndone])
		assert.Equal(t, both, w.Current())

		require.NoError(t, w.Alias(ctx, "Mel", "Melanie"))
		w.Drop(recollect.Forget{Conversation: "b"})
		w.Drain(lt.Distil)
		aliases, err := w.Aliases(ctx)
		require.NoError(t, err)
		assert.Equal(t, []recollect.Alias{{Name: "Mel", Of: "Melanie", ByPerson: true}}, aliases)
		assert.Equal(t, both[1:], w.Current())
		w.Audit()
	})
}

func TestUndoingAnAliasPartsARepeatFromItsFact(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		require.NoError(t, w.Alias(t.Context(), "Mel", "Melanie"))
		w.Tell(lt.Said("a/1", "", "Mel likes jam, Melanie likes tea"), lt.Said("a/2", "", "Melanie likes jam, Mel likes tea"))
		assert.Len(t, w.Current(), 2)
		require.NoError(t, w.Unalias(t.Context(), "Mel"))
		assert.Len(t, w.Current(), 4)
		w.Audit()
	})
}
