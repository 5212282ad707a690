package web_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/recollect/recollect/internal/server/web"
)

func get(path, etag string) *httptest.ResponseRecorder {
	req := httptest.NewRequest(http.MethodGet, path, nil)
	req.Header.Set("If-None-Match", etag)
	reply := httptest.NewRecorder()
	web.Handler().ServeHTTP(reply, req)
	return reply
}

func TestFilesAreTypedAndGuarded(t *testing.T) {
	for path, kind := range map[string]string{
		"/": "text/html", "/assets/views/ask.js": "text/javascript", "/assets/base.css": "text/css", "/assets/icon.svg": "image/svg+xml",
	} {
		reply := get(path, "")
		assert.Equal(t, http.StatusOK, reply.Code, path)
		assert.Contains(t, reply.Header().Get("Content-Type"), kind)
		policy := reply.Header().Get("Content-Security-Policy")
		assert.Contains(t, policy, "default-src 'none'")
		assert.NotContains(t, policy, "unsafe")
		assert.Equal(t, http.StatusNotModified, get(path, reply.Header().Get("ETag")).Code, path)
	}
}

func TestNothingElseIsServed(t *testing.T) {
	for _, path := range []string{"/package.json", "/assets/", "/assets/views", "/assets/none.js", "/assets/%2e%2e/index.html"} {
		assert.Equal(t, http.StatusNotFound, get(path, "").Code, path)
	}
}
