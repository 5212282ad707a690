package httpapi

import (
	"context"
	"io"
	"net"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	"github.com/recollect/recollect/internal/model/llm/llmtest"
)

// serve runs Serve until stop, which returns its error.
func serve(t *testing.T, s setup) (r *rig, stop func() error) {
	s.Addr = "127.0.0.1:0"
	r = openRig(t, s)
	ctx, cancel := context.WithCancel(t.Context())
	addr, ended := make(chan string), make(chan error, 1)
	go func() { ended <- Serve(ctx, r.mem, r.cfg, func(a string) { addr <- a }) }()
	select {
	case a := <-addr:
		r.url = "http://" + a
	case err := <-ended:
		t.Fatal(err)
	}
	stop = sync.OnceValue(func() error {
		cancel()
		return <-ended
	})
	t.Cleanup(func() { _ = stop() })
	return r, stop
}

func TestServeStaysOnLoopbackWithoutKeys(t *testing.T) {
	r := openRig(t, setup{})
	// The port is out of range, so that nothing is ever listened on.
	for _, addr := range []string{":99999", "0.0.0.0:99999", "[::]:99999"} {
		assert.ErrorContains(t, Serve(t.Context(), r.mem, Config{Addr: addr}, nil), "recollect keys create")
		assert.ErrorContains(t, Serve(t.Context(), r.mem, Config{Addr: addr, AllowNoKeys: true}, nil), "invalid port")
	}
	newRig(t, setup{Config: Config{Addr: ":8420"}}).do("GET /v1/info", "").refused(401, "")
	_, _ = r.key(false, "*")
	assert.ErrorContains(t, Serve(t.Context(), r.mem, Config{Addr: ":99999"}, nil), "invalid port")
	assert.ErrorContains(t, Serve(t.Context(), r.mem, Config{Addr: ":99999", AllowedOrigins: []string{"app.example"}}, nil), "origin")
}

func TestShutdownDrains(t *testing.T) {
	proceed := make(chan bool)
	r, stop := serve(t, setup{Config: Config{ShutdownTimeout: time.Hour}, model: func(req llmtest.Request) llmtest.Reply {
		<-proceed
		return helpful(req)
	}})
	adding := r.begin(t.Context(), "POST /v1/spaces/s/messages", lisbon)
	eventually(t, "the window is with the model", func() bool { return len(r.model.Requests()) == 1 })
	recalling := r.begin(t.Context(), "POST /v1/spaces/s/recall", whereAda)
	eventually(t, "the question is too", func() bool { return len(r.model.Requests()) == 2 })

	go stop() //nolint:errcheck // checked below
	eventually(t, "new connections are refused", func() bool { return (<-r.begin(t.Context(), "GET /healthz", "")).status == 0 })
	close(proceed)
	(<-adding).has("distillation.state", `"done"`)
	(<-recalling).has("answer", `"Lisbon"`)
	assert.NoError(t, stop())
}

func TestShutdownEndsWaitsAndThenCutsOff(t *testing.T) {
	r, stop := serve(t, setup{Config: Config{ShutdownTimeout: 2 * time.Second}, model: stuck})
	adding := r.begin(t.Context(), "POST /v1/spaces/s/messages", lisbon)
	eventually(t, "the window is with the model", func() bool { return len(r.model.Requests()) == 1 })
	recalling := r.begin(t.Context(), "POST /v1/spaces/s/recall", whereAda)
	eventually(t, "the question is too", func() bool { return len(r.model.Requests()) == 2 })
	assert.ErrorContains(t, stop(), "cut off")
	(<-adding).has("stored", `1`, "distillation.state", `"pending"`)
	assert.Zero(t, (<-recalling).status)
}

// relay forwards connections to one address, unless it is down.
type relay struct {
	mu    sync.Mutex
	down  bool
	conns []net.Conn
}

func (p *relay) set(down bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.conns {
		conn.Close()
	}
	p.down, p.conns = down, nil
}

func (p *relay) forward(client net.Conn, to string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.down {
		client.Close()
		return
	}
	store, err := net.Dial("tcp", to)
	if err != nil {
		client.Close()
		return
	}
	p.conns = append(p.conns, client, store)
	pipe := func(dst, src net.Conn) {
		_, _ = io.Copy(dst, src)
		dst.Close()
	}
	go pipe(client, store)
	go pipe(store, client)
}

func TestAnOutageIs503AndPasses(t *testing.T) {
	store, err := url.Parse(storetest.Neo4jURL(t))
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	var link relay
	go func(to string) {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			link.forward(conn, to)
		}
	}(store.Host)
	store.Scheme, store.Host = "bolt", listener.Addr().String() // routing would go around the relay

	opts := recollect.Options{Store: store.String()}
	r, space := newRig(t, setup{opts: opts}), newSpace(t)
	closed := newRig(t, setup{Config: Config{Addr: ":8420"}, opts: opts})
	r.ok("POST "+space+"/messages", addExample)
	r.ok("POST "+space+"/recall", recallExample)

	link.set(true)
	var during []<-chan reply
	for line, body := range map[string]string{"POST " + space + "/recall": recallExample, "POST " + space + "/messages": say("a"), "GET " + space + "/export": "", "GET /readyz": ""} {
		during = append(during, r.begin(t.Context(), line, body))
	}
	scrape := r.begin(t.Context(), "GET /metrics", "")
	closed.do("GET /v1/info", "", "Authorization: Bearer rk_"+strings.Repeat("0", 12)+"_"+strings.Repeat("0", 64)).refused(503, "")
	for _, request := range during {
		got := <-request
		got.refused(503, "")
		assert.NotContains(t, got.body, store.Host)
	}
	assert.Contains(t, (<-scrape).body, "recollect_store_up 0")
	r.ok("GET /healthz", "")

	link.set(false)
	eventually(t, "the server is ready", func() bool { return r.do("GET /readyz", "").status == 200 })
	r.ok("POST "+space+"/recall", recallExample).has("status", `"ok"`)
}
