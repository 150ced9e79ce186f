package cli

import (
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"example.com/specc/runner"
)

func (a *app) shellCommand() *cobra.Command {
	options := runner.Options{Format: "text"}
	command := &cobra.Command{
		Use:   "shell CELL [-- COMMAND...]",
		Short: "Build a cell, and start a shell or a command in its environment",
		Long: `Run a cell's steps up to its first test. Then start $SHELL, or the command, with
the variables that the tests have, and exit as it does. Reports go to the
terminal. The results of the last run stay as they are.

The shell starts where the cell's tests are started. A command runs in the
current folder, or in the cell's copy of it for make and autotools.`,
		Example: `  specc shell ci/test/gcc/asan
  specc shell ci/test/gcc/asan -- sh -c '"$SPECC_BUILD/parser" crash.json'`,
		ValidArgsFunction: a.completeCell,
		RunE: func(command *cobra.Command, args []string) error {
			own, words := splitAtDash(command, args)
			switch {
			case len(own) == 0:
				return errors.New("name a cell, as in `specc shell CELL`; `specc plan` lists them")
			case len(own) > 1:
				return errors.New("shell takes one cell; put -- before a command, as in `specc shell CELL -- COMMAND`")
			}
			return a.visit(&options, own[0], func(dir string) (int, error) { return runner.Shell(command.Context(), options, dir, words) })
		},
	}
	visitFlags(command, &options)
	return command
}

func splitAtDash(command *cobra.Command, args []string) (before, after []string) {
	if dash := command.ArgsLenAtDash(); dash >= 0 {
		return args[:dash], args[dash:]
	}
	return args, nil
}

// visit loads the plans, and exits as the work in the cell does.
func (a *app) visit(options *runner.Options, cell string, work func(dir string) (status int, err error)) error {
	if err := a.loadPlans(options, []string{cell}); err != nil {
		return err
	}
	dir, err := filepath.Abs(a.dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return err
	}
	status, err := work(dir)
	if err == nil && status != 0 {
		return exitStatus(status)
	}
	return err
}

func visitFlags(command *cobra.Command, options *runner.Options) {
	flags := command.Flags()
	flags.StringVar(&options.Event, "event", "", "play `EVENT` (default: workflow_dispatch where the spec has it, else its first trigger)")
	flags.StringArrayVar(&options.Inputs, "input", nil, "set an input of the workflow, as `NAME=VALUE`")
	flags.BoolVar(&options.Host, "host", false, "build here a cell that needs a container or another machine")
	flags.BoolVar(&options.Setup, "setup", false, "run setup steps, install packages, mount filesystems and change kernel settings")
	flags.BoolVarP(&options.Verbose, "verbose", "v", false, "show the build's output as it comes")
}

// completeCell offers cells for the first word alone.
func (a *app) completeCell(command *cobra.Command, args []string, word string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return a.completeCells(command, args, word)
}
