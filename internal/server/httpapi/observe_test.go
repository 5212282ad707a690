package httpapi

import (
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
)

func TestLogsAndMetricsHoldNothingOfTheCaller(t *testing.T) {
	r, _ := serve(t, setup{model: helpful})
	key, bearer := r.key(true, "*")
	r.ok("POST /v1/spaces/marker/messages", lisbon, bearer)
	got := r.ok("POST /v1/spaces/marker/recall", `{"question": "Lisbon marker"}`, bearer, "X-Request-Id: trace-7")
	assert.Equal(t, "trace-7", got.header.Get("X-Request-Id"))
	r.do("GET /v1/spaces/marker/conversations/marker/messages?around=marker", "", bearer, "X-Request-Id: a marker").refused(404, "")
	r.do("GET /marker", "")
	r.do("MARKER /healthz", "")

	var metrics string
	eventually(t, "the window is counted", func() bool {
		metrics = r.ok("GET /metrics", "").body
		return strings.Contains(metrics, "recollect_windows_distilled_total 1")
	})
	for _, series := range []string{
		`recollect_http_requests_total{method="POST",route="/v1/spaces/{space}/recall",status="200"} 1`,
		`recollect_recall_duration_seconds_count{mode="deep"} 1`, `recollect_llm_calls_total{role="distill"} 1`,
		`recollect_queue_jobs{state="failed"} 0`, `recollect_queue_oldest_age_seconds`, `recollect_store_up 1`,
	} {
		assert.Contains(t, metrics, series)
	}
	assert.Regexp(t, `recollect_llm_tokens_total\{direction="input",role="recall"\} [1-9]`, metrics)
	logs := r.logs.String()
	assert.Regexp(t, `"request_id":"trace-7".*"key_id":"`+key.ID, logs)
	assert.NotRegexp(t, `(?i)marker|lisbon|`+bearer[len(bearer)-64:], logs+metrics)
}

func TestFailuresNeverLookLikeSuccess(t *testing.T) {
	r := newRig(t, setup{})
	failAfter := func(size int) http.HandlerFunc {
		return func(w http.ResponseWriter, req *http.Request) {
			refuse(w, req, (&call{ctx: req.Context(), w: w.(*recorder), r: req}).sendWhole(linesType, func(w io.Writer) error {
				_, err := io.WriteString(w, strings.Repeat("{}\n", size))
				return errors.Join(err, recollect.ErrUnavailable)
			}))
		}
	}
	r.router.Get("/early", failAfter(10))
	r.router.Get("/late", failAfter(exportChunk))
	r.router.Get("/panic", func(http.ResponseWriter, *http.Request) { panic("a private word") })

	r.do("GET /early", "").refused(503, "")
	r.do("GET /panic", "").refused(500, "")
	resp, err := r.client.Do(r.request("GET /late", nil))
	require.NoError(t, err)
	defer resp.Body.Close()
	_, err = io.ReadAll(resp.Body)
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
	assert.Contains(t, r.logs.String(), `"route":"/late","status":500`)
	assert.NotContains(t, r.logs.String(), "private")
}

func TestTheReferenceIsCompleteAndLoadsNothing(t *testing.T) {
	r := newRig(t, setup{})
	assert.Equal(t, "3.1.0", r.ok("GET /openapi.json", "").text("openapi"))
	page := r.ok("GET /docs", "").body
	assert.NotRegexp(t, `<script|<link|src=|https?://`, page)
	for _, item := range document()["paths"].(map[string]any) {
		for _, op := range item.(map[string]any) {
			assert.Contains(t, page, `<section id="`+dig(op, "operationId").(string)+`">`)
		}
	}
	for _, link := range regexp.MustCompile(`href="#([^"]+)"`).FindAllStringSubmatch(page, -1) {
		assert.True(t, strings.Contains(page, `id="`+link[1]+`"`), link[1])
	}
	kind := dig(document(), "components", "schemas", "Evidence", "properties", "kind", "enum")
	assert.Subset(t, kind, []any{"passage", "fact"})
	assert.Contains(t, page, "Answer from what had been said by then.", "the Go API's struct tags describe its fields")
}
