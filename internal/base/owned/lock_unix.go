//go:build unix

package owned

import (
	"errors"
	"os"
	"syscall"
)

// Lock keeps others out of the folder, or returns ErrLocked at once. It ends with the process.
func (f Folder) Lock() (unlock func(), err error) {
	if err := f.Make(); err != nil {
		return nil, err
	}
	held, err := os.Open(f.Path())
	if err != nil {
		return nil, err
	}
	// A filesystem without locks gives another error, and is no reason to refuse.
	if errors.Is(syscall.Flock(int(held.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		held.Close()
		return nil, ErrLocked
	}
	return func() { held.Close() }, nil
}
