package cli_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/dev/testenv"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
)

// A small model's notes and answers are poor, so this checks what must hold
// whatever it says: the protocol, the accounts, the budget and the citations.
func TestARealModelOnNeo4j(t *testing.T) {
	sh, space := newShell(t), storetest.SpaceName(t)
	sh.env["RECOLLECT_LLM_URL"], sh.env["RECOLLECT_LLM_MODEL"] = testenv.Model(t)
	sh.env["RECOLLECT_STORE"] = storetest.Neo4jURL(t)
	sh.stdin = `{"speaker":"Ada","time":"2025-03-10T09:00:00+01:00","content":"I adopted a greyhound yesterday. Her name is Biscuit."}` + "\n"

	_, stdout, _ := sh.status("distill", "--space", space, "--attempts", "1", "--json", "-")
	work := decode[struct{ Work recollect.WorkReport }](t, stdout).Work
	assert.Equal(t, 1, work.Windows+work.Failed, "the window is committed or parked")
	assert.Equal(t, "done", work.Stopped)
	assert.Greater(t, work.InputTokens, 200)
	assert.Positive(t, work.OutputTokens)

	_, stdout, _ = sh.status("ask", "--space", space, "--json", "--explain", "--budget-rounds", "1", "What is Ada's greyhound called?")
	result := decode[recollect.Result](t, stdout)
	require.NotEmpty(t, result.Evidence)
	assert.Contains(t, result.Context, "Her name is Biscuit.")
	assert.Contains(t, []int{1, 2}, result.Usage.LLMCalls, "one call, and at most one repair")
	assert.Greater(t, result.Usage.InputTokens, 200)
	assert.Positive(t, result.Usage.OutputTokens)
	for i, id := range result.Citations {
		assert.Equal(t, result.Evidence[i].ID, id)
	}
}
