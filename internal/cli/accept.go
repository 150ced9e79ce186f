package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"example.com/specc/internal/base/configfile"
	"example.com/specc/internal/base/request"
	"example.com/specc/internal/repo/accept"
	"example.com/specc/internal/repo/generate"
	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/runner"
	"example.com/specc/runner/plan"
	"example.com/specc/runner/stamp"
)

type acceptOptions struct{ prune, noBuild bool }

func (a *app) acceptCommand() *cobra.Command {
	var options acceptOptions
	command := &cobra.Command{
		Use:   "accept [PATTERN...]",
		Short: "Add the last run's findings to the known ones, which fail no cell",
		Long: `Write the findings of the cells' last local run to ` + configfile.Known + `,
by tool, kind, file and function, and generate. Your comments in it are kept.
The file is written whole and together with the workflows, or not at all.

` + patternHelp,
		Example: `  specc run; specc accept          # then commit .github and .specc
  specc accept ci/test/gcc/tsan    # one cell's findings
  specc run; specc accept --prune  # also drop what is fixed`,
		ValidArgsFunction: a.completeCells,
		RunE: func(command *cobra.Command, patterns []string) error {
			return a.accept(command.Context(), patterns, options)
		},
	}
	command.Flags().BoolVar(&options.prune, "prune", false, "drop the entries that no cell saw; every cell must have run all its tests")
	command.Flags().BoolVar(&options.noBuild, "no-build", false, "leave the binaries in .specc/bin as they are")
	return command
}

func (a *app) accept(ctx context.Context, patterns []string, options acceptOptions) error {
	run := runner.Options{Format: "text"}
	if err := a.loadPlans(&run, patterns); err != nil {
		return err
	}
	change := request.Acceptance[plan.Known]{Prune: options.prune}
	if _, err := runner.Do(ctx, run, &change); err != nil {
		return err
	}
	add, drop := change.Add, change.Drop
	if len(add)+len(drop) == 0 {
		fmt.Fprintln(a.stdout, "there is no new finding to accept")
		if options.prune {
			fmt.Fprintln(a.stdout, "the cells saw every known finding, so none is dropped")
		}
		return nil
	}
	inputs, err := pipeline.Read(run.Root)
	if err != nil {
		return err
	}
	edited, err := accept.Edit(inputs[configfile.Known], add, drop)
	if err != nil {
		return err
	}
	// A binary holds its plan. Whoever has none has no use for the wait.
	_, noBinaries := os.Stat(filepath.Join(run.Root, stamp.Dir, "bin"))
	settings := generate.Options{Edits: stamp.Files{configfile.Known: edited}, NoBuild: options.noBuild || noBinaries != nil}
	return a.generateAfter(ctx, run.Root, settings, func() {
		a.printEntries("accepted", add)
		a.printEntries("dropped", drop)
		fmt.Fprintln(a.stdout, "wrote", configfile.Known)
	})
}

func (a *app) printEntries(verb string, entries []plan.Known) {
	for _, known := range entries {
		fmt.Fprintln(a.stdout, verb, accept.Line(known))
	}
}
