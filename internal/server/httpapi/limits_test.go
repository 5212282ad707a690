package httpapi

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachLimitIsNamedAndStoresNothing(t *testing.T) {
	r := newRig(t, setup{})
	second := func(fields string) string { return `{"messages": [{"content": "fine"}, {` + fields + `}]}` }
	nested := func(depth int) string {
		return `"content": "a", "metadata": ` + strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth)
	}
	for _, c := range []struct {
		path, body   string
		status       int
		field, limit string
	}{
		{strings.Repeat("s", 129) + "/messages", say("a"), 422, "space", "128"},
		{"s/messages", second(`"content": "` + strings.Repeat("a", 1<<20+1) + `"`), 413, "messages[1].content", "1048576"},
		{"s/messages", second(`"content": "a", "metadata": {"a": "` + strings.Repeat("a", 16<<10) + `"}`), 413, "messages[1].metadata", "16384"},
		{"s/messages", second(nested(9)), 422, "messages[1].metadata", "limit of 8"},
		{"s/messages", second(nested(20000)), 400, "body", "depth"},
		{"s/recall", ask(strings.Repeat("a", 16<<10+1)), 413, "question", "16384"},
		{"s/messages", `{"messages": [` + strings.Repeat("{},", 1<<18) + `{}]}`, 413, "body", "262144"},
		{"s/messages", `{"messages": [` + strings.Repeat("0,", 1<<20) + `0]}`, 413, "body", "1048576"},
	} {
		got := r.do("POST /v1/spaces/"+c.path, c.body)
		got.refused(c.status, c.field)
		assert.Contains(t, got.text("detail"), c.limit)
	}
	r.ok("GET /v1/spaces", "").has("items", `[]`)
	r.ok("POST /v1/spaces/"+strings.Repeat("s", 128)+"/messages", second(nested(8)))
	assert.True(t, r.largeBodies.free.TryAcquire(r.largeBodies.size), "every place was given back")
	assert.NoError(t, checkValueCount([]byte(`{"a": "\\", "b": "\",,,,[[[{{{", "c": 1}`), 128))
}

func TestBodiesAreReadOnlyUpToTheLimit(t *testing.T) {
	const limit = 4096
	blanks := strings.Repeat(" ", 100*limit)
	r := newRig(t, setup{Config: Config{MaxBodyBytes: limit, MaxUploadBytes: limit}})
	for _, path := range []string{"/v1/spaces/s/messages", "/v1/spaces/s/history", "/v1/spaces/s/episodes/import", "/mcp"} {
		for length, most := range map[int64]int{-1: limit + 1, 100 * limit: 0} {
			body, w := strings.NewReader(blanks), httptest.NewRecorder()
			req := httptest.NewRequest(http.MethodPost, r.url+path, body)
			req.ContentLength = length
			r.router.ServeHTTP(w, req)
			reply{t, w.Code, w.Header(), w.Body.String()}.refused(413, "body")
			assert.LessOrEqual(t, len(blanks)-body.Len(), most, path)
		}
	}
	fits := say("a") + strings.Repeat(" ", limit-len(say("a")))
	r.ok("POST /v1/spaces/s/messages", fits)
	r.send(r.request("POST /v1/spaces/s/messages", io.MultiReader(strings.NewReader(fits+" ")))).refused(413, "body")

	_, _ = r.key(true, "*")
	body, w := strings.NewReader(blanks), httptest.NewRecorder()
	r.router.ServeHTTP(w, httptest.NewRequest(http.MethodPost, r.url+"/v1/spaces/s/messages", body))
	assert.Equal(t, 401, w.Code)
	assert.Zero(t, len(blanks)-body.Len(), "nothing is read for a caller without a key")
}

func TestAClientThatSendsAllBeforeItReadsGetsTheRefusal(t *testing.T) {
	r := newRig(t, setup{Config: Config{MaxBodyBytes: 8 << 20}})
	conn, err := net.Dial("tcp", strings.TrimPrefix(r.url, "http://"))
	require.NoError(t, err)
	defer conn.Close()
	require.NoError(t, r.request("POST /v1/spaces/s/messages", strings.NewReader(strings.Repeat(" ", 16<<20))).Write(conn))
	resp, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(t, err)
	assert.Equal(t, 413, resp.StatusCode)
	assert.NoError(t, resp.Body.Close())
}

func TestARecordOfAnUploadIsBoundedLikeABody(t *testing.T) {
	r := newRig(t, setup{Config: Config{MaxBodyBytes: 4096}})
	for route, record := range map[string]string{
		"history":         `{"content": "%s"}` + "\n",
		"episodes/import": `{"task": "%s", "steps": [{"action": "go"}]}` + "\n",
	} {
		got := r.ok("POST /v1/spaces/s/"+route, fmt.Sprintf(record+record, strings.Repeat("x", 3*4096), "short"))
		got.has("stored", `1`)
		assert.Contains(t, got.text("errors.0"), "upload:1: the record is longer than the limit of 4096 bytes")
	}
}

func TestAnUploadThatIsCutSaysToSendItAgain(t *testing.T) {
	const cut = `{"content": "I keep be`
	r := newRig(t, setup{})
	r.do("POST /v1/spaces/s/history", cut).refused(422, "body")
	got := r.ok("POST /v1/spaces/s/history", `{"content": "Hello."}`+"\n"+cut)
	got.has("stored", `1`)
	assert.Contains(t, got.text("warnings.0"), "send the file again")
}

func TestFewLargeBodiesAtOnce(t *testing.T) {
	r := newRig(t, setup{Config: Config{ReadTimeout: 50 * time.Millisecond}})
	require.True(t, r.largeBodies.free.TryAcquire(r.largeBodies.size))
	require.True(t, r.uploads.free.TryAcquire(r.uploads.size))
	r.do("POST /v1/spaces/s/history", "Ada: hi").refused(429, "")
	r.do("POST /v1/spaces/s/messages", say("a")+strings.Repeat(" ", largeBody)).refused(429, "")
	r.ok("POST /v1/spaces/s/messages", say("a"))
}

func TestOneSpaceUploadsOneFileAtATime(t *testing.T) {
	r := newRig(t, setup{Config: Config{ReadTimeout: 200 * time.Millisecond}})
	const history = `{"content": "Hello."}`
	end, err := r.uploadTurns.take(t.Context(), "busy", time.Second)
	require.NoError(t, err)
	r.do("POST /v1/spaces/busy/history", history).refused(429, "")
	r.ok("POST /v1/spaces/other/history", history)
	end()
	r.ok("POST /v1/spaces/busy/history", history)
}

func TestAStalledBodyTimesOut(t *testing.T) {
	r, _ := serve(t, setup{Config: Config{ReadTimeout: 500 * time.Millisecond}})
	for _, route := range []string{"messages", "history"} {
		conn, err := net.Dial("tcp", strings.TrimPrefix(r.url, "http://"))
		require.NoError(t, err)
		defer conn.Close()
		_, err = io.WriteString(conn, "POST /v1/spaces/s/"+route+" HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100\r\n\r\n{")
		require.NoError(t, err)
		resp, err := http.ReadResponse(bufio.NewReader(conn), nil)
		require.NoError(t, err)
		assert.Equal(t, 408, resp.StatusCode, route)
		assert.NoError(t, resp.Body.Close())
	}
}
