package reconstruct_test

import (
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/recollect/recollect/graph"
)

func TestContextKeepsTheOrderOfAConversation(t *testing.T) {
	eachMemory(t, func(t *testing.T, m *memory) {
		grapes, no := m.message("chat", 9, "dog 3: grapes?"), m.message("chat", 9, "dog 5: never")
		carrots, yes := m.message("chat", 9, "dog 6: carrots?"), m.message("chat", 9, "dog 7: yes")
		no.SaidAt = grapes.SaidAt.Add(-80 * time.Millisecond)
		carrots.SaidAt, yes.SaidAt = grapes.SaidAt.Add(20*time.Second), time.Time{}
		m.add(grapes, no, carrots, yes, m.message("chat", 1, "dog 1: an old message that arrived late"))
		m.say(5, "dog 2: elsewhere")
		m.note(graph.Event, grapes, "dog 4: a note", "pets")

		order := regexp.MustCompile(`dog \d`).FindAllString(m.fast("dog").Context, -1)
		assert.Equal(t, []string{"dog 1", "dog 2", "dog 3", "dog 4", "dog 5", "dog 6", "dog 7"}, order)
	})
}
