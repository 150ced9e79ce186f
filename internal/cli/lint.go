package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/runner/stamp"
)

type lintOptions struct {
	format string
	strict bool
}

func (a *app) lintCommand() *cobra.Command {
	var options lintOptions
	command := &cobra.Command{
		Use:   "lint [FILE...]",
		Short: "Check specs, or existing workflows",
		Long: `Report every error at once, at its line and column, and warn of jobs that can
pass without checking anything. Nothing is written.

With no FILE it checks all specs, or the workflows in a repository that has no spec.
A comment "# specc: ignore CODE" turns one warning off on one line.

The exit status is 1 with an error, or with a warning under --strict.`,
		Example: `  specc lint
  specc lint .github/workflows/ci.yml
  specc lint --strict --format github   # annotations, in a workflow`,
		RunE: func(_ *cobra.Command, names []string) error { return a.lint(names, options) },
	}
	command.Flags().StringVar(&options.format, "format", "text", "print as "+strings.Join(diag.Formats, ", "))
	command.Flags().BoolVar(&options.strict, "strict", false, "fail on warnings too")
	return command
}

func (a *app) lint(names []string, options lintOptions) error {
	favourSpeed()
	root, err := a.root()
	if err != nil {
		return err
	}
	inputs, err := a.lintInputs(root, names)
	if err != nil {
		return err
	}
	faults := pipeline.Lint(root, inputs)
	if err := diag.Write(a.stdout, options.format, faults, inputs, colorful(a.stdout)); err != nil {
		return err
	}
	if options.format == "text" || options.format == "github" {
		delete(inputs, stamp.LockPath)
		fmt.Fprintf(a.stderr, "%s in %s\n", tally(faults), count(len(inputs), "file"))
	}
	if faults.HasErrors() || options.strict && len(faults) > 0 {
		return exitStatus(exitFound)
	}
	return nil
}

// lintInputs is the files to check, with the configuration and the policies that bear on them.
func (a *app) lintInputs(root string, names []string) (stamp.Files, error) {
	inputs, err := pipeline.Read(root)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		if slices.ContainsFunc(inputs.Paths(), stamp.IsSpec) {
			return inputs, nil
		}
		names = []string{filepath.Join(root, stamp.WorkflowDir)}
		if found, _ := fs.Glob(os.DirFS(names[0]), "*.y*ml"); found == nil {
			return nil, errors.New("there is no spec in " + stamp.SpecDir + " and no workflow; `specc init` writes a first spec")
		}
	}
	named, err := a.readNamed(root, names)
	if err != nil {
		return nil, err
	}
	// A change to the configuration or to a policy bears on every spec.
	if !slices.ContainsFunc(named.Paths(), func(file string) bool { return stamp.IsInput(file) && !stamp.IsSpec(file) }) {
		maps.DeleteFunc(inputs, func(file string, _ []byte) bool { return stamp.IsSpec(file) })
	}
	maps.Copy(inputs, named)
	return inputs, nil
}

// ballast is never touched, so it takes no memory, but the collector counts it.
var ballast atomic.Pointer[[16 << 20]byte]

// favourSpeed suits a command that compiles and exits, where collecting garbage in a
// small heap would take much of the time. A memory limit would make it thrash on a huge spec.
//
// The ballast itself would start a collection, so it comes only after a first, late one.
func favourSpeed() {
	const late = 1200 // percent, of a heap that counts as 4 MB at the start
	if usual := debug.SetGCPercent(late); usual != late {
		runtime.AddCleanup(new([64]byte), func(usual int) {
			ballast.Store(new([16 << 20]byte))
			debug.SetGCPercent(usual)
		}, usual)
	}
}

func tally(faults diag.List) string {
	warnings := 0
	for _, fault := range faults {
		if fault.Severity == diag.Warning {
			warnings++
		}
	}
	switch {
	case len(faults) == 0:
		return "no problems"
	case warnings == 0:
		return count(len(faults), "error")
	case warnings == len(faults):
		return count(warnings, "warning")
	}
	return count(len(faults)-warnings, "error") + " and " + count(warnings, "warning")
}
