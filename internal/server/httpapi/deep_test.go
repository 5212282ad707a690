package httpapi

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/model/llm/llmtest"
	"github.com/recollect/recollect/reconstruct"
)

const whereAda = `{"question": "Where does Ada live?"}`

// begin sends a request in the background. The reply has no status if none came.
func (r *rig) begin(ctx context.Context, line, body string) <-chan reply {
	req, done := r.request(line, strings.NewReader(body)).WithContext(ctx), make(chan reply, 1)
	go func() {
		got := reply{t: r.t}
		if resp, err := r.client.Do(req); err == nil {
			data, _ := io.ReadAll(resp.Body)
			resp.Body.Close()
			got = reply{r.t, resp.StatusCode, resp.Header, string(data)}
		}
		done <- got
	}()
	return done
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "still waiting until %s", what)
	}
}

func TestRoundsArriveAsEvents(t *testing.T) {
	r := newRig(t, setup{model: helpful})
	r.ok("POST /v1/spaces/s/messages", say("Ada lives in Lisbon.\n\nevent: result\ndata: {}\n\n"))
	for body, answer := range map[string]string{whereAda: `"Lisbon"`, ask("Where does Ada live?"): `null`} {
		frames := regexp.MustCompile(`(?m)^event: (\w+)\ndata: (.*)\n\n`).FindAllStringSubmatch(r.ok("POST /v1/spaces/s/recall/stream", body).body, -1)
		require.Greater(t, len(frames), 1)
		for _, frame := range frames[:len(frames)-1] {
			assert.Equal(t, "round", frame[1])
			assert.NoError(t, conforms("Round", frame[2]))
		}
		last := frames[len(frames)-1]
		assert.Equal(t, "result", last[1])
		assert.NoError(t, conforms("Result", last[2]))
		reply{t: t, body: last[2]}.has("answer", answer)
	}
}

func TestHeartbeat(t *testing.T) {
	w := httptest.NewRecorder()
	e := openEvents(w, time.Millisecond)
	eventually(t, "two beats are sent", func() bool {
		e.mu.Lock()
		defer e.mu.Unlock()
		return strings.HasPrefix(w.Body.String(), ": waiting\n\n: waiting\n\n")
	})
	assert.True(t, e.close())
}

func TestDeepRecallsAreCappedAndHangingUpCancelsTheModel(t *testing.T) {
	called, cancelled := make(chan bool, 8), make(chan bool, 8)
	model := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		called <- true
		<-r.Context().Done()
		cancelled <- true
	}))
	t.Cleanup(model.Close)
	r := newRig(t, setup{Config: Config{MaxDeep: 1}, opts: recollect.Options{LLM: recollect.LLMOptions{Model: "mock", URL: model.URL}}})
	r.ok("POST /v1/spaces/s/messages", say("Ada lives in Lisbon."))
	for _, line := range []string{"POST /v1/spaces/s/recall", "POST /v1/spaces/s/recall/stream"} {
		ctx, hangUp := context.WithCancel(t.Context())
		r.begin(ctx, line, whereAda)
		<-called
		busy := r.do(line, whereAda)
		busy.refused(429, "")
		assert.NotEmpty(t, busy.header.Get("Retry-After"))
		r.ok(line, ask("Lisbon"))

		hangUp()
		eventually(t, "the model's call is cancelled", func() bool { return len(cancelled) > 0 })
		<-cancelled
		eventually(t, "its place is free", func() bool { return r.deep.begin("s", 1) })
		r.deep.end("s")
	}
	assert.Empty(t, called)
	assert.NotContains(t, r.logs.String(), "ERROR")
}

func TestOneSpacesDeepRecallsShutOutNoOther(t *testing.T) {
	r := newRig(t, setup{Config: Config{MaxDeep: 2}, model: func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Text: answered} }})
	r.ok("POST /v1/spaces/s/messages", say("Ada lives in Lisbon."))
	for range 2 {
		require.True(t, r.deep.begin("busy", 2))
	}
	r.do("POST /v1/spaces/busy/recall", whereAda).refused(429, "")
	r.ok("POST /v1/spaces/s/recall", whereAda).has("status", `"ok"`)
	require.True(t, r.deep.begin("other", 2))
	r.do("POST /v1/spaces/s/recall", whereAda).refused(429, "")
}

func TestTheServerCapsTheBudget(t *testing.T) {
	r := newRig(t, setup{Config: Config{Budget: reconstruct.Budget{Rounds: 1}}, model: func(llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Text: strings.NewReplacer(`"answered"`, `"continue"`, `"cues": []`, `"cues": ["oboe"]`).Replace(answered)}
	}})
	r.ok("POST /v1/spaces/s/messages", say("Ada lives in Lisbon."))
	got := r.ok("POST /v1/spaces/s/recall", `{"question": "Where does Ada live?", "budget": {"rounds": 12, "tokens": 9000000}}`)
	got.has("usage.llm_calls", `1`)
	assert.Subset(t, got.at("warnings"), []any{"budget.rounds was cut to this server's limit of 1", "budget.tokens was cut to this server's limit of 32000"})
	r.ok("POST /v1/spaces/s/recall", whereAda).has("usage.llm_calls", `1`)
}

func TestAFilterKeepsOtherTextFromTheModel(t *testing.T) {
	r := newRig(t, setup{model: helpful})
	r.ok("POST /v1/spaces/s/messages", `{"messages": [{"content": "Ada works in Lisbon.", "metadata": {"floor": 3}}, {"content": "Ada hides in Porto."}]}`)
	r.ok("POST /v1/spaces/s/recall", `{"question": "Where is Ada?", "filter": {"metadata": {"floor": 3}}}`).has("evidence.*.text", `["Ada works in Lisbon."]`)
	require.NotEmpty(t, r.model.Requests())
	for _, req := range r.model.Requests() {
		assert.NotContains(t, req.User, "Porto")
	}
}

func TestAWaitThatTimesOutIsPending(t *testing.T) {
	r := newRig(t, setup{Config: Config{WaitTimeout: 50 * time.Millisecond}, model: stuck})
	r.ok("POST /v1/spaces/s/messages", lisbon).has("stored", `1`, "distillation", `{"state": "pending", "error": null}`)
}

func stuck(llmtest.Request) llmtest.Reply { return llmtest.Reply{Delay: time.Hour} }
