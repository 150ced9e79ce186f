package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/specc/internal/base/archive"
	"example.com/specc/internal/base/driftkind"
	"example.com/specc/internal/model/untracked"
	"example.com/specc/internal/repo/drift"
	"example.com/specc/internal/repo/generate"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/runner/stamp"
)

func (a *app) generateCommand() *cobra.Command {
	var options generate.Options
	command := &cobra.Command{
		Use:   "generate",
		Short: "Write the workflows, the runner's source and its binaries",
		Long: `Write a workflow for each spec, the pull request check, the lock, the runner's
source and a binary for each spec that needs one. Remove what a deleted spec left.

Nothing is written when a spec is wrong, or when a file that was written or
changed by hand would be lost.`,
		Example: `  specc generate              # then commit .github and .specc
  specc generate --no-build   # the text files alone; needs no Go
  specc generate --force      # discard changes made in generated files`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			root, err := a.root()
			if err != nil {
				return err
			}
			return a.generate(command.Context(), root, options)
		},
	}
	command.Flags().BoolVar(&options.NoBuild, "no-build", false, "build no binary")
	command.Flags().BoolVar(&options.Force, "force", false, "overwrite files that were written or changed by hand")
	return command
}

// generate writes a repository's generated files, and says what it did or why it did nothing.
func (a *app) generate(ctx context.Context, root string, options generate.Options) error {
	return a.generateAfter(ctx, root, options, func() {})
}

// generateAfter is generate for a command that first says what its edits were, once they are written.
func (a *app) generateAfter(ctx context.Context, root string, options generate.Options, printEdits func()) error {
	favourSpeed()
	result, err := generate.Run(ctx, root, options, a.stderr)
	if result == nil {
		return err
	}
	if err := a.refuseInvalid(result.Rendering.Diagnostics, result.Rendering.Inputs); err != nil {
		return err
	}
	if result.Blocked != nil {
		if err := (drift.Report{Drift: guarded(result.Blocked)}).Write(a.stderr, "text"); err != nil {
			return err
		}
		fmt.Fprintln(a.stderr, "specc: no file was changed, because what is shown above would be lost")
		return exitStatus(exitFound)
	}
	printEdits()
	a.printDone(result, options.Force)
	return err
}

// refuseInvalid prints diagnostics, and ends a command that writes files if one is an error.
func (a *app) refuseInvalid(faults diag.List, sources stamp.Files) error {
	if err := diag.Write(a.stderr, "text", faults, sources, colorful(a.stderr)); err != nil || !faults.HasErrors() {
		return err
	}
	fmt.Fprintln(a.stderr, "specc: no file was changed")
	return exitStatus(exitFound)
}

func guarded(changes []drift.Change) []drift.Drift {
	return slices.DeleteFunc(drift.List(changes, false), func(d drift.Drift) bool { return !d.Guarded })
}

func (a *app) printDone(result *generate.Result, forced bool) {
	var others, unpacked int
	for _, change := range result.Done {
		verb := "wrote"
		if change.Want == nil {
			verb = "removed"
		}
		switch first := change.Drift[0]; {
		case change.Guarded() && forced:
			fmt.Fprintf(a.stdout, "%s %s, by force\n", verb, change.File)
		case first.Kind == driftkind.Edited && !change.Guarded():
			fmt.Fprintf(a.stdout, "repaired %s: %s\n", change.File, strings.Join(first.Details, "; "))
		case stamp.IsWorkflow(change.File) || change.File == stamp.LockPath || change.File == archive.Path:
			fmt.Fprintln(a.stdout, verb, change.File)
		case change.Want == nil && strings.HasPrefix(change.File, stamp.RunnerDir+"/"):
			unpacked++
		default:
			others++
		}
	}
	if unpacked > 0 {
		fmt.Fprintf(a.stdout, "removed %s from %s\n", count(unpacked, "file"), stamp.RunnerDir)
	}
	if others > 0 {
		fmt.Fprintf(a.stdout, "updated %s in %s\n", count(others, "file"), stamp.Dir)
	}
	a.printLicences(result.Licences)
	for _, binary := range result.Built {
		fmt.Fprintln(a.stdout, "built", binary)
	}
	if len(result.Done)+len(result.Built)+len(result.Licences.Files) == 0 {
		fmt.Fprintln(a.stdout, "the generated files are up to date")
	}
	for _, kept := range guarded(result.Kept) {
		fmt.Fprintf(a.stderr, "specc: kept %s: %s; %s\n", kept.File, kept.Details[0], kept.Advice)
	}
	if result.SchemasWereTracked {
		fmt.Fprintln(a.stderr, "specc: git now ignores the editors' schemas; to stop tracking them: git rm --cached", untracked.Schema, untracked.ConfigSchema)
	}
	if result.NotBuilt != nil {
		fmt.Fprintln(a.stderr, "specc: built no binary:", result.NotBuilt)
	}
}
