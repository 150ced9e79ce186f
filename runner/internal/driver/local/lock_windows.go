package local

import (
	"errors"
	"os"
	"syscall"
	"unsafe"

	"example.com/specc/internal/base/owned"
)

// lock keeps two runs out of one cell's folder. It ends with the process.
func lock(folder owned.Folder) (unlock func(), err error) {
	const exclusiveAtOnce, violation = 3, syscall.Errno(33)
	if err := folder.Append("lock", nil); err != nil {
		return nil, err
	}
	held, err := os.Open(folder.Path("lock"))
	if err != nil {
		return nil, err
	}
	// A filesystem without locks gives another error, and is no reason to refuse.
	locked, _, err := syscall.NewLazyDLL("kernel32.dll").NewProc("LockFileEx").Call(held.Fd(), exclusiveAtOnce, 0, 1, 0, uintptr(unsafe.Pointer(&syscall.Overlapped{Offset: 1})))
	if locked == 0 && errors.Is(err, violation) {
		held.Close()
		return nil, errLocked
	}
	return func() { held.Close() }, nil
}
