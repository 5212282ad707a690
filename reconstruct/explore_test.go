package reconstruct_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/reconstruct"
)

func TestSingleMovesReachANoteWithSeveralSources(t *testing.T) {
	eachMemory(t, func(t *testing.T, m *memory) {
		said := m.say(1, "I keep bees.", "Three hives by now.")
		note := m.note(graph.Fact, said[0], "Ada keeps three hives.", "hobby", "Ada")
		note.Sources = append(note.Sources, said[1].Source)
		m.put(note)
		explorer := reconstruct.Explore(m.parts(nil))

		opened, err := explorer.Open(t.Context(), "Ada", "hobby", 10)
		require.NoError(t, err)
		assert.Equal(t, []string{note.Text}, texts(opened))
		dated, err := explorer.Timeline(t.Context(), graph.Interval{}, nil, 0, 10)
		require.NoError(t, err)
		assert.Contains(t, texts(dated), note.Text)
	})
}
