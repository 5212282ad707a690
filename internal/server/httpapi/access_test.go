package httpapi

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/model/llm/llmtest"
)

// listTools is a request to /mcp, with the headers of asMCP.
const listTools = `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`

func asMCP(headers ...string) []string {
	return append(headers, "Content-Type: application/json", "Accept: application/json, text/event-stream")
}

func TestEveryRouteIsGuarded(t *testing.T) {
	open := []string{"/healthz", "/readyz", "/metrics", "/openapi.json", "/docs"}
	reading := []string{inSpace + "/recall", inSpace + "/context", inSpace + "/recall/stream", inSpace + "/episodes/next", inSpace + "/episodes/similar", "/mcp", "/mcp/{space}"}
	r := newRig(t, setup{Config: Config{MCPSpace: "mine"}})
	r.ok("POST /v1/spaces/mine/messages", addExample)
	old, revoked := r.key(true, "*")
	_, reader := r.key(false, "mine")
	_, writer := r.keyWith(recollect.KeyOptions{Spaces: []string{"mi*"}, Write: true, Admin: true})
	_, stranger := r.key(true, "min", "mine2", "mine-*", "MINE")
	r.ok("GET /v1/info", "", revoked)
	require.NoError(t, r.mem.RevokeKey(t.Context(), old.ID))
	records := func() []string { // of the export, between the lines that hold its time
		lines := strings.Split(strings.TrimSpace(r.ok("GET /v1/spaces/mine/export", "", reader).body), "\n")
		return lines[1 : len(lines)-1]
	}
	before := records()

	var lines []string
	require.NoError(t, chi.Walk(r.router, func(method, pattern string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		path := strings.NewReplacer("{space}", "mine", "{conversation}", "c1").Replace(pattern)
		line := method + " " + regexp.MustCompile(`\{\w+\}`).ReplaceAllString(path, "m1")
		if method == http.MethodConnect {
			return nil // a client cannot send it to a path
		}
		if slices.Contains(open, pattern) {
			assert.NotContains(t, r.ok(line, "").body, "adopted", line)
			return nil
		}
		lines = append(lines, line)
		for _, key := range []string{"", revoked} {
			got := r.do(line, addExample, key)
			assert.Equal(t, 401, got.status, line)
			assert.Contains(t, got.header.Get("WWW-Authenticate"), "Bearer", line)
		}
		if got := r.do(line, addExample, reader); method == http.MethodGet && pattern != "/v1/keys" || slices.Contains(reading, pattern) {
			assert.NotContains(t, []int{401, 403}, got.status, line)
		} else {
			assert.Equal(t, 403, got.status, line)
		}
		if got := r.do(line, addExample, stranger); strings.Contains(pattern, "{space}") || pattern == "/mcp" {
			assert.Equal(t, 403, got.status, line)
		} else {
			assert.NotContains(t, got.body, `"mine"`, line)
		}
		return nil
	}))
	require.Greater(t, len(lines), 40)
	assert.Equal(t, before, records())
	for _, line := range lines {
		assert.NotContains(t, []int{401, 403}, r.do(line, "{}", writer).status, line)
	}
	assert.Contains(t, r.ok("POST /mcp/a%40b", listTools, asMCP(second(r.key(false, "a@*")))...).at("result.tools.*.name"), "recall")
}

func second[A, B any](_ A, b B) B { return b }

func TestKeysOfAnotherProcessHoldAtOnce(t *testing.T) {
	r := newRig(t, setup{})
	r.ok("GET /v1/info", "").has("keys_required", `false`, "write", `true`)
	other := openRig(t, setup{opts: recollect.Options{Store: r.store}})
	key, bearer := other.key(false, "s")
	r.do("GET /v1/info", "").refused(401, "Authorization")
	r.ok("GET /v1/info", "", bearer).has("keys_required", `true`, "spaces", `["s"]`, "write", `false`)
	r.do("GET /v1/info", "", bearer[:len(bearer)-8]+"00000000").refused(401, "Authorization")

	require.NoError(t, other.mem.RevokeKey(t.Context(), key.ID))
	r.do("GET /v1/info", "", bearer).refused(401, "Authorization")
	restarted := newRig(t, setup{Config: Config{AllowNoKeys: true}, opts: recollect.Options{Store: r.store}})
	restarted.do("GET /v1/info", "").refused(401, "Authorization")
}

