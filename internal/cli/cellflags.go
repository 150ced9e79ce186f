package cli

import (
	"github.com/spf13/cobra"

	"example.com/specc/runner"
)

func eventFlag(command *cobra.Command, options *runner.Options) {
	command.Flags().StringVar(&options.Event, "event", "", "play `EVENT` (default: workflow_dispatch where the spec has it, else its first trigger)")
}

func formatFlag(command *cobra.Command, options *runner.Options) {
	command.Flags().StringVar(&options.Format, "format", "text", "print `text` or json")
}

// testFlags are for the commands that run the tests of many cells.
func testFlags(command *cobra.Command, options *runner.Options) {
	flags := command.Flags()
	flags.StringVar(&options.Test, "test", "", "run only the tests whose names match `REGEX`")
	flags.IntVarP(&options.Jobs, "jobs", "j", 1, "run `N` cells side by side; they share the cores, the ports and the work tree")
	flags.BoolVarP(&options.Verbose, "verbose", "v", false, "show the cells' output as it comes")
}

// machineFlags are for the commands that build the repository's own cells. Host is the help for --host.
func machineFlags(command *cobra.Command, options *runner.Options, host string) {
	flags := command.Flags()
	flags.StringArrayVar(&options.Inputs, "input", nil, "set an input of the workflow, as `NAME=VALUE`")
	flags.BoolVar(&options.Host, "host", false, host)
	flags.BoolVar(&options.Setup, "setup", false, "run setup steps, install packages, mount filesystems and change kernel settings")
}
