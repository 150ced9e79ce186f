package emulator

import (
	"context"
	"errors"

	"example.com/specc/internal/base/owned"
)

// lock is for Wine, of which Windows has no need.
func lock(context.Context, owned.Folder) (unlock func(), err error) {
	return nil, errors.ErrUnsupported
}
