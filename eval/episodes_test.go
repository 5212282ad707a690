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

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/eval"
)

func evalEpisodeLines(t *testing.T, lines ...string) (*eval.EpisodeReport, error) {
	path := filepath.Join(t.TempDir(), "runs.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	m, err := recollect.Open(t.Context(), recollect.Options{
		Store: filepath.Join(t.TempDir(), "memory.db"), Embedder: recollect.EmbedderOptions{Source: "none"},
	})
	require.NoError(t, err)
	defer m.Close()
	return eval.Episodes(t.Context(), m, eval.EpisodeOptions{Path: path})
}

func rightByEpisodeMethod(r *eval.EpisodeReport) (right []int) {
	for _, m := range r.Methods {
		right = append(right, m.All.Right)
	}
	return right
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
	assert.Equal(t, [2]int{8, 2}, [2]int{report.Memory, report.Tests})
	assert.Equal(t, []int{2, 4, 6}, rightByEpisodeMethod(report), "task only, flat, next steps")
	assert.Equal(t, 1, report.Seams.Found.Asked)
	assert.Contains(t, report.Table(), "0.750 (6/8)")
	_, err = json.Marshal(report)
	assert.NoError(t, err)
}

func TestEpisodesLeavesEachTranscriptOut(t *testing.T) {
	run := func(task, tool string, reward int) string {
		return fmt.Sprintf(`{"reward": %d, "messages": [{"role": "user", "content": %q},
			{"role": "assistant", "tool_calls": [{"function": {"name": %q, "arguments": "{\"for\": \"%[2]s\"}"}}]}]}`, reward, task, tool)
	}
	report, err := evalEpisodeLines(t, run("renew atlas", "renew", 1), run("renew novel", "renew", 1), run("renew atlas", "shred", 0))
	require.NoError(t, err)
	require.Len(t, report.Methods, 4)
	assert.Less(t, report.Methods[2].All.Right, 2, "the failed run misleads")
	assert.Equal(t, 2, report.Methods[3].All.Right, "the floor keeps it out")
	assert.Equal(t, eval.EpisodeTally{Right: 2, Asked: 2, Accuracy: 1}, report.Methods[3].Successful)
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
