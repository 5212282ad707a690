package httpapi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/go-chi/chi/v5"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	"github.com/recollect/recollect/internal/model/llm/llmtest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

// setup is what a test changes of the defaults: a new SQLite file, no embedder and no model.
// Keys are created in SQLite only, since one would close the shared Neo4j to all other tests.
type setup struct {
	Config
	opts  recollect.Options
	model func(llmtest.Request) llmtest.Reply
}

// rig is a server on loopback. Every reply is held against its OpenAPI document.
type rig struct {
	*server
	t      *testing.T
	url    string
	store  string
	logs   *logBuffer
	model  *llmtest.Server
	client *http.Client
}

func openRig(t *testing.T, s setup) *rig {
	t.Helper()
	r := &rig{t: t, logs: &logBuffer{}, client: &http.Client{Transport: &http.Transport{}}}
	t.Cleanup(r.client.CloseIdleConnections)
	s.Logger = slog.New(slog.NewJSONHandler(r.logs, &slog.HandlerOptions{Level: slog.LevelDebug}))
	r.store = cmp.Or(s.opts.Store, filepath.Join(t.TempDir(), "memory.db"))
	s.opts.Store, s.opts.Embedder.Source, s.opts.Logger = r.store, "none", s.Logger
	if s.model != nil {
		r.model = llmtest.NewServer(t, s.model)
		s.opts.LLM = recollect.LLMOptions{Model: "mock", URL: r.model.URL}
	}
	mem, err := recollect.Open(t.Context(), s.opts)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, mem.Close()) })
	r.server = newServer(mem, s.Config)
	return r
}

func newRig(t *testing.T, s setup) *rig {
	t.Helper()
	r := openRig(t, s)
	srv := httptest.NewServer(r.router)
	t.Cleanup(srv.Close)
	r.url = srv.URL
	return r
}

// onBothStores runs fn with the path of a new space in each store.
func onBothStores(t *testing.T, s setup, fn func(t *testing.T, r *rig, space string)) {
	storetest.Each(t, func(t *testing.T, url string) {
		s.opts.Store = url
		r := newRig(t, s)
		fn(t, r, newSpace(t))
	})
}

func newSpace(t *testing.T) string { return "/v1/spaces/" + storetest.SpaceName(t) }

func (r *rig) key(write bool, spaces ...string) (recollect.Key, string) {
	key, secret, err := r.mem.CreateKey(r.t.Context(), recollect.KeyOptions{Spaces: spaces, Write: write})
	require.NoError(r.t, err)
	return key, "Authorization: Bearer " + secret
}

type reply struct {
	t      *testing.T
	status int
	header http.Header
	body   string
}

// request is written "METHOD /path", with headers as "Name: value".
func (r *rig) request(line string, body io.Reader, headers ...string) *http.Request {
	method, path, _ := strings.Cut(line, " ")
	req, err := http.NewRequestWithContext(r.t.Context(), method, r.url+path, body)
	require.NoError(r.t, err)
	for _, header := range headers {
		if name, value, _ := strings.Cut(header, ": "); name == "Host" {
			req.Host = value
		} else if name != "" {
			req.Header.Set(name, value)
		}
	}
	return req
}

func (r *rig) do(line, body string, headers ...string) reply {
	r.t.Helper()
	return r.send(r.request(line, strings.NewReader(body), headers...))
}

func (r *rig) ok(line, body string, headers ...string) reply {
	r.t.Helper()
	got := r.do(line, body, headers...)
	require.Less(r.t, got.status, 300, "%s: %s", line, got.body)
	return got
}

func (r *rig) send(req *http.Request) reply {
	r.t.Helper()
	resp, err := r.client.Do(req)
	require.NoError(r.t, err)
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	require.NoError(r.t, err)
	got := reply{r.t, resp.StatusCode, resp.Header, string(data)}
	r.checkDocumented(req, got)
	return got
}

func (r *rig) checkDocumented(req *http.Request, got reply) {
	r.t.Helper()
	pattern := r.router.Find(chi.NewRouteContext(), req.Method, req.URL.EscapedPath())
	op, ok := document()["paths"].(map[string]any)[pattern]
	if !ok {
		return
	}
	mediaType, _, _ := strings.Cut(got.header.Get("Content-Type"), ";")
	documented := dig(op, strings.ToLower(req.Method), "responses", strconv.Itoa(got.status))
	if got.status >= 400 {
		documented = dig(op, strings.ToLower(req.Method), "responses", "default")
	}
	require.NotNil(r.t, documented, "%s %s does not document %d: %s", req.Method, pattern, got.status, got.body)
	if got.status == http.StatusNoContent {
		return
	}
	schema := dig(documented, "content", mediaType, "schema")
	require.NotNil(r.t, schema, "%s %s does not document %s", req.Method, pattern, mediaType)
	if mediaType == jsonType || mediaType == problemType {
		assert.NoError(r.t, conforms(dig(schema, "$ref").(string), got.body), "%s %s: %s", req.Method, pattern, got.body)
	}
}

