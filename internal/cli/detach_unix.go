//go:build unix

package cli

import "syscall"

// detached keeps a process running when the one that started it is signalled.
var detached = &syscall.SysProcAttr{Setsid: true}
