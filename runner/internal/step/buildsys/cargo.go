package buildsys

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"example.com/specc/internal/base/buildargs"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/toolchain/identity"
	"example.com/specc/runner/internal/workspace"
)

type cargo struct {
	*project
	workspaces map[string]*cargoWorkspace // by the manifest that leads to each
}

func cargoOf(p *project) cargo { return cargo{p, map[string]*cargoWorkspace{}} }

func newCargo(p *project) system { return cargoOf(p) }

// overlooks: a build script that compiles C seldom tells cargo of every file.
func (c cargo) overlooks(file string) bool {
	return isNative(file) || !hasExtension(file, ".rs") && c.includes().has(file)
}

func (c cargo) needs() []string { return words("cargo") }

func (c cargo) targetDir() string { return c.w.Build.Path("target") }

// environ always names a target: without one, build scripts and macros would be sanitized too.
func (c cargo) environ(w *workspace.Draft) {
	w.Env["CARGO_TARGET_DIR"] = c.targetDir()
	cross := w.Cell.Target.Cross
	if cross != nil {
		w.Env["CARGO_BUILD_TARGET"] = cross.RustTarget
	}
	target := cmp.Or(option(c.args, "--target"), w.Env["CARGO_BUILD_TARGET"])
	if target == "" {
		target = c.host()
	}
	if target == "" {
		return // a later step installs Rust
	}
	w.Env["CARGO_BUILD_TARGET"] = target
	lower := strings.NewReplacer("-", "_", ".", "_").Replace(target)
	prefix := "CARGO_TARGET_" + strings.ToUpper(lower)
	if launcher := w.Env["SPECC_LAUNCHER"]; launcher != "" {
		w.Env[prefix+"_RUNNER"] = launcher
	}
	if linker := identity.Command(w.Env, "CC"); cross != nil && len(linker) > 0 {
		path, _ := w.Env.LookPath(linker[0]) // a later step may install it
		w.SetDefault(prefix+"_LINKER", cmp.Or(path, linker[0]))
	}
}

// host is the compiler's own target, or empty when there is no compiler.
func (c cargo) host() (target string) {
	if found, _ := c.w.Load("rust-host", &target); found {
		return target
	}
	rustc := c.command(words("rustc", "-vV"))
	rustc.Env = rustc.Env.With("RUSTUP_AUTO_INSTALL", "0")
	version, _ := rustc.Output(context.Background())
	for line := range strings.Lines(version) {
		if host, ok := strings.CutPrefix(line, "host: "); ok {
			target = strings.TrimSpace(host)
			_ = c.w.Save("rust-host", target) // only to save asking again
		}
	}
	return target
}

// cargo leaves the profile to the arguments if they name one.
func (c cargo) cargo(verb string, args ...[]string) proc.Command {
	all := slices.Concat(c.args, slices.Concat(args...))
	own := words("cargo", verb)
	if c.w.Extras().Miri {
		own = words("cargo", "miri", verb)
	}
	if profile := c.profile(nil); profile != "dev" && !buildargs.NamesProfile(all) {
		own = append(own, "--profile", profile)
	}
	// cargo refuses --exclude by itself.
	if chosen := buildargs.CargoPackages(all); len(chosen.Excluded) > 0 && !chosen.All {
		own = append(own, "--workspace")
	}
	command := c.command(own, all)
	if command.Env["CARGO_BUILD_JOBS"] == "" && c.w.Parallel < runtime.NumCPU() {
		command.Env = command.Env.With("CARGO_BUILD_JOBS", c.jobs())
	}
	return command
}

func (c cargo) profile(args []string) string {
	if slices.Contains(args, "--release") || slices.Contains(args, "-r") {
		return "release"
	}
	return cmp.Or(option(args, "--profile"), c.ownType())
}

func (c cargo) buildCommands(step buildStep) []proc.Command {
	var members []string
	if len(step.targets) == 0 && !c.testsChoose(choosesCrates) {
		members = c.everyMember(step.args)
	}
	if c.w.Extras().Miri { // it has nothing to build but tests
		return []proc.Command{c.cargo("test", words("--no-run"), members, step.args, c.targetOptions(step.targets))}
	}
	return []proc.Command{c.cargo("build", members, step.args, c.targetOptions(step.targets))}
}

// targetOptions finds out whether each name is a program, an example, a test, a benchmark or a package.
func (c cargo) targetOptions(names []string) []string {
	if len(names) == 0 {
		return nil
	}
	flags := map[string]string{}
	for _, member := range c.workspace(c.args).Packages {
		for _, target := range member.Targets {
			if slices.Contains(words("bin", "example", "test", "bench"), target.Kind[0]) && flags[target.Name] != "--bin" {
				flags[target.Name] = "--" + target.Kind[0]
			}
		}
	}
	var options []string
	for _, name := range names {
		options = append(options, cmp.Or(flags[name], "--package"), name)
	}
	return options
}

func (c cargo) build(ctx context.Context, step buildStep) error {
	command := c.buildCommands(step)[0]
	if err := c.keepingLock(ctx, command.Args, func() error { return c.run(ctx, command) }); err != nil {
		return err
	}
	profile := c.profile(command.Args)
	return c.publish(cmp.Or(map[string]string{"dev": "debug", "test": "debug", "bench": "release"}[profile], profile))
}

// publish links the products of the profiles that match a pattern into $SPECC_BUILD, the newest winning.
func (c cargo) publish(profile string) error {
	root := filepath.Join(c.targetDir(), c.w.Env.Get("CARGO_BUILD_TARGET"))
	profiles, _ := os.ReadDir(root) // a script need not have called cargo
	newest := map[string]int64{}
	var err error
	for _, folder := range profiles {
		if matched, _ := filepath.Match(profile, folder.Name()); !matched {
			continue
		}
		for _, below := range words(".", "examples") {
			entries, _ := os.ReadDir(filepath.Join(root, folder.Name(), below))
			for _, entry := range entries {
				info, statErr := entry.Info()
				to := c.w.Build.Path(below, entry.Name())
				if statErr != nil || entry.IsDir() || entry.Name()[0] == '.' || hasExtension(to, ".d") || to == c.targetDir() || info.ModTime().UnixNano() < newest[to] {
					continue
				}
				newest[to] = info.ModTime().UnixNano()
				err = errors.Join(err, c.w.Build.RemoveAll(to), c.w.Build.Link(filepath.Join(root, folder.Name(), below, entry.Name()), to))
			}
		}
	}
	return err
}
