// Package runner is what a cell does, in CI and on a laptop.
//
// A workflow builds this source with nothing but Go, so it imports the standard
// library alone.
package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"example.com/specc/runner/internal/driver/local"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/plan"
)

const exitUnable = 2

// Options are the arguments of `run`, `plan` and the other commands that act on cells.
type Options struct {
	Root     string // the repository
	Plans    []*plan.Plan
	Patterns []string
	Event    string
	Inputs   []string // NAME=VALUE
	Format   string   // text or json
	Verbose  bool
	Jobs     int // cells side by side, at least 1
	Host     bool
	Setup    bool
	// Test is a regular expression for the tests to run.
	Test string
	// Failed asks for only the cells and tests that failed last time.
	Failed bool
	// LinuxRunner provides a static binary that holds the plan, for a cell in a container.
	LinuxRunner func(ctx context.Context, p *plan.Plan, goarch string) (path string, err error)

	Stdout, Stderr io.Writer

	inContainer bool
}

// Run runs cells on this machine and returns the exit status. It makes the
// running program the compiler wrapper, so main must begin with Intercept.
func Run(ctx context.Context, o Options) (status int, err error) {
	return o.run(ctx, local.Run)
}

func (o Options) run(ctx context.Context, cells func(context.Context, local.Request) (int, error)) (status int, err error) {
	request, err := o.request()
	if err != nil {
		return exitUnable, err
	}
	if o.Jobs < 1 {
		return exitUnable, errors.New("--jobs must be 1 or more")
	}
	ctx, stop := proc.UntilSignal(ctx, errors.New("interrupted"))
	defer stop()
	return cells(ctx, request)
}

// Plan lists cells.
func Plan(ctx context.Context, o Options) error {
	request, err := o.request()
	if err != nil {
		return err
	}
	return local.Plan(ctx, request)
}

// Intercept does the work of a helper and exits, if the program was started as
// one: the compiler wrapper, or the watchdog that outlives a killed run.
func Intercept() {
	if proc.ServeWatchdog(os.Args) {
		os.Exit(0)
	}
	if status, handled := wrapper.Run(os.Args); handled {
		os.Exit(status)
	}
}

func (o Options) request() (local.Request, error) {
	if o.Format != "text" && o.Format != "json" {
		return local.Request{}, fmt.Errorf("--format is text or json, not %q", o.Format)
	}
	return local.Request{
		Root: o.Root, Plans: o.Plans, Patterns: o.Patterns, Event: o.Event, Inputs: o.Inputs,
		JSON: o.Format == "json", Verbose: o.Verbose, Jobs: o.Jobs, Host: o.Host, Setup: o.Setup,
		Test: o.Test, Failed: o.Failed, InContainer: o.inContainer, LinuxRunner: o.LinuxRunner,
		Env: proc.Environ(os.Environ()), Stdout: o.Stdout, Stderr: o.Stderr,
	}, nil
}
