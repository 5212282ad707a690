package embedding

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	weights = strings.Repeat("w", barBytes)
	sample  = release{repository: "maker/tiny", revision: "c0ffee", files: []pinnedFile{{"weights", barBytes, fmt.Sprintf("%x", sha256.Sum256([]byte(weights)))}}}
)

// hub serves as HF_ENDPOINT, and counts its requests.
func hub(t *testing.T, handler http.HandlerFunc) *atomic.Int32 {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	t.Setenv("HF_ENDPOINT", server.URL+"/")
	return &requests
}

func serveWeights(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/maker/tiny/resolve/c0ffee/weights":
		http.Redirect(w, r, "/storage", http.StatusFound)
	case "/storage":
		fmt.Fprint(w, weights)
	}
}

func requireOnlyWeights(t *testing.T, dir string) {
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, entries, 1)
	content, err := os.ReadFile(filepath.Join(dir, "weights"))
	require.NoError(t, err)
	require.True(t, string(content) == weights)
}

func TestDownloadHappensOnceAndMendsDamage(t *testing.T) {
	requests, dir := hub(t, serveWeights), t.TempDir()
	abandoned, old := filepath.Join(dir, "weights.1.partial"), time.Now().Add(-time.Hour)
	require.NoError(t, os.WriteFile(abandoned, nil, 0o600))
	require.NoError(t, os.Chtimes(abandoned, old, old))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "weights"), []byte("cut"), 0o600))

	var bar strings.Builder
	require.NoError(t, sample.fetch(dir, &bar))
	require.Contains(t, bar.String(), "Downloading tiny")
	requireOnlyWeights(t, dir)

	requests.Store(0)
	require.NoError(t, sample.fetch(dir, nil))
	require.Zero(t, requests.Load())
}

func TestDownloadsAtOnce(t *testing.T) {
	hub(t, serveWeights)
	dir := t.TempDir()
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() { assert.NoError(t, sample.fetch(dir, nil)) })
	}
	group.Wait()
	requireOnlyWeights(t, dir)
}

func TestFailedDownloadLeavesNothing(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"404":     http.NotFound,
		"SHA-256": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, strings.ToUpper(weights)) },
		io.ErrUnexpectedEOF.Error(): func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", fmt.Sprint(len(weights)))
			fmt.Fprint(w, "w")
		},
		"sent nothing": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
	} {
		t.Run(want, func(t *testing.T) {
			if want == "sent nothing" {
				defer func(limit time.Duration) { silenceLimit = limit }(silenceLimit)
				silenceLimit = 20 * time.Millisecond
			}
			hub(t, handler)
			dir := t.TempDir()
			require.ErrorContains(t, sample.fetch(dir, nil), want)
			entries, err := os.ReadDir(dir)
			require.NoError(t, err)
			require.Empty(t, entries)
		})
	}
}

func TestOfflineFailsAtOnceWithAdvice(t *testing.T) {
	requests := hub(t, http.NotFound)
	e, err := Open(Config{CacheDir: t.TempDir()})
	require.NoError(t, err)
	for range 3 {
		_, err := e.Embed(t.Context(), []string{"kayak"})
		require.ErrorIs(t, err, ErrUnavailable)
		require.ErrorContains(t, err, "HF_ENDPOINT")
	}
	require.EqualValues(t, 2, requests.Load(), "the pinned commit, then the main branch")
}

// The token travels as in huggingface_hub, whose HF_TOKEN it is.
func TestAMirrorOfTheMainBranchServesWithAToken(t *testing.T) {
	t.Setenv("HF_TOKEN", "hf_test\n")
	hub(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer hf_test", r.Header.Get("Authorization"))
		if r.URL.Path != "/maker/tiny/resolve/main/weights" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w, weights)
	})
	dir := t.TempDir()
	require.NoError(t, sample.fetch(dir, nil))
	requireOnlyWeights(t, dir)
}
