package ledger_test

import (
	"fmt"
	"slices"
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
	"github.com/recollect/recollect/internal/text"
)

// dated is a message about where Ada lives, with the days that a model reads in it.
type dated struct{ said, text, from, beganBy, to string }

func (d dated) tell(w *lt.World, id int) {
	w.Put(lt.Said(fmt.Sprint(id, "/1"), d.said, d.text))
	w.Drain(func(window []storage.Message) ledger.Proposal {
		p := lt.Distil(window)
		p.Statements[0].Happened, p.Statements[0].BeganBy = graph.Interval{From: d.from, To: d.to}, d.beganBy
		return p
	})
}

func recall(w *lt.World, question string) recollect.Result {
	result, err := w.Recall(w.T.Context(), recollect.Query{Question: question})
	require.NoError(w.T, err)
	return result
}

func TestFactsFollowWhenTheyHeld(t *testing.T) {
	const ghent, porto = "Ada lives in Ghent", "Ada lives in Porto"
	undated, since2020 := dated{said: "2025-01-10", text: ghent}, dated{"2025-01-10", ghent, "2020-01-01", "2020-12-31", ""}
	plan := dated{"2025-02-01", porto, "2031-09-01", "", ""}
	cases := map[string]struct {
		told      []dated
		now, then []string // current today, and in 2032
	}{
		"a story":               {[]dated{since2020, {"2025-03-01", porto, "2009-01-01", "2009-12-31", ""}}, []string{ghent}, []string{ghent}},
		"a story and no start":  {[]dated{undated, {"2025-03-01", porto, "2009-01-01", "2009-12-31", ""}}, []string{ghent}, []string{ghent}},
		"a stay that has ended": {[]dated{since2020, {"2025-03-01", porto, "2022-03-01", "", "2022-06-30"}}, []string{ghent}, []string{ghent}},
		"a move this year":      {[]dated{undated, {"2025-03-01", porto, "2025-01-01", "2025-12-31", ""}}, []string{porto}, []string{porto}},
		"two moves in a year":   {[]dated{since2020, {"2025-03-01", porto, "2020-01-01", "2020-12-31", ""}}, []string{porto}, []string{porto}},
		"a plan":                {[]dated{undated, plan}, []string{ghent}, []string{porto}},
		"a plan, then a repeat": {[]dated{plan, {said: "2025-03-01", text: ghent}}, []string{ghent}, []string{porto}},
		"a plan called off":     {[]dated{undated, plan, {said: "2025-03-01", text: "Ada no longer lives in Porto"}}, []string{ghent}, []string{ghent}},
		"a plan put off":        {[]dated{undated, plan, {"2025-03-01", porto, "2033-01-01", "", ""}}, []string{ghent}, []string{ghent}},
		"an end":                {[]dated{{"2025-01-10", ghent, "", "", "2026-01-31"}}, []string{ghent}, []string{}},
		"a return":              {[]dated{{"2025-01-01", ghent, "2001-01-01", "", "2003-12-31"}, undated}, []string{ghent}, []string{ghent}},
	}
	lt.Each(t, func(t *testing.T, w *lt.World) {
		for name, c := range cases {
			for _, backwards := range []bool{false, true} {
				w := w.In(t, storetest.SpaceName(t))
				told := slices.Clone(c.told)
				if backwards {
					slices.Reverse(told)
				}
				for i, d := range told {
					d.tell(w, i)
				}
				for day, want := range map[string][]string{"2025-06-01": c.now, "2032-01-01": c.then} {
					*w.Clock = lt.Day(day)
					assert.Equal(t, want, w.Current(), "%s, on %s", name, day)
					holding := []string{}
					for _, e := range recall(w, "Ada lives in").Evidence {
						if e.Kind == graph.Fact && len(e.Remarks()) == 0 {
							holding = append(holding, e.Text)
						}
					}
					assert.Equal(t, want, holding, "%s, recalled on %s", name, day)
				}
				for _, n := range w.Notes(graph.Fact) {
					assert.True(t, n.Happened.To == "" || n.Happened.From < n.Happened.To, "%s: %v", name, n.Happened)
				}
				w.Audit()
			}
		}
	})
}

func TestNotesOfOneProposalReplaceAndLinkToEachOther(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		w.Put(lt.Said("a/1", "2025-01-01", "Ada books a ferry"), lt.Said("b/1", "2025-01-05", "Ada drops the ferry, always flies"))
		w.Drain(func(window []storage.Message) ledger.Proposal {
			plan, news := lt.Fact(window[0], "", "", "ferry", "Ada will take a ferry"), lt.Fact(window[1], "", "", "ferry", "Ada dropped the ferry")
			plan.Kind, plan.Status, plan.Handle = graph.Event, graph.Planned, "plan"
			news.Kind, news.Status, news.Handle, news.Replaces = graph.Event, graph.Cancelled, "news", "plan"
			rule := lt.Fact(window[1], "Ada", "travel", "flies", "Ada always flies")
			rule.Standing, rule.Links = true, []ledger.Link{{To: "news", Relation: "cause"}}
			return ledger.Proposal{Statements: []ledger.Statement{rule, news, plan}}
		})
		plan, news, rule := w.Find("Ada will take a ferry"), w.Find("Ada dropped the ferry"), w.Find("Ada always flies")
		assert.Equal(t, []any{graph.Planned, true, news.ID, graph.Cancelled}, []any{plan.Status, plan.Outdated, plan.SupersededBy, news.Status})
		assert.True(t, rule.Standing)
		assert.Equal(t, news.ID, rule.Links[0].ID)
		assert.Regexp(t, `will take a ferry" \(planned; outdated\)`, recall(w, "ferry").Context)

		moved := w.In(t, storetest.SpaceName(t))
		_, err := moved.Import(t.Context(), strings.NewReader(w.Exported()))
		require.NoError(t, err)
		assert.Equal(t, w.Notes(""), moved.Notes(""))

		w.Drop(recollect.Forget{Conversation: "b"})
		assert.False(t, w.Find(plan.Text).Outdated)
		w.Audit()
	})
}

