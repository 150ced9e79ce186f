package proc

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// grace is how long a stopped program has for cleaning up. GitHub waits 7.5 seconds, and taking stacks may use two.
const grace = 5 * time.Second

// interruption is the signal that has ended a context.
type interruption struct {
	// signal is set when came is closed.
	signal      os.Signal
	came, again chan struct{}
}

type interruptionKey struct{}

// UntilSignal ends the context when the user or GitHub asks. The programs that
// run under it then get the signal and a grace, which a second signal cuts short.
func UntilSignal(parent context.Context, cause error) (ctx context.Context, stop func()) {
	i := &interruption{came: make(chan struct{}), again: make(chan struct{})}
	ctx, cancel := context.WithCancelCause(context.WithValue(parent, interruptionKey{}, i))
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		i.signal = <-signals
		close(i.came)
		cancel(cause)
		first := time.Now()
		for range signals {
			// A program such as timeout signals both its child and the group.
			if time.Since(first) > 100*time.Millisecond {
				close(i.again)
				return
			}
		}
	}()
	return ctx, func() { signal.Stop(signals); close(signals) }
}

// signalOf is nil when no signal has come, as after a time-out.
func signalOf(ctx context.Context) os.Signal {
	if i, ok := ctx.Value(interruptionKey{}).(*interruption); ok {
		select {
		case <-i.came:
			return i.signal
		default:
		}
	}
	return nil
}

// await returns when the processes have ended, at the deadline, or at a second signal.
func await(ctx context.Context, deadline time.Time, ended func() bool) {
	var again chan struct{}
	if i, ok := ctx.Value(interruptionKey{}).(*interruption); ok {
		again = i.again
	}
	for pause := time.Millisecond; time.Now().Before(deadline) && !ended(); pause = min(2*pause, 100*time.Millisecond) {
		select {
		case <-again:
			return
		case <-time.After(pause):
		}
	}
}
