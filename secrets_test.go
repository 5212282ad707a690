package recollect_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	"github.com/recollect/recollect/internal/model/llm/llmtest"
	"github.com/recollect/recollect/trajectory"
)

// Every made-up credential holds this word, so that a piece of one is noticed too.
const secretWord = "zq7xw9kv"

var (
	madeUpKey = "sk-" + strings.Repeat(secretWord, 4)
	// The private key is longer than several passages, and than a prompt shows of a tool.
	pasted = "The deploy key is " + madeUpKey + ", the database is postgres://ada:" + secretWord + "@db, and the door code is 4821.\n" +
		"-----BEGIN " + "PRIVATE KEY-----\n" + strings.Repeat(strings.Repeat(secretWord, 8)+"\n", 50) + "-----END " + "PRIVATE KEY-----"
)

// embeddingServer returns the URL of a server, and a function that gives all that it was sent.
func embeddingServer(t *testing.T) (string, func() string) {
	t.Helper()
	var mu sync.Mutex
	var sent strings.Builder
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		var req struct{ Input []string }
		assert.NoError(t, json.NewDecoder(io.TeeReader(r.Body, &sent)).Decode(&req))
		var data []any
		for i := range req.Input {
			data = append(data, map[string]any{"index": i, "embedding": []float32{1, 0}})
		}
		assert.NoError(t, json.NewEncoder(w).Encode(map[string]any{"data": data}))
	}))
	t.Cleanup(server.Close)
	return server.URL, func() string {
		mu.Lock()
		defer mu.Unlock()
		return sent.String()
	}
}

// pasteInto opens a new space, and stores credentials in two messages and an episode.
func pasteInto(t *testing.T, opts recollect.Options) (*recollect.Memory, *recollect.Space) {
	t.Helper()
	memory, err := recollect.Open(t.Context(), opts)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, memory.Close()) })
	space, err := memory.Space(storetest.SpaceName(t))
	require.NoError(t, err)
	metadata := map[string]any{"key": madeUpKey}
	_, err = space.Add(t.Context(), []recollect.Message{{Content: pasted, Metadata: metadata}, {Role: "tool", Content: pasted}}, recollect.AddOptions{})
	require.NoError(t, err)
	_, err = space.RecordEpisodes(t.Context(), recollect.RecordEpisodesRequest{Episodes: []trajectory.Episode{{
		ID: "e", Task: "deploy with " + madeUpKey, Steps: []trajectory.Step{{State: pasted, Action: "login " + madeUpKey, Observation: pasted, Metadata: metadata}},
	}}})
	require.NoError(t, err)
	return memory, space
}

func exportOf(t *testing.T, space *recollect.Space) string {
	t.Helper()
	var b strings.Builder
	require.NoError(t, space.Export(t.Context(), &b))
	return b.String()
}

func TestCredentialsReachNoModelAndNoPrompt(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		chat := llmtest.NewServer(t, func(llmtest.Request) llmtest.Reply {
			return llmtest.Reply{Text: `{"events":[],"facts":[],"topics":[]}`}
		})
		embedder, embedded := embeddingServer(t)
		memory, space := pasteInto(t, recollect.Options{
			Store: url, LLM: recollect.LLMOptions{Model: "mock", URL: chat.URL}, Embedder: recollect.EmbedderOptions{Source: embedder, Model: "mock"},
		})
		_, err := memory.Work(t.Context(), recollect.WorkOptions{Space: space.Name()})
		require.NoError(t, err)
		distilled := len(chat.Requests())
		result, err := space.Recall(t.Context(), recollect.Query{Question: "Is the deploy key " + madeUpKey + "?"})
		require.NoError(t, err)
		similar, err := space.SimilarEpisodes(t.Context(), recollect.SimilarEpisodesQuery{Search: trajectory.Search{Task: "deploy with " + madeUpKey}})
		require.NoError(t, err)

		require.Positive(t, distilled)
		require.Greater(t, len(chat.Requests()), distilled)
		outgoing := []string{embedded(), result.Context, similar.Context}
		for _, req := range chat.Requests() {
			outgoing = append(outgoing, string(req.Body))
		}
		for _, s := range outgoing {
			assert.Contains(t, s, "[API key]")
			assert.NotContains(t, s, secretWord)
		}
		assert.Contains(t, result.Context, "4821")
		assert.Contains(t, exportOf(t, space), "The deploy key is "+madeUpKey)
	})
}

func TestOnlyTheSourceOfAFactKeepsACredential(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		_, space := pasteInto(t, recollect.Options{Store: url, Embedder: recollect.EmbedderOptions{Source: "none"}})
		fact, err := space.AddFact(t.Context(), recollect.NewFact{Text: "Always deploy with " + madeUpKey, Attribute: "key", Value: madeUpKey})
		require.NoError(t, err)
		assert.NotContains(t, fact.Text+strings.Join(fact.Cues, " "), secretWord)
		assert.Contains(t, fact.Messages[0].Content, madeUpKey)

		fact, err = space.Correct(t.Context(), fact.ID, "Never deploy with "+madeUpKey)
		require.NoError(t, err)
		assert.NotContains(t, strings.Join(fact.Cues, " "), secretWord)
		block, err := space.Context(t.Context(), recollect.Turn{Message: "Deploy it."})
		require.NoError(t, err)
		require.NotEmpty(t, block.Evidence)
		assert.NotContains(t, block.Context+block.Evidence[0].Text, secretWord)
	})
}

func TestCredentialsCanBeMaskedBeforeStoring(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		_, space := pasteInto(t, recollect.Options{Store: url, MaskStored: true, Embedder: recollect.EmbedderOptions{Source: "none"}})
		export := exportOf(t, space)
		assert.Contains(t, export, "the door code is 4821")
		assert.NotContains(t, export, secretWord)
	})
}
