package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"example.com/specc/internal/base/request"
	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/internal/repo/scaffold"
	"example.com/specc/runner"
	"example.com/specc/runner/stamp"
)

func (a *app) tryCommand() *cobra.Command {
	var options runner.Options
	command := &cobra.Command{
		Use:   "try [PATTERN...]",
		Short: "Test the project under sanitizers, with no spec and no file written",
		Long: `Find the project, and run the spec that init would write for it. The cells run
in a temporary copy of your files, which is removed afterwards, so nothing is
written into the project. It need not be a git repository.

` + patternHelp,
		Example: `  specc try                        # every cell
  specc try '*clang/asan*'         # some of them
  specc try --test '^parse' -v     # some tests, with all their output`,
		RunE: func(command *cobra.Command, patterns []string) error {
			ending, err := a.loadTrial(command.Context(), &options, patterns)
			if err != nil {
				return err
			}
			status, err := runner.Do(command.Context(), options, request.Try{})
			if err != nil {
				return err
			}
			if options.Format == "json" {
				fmt.Fprint(a.stderr, ending)
			} else {
				fmt.Fprint(a.stdout, ending)
			}
			return ended(status, nil)
		},
	}
	formatFlag(command, &options)
	testFlags(command, &options)
	return command
}

// loadTrial compiles the spec that init would write, and returns the words on how to keep it.
func (a *app) loadTrial(ctx context.Context, options *runner.Options, patterns []string) (ending string, err error) {
	root, err := a.root()
	if err != nil {
		return "", err
	}
	name, spec, err := a.firstSpec(ctx, root, nil, "")
	if err != nil {
		return "", err
	}
	workflows, faults := pipeline.Compile(stamp.Files{scaffold.Path(name): spec})
	if faults.HasErrors() {
		return "", fmt.Errorf("the spec for this project has an error: %s", faults[0].Message)
	}
	options.Root, options.Patterns, options.Stdout, options.Stderr = root, patterns, a.stdout, a.stderr
	options.Plans = append(options.Plans, workflows[0].Plan)
	// What cannot be read is for the commands that use it to report.
	if inputs, _ := pipeline.Read(root); slices.ContainsFunc(inputs.Paths(), stamp.IsSpec) {
		return "\nNothing was written. This was not the repository's own spec: `specc run` runs that.\n", nil
	}
	return `
Nothing was written. To keep this check:
  specc init    writes these cells as ` + scaffold.Path(name) + `, with their workflow
  specc run     runs them in place, and keeps the builds for ` + "`specc debug`" + `
`, nil
}
