package llm_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/model/llm"
	"github.com/recollect/recollect/internal/model/llm/llmtest"
)

func geminiQuota(id string) turn {
	return turn{status: 429, body: `[{"error":{"code":429,"status":"RESOURCE_EXHAUSTED","message":"You exceeded your current quota.",` +
		`"details":[{"violations":[{"quotaId":"` + id + `"}]},{"retryDelay":"0.001s"}]}}]`}
}

func TestFailures(t *testing.T) {
	for name, c := range map[string]struct {
		provider string
		reply    turn
		want     error
		cause    string
		calls    int
	}{
		"cut":            {"openai", chat(good, "length"), llm.ErrTruncated, "cap", 1},
		"cut, Claude":    {"anthropic", ok(`{"content":[{"type":"text","text":"{"}],"stop_reason":"max_tokens"}`), llm.ErrTruncated, "cap", 1},
		"cut, Ollama":    {"ollama", ok(`{"message":{"content":"{"},"done":true,"done_reason":"length"}`), llm.ErrTruncated, "cap", 1},
		"refusal":        {"openai", ok(`{"choices":[{"message":{"content":null,"refusal":"No bees."}}]}`), llm.ErrRefused, "declined", 1},
		"refusal Claude": {"anthropic", ok(`{"content":[],"stop_reason":"refusal"}`), llm.ErrRefused, "declined", 1},
		"refusal routed": {"openai", chat("", "refusal"), llm.ErrRefused, "declined", 1},
		"filter":         {"openai", turn{status: 400, body: `{"error":{"code":"content_filter"}}`}, llm.ErrDenied, "every prompt", 2},
		"long":           {"openai", turn{status: 400, body: `{"error":{"code":"context_length_exceeded"}}`}, llm.ErrTooLong, "400", 1},
		"long, llama":    {"openai", refusal(500, "Context size has been exceeded."), llm.ErrTooLong, "500", 1},
		"long, a minute": {"openai", refusal(429, "Request too large for m on tokens per min"), llm.ErrTooLong, "429", 1},
		"long, Claude":   {"anthropic", refusal(400, "prompt is too long: 210000 tokens > 200000 maximum"), llm.ErrTooLong, "400", 1},
		"long, Gemini":   {"gemini", refusal(400, "The input token count (9) exceeds the maximum number of tokens allowed (8)."), llm.ErrTooLong, "400", 1},
		"long, proxy":    {"ollama", turn{status: 413, body: "<html>"}, llm.ErrTooLong, "413", 1},
		"key":            {"openai", refusal(401, "Incorrect API key provided: "+key), llm.ErrDenied, "RECOLLECT_LLM_KEY", 1},
		"key, Gemini":    {"gemini", turn{status: 400, body: `[{"error":{"message":"API key not valid."}}]`}, llm.ErrDenied, "API key not valid", 2},
		"forbidden":      {"anthropic", turn{status: 403}, llm.ErrDenied, "403", 2},
		"quota":          {"openai", turn{status: 429, body: `{"error":{"code":"insufficient_quota"}}`}, llm.ErrDenied, "quota", 1},
		"quota in words": {"openai", refusal(429, "You exceeded your current quota."), llm.ErrDenied, "quota", 1},
		"credit":         {"anthropic", refusal(400, "Your credit balance is too low"), llm.ErrDenied, "credit", 1},
		"spend":          {"anthropic", turn{status: 429, body: `{"error":{"details":{"error_code":"enforced_spend_limit_reached"}}}`}, llm.ErrDenied, "quota", 1},
		"daily":          {"gemini", geminiQuota("GenerateRequestsPerDayPerProject"), llm.ErrDenied, "quota", 1},
		"by the minute":  {"gemini", geminiQuota("GenerateRequestsPerMinutePerProject"), llm.ErrUnavailable, "rate limit", 8},
		"wait for hours": {"openai", turn{status: 429, header: http.Header{"Retry-After": {"7200"}}}, llm.ErrDenied, "2h0m", 1},
		"model":          {"ollama", turn{status: 404, body: `{"error":"model 'm' not found"}`}, llm.ErrDenied, "model 'm' not found", 1},
		"endpoint":       {"openai", turn{status: 404}, llm.ErrDenied, "/v1", 1},
		"redirect":       {"anthropic", turn{status: 307, header: http.Header{"Location": {"/other"}}}, llm.ErrDenied, "redirects", 1},
		"overloaded":     {"anthropic", turn{status: 529, body: `{"error":{"type":"overloaded_error"}}`}, llm.ErrUnavailable, `529: "overloaded_error"`, 4},
		"failing":        {"openai", turn{status: 500}, llm.ErrUnavailable, "500", 5},
		"empty 503":      {"ollama", turn{status: 503}, llm.ErrUnavailable, "503", 4},
		"empty 200":      {"ollama", ok(""), llm.ErrUnavailable, "not a complete", 4},
		"not done":       {"ollama", ok(`{"message":{"content":` + quote(good) + `},"done":false}`), llm.ErrUnavailable, "not a complete", 4},
		"web page":       {"openai", ok("<html>bees"), llm.ErrUnavailable, "RECOLLECT_LLM_URL", 4},
		"error in a 200": {"openai", ok(`{"error":{"code":402,"message":"pay"}}`), llm.ErrDenied, "402", 1},
		"broken off":     {"ollama", turn{200, "{", http.Header{"Content-Length": {"99"}}}, llm.ErrUnavailable, "connection broke", 4},
	} {
		t.Run(name, func(t *testing.T) {
			s := play(t, llm.Config{Provider: c.provider, Key: key}, c.reply)
			used, err := call(t, s)
			require.ErrorIs(t, err, c.want)
			assert.ErrorContains(t, err, c.cause)
			assert.NotRegexp(t, "bees|"+key, err.Error())
			assert.Equal(t, c.calls, used.Calls)
			assert.Len(t, s.sent(), c.calls)
		})
	}
}

