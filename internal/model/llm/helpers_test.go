package llm_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/model/llm"
)

// The properties are not in alphabetical order, and one is named like a keyword.
const schema = `{"type":"object","properties":{` +
	`"why":{"type":"string"},` +
	`"facts":{"type":"array","maxItems":3,"items":{"type":"object","properties":{` +
	`"text":{"type":"string"},"source":{"type":"integer"},"maximum":{"type":"boolean"}},` +
	`"required":["text","source","maximum"],"additionalProperties":false}}},` +
	`"required":["why","facts"],"additionalProperties":false}`

const (
	good = `{"why":"said so","facts":[{"text":"Ada keeps bees","source":1}]}`
	key  = "sk-test-0123456789"
)

type fact struct {
	Text    string
	Source  int
	Maximum bool
}

type notes struct {
	Why   string
	Facts []fact
}

var goodNotes = notes{"said so", []fact{{Text: "Ada keeps bees", Source: 1}}}

func request() llm.Request {
	return llm.Request{
		Name: "notes", System: "Take notes.", User: "Ada: I keep bees on the roof.",
		Schema: json.RawMessage(schema), MaxTokens: 200,
	}
}

// turn is one scripted HTTP reply.
type turn struct {
	status int
	body   string
	header http.Header
}

func quote(s string) string {
	b, _ := json.Marshal(s)
	return string(b)
}

func ok(body string) turn { return turn{status: http.StatusOK, body: body} }

func refusal(status int, message string) turn {
	return turn{status: status, body: `{"error":{"message":` + quote(message) + `}}`}
}

func chat(text, finish string) turn {
	return ok(`{"choices":[{"message":{"role":"assistant","content":` + quote(text) + `},"finish_reason":"` + finish + `"}],` +
		`"usage":{"prompt_tokens":40,"completion_tokens":10,"total_tokens":50}}`)
}

// success is a good reply in each provider's own protocol.
var success = map[string]turn{
	"openai": chat(good, "stop"),
	"gemini": chat(good, "stop"),
	"anthropic": ok(`{"content":[{"type":"text","text":` + quote(good) + `}],"stop_reason":"end_turn",` +
		`"usage":{"input_tokens":5,"cache_creation_input_tokens":15,"cache_read_input_tokens":20,"output_tokens":10}}`),
	"ollama": ok("{\n" + `"message":{"role":"assistant","content":` + quote(good) + `},"done":true,"done_reason":"stop",` +
		`"prompt_eval_count":40,"eval_count":10}`),
}

// seen is a request as it arrived.
type seen struct {
	url    string
	header http.Header
	body   string
	fields map[string]any
}

func see(t *testing.T, r *http.Request) seen {
	body, err := io.ReadAll(r.Body)
	assert.NoError(t, err)
	s := seen{url: r.URL.String(), header: r.Header.Clone(), body: string(body)}
	assert.NoError(t, json.Unmarshal(body, &s.fields))
	return s
}

// script is a gateway to a loopback server that plays turns, repeating the last.
type script struct {
	*llm.Gateway
	mu   sync.Mutex
	seen []seen
}

func play(t *testing.T, cfg llm.Config, turns ...turn) *script {
	t.Helper()
	s := &script{}
	s.Gateway = connect(t, cfg, func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		next := turns[min(len(s.seen), len(turns)-1)]
		s.seen = append(s.seen, see(t, r))
		for name := range next.header {
			w.Header().Set(name, next.header.Get(name))
		}
		w.WriteHeader(next.status)
		_, _ = io.WriteString(w, next.body)
	})
	return s
}

// sent returns the requests so far.
func (s *script) sent() []seen {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.seen
}

// connect returns a gateway to a loopback server. cfg.URL is a path on it.
func connect(t *testing.T, cfg llm.Config, handler http.HandlerFunc) *llm.Gateway {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	cfg.URL, cfg.Model, cfg.RetryWait = server.URL+cfg.URL, "m", time.Millisecond
	g, err := llm.New(cfg)
	require.NoError(t, err)
	return g
}

func call(t *testing.T, m llm.Model) (llm.Usage, error) {
	return m.Call(t.Context(), request(), new(notes))
}

func mustCall(t *testing.T, m llm.Model) llm.Usage {
	t.Helper()
	var got notes
	used, err := m.Call(t.Context(), request(), &got)
	require.NoError(t, err)
	require.Equal(t, goodNotes, got)
	return used
}

// memoryTransport answers requests without dialling.
type memoryTransport func(*http.Request) turn

func (f memoryTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	reply, rec := f(r), httptest.NewRecorder()
	for name := range reply.header {
		rec.Header().Set(name, reply.header.Get(name))
	}
	rec.WriteHeader(reply.status)
	_, _ = rec.WriteString(reply.body)
	return rec.Result(), nil
}

func inMemory(t *testing.T, cfg llm.Config, answer memoryTransport) *llm.Gateway {
	t.Helper()
	cfg.Transport = answer
	g, err := llm.New(cfg)
	require.NoError(t, err)
	return g
}
