package passage_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger/passage"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
)

func message(id, role, words string) storage.Message {
	return storage.Message{
		Source: graph.Source{Conversation: "c", Message: id}, Role: role, Speaker: "Ada", Text: words,
		SaidAt: time.Date(2023, time.March, 10, 9, 0, 0, 0, time.UTC),
	}
}

func TestDerive(t *testing.T) {
	messages := []storage.Message{
		message("1", graph.RoleSystem, "You are a helpful butler."),
		message("2", graph.RoleUser, "I adopted a greyhound yesterday."),
		message("3", graph.RoleUser, " \n"),
		message("4", graph.RoleAssistant, strings.Repeat("Walk the greyhound daily. ", 100)),
	}
	passages := passage.Derive(messages)

	require.Len(t, passages, 3, "none for the system or a blank, two for the long one")
	first := passages[0]
	assert.Equal(t, messages[1].Text, first.Text)
	assert.Equal(t, []graph.Source{messages[1].Source}, first.Sources)
	assert.Equal(t, graph.Interval{From: "2023-03-09", To: "2023-03-09"}, first.Happened)
	assert.Equal(t, []graph.Label{text.Cue("greyhound"), text.Cue("adopted"), text.Cue("Ada")}, first.Cues)
	for _, p := range passages {
		assert.Equal(t, []graph.Label{passage.Unsorted}, p.Tags)
	}
	assert.NotEqual(t, passages[1].ID, passages[2].ID)

	alone := passage.Derive(messages[1:2])[0]
	assert.Equal(t, first.ID, alone.ID)
	assert.Equal(t, first.VectorOf, alone.VectorOf, "a vector depends on the text alone")
}
