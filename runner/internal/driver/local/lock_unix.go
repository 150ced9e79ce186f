//go:build unix

package local

import (
	"errors"
	"os"
	"syscall"

	"example.com/specc/internal/base/owned"
)

// lock keeps two runs out of one cell's folder. It ends with the process.
func lock(folder owned.Folder) (unlock func(), err error) {
	if err := folder.Make(); err != nil {
		return nil, err
	}
	held, err := os.Open(folder.Path())
	if err != nil {
		return nil, err
	}
	// A filesystem without locks gives another error, and is no reason to refuse.
	if errors.Is(syscall.Flock(int(held.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		held.Close()
		return nil, errLocked
	}
	return func() { held.Close() }, nil
}
