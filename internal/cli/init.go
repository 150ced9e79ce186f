package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/specc/internal/base/configfile"
	"example.com/specc/internal/github/githubapi"
	"example.com/specc/internal/model/version"
	"example.com/specc/internal/repo/generate"
	"example.com/specc/internal/repo/pin"
	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/internal/repo/publish"
	"example.com/specc/internal/repo/scaffold"
	"example.com/specc/runner/stamp"
)

func (a *app) initCommand() *cobra.Command {
	var options generate.Options
	var system string
	// Every command builds this one, and would pay for reading the catalog.
	systems := func() string { return strings.Join(scaffold.Systems(), ", ") }
	command := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Detect the project, write a first spec, and generate its workflow",
		Long: `Find the repository's project, in its root or a few folders down, and write a
spec that tests it under sanitizers with this machine's toolchains. Then generate.

For CMake and Meson, the spec has the option or preset that turns the tests on.
No file is overwritten, and a repository that has a spec is left as it is.`,
		Example: `  specc init                  # then: specc run
  specc init native/engine    # the project in that folder
  specc init --project meson  # where there are several build systems`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if system != "" && !slices.Contains(scaffold.Systems(), system) {
				return fmt.Errorf("--project must be one of %s, not %q", systems(), system)
			}
			root, err := a.root()
			if err != nil {
				return err
			}
			return a.initialize(command.Context(), root, args, system, options)
		},
	}
	command.Flags().StringVar(&system, "project", "", "the build `SYSTEM` to use")
	command.SetHelpFunc(func(command *cobra.Command, args []string) {
		command.Flag("project").Usage += ": " + systems()
		command.Root().HelpFunc()(command, args)
	})
	command.Flags().BoolVar(&options.NoBuild, "no-build", false, "build no binary")
	return command
}

func (a *app) initialize(ctx context.Context, root string, args []string, system string, options generate.Options) error {
	inputs, err := pipeline.Read(root)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(inputs.Paths(), stamp.IsSpec); i >= 0 {
		fmt.Fprintf(a.stderr, "specc: no file was changed, because there is a spec already: %s\n"+
			"specc: add a job to it, or a file beside it; `specc try` still runs the cells that init would write\n", inputs.Paths()[i])
		return exitStatus(exitFound)
	}
	name, spec, err := a.firstSpec(ctx, root, args, system)
	if err != nil {
		return err
	}
	options.Edits = a.firstConfig(ctx, inputs)
	options.Edits[scaffold.Path(name)] = spec
	folders := foldersToCommit(root)
	if err := a.generate(ctx, root, options); err != nil {
		return err
	}
	a.printEdits(inputs, options.Edits)
	fmt.Fprintf(a.stdout, `
Next:
  1. try it here:  specc run
  2. commit it:    git add %s && git commit
  3. on GitHub, require the check "%s result"
`, strings.Join(folders, " "), name)
	return nil
}

// firstSpec finds the projects, says what it chose for each, and gives the spec that tests them.
func (a *app) firstSpec(ctx context.Context, root string, args []string, system string) (name string, spec []byte, err error) {
	projects, err := a.findProjects(root, args, system)
	if err != nil {
		return "", nil, err
	}
	repo, machine := os.DirFS(root), scaffold.ThisMachine(ctx)
	jobs := scaffold.Jobs(repo, projects, machine, system != "")
	for _, job := range jobs {
		fmt.Fprintf(a.stderr, "found %s in %s\n", job.System, path.Join(filepath.Base(root), job.Dir))
		for _, line := range job.Choices() {
			fmt.Fprintln(a.stderr, "  "+line)
		}
	}
	return scaffold.Name(repo), scaffold.Spec(repo, jobs, machine, scaffold.DefaultBranch(ctx, root)), nil
}

// firstConfig is the configuration and the pins that suit where this specc came from. One that exists is left alone.
func (a *app) firstConfig(ctx context.Context, inputs stamp.Files) stamp.Files {
	if _, present := inputs[configfile.Among(inputs)]; present {
		return stamp.Files{}
	}
	if version.Address != "" {
		edits, err := a.releasedRunner(ctx, inputs)
		if err == nil {
			return edits
		}
		fmt.Fprintf(a.stderr, "specc: packed the runner, since %s could not be pinned (%s); to switch, write `runner: {from: %[1]s}` in %[3]s and run `specc pin`\n",
			version.Address, githubapi.Explain(err), stamp.ConfigPath)
	}
	if build, ok := debug.ReadBuildInfo(); ok && version.Module() != "" {
		return stamp.Files{stamp.ConfigPath: scaffold.Config(build.Path + "@" + version.Module())}
	}
	return stamp.Files{}
}

func (a *app) releasedRunner(ctx context.Context, inputs stamp.Files) (stamp.Files, error) {
	// There is another form to fall back on, so no outage or rate limit is worth sitting out.
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	client, err := a.github()
	if err != nil {
		return nil, err
	}
	runner, tool, err := pin.Published(ctx, client, version.Address)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, errors.New("GitHub gave no answer in time")
	} else if err != nil {
		return nil, err
	}
	return publish.Edits(inputs, version.Address, runner, tool)
}

// findProjects looks where it is told to, else nearest to the working folder.
func (a *app) findProjects(root string, args []string, system string) ([]scaffold.Project, error) {
	start := a.dir
	if len(args) > 0 {
		if start = args[0]; !filepath.IsAbs(start) {
			start = filepath.Join(a.dir, start)
		}
	}
	start, err := filepath.Abs(start)
	if err == nil {
		start, err = filepath.EvalSymlinks(start)
	}
	if err != nil {
		return nil, err
	}
	folder, err := filepath.Rel(root, start)
	if err != nil || !filepath.IsLocal(folder) {
		return nil, fmt.Errorf("%s is outside the repository %s", start, root)
	}
	repo, folder := os.DirFS(root), filepath.ToSlash(folder)
	find := scaffold.Around
	if len(args) > 0 {
		find = scaffold.Detect
	}
	if projects := find(repo, folder, system); projects != nil {
		return projects, nil
	}
	return nil, fmt.Errorf("found no project (%s) in %s; name its folder, as in `specc init src/lib` or `specc -C src/lib try`",
		cmp.Or(system, strings.Join(scaffold.Systems(), ", ")), start)
}
