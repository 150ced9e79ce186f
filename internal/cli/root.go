// Package cli is specc's command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"example.com/specc/runner"
)

// Exit statuses.
const (
	exitFound  = 1 // the check found something
	exitUnable = 2 // specc could not do its job
)

// exitStatus ends a command that has already said what there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// ended makes a command end as the runner has.
func ended(status int, err error) error {
	if err == nil && status != 0 {
		return exitStatus(status)
	}
	return err
}

// app is what every command shares. Results go to stdout, progress to stderr.
type app struct {
	stdout, stderr io.Writer
	dir            string // from -C
}

// Main runs specc and returns its exit status.
func Main(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	a := &app{stdout: stdout, stderr: stderr}
	root := &cobra.Command{
		Use:           "specc",
		Short:         "specc compiles short specs into GitHub workflows for native code, and runs them here",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", ".", "work as if started in `DIR`")
	root.AddCommand(
		a.tryCommand(), a.initCommand(), a.importCommand(), a.lintCommand(), a.schemaCommand(),
		a.planCommand(), a.runCommand(), a.shellCommand(), a.debugCommand(), a.acceptCommand(), a.historyCommand(),
		a.generateCommand(), a.driftCommand(), a.pinCommand(), a.publishCommand(), a.versionCommand(), a.renderCommand(),
	)
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)

	err := root.ExecuteContext(ctx)
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if err != nil {
		fmt.Fprintln(stderr, "specc:", err)
		return exitUnable
	}
	return 0
}

func (a *app) root() (string, error) { return runner.FindRoot(a.dir) }
