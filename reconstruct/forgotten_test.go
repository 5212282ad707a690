package reconstruct_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/prompts"
	"github.com/recollect/recollect/reconstruct"
)

func TestWhatIsForgottenWhileTheModelThinksIsGone(t *testing.T) {
	eachMemory(t, func(t *testing.T, m *memory) {
		m.say(1, "My locker is by the stairs.")
		for rounds, status := range map[int]reconstruct.Status{1: reconstruct.Partial, 3: reconstruct.OK} {
			secret := m.say(2, "My locker opens with marzipan.")[0]
			model := scripted(func(round int, p prompt) reply {
				if round > 1 {
					assert.NotContains(t, string(p), "marzipan")
					return answerIfShown(p, "stairs")
				}
				require.Contains(t, string(p), "marzipan")
				_, err := m.ledger.Forget(t.Context(), m.Space, ledger.Selection{Conversation: secret.Conversation})
				require.NoError(t, err)
				return answerIfShown(p, "marzipan")
			})
			r := m.ask(reconstruct.Query{Question: "locker", Budget: reconstruct.Budget{Rounds: rounds}}, model)
			whole, err := json.Marshal(r)
			require.NoError(t, err)
			assert.NotContains(t, string(whole), "marzipan")
			assert.Equal(t, status, r.Status)
			assert.Equal(t, []string{"My locker is by the stairs."}, texts(r.Evidence))
			assert.Equal(t, min(rounds, 2), r.Usage.LLMCalls)
		}
	})
}

func TestWritesWhileTheModelThinksCostNoCall(t *testing.T) {
	m := newMemory(t, t.TempDir()+"/memory.db")
	note := m.note(graph.Fact, m.say(1, "My locker is by the stairs.")[0], "Ada has a locker.", "work", "locker")
	r := m.ask(reconstruct.Query{Question: "locker"}, scripted(func(int, prompt) reply {
		note.Sources = append(note.Sources, m.say(2, "I still have my locker.")[0].Source)
		m.put(note)
		return reply{Status: prompts.Answered, Answer: "By the stairs."}
	}))
	assert.Equal(t, 1, r.Usage.LLMCalls)
	whole, err := json.Marshal(r)
	require.NoError(t, err)
	assert.Contains(t, string(whole), `"answer":"By the stairs.","citations":[]`)
}

func TestATagThatIsForgottenWhileTheModelThinksIsGone(t *testing.T) {
	m := newMemory(t, t.TempDir()+"/memory.db")
	m.note(graph.Fact, m.say(1, "My locker is by the stairs.")[0], "Ada has a locker.", "work", "locker")
	secret := m.say(2, "I am filing for divorce.")[0]
	note := m.note(graph.Fact, secret, "Ada is filing for divorce.", "divorce")
	r := m.ask(reconstruct.Query{Question: "locker"}, scripted(func(round int, p prompt) reply {
		if round > 1 {
			assert.NotContains(t, string(p), "divorce")
			return answerIfShown(p, "stairs")
		}
		require.NoError(t, m.Update(t.Context(), func(tx storage.Tx) error { return tx.DeleteContents(t.Context(), []graph.ID{note.ID}) }))
		_, err := m.ledger.Forget(t.Context(), m.Space, ledger.Selection{Conversation: secret.Conversation})
		require.NoError(t, err)
		return opening("divorce")(p)
	}))
	whole, err := json.Marshal(r)
	require.NoError(t, err)
	assert.NotContains(t, string(whole), "divorce")
	assert.Equal(t, reconstruct.OK, r.Status)
}
