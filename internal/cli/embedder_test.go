package cli_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// embeddingServer puts oboes near instruments, and fails for a request that mentions a kazoo.
func embeddingServer(t *testing.T) (flags []string, size *atomic.Int32) {
	size = new(atomic.Int32)
	size.Store(8)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var asked struct{ Input []string }
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&asked))
		var data []any
		for _, text := range asked.Input {
			vector := make([]float32, size.Load())
			switch {
			case strings.Contains(text, "kazoo"):
				w.WriteHeader(http.StatusBadRequest)
				return
			case strings.Contains(text, "oboe"), strings.Contains(text, "instrument"):
				vector[0] = 1
			default:
				vector[1] = 1
			}
			data = append(data, map[string]any{"embedding": vector})
		}
		assert.NoError(t, json.NewEncoder(w).Encode(map[string]any{"data": data}))
	}))
	t.Cleanup(server.Close)
	return []string{"--embedder", server.URL, "--embedder-model", "mock"}, size
}

func shellWithOboe(t *testing.T, flags []string) *shell {
	sh := newShell(t)
	delete(sh.env, "RECOLLECT_EMBEDDER")
	sh.stdin = `{"conversation":"a","content":"I play the oboe."}` + "\n" + `{"conversation":"b","content":"A kazoo!"}` + "\n"
	_, stderr := sh.exits(0, slices.Concat([]string{"distill", "-"}, flags)...)
	assert.Contains(t, stderr, "cannot embed")
	return sh
}

func TestDefaultsFollowTheStoresEmbedderThroughAChangeOfSize(t *testing.T) {
	flags, size := embeddingServer(t)
	sh := shellWithOboe(t, flags)
	assert.Contains(t, sh.run("distill"), "Embedded 0")
	stdout, stderr := sh.exits(0, "ask", "instrument")
	assert.Contains(t, stdout, "oboe")
	assert.Empty(t, stderr)

	size.Store(16)
	_, stderr = sh.exits(0, "ask", "instrument")
	assert.Contains(t, stderr, "from 8 dimensions to 16")
	assert.Contains(t, sh.run("doctor"), "in 1 space, contents lack vectors")
	assert.Contains(t, sh.run("distill"), "Embedded 2")
	assert.Contains(t, sh.run("ask", "instrument"), "oboe")
	assert.NotContains(t, sh.run("doctor"), "Warning")
}

func TestDefaultsLeaveVectorsAloneWhoseSourceIsUnknown(t *testing.T) {
	flags, _ := embeddingServer(t)
	export := filepath.Join(t.TempDir(), "export.jsonl")
	require.NoError(t, os.WriteFile(export, []byte(shellWithOboe(t, flags).run("export")), 0o600))

	sh := newShell(t)
	delete(sh.env, "RECOLLECT_EMBEDDER")
	sh.run("import", export)
	assert.Contains(t, sh.run("distill"), "Embedded 0")
	_, stderr := sh.exits(0, "ask", "oboe")
	assert.Contains(t, stderr, "those of api:mock")
	assert.Contains(t, sh.run(slices.Concat([]string{"ask", "instrument"}, flags)...), "oboe")
}
