package proc

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

// A program that is asked to end has this long to do so.
const endingGrace = 3 * time.Second

// Attend runs a program that the user works with, and returns its exit status
// as a shell gives it. The program stays in this process group, so the terminal's
// keys reach it and do nothing here. Signals that come in another way are passed on.
func (c Command) Attend(ctx context.Context) (status int, err error) {
	c.Foreground = true
	cmd, err := c.Cmd(ctx)
	if err != nil {
		return 0, err
	}
	cmd.Args[0] = c.Args[0]
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, os.Interrupt, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	if err := Start(cmd); err != nil {
		return 0, err
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	var overdue <-chan time.Time
	for {
		select {
		case got := <-signals:
			if got == syscall.SIGTERM || got == syscall.SIGHUP {
				overdue = time.After(endingGrace) // an interactive shell ignores SIGTERM
			} else if hasKeyboard() {
				continue
			}
			_ = cmd.Process.Signal(got) // it may have ended
		case <-overdue:
			_ = killTree(cmd.Process)
		case err := <-ended:
			if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited && !errors.Is(err, exec.ErrWaitDelay) {
				return 0, err
			}
			if how, known := cmd.ProcessState.Sys().(syscall.WaitStatus); known && how.Signaled() {
				return 128 + int(how.Signal()), nil
			}
			return cmd.ProcessState.ExitCode(), nil
		}
	}
}
