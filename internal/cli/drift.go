package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/google/go-github/v62/github"
	"github.com/spf13/cobra"

	"example.com/specc/internal/github/githubapi"
	"example.com/specc/internal/repo/drift"
	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/internal/repo/remote"
	"example.com/specc/internal/syntax/diag"
)

type driftOptions struct {
	repo, org, format string
	diff              bool
}

func (a *app) driftCommand() *cobra.Command {
	var options driftOptions
	command := &cobra.Command{
		Use:   "drift",
		Short: "Show what differs between the specs and the generated files",
		Long: `Generate in memory, compare, and explain each difference with the command that
mends it. Nothing is written. A change of action refs alone is a warning.

--repo and --org look at default branches through GitHub's API, at GITHUB_API_URL
and with GITHUB_TOKEN. They also find disabled workflows, and required checks that
can stay pending.

The exit status is 1 with drift, and 2 when something could not be checked.`,
		Example: `  specc drift --diff
  specc drift --repo octo-org/engine
  specc drift --org octo-org --format json`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if !slices.Contains(diag.Formats, options.format) {
				return fmt.Errorf("unknown format %q: use %s", options.format, strings.Join(diag.Formats, ", "))
			}
			// An empty name, as from an unset variable, must not check the working folder instead.
			if command.Flags().Changed("repo") || command.Flags().Changed("org") {
				return a.remoteDrift(command.Context(), options)
			}
			return a.localDrift(options)
		},
	}
	command.Flags().StringVar(&options.repo, "repo", "", "check the repository `OWNER/NAME` on GitHub")
	command.Flags().StringVar(&options.org, "org", "", "check every repository of the organisation `NAME`")
	command.Flags().StringVar(&options.format, "format", "text", "print as "+strings.Join(diag.Formats, ", "))
	command.Flags().BoolVar(&options.diff, "diff", false, "show the text that generating would change")
	command.MarkFlagsMutuallyExclusive("repo", "org")
	return command
}

func (a *app) localDrift(options driftOptions) error {
	favourSpeed()
	root, err := a.root()
	if err != nil {
		return err
	}
	inputs, have, err := pipeline.ReadAll(root, nil)
	if err != nil {
		return err
	}
	rendering := pipeline.Render(inputs)
	list := drift.Invalid(rendering.Diagnostics, have)
	if list == nil {
		list = drift.List(drift.Compare(have, rendering.Files()), options.diff)
	}
	return a.reportDrift(drift.Report{Drift: list, Warnings: rendering.Misplaced(root)}, options.format)
}

func (a *app) remoteDrift(ctx context.Context, options driftOptions) error {
	client, err := a.github()
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	scanner := &remote.Scanner{Client: client, Renderer: remote.NewRenderer(self, renderName), Diffs: options.diff, Progress: a.stderr}
	var report drift.Report
	if options.org != "" {
		report, err = scanner.Organisation(ctx, options.org)
	} else {
		report, err = scanner.Repository(ctx, options.repo)
	}
	if err != nil {
		return err
	}
	return a.reportDrift(report, options.format)
}

func (a *app) reportDrift(report drift.Report, format string) error {
	switch err := report.Write(a.stdout, format); {
	case err != nil:
		return err
	case drift.Fails(report.Drift):
		return exitStatus(exitFound)
	case report.Unchecked != nil:
		return exitStatus(exitUnable)
	case len(report.Drift) == 0 && (format == "text" || format == "github"):
		fmt.Fprintln(a.stdout, "no drift")
	}
	return nil
}

func (a *app) github() (*github.Client, error) {
	return githubapi.New(githubapi.Config{URL: os.Getenv("GITHUB_API_URL"), Token: os.Getenv("GITHUB_TOKEN"), Log: a.stderr})
}

const renderName = "render-remote"

// renderCommand is the process in which another repository's specs are compiled.
func (a *app) renderCommand() *cobra.Command {
	return &cobra.Command{
		Use:    renderName,
		Hidden: true,
		RunE:   func(command *cobra.Command, _ []string) error { return remote.Serve(command.InOrStdin(), a.stdout) },
	}
}