func TestAnEchoIsNeitherShownNorBelieved(t *testing.T) {
	g := connect(t, llm.Config{Key: "lower_case_key", URL: "?token=hidden"}, func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusBadRequest)
		body := see(t, r).body
		code := regexp.MustCompile("bees").FindString(body)
		_, _ = io.WriteString(w, `{"error":{"code":"`+code+`","type":"bad_lower_case_key","message":`+quote("cannot handle "+body)+`}}`)
	})
	req := request()
	req.User = "My bees ate my credit balance, and the \"context length\" of an invalid API key is a worry."
	used, err := g.Call(t.Context(), req, new(notes))
	require.ErrorContains(t, err, "rejects every prompt")
	assert.Equal(t, 2, used.Calls)
	assert.NotRegexp(t, "bees|lower_case_key|hidden", fmt.Sprintf("%v %+v", err, g))
}

func TestAFailureThatPassesIsRetried(t *testing.T) {
	for provider, reply := range success {
		used := mustCall(t, play(t, llm.Config{Provider: provider}, turn{status: 502}, turn{status: 429}, reply))
		assert.Equal(t, llm.Usage{Calls: 3, InputTokens: 40, OutputTokens: 10}, used, provider)
	}
}

func TestAPromptIsBlamedOnlyIfAHarmlessOneIsAnswered(t *testing.T) {
	failed, answered := turn{status: 500}, success["openai"]
	filtered := turn{status: 400, body: `{"error":{"code":"content_filter"}}`}
	for name, c := range map[string]struct {
		turns []turn
		want  error
	}{
		"a filter":                  {[]turn{filtered, answered}, llm.ErrRefused},
		"a filter, then an outage":  {[]turn{filtered, failed}, llm.ErrUnavailable},
		"a 500 for this prompt":     {[]turn{failed, failed, failed, failed, answered, failed}, llm.ErrRefused},
		"an outage that just ended": {[]turn{failed, failed, failed, failed, answered, answered}, nil},
	} {
		used, err := call(t, play(t, llm.Config{}, c.turns...))
		require.ErrorIs(t, err, c.want, name)
		assert.Equal(t, len(c.turns), used.Calls, name)
	}
}

