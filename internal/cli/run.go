package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"example.com/specc/compiler"
	"example.com/specc/emit"
	"example.com/specc/internal/base/request"
	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/runner"
	"example.com/specc/runner/plan"
	"example.com/specc/runner/stamp"
)

const patternHelp = `A pattern is a cell's id, a prefix of whole segments, or a glob.`

func (a *app) runCommand() *cobra.Command {
	var options runner.Options
	command := &cobra.Command{
		Use:   "run [PATTERN...]",
		Short: "Run cells on this machine",
		Long: `Run the managed cells here, through the same code that runs them in CI. The
specs are read as they stand, with no generate first. Builds and results go to
.specc/out. Without --setup, nothing on the machine is changed.

` + patternHelp,
		Example: `  specc run                          # every cell
  specc run ci/test/gcc/asan+ubsan   # one cell
  specc run ci/test/gcc --test '^parse$'
  specc run --failed                 # what failed last time
  specc run 'ci/*/clang' --jobs 4
  specc run bench --input baseline=v1.2.0`,
		ValidArgsFunction: a.completeCells,
		RunE: func(command *cobra.Command, patterns []string) error {
			if err := a.loadPlans(&options, patterns); err != nil {
				return err
			}
			options.LinuxRunner = linuxRunners(options.Root)
			return ended(runner.Run(command.Context(), options))
		},
	}
	eventFlag(command, &options)
	formatFlag(command, &options)
	testFlags(command, &options)
	machineFlags(command, &options, "run here also the cells that need another machine")
	command.Flags().BoolVar(&options.Failed, "failed", false, "run only the cells and tests that failed last time")
	_ = command.RegisterFlagCompletionFunc("test", a.completeTests) // the flag is there
	return command
}

func (a *app) planCommand() *cobra.Command {
	var options runner.Options
	command := &cobra.Command{
		Use:   "plan [PATTERN...]",
		Short: "List the cells, and the combinations that were dropped",
		Long:  "List the cells of the managed jobs, and the combinations that cannot work, with the reason.\n\n" + patternHelp,
		Example: `  specc plan
  specc plan --event pull_request
  specc plan -v ci/test/gcc/tsan     # its variables and commands`,
		ValidArgsFunction: a.completeCells,
		RunE: func(command *cobra.Command, patterns []string) error {
			if err := a.loadPlans(&options, patterns); err != nil {
				return err
			}
			return runner.Plan(command.Context(), options)
		},
	}
	eventFlag(command, &options)
	formatFlag(command, &options)
	command.Flags().BoolVarP(&options.Verbose, "verbose", "v", false, "show each cell's variables and commands")
	return command
}

// loadPlans compiles the specs as they stand.
func (a *app) loadPlans(options *runner.Options, patterns []string) error {
	root, err := a.root()
	if err != nil {
		return err
	}
	inputs, err := pipeline.Read(root)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(inputs.Paths(), stamp.IsSpec) {
		return errors.New("there is no spec in " + stamp.SpecDir + "; `specc init` writes one")
	}
	workflows, faults := pipeline.Compile(inputs)
	options.Root, options.Patterns, options.Stdout, options.Stderr = root, patterns, a.stdout, a.stderr
	for _, workflow := range workflows {
		if workflow.Plan != nil {
			options.Plans = append(options.Plans, workflow.Plan)
		}
	}
	if len(faults) == 0 {
		return nil
	}
	if faults, err = withoutOthersWarnings(faults, workflows, *options); err != nil {
		return err
	}
	if len(faults) > 0 {
		if err := diag.Write(a.stderr, "text", faults, inputs, colorful(a.stderr)); err != nil {
			return err
		}
	}
	if faults.HasErrors() {
		return exitStatus(exitFound)
	}
	return nil
}

// withoutOthersWarnings drops the warnings of the specs of which no cell is asked for. One with an error may have lost its cells.
func withoutOthersWarnings(faults diag.List, workflows []*compiler.Workflow, options runner.Options) (diag.List, error) {
	var matched request.MatchedSpecs
	_, err := runner.Do(context.Background(), runner.Options{Plans: options.Plans, Patterns: options.Patterns, Format: "text"}, &matched)
	other := map[string]bool{}
	for _, w := range workflows {
		other[w.Spec.Path] = w.Plan == nil || !slices.Contains(matched.Names, w.Plan.Spec)
	}
	for _, d := range faults {
		other[d.Pos.File] = other[d.Pos.File] && d.Severity == diag.Warning
	}
	return slices.DeleteFunc(faults, func(d *diag.Diagnostic) bool { return other[d.Pos.File] }), err
}

// linuxRunners builds, once for each plan, the binary that runs a cell inside its container.
func linuxRunners(root string) func(context.Context, *plan.Plan, string) (string, error) {
	var mutex sync.Mutex
	built := map[string]bool{}
	return func(ctx context.Context, p *plan.Plan, goarch string) (string, error) {
		mutex.Lock()
		defer mutex.Unlock()
		path := filepath.Join(root, stamp.Dir, "out", p.Spec+"-linux-"+goarch)
		if built[path] {
			return path, nil
		}
		planJSON, err := json.Marshal(p)
		if err != nil {
			return "", err
		}
		if err := emit.BuildRunner(ctx, planJSON, "linux", goarch, path); err != nil {
			return "", fmt.Errorf("building the runner for the container: %w", err)
		}
		built[path] = true
		return path, nil
	}
}
