package runner

import (
	"context"
	"errors"

	"example.com/specc/runner/internal/driver/local"
)

// Try is Run in a temporary copy of the repository, which it removes with all results.
func Try(ctx context.Context, o Options) (status int, err error) {
	request, err := o.request()
	if err != nil {
		return exitUnable, err
	}
	request.Jobs = max(request.Jobs, 1)
	ctx, stop := untilSignal(ctx, errors.New("interrupted"))
	defer stop()
	return local.Try(ctx, request)
}
