//go:build !linux

package proc

// Watchdog exists only on Linux.
type Watchdog struct{}

// StartWatchdog starts none here.
func StartWatchdog() *Watchdog { return nil }

// Also does nothing here.
func (*Watchdog) Also(Command) {}

// Dismiss does nothing here.
func (*Watchdog) Dismiss() {}

// ServeWatchdog is never asked for here.
func ServeWatchdog([]string) (served bool) { return false }
