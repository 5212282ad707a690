package embedding

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const oneVector = `{"data": [{"embedding": [3, 4]}]}`

// inMemory is a server with no socket, so that tests can run on a fake clock.
type inMemory http.HandlerFunc

func (h inMemory) RoundTrip(r *http.Request) (*http.Response, error) {
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	w := httptest.NewRecorder()
	h(w, r)
	return w.Result(), nil
}

func remoteWith(t *testing.T, handler inMemory) Embedder {
	e, err := Open(Config{Spec: "http://127.0.0.1/v1?token=secret", Model: "m", Key: "secret"})
	require.NoError(t, err)
	e.(*remote).client.Transport = handler
	return e
}

func TestRemoteBatchesAndHonoursIndexes(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "another")
	for key, authorization := range map[string]string{"": "", "own": "Bearer own"} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			var request struct {
				Model string
				Input []string
			}
			assert.NoError(t, json.NewDecoder(r.Body).Decode(&request))
			assert.Equal(t, []string{"/v1/embeddings", "m", authorization}, []string{r.URL.Path, request.Model, r.Header.Get("Authorization")})
			assert.LessOrEqual(t, len(request.Input), remoteBatch)
			var data []string
			for i, text := range slices.Backward(request.Input) {
				data = append(data, fmt.Sprintf(`{"index": %d, "embedding": [1, %d]}`, i, len(text)))
			}
			fmt.Fprintf(w, `{"data": [%s]}`, strings.Join(data, ","))
		}))
		t.Cleanup(server.Close)
		e, err := Open(Config{Spec: server.URL + "/v1/", Model: "m", Key: key})
		require.NoError(t, err)
		require.Equal(t, "api:m", e.Model())
		var texts []string
		for n := range 70 {
			texts = append(texts, strings.Repeat("x", n*150))
		}
		vectors, err := e.Embed(t.Context(), texts)
		require.NoError(t, err)
		require.Len(t, vectors, len(texts))
		for i, v := range vectors {
			require.InDelta(t, min(max(1, len(texts[i])), remoteTextBytes), v[1]/v[0], 0.01)
			require.InDelta(t, 1, v[0]*v[0]+v[1]*v[1], 1e-6)
		}
	}
}

func TestRemoteWaitsAsTold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var times []time.Time
		e := remoteWith(t, func(w http.ResponseWriter, _ *http.Request) {
			times = append(times, time.Now())
			if len(times) == 1 {
				w.Header().Set("Retry-After", "7")
			}
			w.WriteHeader([]int{429, 503, 200}[len(times)-1])
			fmt.Fprint(w, oneVector)
		})
		vectors, err := e.Embed(t.Context(), []string{"kayak"})
		require.NoError(t, err)
		require.Equal(t, [][]float32{{0.6, 0.8}}, vectors)
		require.Equal(t, 7*time.Second, times[1].Sub(times[0]))
	})
}

func TestRemoteFailures(t *testing.T) {
	for _, c := range []struct {
		status      int
		body, want  string
		requests    int // made by two calls
		unavailable bool
	}{
		{401, "secret is wrong", "RECOLLECT_EMBEDDER_KEY", 1, true},
		{429, "insufficient_quota", "quota", 1, true},
		{404, "", "/v1", 1, true},
		{307, "", "307", 1, true},
		{500, "", "500", maxTries, true},
		{400, "secret is too long", "too long", 2, false},
		{200, "<html>", "not a list", maxTries, true},
		{200, `{"data": []}`, "0 vectors for 1", maxTries, true},
		{200, `{"data": [{"index": 1, "embedding": [1]}]}`, "out of range", maxTries, true},
		{200, `{"data": [{"embedding": [0]}]}`, "zero", maxTries, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			requests := 0
			e := remoteWith(t, func(w http.ResponseWriter, _ *http.Request) {
				requests++
				w.Header().Set("Location", "/elsewhere")
				w.WriteHeader(c.status)
				fmt.Fprint(w, c.body)
			})
			for range 2 {
				_, err := e.Embed(t.Context(), []string{"secret"})
				require.ErrorContains(t, err, c.want)
				require.NotContains(t, err.Error(), "secret")
				require.Equal(t, c.unavailable, strings.HasPrefix(err.Error(), ErrUnavailable.Error()), c.want)
			}
			require.Equal(t, c.requests, requests, c.want)

			c.status, c.body = http.StatusOK, oneVector
			time.Sleep(retryAfter)
			_, err := e.Embed(t.Context(), []string{"kayak"})
			require.NoError(t, err)
		})
	}
}

func TestRemoteForgetsCancellationButNotDimensions(t *testing.T) {
	reply := oneVector
	e := remoteWith(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, reply) })
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := e.Embed(ctx, []string{"kayak"})
	require.ErrorIs(t, err, context.Canceled)
	_, err = e.Embed(t.Context(), []string{"kayak"})
	require.NoError(t, err)

	reply = `{"data": [{"embedding": [1, 2, 3]}]}`
	_, err = e.Embed(t.Context(), []string{"kayak"})
	require.ErrorContains(t, err, "from 2 dimensions to 3")
}

func TestRemoteFitsWhatAServerRefuses(t *testing.T) {
	requests, longest := 0, 200
	e := remoteWith(t, func(w http.ResponseWriter, r *http.Request) {
		requests++
		var asked struct{ Input []string }
		require.NoError(t, json.NewDecoder(r.Body).Decode(&asked))
		var data []string
		for _, s := range asked.Input {
			if len(s) > longest {
				w.WriteHeader(http.StatusRequestEntityTooLarge)
				return
			}
			data = append(data, fmt.Sprintf(`{"embedding": [%d, %d]}`, strings.Count(s, "a"), strings.Count(s, "b")))
		}
		fmt.Fprintf(w, `{"data": [%s]}`, strings.Join(data, ","))
	})
	texts := []string{"b", strings.Repeat("a ", 300), "b", "a"}
	vectors, err := e.Embed(t.Context(), texts)
	require.NoError(t, err)
	require.Equal(t, [][]float32{{0, 1}, {1, 0}, {0, 1}, {1, 0}}, vectors)

	requests, longest = 0, 0
	_, err = e.Embed(t.Context(), texts)
	require.ErrorContains(t, err, "413")
	require.Equal(t, 3, requests, "a server that refuses all is soon left alone")
}

// The model cards of intfloat/e5-small-v2 and nomic-ai/nomic-embed-text-v1.5 ask for these prefixes.
func TestRemoteAddsTheModelsPrefixes(t *testing.T) {
	for model, want := range map[string][]string{
		"e5-small-v2":      {"api:e5-small-v2+e5", "passage: shed", "query: kayak"},
		"nomic-embed-text": {"api:nomic-embed-text+nomic", "search_document: shed", "search_query: kayak"},
		"other":            {"api:other", "shed", "kayak"},
	} {
		e, err := Open(Config{Spec: "http://127.0.0.1/v1", Model: model})
		require.NoError(t, err)
		got := []string{e.Model()}
		e.(*remote).client.Transport = inMemory(func(w http.ResponseWriter, r *http.Request) {
			got = append(got, inputOf(t, r)...)
			fmt.Fprint(w, oneVector)
		})
		_, err = e.Embed(t.Context(), []string{"shed"})
		require.NoError(t, err)
		_, err = e.EmbedQuery(t.Context(), "kayak")
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func inputOf(t *testing.T, r *http.Request) []string {
	var asked struct{ Input []string }
	assert.NoError(t, json.NewDecoder(r.Body).Decode(&asked))
	return asked.Input
}
