package cli

import "syscall"

// detached keeps a process running when the one that started it is signalled.
var detached = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP, HideWindow: true}
