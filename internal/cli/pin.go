package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/specc/internal/repo/generate"
	"example.com/specc/internal/repo/pin"
	"example.com/specc/internal/repo/pipeline"
)

type pinOptions struct{ update, adopt, force bool }

func (a *app) pinCommand() *cobra.Command {
	var options pinOptions
	command := &cobra.Command{
		Use:   "pin",
		Short: "Pin every action to a commit",
		Long: `Resolve each "uses" of the specs to a commit, store it in .specc/lock.yaml, and
generate. The specs keep their tags; the workflows get "@COMMIT # tag". The
runner that "runner.from" names is pinned to this release's tag.

All but --adopt ask GitHub, at GITHUB_API_URL and with GITHUB_TOKEN where those are set.`,
		Example: `  specc pin            # pin what has no pin yet
  specc pin --update   # follow tags and branches to where they point now
  specc pin --adopt    # keep what Dependabot or Renovate changed in a workflow`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return a.pin(command.Context(), options) },
	}
	command.Flags().BoolVar(&options.update, "update", false, "move the pins forward")
	command.Flags().BoolVar(&options.adopt, "adopt", false, "take refs that were changed in generated files into the lock or the spec, offline")
	command.Flags().BoolVar(&options.force, "force", false, "overwrite generated files that were changed by hand")
	command.MarkFlagsMutuallyExclusive("update", "adopt")
	return command
}

func (a *app) pin(ctx context.Context, options pinOptions) error {
	root, err := a.root()
	if err != nil {
		return err
	}
	inputs, have, err := pipeline.ReadAll(root, nil)
	if err != nil {
		return err
	}
	rendering := pipeline.Render(inputs)
	if faults := pin.Obstacles(rendering); faults.HasErrors() {
		return a.refuseInvalid(faults, inputs)
	}
	var outcome *pin.Outcome
	if options.adopt {
		outcome = pin.Adopt(rendering, have, pipeline.Homes(root, inputs))
	} else if outcome, err = a.resolvePins(ctx, rendering, options.update); err != nil {
		return err
	}
	if err := a.refuseInvalid(outcome.Faults, inputs); err != nil {
		return err
	}
	if err := a.generate(ctx, root, generate.Options{NoBuild: true, Force: options.force, Edits: outcome.Edits, Replace: outcome.Adopted}); err != nil {
		return err
	}
	for _, change := range outcome.Changes {
		fmt.Fprintln(a.stdout, change)
	}
	if outcome.Changes == nil {
		fmt.Fprintln(a.stdout, "no pin has changed")
	}
	return nil
}

func (a *app) resolvePins(ctx context.Context, rendering *pipeline.Rendering, update bool) (*pin.Outcome, error) {
	client, err := a.github()
	if err != nil {
		return nil, err
	}
	return pin.Resolve(ctx, client, rendering, update)
}
