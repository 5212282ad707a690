package recollect_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/model/embedding/embeddingtest"
)

const episodeLines = `{"id": "tea", "task": "brew tea", "reward": 1, "steps": [{"state": "cold kettle", "action": "boil water"}, {"state": "steam", "action": "pour"}]}
{"id": "mute", "task": "brew tea", "steps": [{"state": "cold kettle"}]}
{"id": "odd", "task": "brew tea", "reward": "high"}
{"id": "loan", "reward": 0, "messages": [{"role": "user", "content": "Renew my atlas"}, {"role": "assistant", "tool_calls": [{"function": {"name": "renew", "arguments": "{}"}}]}]}
`

// openEpisodeSpace opens a space of a SQLite file, with a fake embedding model of this name, or none.
func openEpisodeSpace(t *testing.T, dir, model string) (*recollect.Memory, *recollect.Space) {
	embedder := recollect.EmbedderOptions{Source: "none"}
	if model != "" {
		fake := &embeddingtest.Fake{Name: model}
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			var req struct{ Input []string }
			assert.NoError(t, json.NewDecoder(r.Body).Decode(&req))
			vectors, err := fake.Embed(r.Context(), req.Input)
			assert.NoError(t, err)
			var data []map[string]any
			for i, v := range vectors {
				data = append(data, map[string]any{"index": i, "embedding": v})
			}
			assert.NoError(t, json.NewEncoder(w).Encode(map[string]any{"data": data}))
		}))
		t.Cleanup(server.Close)
		embedder = recollect.EmbedderOptions{Source: server.URL, Model: model}
	}
	m, err := recollect.Open(t.Context(), recollect.Options{Store: filepath.Join(dir, "memory.db"), Embedder: embedder})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, m.Close()) })
	s, err := m.Space("agent")
	require.NoError(t, err)
	return m, s
}

func importEpisodeLines(t *testing.T, s *recollect.Space, restore bool) recollect.ImportEpisodesResult {
	result, err := s.ImportEpisodes(t.Context(), recollect.ImportEpisodesRequest{
		Path: "runs.jsonl", Reader: strings.NewReader(episodeLines), Restore: restore, Wait: true,
	})
	require.ErrorIs(t, err, recollect.ErrBadRecords)
	return result
}

func nextStepsForTea(t *testing.T, s *recollect.Space) recollect.NextStepsReply {
	var q recollect.NextStepsQuery
	require.NoError(t, json.Unmarshal([]byte(`{"task": "brew green tea", "state": "steam", "recent_actions": ["boil water"], "min_reward": 1, "limit": 1}`), &q))
	reply, err := s.NextSteps(t.Context(), q)
	require.NoError(t, err)
	return reply
}

func TestImportEpisodesKeepsWhatItCan(t *testing.T) {
	_, s := openEpisodeSpace(t, t.TempDir(), "")
	result := importEpisodeLines(t, s, false)
	assert.Equal(t, [2]int{2, 2}, [2]int{result.Stored, result.Refused})
	assert.Contains(t, result.Errors[0], "runs.jsonl:2: steps[0].action: is missing")
	assert.Contains(t, result.Errors[1], "runs.jsonl:3: reward: is not a number")
	assert.Equal(t, recollect.DistillationDone, result.Embedding.State)
	assert.Equal(t, 2, importEpisodeLines(t, s, false).Unchanged)

	reply := nextStepsForTea(t, s)
	reply.Matches[0].Score = 1
	match, err := json.Marshal(reply.Matches)
	require.NoError(t, err)
	assert.JSONEq(t, `[{"episode": "tea", "task": "brew tea", "step": 1, "score": 1, "reward": 1, "outcome": "success",
		"before": [{"state": "cold kettle", "action": "boil water"}], "next": [{"state": "steam", "action": "pour"}]}]`, string(match))

	require.NoError(t, s.SetReward(t.Context(), "tea", 0))
	assert.Empty(t, nextStepsForTea(t, s).Matches)
	assert.ErrorIs(t, s.SetReward(t.Context(), "odd", 1), recollect.ErrNotFound)

	var many strings.Builder
	for i := range 250 {
		fmt.Fprintf(&many, "{\"task\": \"chore %d\"}\n{\"task\": \"\"}\n", i)
	}
	result, err = s.ImportEpisodes(t.Context(), recollect.ImportEpisodesRequest{Reader: strings.NewReader(many.String())})
	require.ErrorIs(t, err, recollect.ErrBadRecords)
	assert.Equal(t, [3]int{250, 250, 100}, [3]int{result.Stored, result.Refused, len(result.Errors)})
}

