//go:build unix

package proc

import (
	"os"
	"syscall"
	"unsafe"
)

// hasKeyboard reports whether Ctrl-C goes to this process's group.
func hasKeyboard() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	var group int32
	_, _, failed := syscall.Syscall(syscall.SYS_IOCTL, terminal.Fd(), syscall.TIOCGPGRP, uintptr(unsafe.Pointer(&group)))
	return failed == 0 && int(group) == syscall.Getpgrp()
}

// Freeze stops a process, but not its children, until thaw is called.
func Freeze(pid int) (thaw func()) {
	_ = syscall.Kill(pid, syscall.SIGSTOP) // it may have ended
	return func() { _ = syscall.Kill(pid, syscall.SIGCONT) }
}

// KillBelow kills all that a process has started.
func KillBelow(pid int) { killAll(func() []int { return descendants(pid) }) }
