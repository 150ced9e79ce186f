package proc

// hasKeyboard holds, since a console sends Ctrl-C to all its processes.
func hasKeyboard() bool { return true }

// Freeze has no counterpart on Windows.
func Freeze(int) (thaw func()) { return func() {} }

// KillBelow has no counterpart on Windows.
func KillBelow(int) {}
