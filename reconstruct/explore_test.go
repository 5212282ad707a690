package reconstruct_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/reconstruct"
)

func TestSingleMovesReachANoteWithSeveralSources(t *testing.T) {
	eachMemory(t, func(t *testing.T, m *memory) {
		said := m.say(1, "I keep bees.", "Three hives by now.")
		note := m.note(graph.Fact, said[0], "Ada keeps three hives.", "hobby", "Ada")
		note.Sources = append(note.Sources, said[1].Source)
		m.put(note)
		explorer := reconstruct.Explore(m.parts(nil), newYear)

		opened, err := explorer.Open(t.Context(), "Ada", "hobby", 0, 10)
		require.NoError(t, err)
		assert.Equal(t, []string{note.Text}, texts(opened))
		dated, err := explorer.Timeline(t.Context(), reconstruct.Period{}, 0, 10)
		require.NoError(t, err)
		assert.Contains(t, texts(dated), note.Text)
	})
}

func TestOutline(t *testing.T) {
	eachMemory(t, func(t *testing.T, m *memory) {
		first, last := m.say(1, "one", "two", "three")[0], m.say(40, "four")[0]
		m.note(graph.Fact, first, "Noor is allergic.", "health", "Noor")
		m.note(graph.Event, last, "Ravi broke a toe.", "health", "Ravi")
		m.note(graph.Fact, last, "Ravi rows.", "sport", "Ravi")
		wrong := m.note(graph.Fact, last, "Ravi sings.", "music", "Ravi")
		wrong.Retracted = true
		m.put(wrong)
		explorer, ctx := reconstruct.Explore(m.parts(nil), newYear), t.Context()

		outline, err := explorer.Outline(ctx, 0, 10)
		require.NoError(t, err)
		require.Greater(t, len(outline), 2)
		assert.Equal(t, []reconstruct.Tag{
			{Tag: "health", Count: 2, Notes: 2, From: "2024-01-02", To: "2024-02-10"},
			{Tag: "sport", Count: 1, Notes: 1, From: "2024-02-10", To: "2024-02-10"},
		}, outline[:2])
		assert.Zero(t, outline[2].Notes, "the passages' tags follow, and a retracted fact's is gone")
		assert.Empty(t, m.fetched)

		for skip, want := range [][]string{{"Ravi broke a toe."}, {"Noor is allergic."}, {}} {
			opened, err := explorer.Open(ctx, "", "Health", skip, 1)
			require.NoError(t, err)
			assert.Equal(t, want, texts(opened))
		}

		wrong.Retracted, wrong.Tags = false, []graph.Label{text.Tag("sport")}
		m.put(wrong)
		opened, err := explorer.Open(ctx, "", "sport", 0, 10)
		require.NoError(t, err)
		assert.ElementsMatch(t, []string{"Ravi rows.", "Ravi sings."}, texts(opened))
	})
}

func TestATimelineHoldsWhatWasReplacedLater(t *testing.T) {
	eachMemory(t, func(t *testing.T, m *memory) {
		said := m.say(0, "so")[0]
		rome, oslo, lima := m.note(graph.Fact, said, "Rome", "home"), m.note(graph.Fact, said, "Oslo", "home"), m.note(graph.Fact, said, "Lima", "home")
		rome.Happened, rome.SupersededBy = graph.Interval{From: "2009-01-01", To: "2009-12-31"}, oslo.ID
		oslo.Happened, oslo.SupersededBy = graph.Interval{From: "2015-01-01"}, lima.ID
		lima.Happened = graph.Interval{From: "2020-01-01"}
		m.put(rome)
		m.put(oslo)
		m.put(lima)
		for day, want := range map[string]string{"2009-05-01": "Rome", "2012-05-01": "", "2016-05-01": "Oslo", "2021-05-01": "Lima"} {
			period := reconstruct.Period{Days: graph.Interval{From: day, To: day}, Kinds: []graph.Kind{graph.Fact}, Held: true}
			found, err := reconstruct.Explore(m.parts(nil), newYear).Timeline(t.Context(), period, 0, 10)
			require.NoError(t, err)
			assert.Equal(t, want, strings.Join(texts(found), ", "), day)
		}
	})
}

func TestATimelineKeepsApartWhatBeganAndWhatHeld(t *testing.T) {
	eachMemory(t, func(t *testing.T, m *memory) {
		said := m.say(300, "so")[0]
		for _, n := range []struct {
			kind            graph.Kind
			words, from, to string
		}{
			{graph.Fact, "old rent", "2024-01-01", "2024-04-30"}, {graph.Fact, "rent", "2024-05-01", ""},
			{graph.Fact, "job", "2024-02-01", "2024-07-10"}, {graph.Fact, "new job", "2024-07-11", ""}, {graph.Fact, "dog", "2024-08-01", ""},
			{graph.Event, "summer", "2024-06-01", "2024-08-31"}, {graph.Event, "party", "2024-06-30", "2024-06-30"}, {graph.Event, "trip", "2024-07-01", "2024-07-03"},
		} {
			c := m.note(n.kind, said, n.words, "life")
			if c.Happened = (graph.Interval{From: n.from, To: n.to}); n.kind == graph.Fact {
				c.Until = n.to
			}
			m.put(c)
		}
		for held, want := range map[bool][]string{false: {"trip", "new job"}, true: {"job", "rent", "summer"}} {
			july := reconstruct.Period{Days: graph.Interval{From: "2024-07-01", To: "2024-07-31"}, Held: held}
			found, err := reconstruct.Explore(m.parts(nil), newYear).Timeline(t.Context(), july, 0, 10)
			require.NoError(t, err)
			assert.Equal(t, want, texts(found))
		}
	})
}
