//go:build unix

package emulator

import (
	"context"
	"errors"
	"os"
	"syscall"
	"time"

	"example.com/specc/internal/base/owned"
	"example.com/specc/internal/base/wait"
)

// lock waits until no other cell, of this run or another, has the folder.
func lock(ctx context.Context, folder owned.Folder) (unlock func(), err error) {
	if err := folder.Make(); err != nil {
		return nil, err
	}
	held, err := os.Open(folder.Path())
	for err == nil && errors.Is(syscall.Flock(int(held.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		if err = wait.For(ctx, 50*time.Millisecond); err != nil {
			held.Close()
		}
	}
	return func() { held.Close() }, err
}
