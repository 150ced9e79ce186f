package wait

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, enough := time.Now(), errors.New("enough")
		ctx, cancel := context.WithTimeoutCause(t.Context(), time.Hour, enough)
		defer cancel()
		assert.NoError(t, For(ctx, time.Minute))
		assert.Equal(t, time.Minute, time.Since(start))
		assert.Equal(t, enough, For(ctx, 2*time.Hour))
		assert.Equal(t, time.Hour, time.Since(start))
		assert.Equal(t, enough, For(ctx, 0), "an end outranks a wait that is over")
	})
}
