package ledger_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	"github.com/recollect/recollect/internal/ledger"
	lt "github.com/recollect/recollect/internal/ledger/ledgertest"
	"github.com/recollect/recollect/internal/storage"
)

func addFact(w *lt.World, f recollect.NewFact) recollect.NoteDetail {
	w.T.Helper()
	fact, err := w.AddFact(w.T.Context(), f)
	require.NoError(w.T, err)
	return fact
}

func TestFactsByHandSupersedeOutlastARebuildAndCanBeForgotten(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		ctx := t.Context()
		for _, food := range []string{"sesame", "peanuts", "sesame"} {
			assert.True(t, addFact(w, recollect.NewFact{Text: "Ada is allergic to " + food, Subject: "Ada", Attribute: "allergy", Value: food}).Standing)
		}
		w.Tell(lt.Said("a/1", "2025-01-01", "Ada lives in Paris"))
		moved := addFact(w, recollect.NewFact{Text: "Ada lives in Xylofrump", Subject: "Ada", Attribute: "city", Tag: "home", Cues: []string{"residence"}, Metadata: map[string]any{"by": "form"}})
		assert.True(t, moved.Statements[0].ByPerson)
		assert.Equal(t, []string{"Ada", "residence"}, moved.Cues)
		assert.Empty(t, w.Windows())
		want := []string{"Ada is allergic to peanuts", "Ada is allergic to sesame", moved.Text}
		assert.Equal(t, want, w.Current())

		for _, filter := range []recollect.Filter{{}, {Metadata: map[string]any{"by": "form"}}} {
			result, err := w.Recall(ctx, recollect.Query{Question: "Xylofrump", Filter: filter})
			require.NoError(t, err)
			assert.Equal(t, 1, strings.Count(result.Context, "Xylofrump"), "the fact, and not its message as well")
			assert.Equal(t, moved.Sources, result.Evidence[0].Sources)
		}

		export := w.Exported()
		w = w.In(t, storetest.SpaceName(t))
		_, err := w.Import(ctx, strings.NewReader(export))
		require.NoError(t, err)
		require.NoError(t, w.Ledger.Rebuild(ctx, w.Graph))
		w.Drain(lt.Distil)
		assert.Equal(t, want, w.Current())

		w.Drop(recollect.Forget{Conversation: "facts", Message: moved.Sources[0].Message})
		assert.Equal(t, append(want[:2], "Ada lives in Paris"), w.Current())
		assert.NotContains(t, w.Exported(), "Xylofrump")

		cured := addFact(w, recollect.NewFact{Text: "Ada has outgrown it", Subject: "Ada", Replaces: w.Find(want[0]).ID})
		assert.Equal(t, cured.ID, w.Find(want[0]).SupersededBy)
		w.Audit()
	})
}

func TestABadFactIsRefusedAndNothingIsStored(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		other := addFact(w, recollect.NewFact{Text: "Bo rows", Subject: "Bo"})
		before := w.Exported()
		for field, f := range map[string]recollect.NewFact{
			"text": {Text: " "}, "subject": {Text: "x", Subject: "?"}, "tag": {Text: "x", Tag: "far too many words"}, "cues": {Text: "x", Cues: []string{""}},
			"holds.from": {Text: "x", Holds: graph.Interval{From: "May"}}, "replaces": {Text: "x", Replaces: other.ID},
		} {
			_, err := w.AddFact(t.Context(), f)
			assert.ErrorContains(t, err, field+": ")
		}
		assert.Equal(t, before, w.Exported())
	})
}

func TestAPersonsMarkOutlastsARebuild(t *testing.T) {
	allStanding := func(window []storage.Message) ledger.Proposal {
		p := reworded(window)
		for i := range p.Statements {
			p.Statements[i].Standing = true
		}
		return p
	}
	lt.Each(t, func(t *testing.T, w *lt.World) {
		ctx := t.Context()
		standing := func() []string {
			page, err := w.Facts(ctx, recollect.FactQuery{Standing: true})
			require.NoError(t, err)
			return textsOf(page.Items)
		}
		w.Tell(lt.Said("a/1", "2025-01-01", "Ada lives in Paris, Ada likes figs and Ada likes tea"))
		require.NoError(t, w.SetStanding(ctx, w.Find("Ada likes tea").ID, true))
		assert.Equal(t, []string{"Ada likes tea"}, standing())
		require.NoError(t, w.SetStanding(ctx, w.Find("Ada likes tea").ID, false))
		require.NoError(t, w.EndFact(ctx, w.Find("Ada lives in Paris").ID))
		assert.Equal(t, "2025-06-01", w.Find("Ada lives in Paris").Happened.To)

		require.NoError(t, w.Ledger.Rebuild(ctx, w.Graph))
		w.Drain(allStanding)
		assert.Equal(t, []string{"Ada likes figs"}, standing())
		assert.Equal(t, []string{"Ada likes figs", "Ada likes tea"}, w.Current())

		w.Put(lt.Said("b/1", "2025-06-01", "Ada lives in Paris"))
		w.Drain(reworded)
		assert.Contains(t, w.Current(), "Ada resides in Paris", "said again, it holds again")
		w.Audit()
	})
}

func TestFactsAreFoundByAWordOrPartOfAName(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		addFact(w, recollect.NewFact{Text: "She pays £965 a month", Subject: "Halina Sowa", Attribute: "rent"})
		addFact(w, recollect.NewFact{Text: "Bo is a parent", Subject: "Bo"})
		for search, want := range map[string]int{"halin": 1, "Sowa rents": 1, "rent": 1, "965": 1, "Halina parent": 0} {
			page, err := w.Facts(t.Context(), recollect.FactQuery{Search: search})
			require.NoError(t, err)
			assert.Len(t, page.Items, want, search)
		}
	})
}

func TestWhatSomeoneMadeStaysTrue(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		for _, wording := range []string{"Teo wrote the scheduler", "Teo owns the scheduler", "Mia owns the scheduler"} {
			addFact(w, recollect.NewFact{Text: wording, Subject: "scheduler", Attribute: "owner"})
		}
		assert.Equal(t, []string{"Mia owns the scheduler", "Teo wrote the scheduler"}, w.Current())
		addFact(w, recollect.NewFact{Text: "Ida wrote the scheduler", Subject: "scheduler", Attribute: "owner"})
		assert.Equal(t, []string{"Ida wrote the scheduler", "Mia owns the scheduler"}, w.Current())
	})
}

func TestAnEditedFactMessageIsRecalledAsAMessage(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		source := addFact(w, recollect.NewFact{Text: "Bo rows"}).Sources[0]
		w.Put(recollect.Message{Conversation: source.Conversation, ID: source.Message, Content: "Bo sails"})
		assert.Empty(t, w.Current())
		assert.Contains(t, recall(w, "sails").Context, "Bo sails")
	})
}
