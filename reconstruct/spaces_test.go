package reconstruct_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/prompts"
	"github.com/recollect/recollect/reconstruct"
)

func TestSeveralSpaces(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		own, team := newMemory(t, url), newMemory(t, url)
		own.addDinners()
		own.also = []*memory{team}
		team.say(3, "The kiln cracked in the studio.")
		team.say(4, "Dinner is on Friday.")
		team.note(graph.Fact, team.say(5, "so")[0], "No nuts on site.", "house rules")

		r := own.fast("What cracked in the studio before dinner?")
		assert.Equal(t, "The kiln cracked in the studio.", r.Evidence[0].Text)
		assert.Equal(t, team.Name(), r.Evidence[0].Space)
		assert.Contains(t, r.Context, "- ("+team.Name()+") [Thu 2024-01-04]")
		assert.Equal(t, own.Name(), own.fast(dinner).Evidence[0].Space, "the best of an unrelated space does not lead")

		shown := own.promptsOf(dinner, opening(`"house rules"`), moving("search", "kiln"))
		assert.Empty(t, shown[0].handles("e", "nuts"))
		assert.Len(t, shown[1].handles("e", "nuts"), 1)
		assert.Len(t, shown[2].handles("e", "kiln"), 1)

		r = own.ask(reconstruct.Query{Question: "kiln"}, scripted(func(round int, p prompt) reply {
			if round == 1 {
				_, err := team.ledger.Forget(t.Context(), team.Space, ledger.Selection{Conversation: "c0"})
				require.NoError(t, err)
			}
			return answerIfShown(p, "cracked")
		}))
		assert.Equal(t, reconstruct.Status(prompts.NotFound), r.Status, "what another space forgets meanwhile is gone too")
	})
}
