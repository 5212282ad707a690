package neo4j_test

import (
	"net"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/dev/testenv"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
)

// The states of a proxy.
const (
	passing int32 = iota
	hangingUp
	swallowing
	stalling // what is sent waits for the next state
)

// proxy stands between a store and the test server.
type proxy struct {
	url   string
	state atomic.Int32

	accepted atomic.Int32 // connections
	stalled  atomic.Int32 // relays that are holding something back
	ended    atomic.Int32 // relays whose connection has gone
}

func listen(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener
}

func newProxy(t *testing.T) *proxy { return proxyOn(t, listen(t)) }

func proxyOn(t *testing.T, listener net.Listener) *proxy {
	u, err := url.Parse(storetest.Neo4jURL(t))
	require.NoError(t, err)
	if strings.Contains(u.Scheme, "+") {
		testenv.Missing(t, "a Neo4j without TLS, for the proxy to stand before")
	}
	server := u.Host
	if u.Port() == "" {
		server += ":7687"
	}
	// Without routing, so that the driver never learns the server's own address.
	u.Scheme, u.Host = "bolt", listener.Addr().String()
	p := &proxy{url: u.String()}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.accepted.Add(1)
			upstream, err := net.Dial("tcp", server)
			if err != nil {
				client.Close()
				continue
			}
			go p.relay(client, upstream)
			go p.relay(upstream, client)
		}
	}()
	return p
}

func (p *proxy) relay(from, to net.Conn) {
	defer p.ended.Add(1)
	defer from.Close()
	defer to.Close()
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		state := p.state.Load()
		if err == nil && state == stalling {
			state = p.stall()
		}
		switch {
		case err != nil || state == hangingUp:
			return
		case state == passing:
			_, _ = to.Write(buffer[:n]) // the opposite relay sees the failure
		}
	}
}

// stall returns the state that ends the stalling.
func (p *proxy) stall() int32 {
	p.stalled.Add(1)
	defer p.stalled.Add(-1)
	for ; ; time.Sleep(time.Millisecond) {
		if state := p.state.Load(); state != stalling {
			return state
		}
	}
}
