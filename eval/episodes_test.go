package eval_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/eval"
)

func evalEpisodeLines(t *testing.T, lines ...string) (*eval.Report, error) {
	path := filepath.Join(t.TempDir(), "runs.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	m, err := recollect.Open(t.Context(), recollect.Options{
		Store: filepath.Join(t.TempDir(), "memory.db"), Embedder: recollect.EmbedderOptions{Source: "none"},
	})
	require.NoError(t, err)
	defer m.Close()
	return eval.Episodes(t.Context(), m, eval.EpisodeOptions{Path: path})
}

// figuresOf returns what picks figures out of a report's JSON.
func figuresOf(t *testing.T, r *eval.Report) func(path string) string {
	raw, err := json.Marshal(r)
	require.NoError(t, err)
	return func(path string) string { return gjson.GetBytes(raw, path).Raw }
}

func TestEpisodesHoldsOutEveryFifth(t *testing.T) {
	var lines []string
	for i := range 10 {
		// A held-out run starts with a step that memory lacks, which puts a replay out of step.
		detour := ""
		if i%5 == 0 {
			detour = `{"state": "dark", "action": "light lamp"},`
		}
		lines = append(lines, fmt.Sprintf(`{"task": "open vault %d", "reward": 1, "steps": [%s
			{"state": "a door", "action": "insert key"},
			{"state": "a click", "action": "Turn dial %[1]d"}, {"state": "a click", "action": "pull handle"}]}`, i, detour))
	}
	report, err := evalEpisodeLines(t, lines...)
	require.NoError(t, err)
	figure := figuresOf(t, report)
	assert.Equal(t, "[8,2]", figure("[memory_episodes,test_episodes]"))
	assert.Equal(t, "[2,4,6]", figure("methods.#.all.right"), "task only, flat, next steps")
	assert.Equal(t, "1", figure("seams.found.asked"))
	var table strings.Builder
	require.NoError(t, report.WriteTable(&table))
	assert.Contains(t, table.String(), "0.750 (6/8)")
}

func TestEpisodesLeavesEachTranscriptOut(t *testing.T) {
	run := func(task, tool string, reward int) string {
		return fmt.Sprintf(`{"reward": %d, "messages": [{"role": "user", "content": %q},
			{"role": "assistant", "tool_calls": [{"function": {"name": %q, "arguments": "{\"for\": \"%[2]s\"}"}}]}]}`, reward, task, tool)
	}
	report, err := evalEpisodeLines(t, run("renew atlas", "renew", 1), run("renew novel", "renew", 1), run("renew atlas", "shred", 0))
	require.NoError(t, err)
	figure := figuresOf(t, report)
	assert.Equal(t, "4", figure("methods.#"))
	assert.Contains(t, []string{"0", "1"}, figure("methods.2.all.right"), "the failed run misleads")
	assert.Equal(t, "2", figure("methods.3.all.right"), "the floor keeps it out")
	assert.JSONEq(t, `{"right": 2, "asked": 2, "accuracy": 1}`, figure("methods.3.successful"))
}

func TestEpisodesRefusesABadFile(t *testing.T) {
	good := `{"id": "a", "task": "t"}`
	for message, lines := range map[string][]string{
		"runs.jsonl:2: reward": {good, `{"task": "t", "reward": "x"}`},
		"used twice":           {good, good},
		"at least two":         {good},
	} {
		_, err := evalEpisodeLines(t, lines...)
		assert.ErrorContains(t, err, message)
	}
}
