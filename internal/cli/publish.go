package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"example.com/specc/internal/bundle"
	"example.com/specc/internal/model/lock"
	"example.com/specc/internal/repo/generate"
	"example.com/specc/internal/repo/pin"
	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/internal/repo/publish"
	"example.com/specc/runner/stamp"
)

type publishOptions struct {
	url, source string
	verify      bool
}

func (a *app) publishCommand() *cobra.Command {
	var options publishOptions
	command := &cobra.Command{
		Use:   "publish OWNER/NAME",
		Short: "Push the runner to a repository as an action, so that workflows build nothing",
		Long: `Build the runner for six platforms, and push it with git to the repository
OWNER/NAME as the tag runner-vVERSION. A tag that is there is never moved.

In a repository with specs, then set "runner" in the configuration, pin the
commit and generate. Publish into a repository of its own, which may be empty.`,
		Example: `  specc publish octo/specc-runner
  specc publish octo/specc-runner --url git@github.com:octo/specc-runner.git
  specc publish octo/specc-runner --source ~/specc   # specc too, for the pull request check
  specc publish octo/specc-runner --verify           # build again, and compare`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			// An unset variable in a script must not send a push to the default address.
			for _, name := range []string{"url", "source"} {
				if flag := command.Flag(name); flag.Changed && flag.Value.String() == "" {
					return errors.New("--" + name + " is empty")
				}
			}
			return a.publish(command.Context(), args[0], options)
		},
	}
	command.Flags().StringVar(&options.url, "url", "", "push to `GIT_URL`, and not to OWNER/NAME at GITHUB_SERVER_URL or github.com")
	command.Flags().StringVar(&options.source, "source", "", "publish specc too, from the checkout of this release in `DIR`")
	command.Flags().BoolVar(&options.verify, "verify", false, "compare with what is published, and change nothing")
	return command
}

func (a *app) publish(ctx context.Context, repository string, options publishOptions) error {
	root, err := a.root()
	if err := cmp.Or(publish.CheckRepository(repository), err, bundle.FindGo()); err != nil {
		return err
	}
	hasSpecs := false
	if !options.verify {
		if hasSpecs, err = a.rehearsePublishing(root, repository); err != nil {
			return err
		}
	}
	programs, err := a.programs(ctx, repository, options.source)
	if err != nil {
		return err
	}
	remote := publish.Remote{URL: cmp.Or(options.url, publish.DefaultURL(os.Getenv("GITHUB_SERVER_URL"), repository)), Dir: a.dir}
	if options.verify {
		return a.verifyPublished(ctx, remote, programs)
	}
	result, err := publish.Push(ctx, remote, programs, a.stderr)
	if err != nil {
		return err
	}
	for _, c := range result.Built {
		if c.Same() {
			fmt.Fprintf(a.stdout, "%s (%s) is at %s already\n", c.Tag, c.Commit, remote)
		} else {
			fmt.Fprintf(a.stdout, "pushed %s (%s) to %s\n", c.Tag, c.Commit, remote)
		}
	}
	if !hasSpecs {
		fmt.Fprintf(a.stdout, "\nTo use it, put this in %s and run `specc pin`:\n\n  runner: {from: %s}\n", stamp.ConfigPath, repository)
		return nil
	}
	return a.usePublished(ctx, root, repository, result)
}

// rehearsePublishing refuses specs and a configuration that could not use the runner.
func (a *app) rehearsePublishing(root, repository string) (hasSpecs bool, err error) {
	inputs, err := pipeline.Read(root)
	if err != nil || !slices.ContainsFunc(inputs.Paths(), stamp.IsSpec) {
		return false, err
	}
	edited, err := publish.Rehearse(inputs, repository)
	if err != nil {
		return true, err
	}
	if faults := pipeline.Render(edited).Diagnostics; faults.HasErrors() {
		return true, a.refuseInvalid(faults, edited)
	}
	return true, nil
}

func (a *app) programs(ctx context.Context, repository, source string) ([]publish.Program, error) {
	if source == "" {
		return []publish.Program{publish.Runner()}, nil
	}
	if !filepath.IsAbs(source) {
		source = filepath.Join(a.dir, source)
	}
	tool, err := publish.Tool(ctx, source, repository)
	return []publish.Program{publish.Runner(), tool}, err
}

// usePublished reads the inputs again, since someone may have changed them during the build.
func (a *app) usePublished(ctx context.Context, root, repository string, published *publish.Result) error {
	inputs, err := pipeline.Read(root)
	if err != nil {
		return err
	}
	edits, err := publish.Edits(inputs, repository, published.Runner, published.Tool)
	if err != nil {
		return err
	}
	if err := a.generate(ctx, root, generate.Options{NoBuild: true, Edits: edits}); err != nil {
		fmt.Fprintln(a.stderr, "specc: the runner is published, but not in use here; mend this, and run `specc publish` again")
		return err
	}
	a.printEdits(inputs, edits)
	return nil
}

// printEdits names the inputs that a command has written, and the pins that it has changed.
func (a *app) printEdits(inputs, edits stamp.Files) {
	for _, file := range edits.Paths() {
		if file != stamp.LockPath { // generating has named it
			fmt.Fprintln(a.stdout, "wrote", file)
		}
	}
	if edits[stamp.LockPath] != nil {
		before, _, _ := lock.Read(inputs)
		after, _, _ := lock.Read(edits)
		for _, change := range pin.Describe(before, after) {
			fmt.Fprintln(a.stdout, change)
		}
	}
}

func (a *app) verifyPublished(ctx context.Context, remote publish.Remote, programs []publish.Program) error {
	result, err := publish.Verify(ctx, remote, programs, a.stderr)
	if err != nil {
		return err
	}
	for _, c := range result.Built {
		switch {
		case c.Same():
			fmt.Fprintf(a.stdout, "%s (%s) is what %s builds from this source\n", c.Tag, c.Commit, c.Go)
			continue
		case c.Published == "":
			fmt.Fprintf(a.stdout, "%s has no tag %s\n", remote, c.Tag)
		default:
			fmt.Fprintf(a.stdout, "%s is %s at %s, and %s when built here\n", c.Tag, c.Published, remote, c.Commit)
			for _, file := range c.Files {
				fmt.Fprintf(a.stdout, "  differs: %q\n", file)
			}
			fmt.Fprintln(a.stdout, " ", c.Cause())
		}
		err = exitStatus(exitFound)
	}
	if len(programs) == 1 && result.Tool.Commit != "" {
		fmt.Fprintf(a.stderr, "specc: %s was not compared; that needs --source\n", result.Tool.Ref)
	}
	return err
}
