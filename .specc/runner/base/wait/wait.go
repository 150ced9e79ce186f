// Package wait lets time pass in a way that can be cancelled.
package wait

import (
	"context"
	"time"
)

// For returns nil after the duration, or the cause as soon as ctx has ended.
func For(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
	return context.Cause(ctx)
}
