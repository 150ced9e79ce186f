package runner

import (
	"context"

	"example.com/specc/runner/internal/driver/local"
)

// Shell builds the one cell that o.Patterns names, and runs a command in its
// environment with this process's standard input. It returns the command's exit
// status. dir is the caller's folder, and no command means the user's shell.
// As for Run, main must begin with Intercept.
func Shell(ctx context.Context, o Options, dir string, command []string) (status int, err error) {
	request, err := o.request()
	if err != nil {
		return exitUnable, err
	}
	return local.Shell(ctx, request, dir, command)
}

// Debug is as Shell, but runs a test's program under a debugger, and returns that
// one's exit status. A command, if there is one, stands in the test's place.
func Debug(ctx context.Context, o Options, dir, test string, command []string) (status int, err error) {
	request, err := o.request()
	if err != nil {
		return exitUnable, err
	}
	return local.Debug(ctx, request, dir, test, command)
}

// History shows the runs that the repository's origin has kept: the last so
// many pushes, or all if that is 0. It also writes a page, if one is named.
func History(ctx context.Context, o Options, page string, last int) error {
	request, err := o.request()
	if err != nil {
		return err
	}
	return local.History(ctx, request, page, last)
}
