package eval_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/eval"
	"github.com/recollect/recollect/eval/internal/report"
	"github.com/recollect/recollect/internal/model/llm/llmtest"
)

// runOptions evaluate a fixture, in which every label holds the word SECRET.
func runOptions(t *testing.T, benchmark string) eval.Options {
	return eval.Options{
		Benchmark: benchmark, File: filepath.Join("testdata", benchmark+".json"), Dir: t.TempDir(),
		Memory: recollect.Options{CacheDir: t.TempDir(), Embedder: recollect.EmbedderOptions{Source: "none"}},
	}
}

// serveModel names a model in o. It plays usualReply unless odd, which may be nil, has a reply.
func serveModel(t *testing.T, o *eval.Options, odd func(llmtest.Request) *llmtest.Reply) *llmtest.Server {
	server := llmtest.NewServer(t, func(req llmtest.Request) llmtest.Reply {
		if odd != nil {
			if reply := odd(req); reply != nil {
				return *reply
			}
		}
		return llmtest.Reply{Text: usualReply(req)}
	})
	o.Memory.LLM = recollect.LLMOptions{Model: "mock", URL: server.URL}
	return server
}

// usualReply notes nothing, answers "Gustav" unless asked of Ada's tortoise or
// of canaries, and accepts an answer just where that is the reference.
func usualReply(req llmtest.Request) string {
	outcome := `"finding": "", "status": "answered", "answer": "Gustav"`
	if strings.Contains(req.User, "Ada's tortoise") || strings.Contains(req.User, "canaries") {
		outcome = `"finding": "", "status": "not_found", "answer": ""`
	}
	switch {
	case req.Name == "distill":
		return `{"events": [], "facts": [], "topics": [], "revisions": [], "aliases": []}`
	case req.Name == "navigate":
		return `{` + outcome + `, "evidence": ["e1"], "paths": [], "cues": [], "moves": []}`
	case req.Name == "answer":
		return `{` + outcome + `}`
	case strings.Contains(req.User, `Reference: "Gustav"`):
		return `{"finding": "The same name.", "verdict": "right"}`
	}
	return `{"finding": "Another thing.", "verdict": "wrong"}`
}

func callsNamed(server *llmtest.Server, name string) (n int) {
	for _, req := range server.Requests() {
		if req.Name == name {
			n++
		}
	}
	return n
}

func mustRun(t *testing.T, o eval.Options) report.Summary {
	t.Helper()
	r, err := eval.Run(t.Context(), o)
	require.NoError(t, err)
	return summaryOf(t, r)
}

func summaryOf(t *testing.T, r *eval.Report) (s report.Summary) {
	t.Helper()
	data, err := json.Marshal(r)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &s))
	return s
}

func armOf(t *testing.T, s report.Summary, name string) report.Arm {
	t.Helper()
	for _, arm := range s.Arms {
		if arm.Name == name {
			return arm
		}
	}
	require.FailNow(t, "no arm "+name)
	return report.Arm{}
}

func settingOf(s report.Summary, name string) string {
	for _, setting := range s.Settings {
		if setting.Name == name {
			return setting.Value
		}
	}
	return ""
}

func linesOf[T any](t *testing.T, dir, name string) (items []T) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	for line := range strings.Lines(string(data)) {
		var item T
		require.NoError(t, json.Unmarshal([]byte(line), &item))
		items = append(items, item)
	}
	return items
}

// storedSpaces opens a store, and returns its spaces whose names have a prefix.
func storedSpaces(t *testing.T, store, prefix string) (spaces []*recollect.Space) {
	t.Helper()
	m, err := recollect.Open(t.Context(), recollect.Options{Store: store, Embedder: recollect.EmbedderOptions{Source: "none"}})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, m.Close()) })
	page, err := m.Spaces(t.Context(), recollect.SpaceQuery{Prefix: prefix})
	require.NoError(t, err)
	for _, info := range page.Items {
		space, err := m.Space(info.Name)
		require.NoError(t, err)
		spaces = append(spaces, space)
	}
	return spaces
}
