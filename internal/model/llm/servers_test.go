package llm_test

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/model/llm"
)

// slowServer answers without dialling, and may outlast a request.
type slowServer func(*http.Request) (turn, error)

func (f slowServer) RoundTrip(r *http.Request) (*http.Response, error) {
	reply, err := f(r)
	if err != nil {
		return nil, err
	}
	return memoryTransport(func(*http.Request) turn { return reply }).RoundTrip(r)
}

func gatewayTo(t *testing.T, provider string, server slowServer) *llm.Gateway {
	g, err := llm.New(llm.Config{Provider: provider, Model: "m", URL: "http://model.invalid", Transport: server})
	require.NoError(t, err)
	return g
}

func work(r *http.Request, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-r.Context().Done():
		return r.Context().Err()
	}
}

// callInParallel has four workers make three calls each, which must all succeed.
func callInParallel(t *testing.T, g *llm.Gateway) (requests int) {
	var total atomic.Int32
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() {
			for range 3 {
				used, err := call(t, g)
				assert.NoError(t, err)
				total.Add(int32(used.Calls))
			}
		})
	}
	workers.Wait()
	return int(total.Load())
}

// Ollama's envconfig/config.go has OLLAMA_NUM_PARALLEL at 1, and queues the rest.
func TestAServerThatTakesOneCallAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		busy := make(chan struct{}, 1)
		g := gatewayTo(t, "ollama", func(r *http.Request) (turn, error) {
			select {
			case busy <- struct{}{}:
				defer func() { <-busy }()
				return success["ollama"], work(r, 4*time.Minute)
			case <-r.Context().Done():
				return turn{}, r.Context().Err()
			}
		})
		assert.LessOrEqual(t, callInParallel(t, g), 12+8)
	})
}

// By default llama-server has four slots with one context, and ends them all
// when it is full: github.com/ggml-org/llama.cpp/pull/16736.
func TestAServerWhoseSlotsShareOneContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var running, started atomic.Int32
		g := gatewayTo(t, "openai", func(r *http.Request) (turn, error) {
			defer running.Add(-1)
			others, mine := running.Add(1) > 1, started.Add(1)
			if err := work(r, time.Second); others || started.Load() > mine {
				return refusal(500, "Context size has been exceeded."), err
			}
			return success["openai"], nil
		})
		assert.LessOrEqual(t, callInParallel(t, g), 12+8)
	})
}

func TestAPromptThatHangsDoesNotSlowOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := gatewayTo(t, "openai", func(r *http.Request) (turn, error) {
			if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "hang") {
				return turn{}, work(r, time.Hour)
			}
			return success["openai"], work(r, time.Minute)
		})
		hanging := request()
		hanging.User = "hang"
		var tenant sync.WaitGroup
		tenant.Go(func() {
			used, err := g.Call(t.Context(), hanging, new(notes))
			assert.ErrorIs(t, err, llm.ErrUnavailable)
			assert.Equal(t, 2, used.Calls)
		})
		synctest.Wait()
		began := time.Now()
		for range 4 {
			callInParallel(t, g)
		}
		assert.Equal(t, 12*time.Minute, time.Since(began))
		tenant.Wait()
	})
}

func TestPromptsThatHangTogetherHoldBackNoOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := gatewayTo(t, "openai", func(r *http.Request) (turn, error) {
			if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "hang") {
				return turn{}, work(r, time.Hour)
			}
			return success["openai"], nil
		})
		hanging := request()
		hanging.User = "hang"
		var tenant sync.WaitGroup
		for range 3 {
			tenant.Go(func() {
				_, err := g.Call(t.Context(), hanging, new(notes))
				assert.ErrorIs(t, err, llm.ErrUnavailable)
			})
		}
		time.Sleep(6 * time.Minute) // they have timed out once
		began := time.Now()
		callInParallel(t, g)
		assert.Zero(t, time.Since(began))
		tenant.Wait()
	})
}

// See github.com/lmstudio-ai/lmstudio-bug-tracker/issues/1698.
func TestAnAnswerAmongTheReasoningIsUsed(t *testing.T) {
	reply := func(reasoning string) turn {
		return ok(`{"choices":[{"message":{"content":"","reasoning_content":` + quote(reasoning) + `},"finish_reason":"stop"}]}`)
	}
	assert.Equal(t, 1, mustCall(t, play(t, llm.Config{}, reply(good))).Calls)
	_, err := call(t, play(t, llm.Config{}, reply("Perhaps "+good+", but no.")))
	assert.ErrorIs(t, err, llm.ErrInvalid, "a draft is no answer")
}

// The fields are OpenAI's reasoning_effort, Anthropic's output_config.effort and Ollama's think.
func TestEffortAndHeadersAreSent(t *testing.T) {
	for _, c := range []struct{ provider, effort, want string }{
		{"openai", "Low", `"reasoning_effort":"low"`},
		{"gemini", "none", `"reasoning_effort":"none"`},
		{"anthropic", "high", `"output_config":{"effort":"high","format"`},
		{"ollama", "medium", `"think":"medium"`},
		{"ollama", "none", `"think":false`},
	} {
		s := play(t, llm.Config{Provider: c.provider, Effort: c.effort, Key: key, Headers: []string{"X-Team: a: b\r\nauthorization: Token t", "Api-Key:k"}}, success[c.provider])
		mustCall(t, s)
		got := s.sent()[0]
		assert.Contains(t, got.body, c.want)
		assert.Equal(t, []string{"a: b", "Token t", "k"}, []string{got.header.Get("X-Team"), got.header.Get("Authorization"), got.header.Get("Api-Key")})
	}
}

