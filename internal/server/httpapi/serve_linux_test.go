package httpapi

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/recollect/recollect"
)

func TestWithoutKeysOnlyTheServersAccountIsServed(t *testing.T) {
	own, _ := serve(t, setup{})
	own.ok("POST /v1/spaces/s/messages", addExample)

	// listen starts a server as if another account ran it.
	listen := func(cfg Config) *rig {
		cfg.Addr = "127.0.0.1:0"
		r := openRig(t, setup{Config: cfg, opts: recollect.Options{Store: own.store}})
		listener, err := r.listen(t.Context())
		require.NoError(t, err)
		if r.account != nil {
			require.Equal(t, os.Geteuid(), *r.account)
			*r.account++
		}
		srv := &httptest.Server{Listener: listener, Config: &http.Server{Handler: r.router}}
		srv.Start()
		t.Cleanup(srv.Close)
		r.url = srv.URL
		return r
	}
	other := listen(Config{})
	for _, line := range []string{"GET /v1/spaces", "GET /v1/spaces/s/export", "DELETE /v1/spaces/s", "POST /mcp"} {
		got := other.do(line, "")
		got.refused(403, "")
		assert.Contains(t, got.text("detail"), "recollect keys create")
	}
	other.ok("GET /readyz", "")
	listen(Config{AllowNoKeys: true}).ok("GET /v1/spaces/s/export", "")

	_, bearer := own.key(false, "s")
	other.ok("POST /v1/spaces/s/recall", ask("dog"), bearer).has("status", `"ok"`)
}

// A limit on the size of files stands in for a full disk. It binds a whole process, so the test runs in one of its own.
func TestAFullDiskIsNotReady(t *testing.T) {
	const child = "RECOLLECT_TEST_FULL_DISK"
	if os.Getenv(child) == "" {
		cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.short")
		cmd.Env = append(os.Environ(), child+"=1")
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, string(out))
		return
	}
	r := newRig(t, setup{})
	r.ok("POST /v1/spaces/s/messages", addExample)
	r.ok("GET /readyz", "")
	var usual unix.Rlimit
	require.NoError(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &usual))
	require.NoError(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 4096, Max: usual.Max}))
	r.do("POST /v1/spaces/s/messages", say("a")).refused(503, "")
	r.do("GET /readyz", "").refused(503, "")
	r.ok("GET /healthz", "")

	require.NoError(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &usual))
	r.ok("GET /readyz", "")
	r.ok("POST /v1/spaces/s/messages", say("a"))
	files, err := filepath.Glob(filepath.Join(filepath.Dir(r.store), "*probe*"))
	require.NoError(t, err)
	assert.Empty(t, files)
}
