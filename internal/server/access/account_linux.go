package access

import (
	"encoding/binary"
	"fmt"
	"net/netip"

	"golang.org/x/sys/unix"
)

// The netlink messages of sock_diag(7), as linux/inet_diag.h declares them.
type (
	socketID struct {
		LocalPort, RemotePort [2]byte // big-endian
		Local, Remote         [16]byte
		Interface             uint32
		Cookie                [2]uint32
	}
	diagRequest struct {
		Header           unix.NlMsghdr
		Family, Protocol uint8
		_                [2]uint8
		States           uint32
		ID               socketID
	}
	diagReply struct {
		Header unix.NlMsghdr
		_      [4]uint8
		ID     socketID
		_      [3]uint32
		UID    uint32
		Inode  uint32
	}
)

// SocketOwner returns the user id of the open TCP socket of this machine that
// has these two ends. A listener's remote end is the zero value. It asks the
// kernel for that one socket: /proc/net/tcp grows with every recent connection.
func SocketOwner(local, remote netip.AddrPort) (uid int, err error) {
	const anyValue = ^uint32(0)
	req := diagRequest{Family: unix.AF_INET6, Protocol: unix.IPPROTO_TCP, States: anyValue, ID: socketID{Cookie: [2]uint32{anyValue, anyValue}}}
	req.Header = unix.NlMsghdr{Len: uint32(binary.Size(req)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST}
	if local.Addr().Unmap().Is4() {
		req.Family = unix.AF_INET
	}
	binary.BigEndian.PutUint16(req.ID.LocalPort[:], local.Port())
	binary.BigEndian.PutUint16(req.ID.RemotePort[:], remote.Port())
	copy(req.ID.Local[:], local.Addr().Unmap().AsSlice())
	copy(req.ID.Remote[:], remote.Addr().Unmap().AsSlice())

	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return 0, fmt.Errorf("open sock_diag: %w", err)
	}
	defer unix.Close(fd)
	data, _ := binary.Append(nil, binary.NativeEndian, req) // its size is fixed
	if _, err := unix.Write(fd, data); err != nil {
		return 0, fmt.Errorf("ask sock_diag: %w", err)
	}
	data = make([]byte, 1024)
	if _, _, err := unix.Recvfrom(fd, data, unix.MSG_DONTWAIT); err != nil { // the kernel replies as it is asked
		return 0, fmt.Errorf("read from sock_diag: %w", err)
	}
	var reply diagReply
	_, _ = binary.Decode(data, binary.NativeEndian, &reply) // data is long enough
	// A closed socket has no inode and may show as root's. For a missing one, the kernel may offer a listener on its port.
	if reply.Header.Type != unix.SOCK_DIAG_BY_FAMILY || reply.Inode == 0 || reply.ID.RemotePort != req.ID.RemotePort {
		return 0, fmt.Errorf("the kernel shows no open socket at %s", local)
	}
	return int(reply.UID), nil
}
