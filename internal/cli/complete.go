package cli

import (
	"io"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"example.com/specc/internal/base/request"
	"example.com/specc/runner"
)

// quietPlans is loadPlans for the shell's completion, where nothing may be printed.
func (a *app) quietPlans(patterns []string) (options runner.Options, ok bool) {
	quiet := app{stdout: io.Discard, stderr: io.Discard, dir: a.dir}
	options.Format = "text"
	ok = quiet.loadPlans(&options, patterns) == nil
	return options, ok
}

func (a *app) completeCells(*cobra.Command, []string, string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
	options, ok := a.quietPlans(nil)
	if !ok {
		return nil, cobra.ShellCompDirectiveError
	}
	for _, p := range options.Plans {
		for _, job := range p.Jobs {
			for _, cell := range job.Cells {
				ids = append(ids, cell.ID)
			}
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}

// completeCell offers cells for the first word alone.
func (a *app) completeCell(command *cobra.Command, args []string, word string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return a.completeCells(command, args, word)
}

func (a *app) completeCellAndTest(command *cobra.Command, args []string, word string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) != 1 {
		return a.completeCell(command, args, word)
	}
	return a.knownTests(command, args)
}

// completeTests offers each known test as a pattern.
func (a *app) completeTests(command *cobra.Command, patterns []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	names, directive := a.knownTests(command, patterns)
	for i, name := range names {
		// A dot matches itself, and is easier to type.
		names[i] = strings.NewReplacer(`\.`, ".", "\t", ".", "\n", ".").Replace(regexp.QuoteMeta(name))
	}
	return names, directive
}

// knownTests are those that the named cells had when they last ran.
func (a *app) knownTests(command *cobra.Command, patterns []string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var known request.KnownTests
	if options, ok := a.quietPlans(patterns); !ok || ended(runner.Do(command.Context(), options, &known)) != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return known.Names, cobra.ShellCompDirectiveNoFileComp
}