func TestStatementsThatContradictEachOtherAreBothKept(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		w.Tell(lt.Said("a/1", "2025-01-01", "Ada likes figs"))
		w.Put(lt.Said("b/1", "2025-02-01", "Ada has never liked figs"))
		w.Drain(says(func(m storage.Message) ledger.Statement {
			s := lt.Fact(m, "Ada", "likes", "figs", m.Text)
			s.Negated, s.Contradicts = true, graph.ID(w.Find("Ada likes figs").ID)
			return s
		}))
		assert.Equal(t, []string{"Ada has never liked figs", "Ada likes figs"}, w.Current())
		assert.Equal(t, []string{w.Find("Ada has never liked figs").ID}, w.Find("Ada likes figs").Contradicts)
		assert.Equal(t, 2, strings.Count(recall(w, "figs").Context, "contradicted"))

		w.Drop(recollect.Forget{Conversation: "b"})
		assert.Empty(t, w.Find("Ada likes figs").Contradicts)
		w.Audit()
	})
}

func TestAReconciliationMergesTagsAndJoinsFacts(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		for i, attribute := range []string{"employer", "workplace"} {
			w.Put(lt.Said(fmt.Sprint(i, "/1"), fmt.Sprint("2025-01-0", i+1), []string{"Ada is with Tessel", "Ada joined Brightloom"}[i]))
			w.Drain(says(func(m storage.Message) ledger.Statement {
				s := lt.Fact(m, "Ada", attribute, m.Text, m.Text)
				s.Single = true
				return s
			}))
		}
		old, next := graph.ID(w.Find("Ada is with Tessel").ID), graph.ID(w.Find("Ada joined Brightloom").ID)
		require.NoError(t, w.Graph.Update(t.Context(), func(tx storage.Tx) error {
			_, err := w.Ledger.Reconcile(t.Context(), tx, ledger.Reconciliation{
				Tags:  map[graph.ID]graph.Label{text.Tag("workplace").ID: text.Tag("employer")},
				Pairs: []ledger.Pair{{New: next, Old: old}},
			})
			return err
		}))
		assert.Equal(t, []string{"Ada joined Brightloom"}, w.Current())
		assert.Equal(t, []string{"employer"}, w.Find("Ada joined Brightloom").Tags)
		w.Audit()
	})
}

func TestARetractionMarksItsPassageAndRetractingACorrectionRestores(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		ctx := t.Context()
		w.Tell(lt.Said("a/1", "2025-01-01", "Ada lives in Paris"), lt.Said("b/1", "2025-01-01", "Bo likes figs and Bo likes tea"))
		require.NoError(t, w.Retract(ctx, w.Find("Bo likes figs").ID))
		assert.Contains(t, recall(w, "figs").Context, `tea" (partly retracted)`)
		for range 2 {
			right, err := w.Correct(ctx, w.Find("Ada lives in Paris").ID, "Ada lives in Lyon")
			require.NoError(t, err)
			assert.Equal(t, []string{"Ada lives in Lyon", "Bo likes tea"}, w.Current())
			assert.Contains(t, recall(w, "Paris").Context, `"Ada lives in Paris" (retracted)`)

			require.NoError(t, w.Retract(ctx, right.ID))
			assert.Equal(t, []string{"Ada lives in Paris", "Bo likes tea"}, w.Current())
			assert.NotContains(t, recall(w, "Paris").Context, `Paris" (`)
			w.Audit()
		}
	})
}

func TestWhatALaterValueLeavesCurrent(t *testing.T) {
	const owns = "Mia owns the scheduler"
	lt.Each(t, func(t *testing.T, w *lt.World) {
		for _, c := range []struct {
			told, values [2]string
			want         []string
		}{
			{[2]string{"Teo developed the scheduler", owns}, [2]string{"Teo", "Mia"}, []string{owns, "Teo developed the scheduler"}},
			{[2]string{"The scheduler was written by Teo", owns}, [2]string{"Teo", "Mia"}, []string{owns, "The scheduler was written by Teo"}},
			{[2]string{"Teo runs the scheduler that was built here", owns}, [2]string{"Teo", "Mia"}, []string{owns}},
			{[2]string{"Teo runs the scheduler", owns}, [2]string{"Teo", "Mia"}, []string{owns}},
			{[2]string{"Its login is admin", "Its login is now Admin"}, [2]string{"admin", "Admin"}, []string{"Its login is now Admin"}},
		} {
			w := w.In(t, storetest.SpaceName(t))
			for i, said := range c.told {
				w.Put(lt.Said(fmt.Sprint(i, "/1"), fmt.Sprint("2025-01-0", i+1), said))
				w.Drain(says(func(m storage.Message) ledger.Statement {
					s := lt.Fact(m, "scheduler", "owner", c.values[i], said)
					s.Single = true
					return s
				}))
			}
			assert.Equal(t, c.want, w.Current())
		}
	})
}