func TestAnUnreachableServerIsNamed(t *testing.T) {
	refuse := func(context.Context, string, string) (net.Conn, error) {
		return nil, &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}
	}
	g, err := llm.New(llm.Config{
		Model: "m", URL: "http://u:secret@model.invalid:81", RetryWait: time.Millisecond,
		Transport: &http.Transport{DialContext: refuse},
	})
	require.NoError(t, err)
	used, err := call(t, g)
	require.ErrorIs(t, err, llm.ErrUnavailable)
	assert.Regexp(t, `^m at model.invalid:81: .*refused`, err.Error())
	assert.NotContains(t, err.Error(), "secret")
	assert.Equal(t, llm.Usage{Calls: 4}, used)
}

func TestDeadlinesAndTimeouts(t *testing.T) {
	cfg := llmtest.NewServer(t, func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Delay: time.Hour} }).Config()
	g, err := llm.New(cfg)
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err = g.Call(ctx, request(), new(notes))
	require.ErrorIs(t, err, context.DeadlineExceeded)
	require.NotErrorIs(t, err, llm.ErrUnavailable)

	cfg.Timeout = 100 * time.Millisecond
	g, err = llm.New(cfg)
	require.NoError(t, err)
	used, err := call(t, g)
	require.ErrorIs(t, err, llm.ErrUnavailable)
	require.NotErrorIs(t, err, context.DeadlineExceeded, "the caller's context is alive")
	assert.Equal(t, 2, used.Calls)
	assert.Positive(t, used.InputTokens)
}

// sharing returns gateways with one limiter, and the times of their requests.
// The first request gets the reply first; the others succeed.
func sharing(t *testing.T, limiter *llm.Limiter, first turn) (a, b *llm.Gateway, times func() []time.Duration) {
	var mu sync.Mutex
	var at []time.Duration
	start := time.Now()
	answer := func(*http.Request) turn {
		mu.Lock()
		defer mu.Unlock()
		if at = append(at, time.Since(start).Round(time.Millisecond)); len(at) == 1 {
			return first
		}
		return success["openai"]
	}
	cfg := llm.Config{Model: "m", URL: "http://model.invalid", Limiter: limiter}
	return inMemory(t, cfg, answer), inMemory(t, cfg, answer), func() []time.Duration { return at }
}

func TestOneWaitPausesEverybody(t *testing.T) {
	for name, told := range map[string]turn{
		"seconds":      {status: 429, header: http.Header{"Retry-After": {"30"}}},
		"milliseconds": {status: 503, header: http.Header{"Retry-After-Ms": {"30000"}}},
		"date":         {status: 429, header: http.Header{"Date": {"Mon, 01 Jan 2024 00:00:00 GMT"}, "Retry-After": {"Mon, 01 Jan 2024 00:00:30 GMT"}}},
		"in the body":  {status: 429, body: `{"error":{"details":[{"retryDelay":"30s"}]}}`},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				a, b, times := sharing(t, llm.NewLimiter(0), told)
				var wg sync.WaitGroup
				wg.Go(func() {
					_, err := call(t, a)
					assert.NoError(t, err)
				})
				synctest.Wait()

				ctx, cancel := context.WithTimeout(t.Context(), time.Second)
				defer cancel()
				_, err := b.Call(ctx, request(), new(notes))
				require.ErrorIs(t, err, context.DeadlineExceeded)

				mustCall(t, b)
				wg.Wait()
				assert.Equal(t, []time.Duration{0, 30 * time.Second, 30 * time.Second}, times())
			})
		})
	}
}

func TestTheRateIsShared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, b, times := sharing(t, llm.NewLimiter(30), success["openai"])
		var wg sync.WaitGroup
		for _, g := range []*llm.Gateway{a, b, a, b} {
			wg.Go(func() {
				_, err := call(t, g)
				assert.NoError(t, err)
			})
		}
		wg.Wait()
		assert.Equal(t, []time.Duration{0, 2 * time.Second, 4 * time.Second, 6 * time.Second}, times())
	})
}
