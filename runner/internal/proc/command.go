// Package proc starts programs so that they can be stopped with all that they started.
package proc

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"example.com/specc/internal/base/argv"
	"example.com/specc/runner/internal/say"
)

// A background process may hold a pipe open for ever; wait this long for the last output.
const pipeGrace = time.Second

// Command is a program to run. Output that has no writer is discarded.
type Command struct {
	Args   []string
	Dir    string
	Env    Env
	Stdin  io.Reader
	Stdout io.Writer
	Stderr io.Writer
	// Foreground lets the program ask the terminal, as for a password.
	Foreground bool `json:"-"`
	// Observer follows the program under Run.
	Observer Observer `json:"-"`
	// BeforeStop looks at the files that a program removes when it is asked to end.
	BeforeStop func() `json:"-"`

	script bool
}

// Observer looks at a program's processes while they live.
type Observer interface {
	// Follow may take until the program has ended. Nothing else waits for the process meanwhile.
	Follow(process int)
	// BeforeKill is called when the context has ended.
	BeforeKill(ctx context.Context, process int)
}

// ExitError is a program that ran and failed.
type ExitError struct {
	Program say.Text
	Code    int    // -1 after a signal
	Signal  string // empty unless a signal ended it
}

func (e *ExitError) Error() string { return e.Text().String() }

// Text is the message, for package say.
func (e *ExitError) Text() say.Text {
	if e.Signal != "" {
		return say.Sprintf("%s was ended by a signal: %s", e.Program, say.Own(e.Signal))
	}
	return say.Sprintf("%s exited with status %d", e.Program, e.Code)
}

// Cmd prepares the program without starting it, for a caller that times it and calls Start.
// When ctx ends, the whole process tree is asked to end, and killed after a grace.
func (c Command) Cmd(ctx context.Context) (*exec.Cmd, error) {
	program := c.Args[0]
	if filepath.Base(program) != program && !filepath.IsAbs(program) && c.Dir != "" {
		program = filepath.Join(c.Dir, program)
	}
	path, err := c.Env.LookPath(program)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, path, c.Args[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Dir, c.Stdin, c.Stdout, c.Stderr
	cmd.Env = c.Env.Pairs()
	if c.Dir != "" {
		cmd.Env = append(cmd.Env, "PWD="+c.Dir)
	}
	cmd.WaitDelay = pipeGrace
	cmd.Cancel = func() error {
		if c.BeforeStop != nil {
			c.BeforeStop()
		}
		return stopTree(ctx, cmd.Process, c.script)
	}
	if !c.Foreground {
		isolate(cmd)
	}
	return cmd, nil
}

// Run runs the program to its end. The error is the cause of ctx's end, a
// *NotFoundError, an *ExitError, or what kept the program from starting.
func (c Command) Run(ctx context.Context) error {
	cmd, err := c.Cmd(ctx)
	if err != nil {
		return err
	}
	err = c.observed(ctx, cmd)
	var exit *exec.ExitError
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.As(err, &exit):
		return Exited(c.Args[0], exit.ProcessState)
	case errors.Is(err, exec.ErrWaitDelay):
		return nil
	}
	return err
}

func (c Command) observed(ctx context.Context, cmd *exec.Cmd) error {
	if stop := cmd.Cancel; c.Observer != nil {
		cmd.Cancel = func() error {
			c.Observer.BeforeKill(ctx, cmd.Process.Pid)
			return stop()
		}
	}
	if err := Start(cmd); err != nil {
		return err
	}
	if c.Observer != nil {
		c.Observer.Follow(cmd.Process.Pid)
	}
	return cmd.Wait()
}

// Output runs a program that prints little, and returns its standard output,
// trimmed. An error ends with the last of its standard error.
func (c Command) Output(ctx context.Context) (string, error) {
	var stdout bytes.Buffer
	stderr := NewTail(2000)
	c.Stdout, c.Stderr = &stdout, stderr
	err := c.Run(ctx)
	if complaint := strings.TrimSpace(stderr.String()); err != nil && complaint != "" {
		err = say.Errorf("%w: %s", err, complaint)
	}
	return strings.TrimSpace(stdout.String()), err
}

// String is the command as one would type it in a POSIX shell.
func (c Command) String() string { return argv.Quote(c.Args...) }

// Exited describes how a program has failed.
func Exited(program string, state *os.ProcessState) *ExitError {
	failure := &ExitError{Program: say.Foreign(filepath.Base(program)), Code: state.ExitCode()}
	if failure.Code < 0 {
		failure.Signal = strings.TrimPrefix(state.String(), "signal: ")
	}
	return failure
}