func TestListsShowOnlyWhatTheKeyMaySee(t *testing.T) {
	r := newRig(t, setup{
		opts:  recollect.Options{Distill: recollect.DistillOptions{Attempts: 1}},
		model: func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Text: "nonsense"} },
	})
	for _, name := range []string{"a", "a1", "b-1", "b-2", "b-3", "bb", "c", "d"} {
		r.ok("POST /v1/spaces/"+name+"/messages", say("hello"))
	}
	for _, name := range []string{"a1", "b-2"} {
		failed := r.ok("POST /v1/spaces/"+name+"/messages", lisbon)
		failed.has("distillation.state", `"failed"`)
		assert.NotEmpty(t, failed.text("distillation.error"))
	}
	_, all := r.key(true, "*")
	_, some := r.key(true, "a", "b-*", "b-2", "c", "missing")

	for limit := 1; limit <= 6; limit++ {
		var names []any
		for cursor := any(""); cursor != nil; {
			page := r.ok(fmt.Sprintf("GET /v1/spaces?limit=%d&cursor=%s", limit, cursor), "", some)
			names, cursor = append(names, page.at("items.*.name").([]any)...), page.at("next_cursor")
		}
		assert.Equal(t, []any{"a", "b-1", "b-2", "b-3", "c"}, names)
	}
	r.ok("GET /v1/spaces?prefix=b", "", some).has("items.*.name", `["b-1", "b-2", "b-3"]`)
	r.ok("GET /v1/spaces?prefix=b-3", "", some).has("items.*.name", `["b-3"]`)
	r.ok("GET /v1/spaces?prefix=a1", "", some).has("items", `[]`)

	r.ok("GET /v1/status", "", all).has("failed", `2`)
	r.ok("GET /v1/status", "", some).has("failed", `1`, "windows", `4`, "failures.*.space", `["b-2"]`)
	r.ok("POST /v1/retry", "", some).has("retried", `1`)
	r.ok("GET /v1/spaces/a1/status", "", all).has("failed", `1`)
	r.ok("POST /v1/spaces/a1/retry", "", all).has("retried", `1`)
}

func TestRatePerKey(t *testing.T) {
	r := newRig(t, setup{Config: Config{RatePerKey: 0.01}})
	_, busy := r.key(false, "*")
	_, calm := r.key(false, "*")
	r.ok("GET /v1/info", "", busy)
	limited := r.do("GET /v1/info", "", busy)
	limited.refused(429, "")
	assert.Regexp(t, `^(100|[5-9]\d)$`, limited.header.Get("Retry-After"))
	r.ok("GET /v1/info", "", calm)
}

func TestWrongKeysAreThrottledAndKnownOnesPass(t *testing.T) {
	r := newRig(t, setup{})
	_, known := r.keyWith(recollect.KeyOptions{Spaces: []string{"*"}, Admin: true})
	unused := "Authorization: Bearer " + r.ok("POST /v1/keys", `{"spaces": ["s"]}`, known).text("secret")
	statuses := map[int]int{}
	for i := 0; i < 10*failureBurst && statuses[429] == 0; i++ {
		statuses[r.do("GET /v1/info", "", fmt.Sprint("Authorization: Bearer wrong", i)).status]++
	}
	assert.GreaterOrEqual(t, statuses[401], failureBurst)
	assert.Equal(t, 1, statuses[429])
	r.ok("GET /v1/info", "", known)
	r.ok("GET /v1/info", "", unused)
}

func TestHostAndOrigin(t *testing.T) {
	page := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "inspector") })
	r := newRig(t, setup{Config: Config{Inspector: page, AllowedOrigins: []string{"https://app.example/"}}})
	for headers, status := range map[string]int{
		"Host: localhost:8420": 200, "Host: [::1]:8420": 200, "Host: rebound.example": 403, "Host: localhost.example": 403, "Host: notlocalhost": 403,
		"Host: rebound.example|Origin: http://rebound.example|Sec-Fetch-Site: same-origin": 403,
		"Origin: " + r.url: 200, "Origin: https://app.example": 200, "Origin: https://other.example": 403, "Origin: null": 403, "Origin: http://127.0.0.1:1": 403,
		"Origin: https://proxy.example|Sec-Fetch-Site: same-origin": 200,
		"Sec-Fetch-Site: cross-site":                                403, "Sec-Fetch-Site: same-site|Sec-Fetch-Mode: navigate": 403,
	} {
		for line, body := range map[string]string{"GET /v1/spaces/s/export": "", "POST /v1/spaces/s/recall": ask("a"), "POST /mcp": listTools} {
			assert.Equal(t, status, r.do(line, body, asMCP(strings.Split(headers, "|")...)...).status, "%s with %s", line, headers)
		}
	}
	assert.Equal(t, "inspector", r.ok("GET /", "", "Sec-Fetch-Site: cross-site", "Sec-Fetch-Mode: navigate").body)
	r.do("GET /v1/missing", "").refused(404, "")
	preflight := r.ok("OPTIONS /v1/spaces/s/recall", "", "Origin: https://app.example", "Access-Control-Request-Method: POST")
	assert.Equal(t, "https://app.example", preflight.header.Get("Access-Control-Allow-Origin"))

	_, bearer := r.key(false, "*")
	r.ok("GET /v1/info", "", "Host: api:8420", bearer)
	r.do("GET /v1/info", "", "Host: rebound.example").refused(401, "")
	r.do("GET /v1/info", "", "Origin: https://other.example", bearer).refused(403, "Origin")
	strict := newRig(t, setup{Config: Config{AllowedHosts: []string{"Memory.example:443"}}, opts: recollect.Options{Store: r.store}})
	strict.ok("GET /v1/info", "", "Host: memory.example", bearer)
	strict.do("GET /v1/info", "", "Host: api:8420", bearer).refused(403, "Host")
}
