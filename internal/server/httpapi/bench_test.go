package httpapi

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
)

// BenchmarkOverhead recalls from an empty space, which leaves what the service
// adds to a request: the key's lookup, decoding, metrics and encoding.
func BenchmarkOverhead(b *testing.B) {
	mem, err := recollect.Open(b.Context(), recollect.Options{
		Store: filepath.Join(b.TempDir(), "memory.db"), Embedder: recollect.EmbedderOptions{Source: "none"},
	})
	require.NoError(b, err)
	defer mem.Close()
	_, secret, err := mem.CreateKey(b.Context(), recollect.KeyOptions{Spaces: []string{"s"}})
	require.NoError(b, err)
	handler := Handler(mem, Config{RatePerKey: -1})
	b.ReportAllocs()
	for b.Loop() {
		req, w := httptest.NewRequest(http.MethodPost, "http://localhost/v1/spaces/s/recall", strings.NewReader(recallExample)), httptest.NewRecorder()
		req.Header.Set("Authorization", "Bearer "+secret)
		handler.ServeHTTP(w, req)
		require.Equal(b, http.StatusOK, w.Code)
	}
}
