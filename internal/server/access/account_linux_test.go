package access_test

import (
	"net"
	"net/netip"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/server/access"
)

func TestOnlyAnOpenSocketHasAnOwner(t *testing.T) {
	end := func(a net.Addr) netip.AddrPort { return a.(*net.TCPAddr).AddrPort() }
	for _, addr := range []string{"127.0.0.1:0", "[::1]:0"} {
		listener, err := net.Listen("tcp", addr)
		if err != nil && addr != "127.0.0.1:0" {
			continue // the machine has no IPv6
		}
		require.NoError(t, err)
		defer listener.Close()
		conn, err := net.Dial("tcp", listener.Addr().String())
		require.NoError(t, err)
		client, server := end(conn.LocalAddr()), end(listener.Addr())

		for local, remote := range map[netip.AddrPort]netip.AddrPort{client: server, server: {}} {
			uid, err := access.SocketOwner(local, remote)
			require.NoError(t, err, addr)
			assert.Equal(t, os.Geteuid(), uid)
		}
		_, err = access.SocketOwner(server, netip.AddrPortFrom(server.Addr(), 1))
		assert.Error(t, err, "the listener does not stand in for a connection")
		require.NoError(t, conn.Close())
		_, err = access.SocketOwner(client, server)
		assert.Error(t, err, "a closed socket is nobody's, not root's")
	}
}
