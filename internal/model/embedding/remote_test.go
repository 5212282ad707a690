package embedding

import (
	"cmp"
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
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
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
			assert.LessOrEqual(t, len(request.Input), Batch)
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
		status     int
		body, want string
		requests   int // made by two calls
	}{
		{401, "secret is wrong", "RECOLLECT_EMBEDDER_KEY", 1},
		{429, "insufficient_quota", "quota", 1},
		{404, "", "/v1", 1},
		{307, "", "307", 2},
		{500, "", "500", 4},
		{400, "it is too long", "too long", 2},
		{200, "<html>", "not a list", 8},
		{200, `{"data": []}`, "0 vectors for 1", 8},
		{200, `{"data": [{"index": 1, "embedding": [1]}]}`, "out of range", 8},
		{200, `{"data": [{"embedding": [0]}]}`, "zero", 8},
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
				require.ErrorIs(t, err, ErrUnavailable)
			}
			require.Equal(t, c.requests, requests, c.want)

			c.status, c.body = http.StatusOK, oneVector
			time.Sleep(retryAfter)
			_, err := e.Embed(t.Context(), []string{"kayak"})
			require.NoError(t, err)
		})
	}
}

func TestRemoteForgetsCancellation(t *testing.T) {
	e := remoteWith(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, oneVector) })
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := e.Embed(ctx, []string{"kayak"})
	require.ErrorIs(t, err, context.Canceled)
	_, err = e.Embed(t.Context(), []string{"kayak"})
	require.NoError(t, err)
}

// counting answers with how often each text has an a and a b, unless status gives another than 200.
func counting(t *testing.T, status func(r *http.Request, input []string) int) Embedder {
	return remoteWith(t, func(w http.ResponseWriter, r *http.Request) {
		input := inputOf(t, r)
		w.WriteHeader(status(r, input))
		var data []string
		for _, s := range input {
			data = append(data, fmt.Sprintf(`{"embedding": [%d, %d]}`, strings.Count(s, "a"), strings.Count(s, "b")))
		}
		fmt.Fprintf(w, `{"data": [%s]}`, strings.Join(data, ","))
	})
}

// llama.cpp answers 500 to a text past its batch size: github.com/ggml-org/llama.cpp/pull/7389.
func TestOneTextThatAServerRefusesHoldsUpNoOther(t *testing.T) {
	for _, refusal := range []int{400, 403, 413, 500, 0} {
		synctest.Test(t, func(t *testing.T) {
			e := counting(t, func(r *http.Request, input []string) int {
				if !slices.ContainsFunc(input, func(s string) bool { return len(s) > 200 || s == "bad" }) {
					return http.StatusOK
				}
				if refusal == 0 {
					<-r.Context().Done()
				}
				return cmp.Or(refusal, http.StatusOK)
			})
			long := strings.Repeat("a ", 300)
			vectors, err := e.Embed(t.Context(), []string{"b", long, "bad", "a"})
			require.NoError(t, err)
			require.Equal(t, [][]float32{{0, 1}, {1, 0}, {0, 0}, {1, 0}}, vectors)

			_, err = e.EmbedQuery(t.Context(), "bad")
			require.Error(t, err)
			synctest.Wait()
			_, err = e.EmbedQuery(t.Context(), "b")
			require.NoError(t, err, "another's question")
			_, err = e.EmbedQuery(t.Context(), long)
			require.Equal(t, refusal == 0, err != nil, "a long question is cut to fit")
			synctest.Wait()
		})
	}
}

func TestRemoteGetsThroughALimitByTheMinute(t *testing.T) {
	for _, limit := range []int{100, 20} {
		synctest.Test(t, func(t *testing.T) {
			began, used := time.Now(), map[time.Duration]int{}
			e := counting(t, func(_ *http.Request, input []string) int {
				minute := time.Since(began).Truncate(time.Minute)
				if used[minute]+len(input) > limit {
					return http.StatusTooManyRequests
				}
				used[minute] += len(input)
				return http.StatusOK
			})
			vectors, err := e.Embed(t.Context(), slices.Repeat([]string{"a"}, 300))
			require.NoError(t, err)
			require.Equal(t, slices.Repeat([][]float32{{1, 0}}, 300), vectors)
		})
	}
}

func TestAServerThatHangsCostsOneQuestionItsWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		e := counting(t, func(r *http.Request, _ []string) int {
			if time.Since(began) < 15*time.Second {
				<-r.Context().Done()
				return http.StatusGatewayTimeout
			}
			return http.StatusOK
		})
		for range 10 {
			_, err := e.EmbedQuery(t.Context(), "a")
			require.ErrorIs(t, err, ErrUnavailable)
		}
		require.Equal(t, queryTimeout, time.Since(began))
		time.Sleep(16 * time.Second)
		_, err := e.EmbedQuery(t.Context(), "a")
		require.NoError(t, err)
	})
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
