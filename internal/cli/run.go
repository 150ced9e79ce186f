package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"example.com/specc/compiler"
	"example.com/specc/emit"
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
			status, err := runner.Run(command.Context(), options)
			if err == nil && status != 0 {
				return exitStatus(status)
			}
			return err
		},
	}
	selectionFlags(command, &options, "show the cells' output as it comes")
	flags := command.Flags()
	flags.StringVar(&options.Test, "test", "", "run only the tests whose names match `REGEX`")
	flags.BoolVar(&options.Failed, "failed", false, "run only the cells and tests that failed last time")
	_ = command.RegisterFlagCompletionFunc("test", a.completeTests) // the flag is there
	flags.StringArrayVar(&options.Inputs, "input", nil, "set an input of the workflow, as `NAME=VALUE`")
	flags.IntVarP(&options.Jobs, "jobs", "j", 1, "run `N` cells side by side; they share the cores, the ports and the work tree")
	flags.BoolVar(&options.Host, "host", false, "run here also the cells that need another machine")
	flags.BoolVar(&options.Setup, "setup", false, "run setup steps, install packages, mount filesystems and change kernel settings")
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
	selectionFlags(command, &options, "show each cell's variables and commands")
	return command
}

func selectionFlags(command *cobra.Command, options *runner.Options, verbose string) {
	flags := command.Flags()
	flags.StringVar(&options.Event, "event", "", "play `EVENT` (default: workflow_dispatch where the spec has it, else its first trigger)")
	flags.StringVar(&options.Format, "format", "text", "print `text` or json")
	flags.BoolVarP(&options.Verbose, "verbose", "v", false, verbose)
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
	if faults = withoutOthersWarnings(faults, workflows, patterns); len(faults) > 0 {
		if err := diag.Write(a.stderr, "text", faults, inputs, colorful(a.stderr)); err != nil {
			return err
		}
	}
	if faults.HasErrors() {
		return exitStatus(exitFound)
	}
	options.Root, options.Patterns, options.Stdout, options.Stderr = root, patterns, a.stdout, a.stderr
	for _, workflow := range workflows {
		if workflow.Plan != nil {
			options.Plans = append(options.Plans, workflow.Plan)
		}
	}
	return nil
}

// withoutOthersWarnings keeps the warnings of the specs that have cells, and that a pattern may mean.
func withoutOthersWarnings(faults diag.List, workflows []*compiler.Workflow, patterns []string) diag.List {
	other := map[string]bool{}
	for _, w := range workflows {
		means := func(pattern string) bool {
			first, _, deeper := strings.Cut(pattern, "/")
			if star := strings.Index(first, "*"); star >= 0 && !deeper {
				first = first[:star+1] // it may reach into the other segments, as in *asan*
			}
			matches, _ := path.Match(first, w.Spec.Name) // a malformed pattern matches nothing
			return matches || first == w.Spec.Name
		}
		other[w.Spec.Path] = w.Plan == nil || len(patterns) > 0 && !slices.ContainsFunc(patterns, means)
	}
	return slices.DeleteFunc(faults, func(d *diag.Diagnostic) bool { return d.Severity == diag.Warning && other[d.Pos.File] })
}

func (a *app) completeCells(*cobra.Command, []string, string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
	var options runner.Options
	quiet := app{stdout: io.Discard, stderr: io.Discard, dir: a.dir}
	if quiet.loadPlans(&options, nil) != nil {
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

// completeTests offers the tests that the named cells had when they last ran, each as a pattern.
func (a *app) completeTests(_ *cobra.Command, patterns []string, _ string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	var options runner.Options
	quiet := app{stdout: io.Discard, stderr: io.Discard, dir: a.dir}
	if quiet.loadPlans(&options, patterns) != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	for _, name := range runner.KnownTests(options) {
		// A dot matches itself, and is easier to type.
		names = append(names, strings.NewReplacer(`\.`, ".", "\t", ".", "\n", ".").Replace(regexp.QuoteMeta(name)))
	}
	return names, cobra.ShellCompDirectiveNoFileComp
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
