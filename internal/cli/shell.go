package cli

import (
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"example.com/specc/internal/base/request"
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
			dir, err := a.visit(&options, own[0])
			if err != nil {
				return err
			}
			return ended(runner.Do(command.Context(), options, request.Shell{Dir: dir, Command: words}))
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

// visit loads the plans for work in one cell, and gives the caller's folder.
func (a *app) visit(options *runner.Options, cell string) (dir string, err error) {
	if err := a.loadPlans(options, []string{cell}); err != nil {
		return "", err
	}
	if dir, err = filepath.Abs(a.dir); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

func visitFlags(command *cobra.Command, options *runner.Options) {
	eventFlag(command, options)
	machineFlags(command, options, "build here a cell that needs a container or another machine")
	command.Flags().BoolVarP(&options.Verbose, "verbose", "v", false, "show the build's output as it comes")
}
