package owned

import (
	"errors"
	"os"
	"syscall"
	"unsafe"
)

// Lock keeps others out of the folder, or returns ErrLocked at once. It ends with the process.
func (f Folder) Lock() (unlock func(), err error) {
	const exclusiveAtOnce, violation = 3, syscall.Errno(33)
	if err := f.Append("lock", nil); err != nil {
		return nil, err
	}
	held, err := os.Open(f.Path("lock"))
	if err != nil {
		return nil, err
	}
	// A filesystem without locks gives another error, and is no reason to refuse.
	locked, _, err := syscall.NewLazyDLL("kernel32.dll").NewProc("LockFileEx").Call(held.Fd(), exclusiveAtOnce, 0, 1, 0, uintptr(unsafe.Pointer(&syscall.Overlapped{Offset: 1})))
	if locked == 0 && errors.Is(err, violation) {
		held.Close()
		return nil, ErrLocked
	}
	return func() { held.Close() }, nil
}