func TestThinkingIsCountedApart(t *testing.T) {
	used := mustCall(t, play(t, llm.Config{}, ok(`{"choices":[{"message":{"content":`+quote(good)+`}}],`+
		`"usage":{"prompt_tokens":9,"completion_tokens":6020,"completion_tokens_details":{"reasoning_tokens":6000}}}`)))
	assert.Equal(t, 6020, used.OutputTokens)
	assert.InDelta(t, 6000, used.ThinkingTokens, 10)
}

// OpenRouter checks the cap against the balance (github.com/QwenLM/qwen-code/issues/73
// has its reply), and asks for a wait while other calls hold the credit
// (openrouter.ai/docs/api_reference/errors-and-debugging).
func TestASmallBalanceIsUsed(t *testing.T) {
	afford := func(n string) turn {
		return refusal(402, "This request requires more credits, or fewer max_tokens. You requested up to 16584 tokens, but can only afford "+n+".")
	}
	s := play(t, llm.Config{Effort: "low"}, afford("4000"), success["openai"])
	mustCall(t, s)
	mustCall(t, s)
	for i, want := range []float64{16584, 3600, 16584} {
		assert.InDelta(t, want, s.sent()[i].fields["max_tokens"], 0)
	}
	mustCall(t, play(t, llm.Config{}, turn{402, `{"error":{"message":"Insufficient credits"}}`, http.Header{"Retry-After": {"0.001"}}}, success["openai"]))

	for _, turns := range [][]turn{{afford("12")}, {afford("4000")}, {afford("300"), chat("{", "length")}} {
		_, err := call(t, play(t, llm.Config{Effort: "low"}, turns...))
		require.ErrorIs(t, err, llm.ErrDenied)
		assert.ErrorContains(t, err, "credit")
	}
}

// Gemini answers so to every request from a region that it does not serve:
// discuss.ai.google.dev/t/200692.
func TestAHarmlessPromptTellsWhoseFaultItIs(t *testing.T) {
	rejected := turn{status: 400, body: `[{"error":{"code":400,"message":"User location is not supported for the API use.","status":"FAILED_PRECONDITION"}}]`}
	used, err := call(t, play(t, llm.Config{Provider: "gemini"}, rejected))
	require.ErrorIs(t, err, llm.ErrDenied)
	require.ErrorContains(t, err, "FAILED_PRECONDITION User location is not supported")
	assert.Equal(t, 2, used.Calls)

	s := play(t, llm.Config{}, refusal(403, "A guardrail blocked this."), success["openai"])
	_, err = call(t, s)
	assert.Equal(t, "refused", llm.Code(err))
	assert.NotContains(t, s.sent()[1].body, "bees")
}

// OpenRouter sends errors that come after the headers with a 200: openrouter.ai/docs/errors.
func TestErrorsInsideA200(t *testing.T) {
	for body, want := range map[string]string{
		`{"choices":[{"message":{"content":""}}],"error":{"code":"402"}}`:     "denied",
		`{"error":{"code":"context_length_exceeded"}}`:                        "too_long",
		`{"error":{"code":"insufficient_quota"}}`:                             "denied",
		`{"error":{"type":"invalid_request_error","code":"invalid_api_key"}}`: "denied",
		`{"type":"error","error":{"type":"authentication_error"}}`:            "denied",
		`{"error":{"status":404}}`:                                            "denied",
		`{"error":"upstream went away"}`:                                      "unavailable",
	} {
		_, err := call(t, play(t, llm.Config{}, ok(body)))
		assert.Equal(t, want, llm.Code(err), body)
	}
	flagged := ok(`{"choices":[{"finish_reason":"error","message":{"content":""},"error":{"code":403,"message":"flagged"}}]}`)
	_, err := call(t, play(t, llm.Config{}, flagged, success["openai"]))
	assert.Equal(t, "refused", llm.Code(err))
	mustCall(t, play(t, llm.Config{}, ok(`{"error":null,`+success["openai"].body[1:])))
}

func TestAReasonStaysReadableBesideAPromptWithItsWords(t *testing.T) {
	for reason, status := range map[string]int{"Insufficient credits": 402, "This country is embargoed": 400} {
		req := request()
		req.User = "Insufficient rain: the country is embargoed, and the credits rolled."
		_, err := gatewayTo(t, "openai", func(*http.Request) (turn, error) { return refusal(status, reason), nil }).Call(t.Context(), req, new(notes))
		assert.ErrorContains(t, err, reason)
	}
}

func TestAReasonHoldsNoSecretAndNoWordOfThePrompt(t *testing.T) {
	cfg := llm.Config{Key: key, URL: "?token=from-the-url", Headers: []string{"X-Key: Token in-a-header"}}
	_, err := call(t, play(t, cfg, refusal(401, `Wrong key sk-te**6789 (`+key+`, from-the-url, in-a-header) for "ROOF\nbees \u732b".`)))
	require.ErrorContains(t, err, "Wrong key")
	assert.NotRegexp(t, `(?i)6789|from-the|header|roof|bees|732b`, err.Error())
}
