//go:build !linux

package access

import (
	"errors"
	"net/netip"
)

// SocketOwner is implemented for Linux alone.
func SocketOwner(_, _ netip.AddrPort) (uid int, err error) { return 0, errors.ErrUnsupported }