var document = sync.OnceValue(func() (doc map[string]any) {
	data, err := json.Marshal(newServer(nil, Config{}).api.OpenAPI())
	if err := cmp.Or(err, json.Unmarshal(bytes.ReplaceAll(data, []byte(schemaPrefix), []byte("#/$defs/")), &doc)); err != nil {
		panic(err)
	}
	return doc
})

// validator checks {"Name": value} against the document's schema of that name.
var validator = sync.OnceValues(func() (*jsonschema.Resolved, error) {
	schemas := dig(document(), "components", "schemas").(map[string]any)
	byName := map[string]any{}
	for name := range schemas {
		byName[name] = map[string]any{"$ref": "#/$defs/" + name}
	}
	var schema jsonschema.Schema
	data, err := json.Marshal(map[string]any{"$defs": schemas, "properties": byName, "additionalProperties": false})
	if err := cmp.Or(err, json.Unmarshal(data, &schema)); err != nil {
		return nil, err
	}
	return schema.Resolve(nil)
})

func conforms(ref, body string) error {
	var value any
	v, err := validator()
	if err := cmp.Or(err, json.Unmarshal([]byte(body), &value)); err != nil {
		return err
	}
	return v.Validate(map[string]any{strings.TrimPrefix(ref, "#/$defs/"): value})
}

// dig follows keys and indexes into decoded JSON. The key * maps over a list.
func dig(v any, path ...string) any {
	if len(path) == 0 {
		return v
	}
	switch v := v.(type) {
	case map[string]any:
		return dig(v[path[0]], path[1:]...)
	case []any:
		if path[0] == "*" {
			all := []any{}
			for _, item := range v {
				all = append(all, dig(item, path[1:]...))
			}
			return all
		}
		if i, err := strconv.Atoi(path[0]); err == nil && i < len(v) {
			return dig(v[i], path[1:]...)
		}
	}
	return nil
}

// at returns what is at a path such as "evidence.0.text".
func (got reply) at(path string) any {
	got.t.Helper()
	var v any
	require.NoError(got.t, json.Unmarshal([]byte(got.body), &v), got.body)
	return dig(v, strings.Split(path, ".")...)
}

func (got reply) text(path string) string {
	got.t.Helper()
	s, ok := got.at(path).(string)
	require.True(got.t, ok, "no text at %s in %s", path, got.body)
	return s
}

// has checks pairs of a path and the JSON that is there.
func (got reply) has(pairs ...string) {
	got.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		found, err := json.Marshal(got.at(pairs[i]))
		require.NoError(got.t, err)
		assert.JSONEq(got.t, pairs[i+1], string(found), "%s in %s", pairs[i], got.body)
	}
}

// refused checks for a problem that blames a field, if one is given.
func (got reply) refused(status int, field string) {
	got.t.Helper()
	require.Equal(got.t, status, got.status, "%.500s", got.body)
	assert.Equal(got.t, problemType, got.header.Get("Content-Type"))
	assert.Less(got.t, len(got.body), 4000)
	if field != "" {
		assert.Equal(got.t, field, got.at("errors.0.location"), got.body)
		assert.Contains(got.t, got.text("detail"), field)
	}
}

type logBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (l *logBuffer) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.buf.Write(p)
}

func (l *logBuffer) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.buf.String()
}

func say(text string) string { return `{"messages": [{"content": ` + strconv.Quote(text) + `}]}` }

func ask(text string) string { return `{"mode": "fast", "question": ` + strconv.Quote(text) + `}` }

const answered = `{"finding": "", "evidence": ["e1"], "status": "answered", "answer": "Lisbon", "paths": [], "cues": [], "moves": []}`

// helpful finds one fact in a window that speaks of Lisbon, and answers every question with that.
func helpful(req llmtest.Request) llmtest.Reply {
	if req.Name != "distill" {
		return llmtest.Reply{Text: answered}
	}
	var facts string
	if strings.Contains(req.User, "live in Lisbon") {
		facts = `{"src": [1], "text": "Ada lives in Lisbon.", "subject": "Ada", "attribute": "city", "value": "Lisbon", "single": true, "ended": false,
			"replaces": "", "when": "", "tag": "home", "cues": ["Ada", "Lisbon"], "context": "", "links": []}`
	}
	return llmtest.Reply{Text: `{"events": [], "facts": [` + facts + `], "topics": [], "revisions": [], "aliases": []}`}
}

const lisbon = `{"conversation": "c1", "wait": true, "messages": [{"id": "m1", "speaker": "Ada", "time": "2025-03-10T09:00:00+01:00", "content": "I live in Lisbon."}]}`
