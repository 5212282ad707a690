package neo4j_test

import (
	"crypto/tls"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/graph/neo4j"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	"github.com/recollect/recollect/internal/storage"
)

func TestOutage(t *testing.T) {
	t.Parallel()
	for name, state := range map[string]int32{"connections are cut": hangingUp, "nothing comes back": swallowing} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, p := t.Context(), newProxy(t)
			store := storetest.Open(t, p.url)
			space := store.Space(storetest.SpaceName(t))
			require.NoError(t, touch(ctx, space))

			p.state.Store(state)
			var calls sync.WaitGroup
			for _, call := range []func() error{
				func() error { return store.Ping(ctx) },
				func() error { _, _, err := space.Changes(ctx, 0, 1); return err },
				func() error { return touch(ctx, space) },
				func() error { return touch(ctx, space) },
				func() error { _, err := neo4j.Open(ctx, p.url); return err },
			} {
				calls.Go(func() { assert.ErrorIs(t, call(), storage.ErrUnavailable) })
			}
			calls.Wait()

			p.state.Store(passing)
			require.NoError(t, touch(ctx, space))
			head, err := space.Head(ctx)
			require.NoError(t, err)
			assert.EqualValues(t, 2, head.Seq)
		})
	}
}

func TestATransactionThatLosesItsConnection(t *testing.T) {
	ctx, p := t.Context(), newProxy(t)
	space := storetest.Open(t, p.url).Space(storetest.SpaceName(t))

	var runs int
	require.NoError(t, space.Update(ctx, func(tx storage.Tx) error {
		require.NoError(t, tx.PutMessages(ctx, []storage.Message{message("c", 0, "once")}))
		if runs++; runs == 1 {
			p.state.Store(hangingUp)
			defer p.state.Store(passing)
			_, err := tx.Tombstones(ctx, "", 1)
			assert.ErrorIs(t, err, storage.ErrUnavailable)
		}
		return nil
	}))
	assert.Equal(t, 2, runs, "is run again, even if fn ignores the error")
	conversations, err := space.Conversations(ctx, []string{"c"})
	require.NoError(t, err)
	assert.Equal(t, []storage.Conversation{{ID: "c", Messages: 1, Next: 1}}, conversations)

	runs = 0
	err = space.Update(ctx, func(tx storage.Tx) error {
		runs++
		defer p.state.Store(hangingUp)
		return tx.PutTombstones(ctx, []graph.ID{"k"})
	})
	assert.ErrorIs(t, err, storage.ErrUnavailable)
	assert.Equal(t, 1, runs, "is not run again if it may have committed")
}

func TestNoServer(t *testing.T) {
	t.Parallel()
	listener := listen(t)
	require.NoError(t, listener.Close())
	_, err := neo4j.Open(t.Context(), "neo4j://ada:4711x@"+listener.Addr().String())
	require.ErrorIs(t, err, storage.ErrUnavailable)
	assert.ErrorContains(t, err, "refused")
	assert.NotContains(t, err.Error(), "4711x")
}

func TestTLS(t *testing.T) {
	t.Parallel()
	web := httptest.NewTLSServer(nil) // for its self-signed certificate
	web.Close()
	p := proxyOn(t, tls.NewListener(listen(t), &tls.Config{Certificates: web.TLS.Certificates}))

	store := storetest.Open(t, strings.Replace(p.url, "bolt", "bolt+ssc", 1))
	assert.NoError(t, store.Ping(t.Context()))
	_, err := neo4j.Open(t.Context(), strings.Replace(p.url, "bolt", "bolt+s", 1))
	assert.ErrorContains(t, err, "certificate")
}

func TestAWebServerIsNoStore(t *testing.T) {
	t.Parallel()
	listener := listen(t)
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			_, _ = conn.Read(make([]byte, 64))
			_, _ = conn.Write([]byte("HTTP/1.1 400 Bad Request\r\n\r\n"))
			conn.Close()
		}
	}()
	_, err := neo4j.Open(t.Context(), "neo4j://"+listener.Addr().String())
	assert.ErrorContains(t, err, "Bolt port")
}
