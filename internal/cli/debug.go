package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"example.com/specc/internal/base/request"
	"example.com/specc/runner"
)

func (a *app) debugCommand() *cobra.Command {
	options := runner.Options{Format: "text"}
	command := &cobra.Command{
		Use:   "debug CELL {TEST | -- COMMAND...}",
		Short: "Run a test under gdb or lldb, and stop at the report or the crash",
		Long: `Build a cell, and run one test's program under gdb or lldb, with the arguments,
the folder and the variables that the test has. It stops at a sanitizer's report,
a crash or a panic, in the first frame of your code.

TEST is a name that specc shows, or a part or pattern that only one name has. If
the test is a script, or you give a command, specc debugs the program that goes
wrong in it.`,
		Example: `  specc debug ci/test/gcc/asan parser
  specc debug ci/test/gcc/asan -- make check`,
		ValidArgsFunction: a.completeCellAndTest,
		RunE: func(command *cobra.Command, args []string) error {
			own, words := splitAtDash(command, args)
			test := ""
			switch {
			case len(own) == 2 && len(words) == 0 && own[1] != "":
				test = own[1]
			case len(own) > 2:
				return errors.New("debug takes one cell and one test; put quotes around a name with blanks, and -- before a command")
			case len(own) != 1 || len(words) == 0:
				return errors.New("name a cell and a test, as in `specc debug CELL TEST`, or a cell and a command, as in `specc debug CELL -- COMMAND`")
			}
			dir, err := a.visit(&options, own[0])
			if err != nil {
				return err
			}
			return ended(runner.Do(command.Context(), options, request.Debug{Shell: request.Shell{Dir: dir, Command: words}, Test: test}))
		},
	}
	visitFlags(command, &options)
	return command
}
