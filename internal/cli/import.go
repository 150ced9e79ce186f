package cli

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/spf13/cobra"

	"example.com/specc/internal/check/lint"
	"example.com/specc/internal/repo/generate"
	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/runner/stamp"
	"example.com/specc/spec"
)

func (a *app) importCommand() *cobra.Command {
	var options generate.Options
	command := &cobra.Command{
		Use:   "import FILE...",
		Short: "Make existing workflows specs",
		Long: `Copy each workflow to .github/specs byte for byte, comments included, and generate
it in place. Its file name, its checks' names and its meaning stay as they were.
Then list the jobs that would gain from being managed.

A folder stands for the workflows in it. Nothing is written if one cannot be imported.`,
		Example: `  specc import .github/workflows/ci.yml
  specc import .github/workflows`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, names []string) error {
			return a.importWorkflows(command.Context(), names, options)
		},
	}
	command.Flags().BoolVar(&options.NoBuild, "no-build", false, "build no binary")
	return command
}

func (a *app) importWorkflows(ctx context.Context, names []string, options generate.Options) error {
	root, err := a.root()
	if err != nil {
		return err
	}
	workflows, err := a.readNamed(root, names)
	if err != nil {
		return err
	}
	inputs, err := pipeline.Read(root)
	if err != nil {
		return err
	}
	texts, unlabelled := labelled(root, workflows)
	if options.Edits, err = a.specsOf(workflows, texts, inputs); err != nil || len(options.Edits) == 0 {
		return err
	}
	// A fault is shown in the file that the user has, not in a spec that was never written.
	if faults := pipeline.Render(workflows).Diagnostics; faults.HasErrors() {
		return a.refuseInvalid(faults, workflows)
	}
	options.Replace = workflows.Paths()
	folders := foldersToCommit(root)
	if err := a.generate(ctx, root, options); err != nil {
		return err
	}
	for _, file := range options.Edits.Paths() {
		fmt.Fprintln(a.stdout, "wrote", file)
	}
	a.printLabels(workflows, texts, unlabelled)
	a.printCandidates(root, options.Edits)
	last := len(folders) - 1
	fmt.Fprintf(a.stdout, "\nFrom now on edit the files in %s, and run `specc generate`. Commit %s and %s.\n",
		stamp.SpecDir, strings.Join(folders[:last], ", "), folders[last])
	return nil
}

func specOf(workflow string) string { return stamp.SpecDir + "/" + path.Base(workflow) }

// specsOf gives each workflow's text its spec's path. It takes those that are already generated out of workflows.
func (a *app) specsOf(workflows, texts, inputs stamp.Files) (stamp.Files, error) {
	specs := stamp.Files{}
	for _, file := range workflows.Paths() {
		target := specOf(file)
		_, _, generated := stamp.Cut(file, workflows[file])
		existing, exists := inputs[target]
		switch {
		case generated || stamp.IsInput(file):
			fmt.Fprintf(a.stderr, "specc: passed over %s, which is already specc's\n", file)
			delete(workflows, file)
		case !stamp.IsSpec(target):
			return nil, fmt.Errorf("cannot import %s: a workflow's name ends in .yml or .yaml, and starts with no dot", file)
		case specs[target] != nil || exists && !bytes.Equal(existing, workflows[file]) && !bytes.Equal(existing, texts[file]):
			fmt.Fprintf(a.stderr, "specc: cannot import %s: another spec is named %s; rename one of them\nspecc: no file was changed\n", file, target)
			return nil, exitStatus(exitFound)
		default:
			specs[target] = texts[file]
		}
	}
	return specs, nil
}

// mostCandidates is as many as someone will look at.
const mostCandidates = 5

func (a *app) printCandidates(root string, specs stamp.Files) {
	set, _ := spec.Load(specs)
	candidates := lint.Candidates(set.Specs, lint.NewRepository(root, "."))
	if len(candidates) > 0 {
		fmt.Fprintln(a.stdout, "\nThese jobs would gain most from being managed, the best first. Each can move by itself:")
	}
	for _, c := range candidates[:min(len(candidates), mostCandidates)] {
		fmt.Fprintf(a.stdout, "  %s:%d: %s\n      `project: %s` brings %s\n", c.Pos.File, c.Pos.Line, c.Job, c.System, strings.Join(c.Gains, ", "))
	}
	if more := len(candidates) - mostCandidates; more > 0 {
		fmt.Fprintf(a.stdout, "  and %s\n", count(more, "more job"))
	}
}
