package cli

import (
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"example.com/specc/internal/base/request"
	"example.com/specc/runner"
)

func (a *app) historyCommand() *cobra.Command {
	var options runner.Options
	var page string
	var last int
	command := &cobra.Command{
		Use:   "history",
		Short: "Show the trends of past pushes, and the commits where they stepped",
		Long: `Fetch refs/specc/history from origin, and show its benchmarks, coverage, findings
and flakiest tests. A spec with "report: {history: true}" adds each push of the
default branch to it.`,
		Example: `  specc history
  specc history --last 100
  specc history --html history.html`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			if last < 0 {
				return errors.New("--last must be 1 or more")
			}
			if options.Root, err = a.root(); err != nil {
				return err
			}
			if page != "" && !filepath.IsAbs(page) {
				page = filepath.Join(a.dir, page)
			}
			options.Stdout, options.Stderr = a.stdout, a.stderr
			return ended(runner.Do(command.Context(), options, request.History{Page: page, Last: last}))
		},
	}
	flags := command.Flags()
	flags.StringVar(&page, "html", "", "write a page with charts to `FILE`, in place of the text")
	formatFlag(command, &options)
	flags.IntVar(&last, "last", 0, "show only the last `N` pushes")
	return command
}