func TestForgottenEpisodesStayForgotten(t *testing.T) {
	_, s := openEpisodeSpace(t, t.TempDir(), "")
	forget := func(f recollect.Forget) {
		require.Len(t, nextStepsForTea(t, s).Matches, 1)
		_, err := s.Forget(t.Context(), f)
		require.NoError(t, err)
		assert.Empty(t, nextStepsForTea(t, s).Matches)
	}
	importEpisodeLines(t, s, false)
	forget(recollect.Forget{Episode: "tea"})
	assert.Equal(t, 1, importEpisodeLines(t, s, false).Forgotten)
	assert.Equal(t, 1, importEpisodeLines(t, s, true).Stored)

	forget(recollect.Forget{All: true})
	assert.Equal(t, 2, importEpisodeLines(t, s, false).Forgotten)
	_, err := s.RecordEpisodes(t.Context(), recollect.RecordEpisodesRequest{Episodes: []recollect.Episode{{ID: "tea", Task: "brew tea"}}})
	require.NoError(t, err)
	_, err = s.AppendSteps(t.Context(), recollect.AppendStepsRequest{ID: "loan", Task: "Renew my atlas"})
	require.NoError(t, err)
	assert.Equal(t, 2, importEpisodeLines(t, s, false).Stored, "recording and appending lift tombstones")
}

func TestEpisodesAreEmbeddedAgainByANewModel(t *testing.T) {
	dir := t.TempDir()
	_, s := openEpisodeSpace(t, dir, "")
	importEpisodeLines(t, s, false)
	for _, model := range []string{"first", "second"} {
		m, s := openEpisodeSpace(t, dir, model)
		for _, basis := range []string{"terms", "embeddings"} {
			d, err := s.Dynamics(t.Context(), "tea")
			require.NoError(t, err)
			assert.Equal(t, basis, d.Basis, model)
			_, err = m.Work(t.Context(), recollect.WorkOptions{})
			require.NoError(t, err)
		}
	}

	// A write through one model leaves work for a process that has another.
	_, s = openEpisodeSpace(t, dir, "first")
	_, err := s.RecordEpisodes(t.Context(), recollect.RecordEpisodesRequest{Episodes: []recollect.Episode{{Task: "rest"}}, Wait: true})
	require.NoError(t, err)
	m, s := openEpisodeSpace(t, dir, "second")
	_, err = m.Work(t.Context(), recollect.WorkOptions{})
	require.NoError(t, err)
	d, err := s.Dynamics(t.Context(), "tea")
	require.NoError(t, err)
	assert.Equal(t, "embeddings", d.Basis)
}

func TestEpisodesTravelWithTheirSpace(t *testing.T) {
	m, s := openEpisodeSpace(t, t.TempDir(), "model")
	importEpisodeLines(t, s, false)
	var archive bytes.Buffer
	require.NoError(t, s.Export(t.Context(), &archive))
	copied, err := m.Space("copy")
	require.NoError(t, err)
	_, err = copied.Import(t.Context(), &archive)
	require.NoError(t, err)
	_, err = copied.Wait(t.Context())
	require.NoError(t, err)
	assert.Equal(t, nextStepsForTea(t, s), nextStepsForTea(t, copied))
	assert.Equal(t, 2, importEpisodeLines(t, copied, false).Unchanged)
}
