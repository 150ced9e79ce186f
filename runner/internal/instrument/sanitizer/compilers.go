package sanitizer

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/toolchain/identity"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// inProject prepares a real tool to run in the project's folder, where
// rust-toolchain.toml and go.mod choose their versions.
func inProject(w workspace.Workspace, args ...string) proc.Command {
	command := proc.Command{Args: args, Dir: w.Root, Env: wrapper.Unwrapped(w.Env.Copy()).With("LC_ALL", "C", "RUSTUP_AUTO_INSTALL", "0")}
	if folder := w.Abs(w.Expand(w.Cell.Project.Dir)); disk.Exists(folder) {
		command.Dir = folder
	}
	return command
}

// identify asks a compiler what it is. rustup is the name of a Rust toolchain, if one was chosen.
func identify(ctx context.Context, w workspace.Workspace, language facts.Language, compiler, rustup string) (identity.Compiler, error) {
	command := inProject(w, compiler)
	if rustup != "" {
		command.Env["RUSTUP_TOOLCHAIN"] = rustup
	}
	found, answer, err := identity.Ask(ctx, language, command)
	if err != nil {
		return found, withOutput(err, answer)
	}
	return found, nil
}

func combinedOutput(ctx context.Context, command proc.Command) (string, error) {
	output := proc.NewTail(16 << 10)
	command.Stdout, command.Stderr = output, output
	err := command.Run(ctx)
	return strings.TrimSpace(output.String()), err
}

// withOutput adds to an error the line of a program's output that says the most.
func withOutput(err error, output string) error {
	lines := strings.Split(output, "\n")
	telling := lines[0]
	for _, line := range lines {
		if lower := strings.ToLower(line); strings.Contains(lower, "error") || strings.Contains(lower, "cannot") || strings.Contains(lower, "fatal") {
			telling = line
			break
		}
	}
	if telling == "" {
		return err
	}
	return say.Errorf("%w: %.300s", err, strings.TrimSpace(telling))
}

// compilerIn is the command in a variable such as CC, without the wrapper.
func compilerIn(w workspace.Workspace, variable string) []string {
	if words := identity.Command(wrapper.Unwrapped(w.Env.Copy()), variable); words != nil {
		return words
	}
	if w.Family() == facts.MSVC {
		return []string{"cl"}
	}
	return map[string][]string{"CC": {"cc"}, "CXX": {"c++"}}[variable]
}

func cCompiler(w workspace.Workspace) []string { return compilerIn(w, "CC") }

// checkToolchain makes sure that the compilers that will run are those that the spec names.
func checkToolchain(ctx context.Context, w workspace.Workspace, language facts.Language) error {
	toolchain := w.Cell.Toolchain
	named := map[facts.Language]string{facts.C: toolchain.Family, facts.Rust: toolchain.Rust, facts.Go: toolchain.Go}
	if named[language] == "" {
		return nil
	}
	compiler := map[facts.Language]string{facts.C: cCompiler(w)[0], facts.Rust: "rustc", facts.Go: "go"}[language]
	got, err := identify(ctx, w, language, compiler, "")
	if err != nil {
		return say.Errorf("the compiler of toolchain %s does not run: %w", toolchain.Name, err)
	}
	if want, ok := identity.Promised(toolchain, language, got); !ok {
		path, _ := wrapper.Unwrapped(w.Env.Copy()).LookPath(compiler)
		return say.Errorf("wrong compiler: toolchain %s needs %s, but %s is %s; install it, or put it first on PATH", toolchain.Name, want, path, got)
	}
	return nil
}

func verifyCompilers(ctx context.Context, w workspace.Workspace, e *evidence) error {
	var stranger identity.Compiler
	var files []string
	isRight := rightCompiler(ctx, w)
	for _, u := range e.units {
		// A test may compile a scrap outside the checkout with whatever it likes.
		if len(u.compilers) == 0 || u.link || filepath.IsAbs(u.name) {
			continue
		}
		wrong := !slices.ContainsFunc(u.compilers, func(got identity.Compiler) bool { return isRight(u.language, got) })
		if wrong && (files == nil || u.compilers[0] == stranger) {
			stranger, files = u.compilers[0], append(files, u.name)
		}
	}
	if files != nil {
		return say.Errorf("wrong compiler: %s built %s, but the toolchain is %s; let the build use $CC and $CXX, or the toolchain's own cargo or go",
			stranger, list(files), say.Own(cmp.Or(w.Cell.Toolchain.Name, cCompiler(w)[0])))
	}
	if err := verifyCustomCompiler(ctx, w, e); err != nil {
		return err
	}
	if err := verifyArchitecture(w, e); err != nil {
		return err
	}
	if cross := w.Cell.Target.Cross; cross != nil && len(e.aside) > 0 && len(e.units) == 0 {
		return say.Errorf("wrong compiler: this machine's own built %s, and nothing was built for %s; let the build use $CC and $CXX",
			list(e.aside), cross.Triple)
	}
	return nil
}

// verifyArchitecture catches a Visual Studio project, which takes its platform from no variable.
// Some objects may be the machine's own, for a generator that the build runs.
func verifyArchitecture(w workspace.Workspace, e *evidence) error {
	target := w.Cell.Target
	built := slices.DeleteFunc(slices.Clone(e.units), func(u unit) bool { return u.arch == "" })
	if target.BuildArch == "" || len(built) == 0 || slices.ContainsFunc(built, func(u unit) bool { return u.arch == target.BuildArch }) {
		return nil
	}
	return say.Errorf("wrong architecture: nothing was built for the target %s, and %s is for %s; use the generator Ninja, or give Visual Studio's its platform with -A",
		say.Own(target.Name), built[0].name, say.Own(built[0].arch))
}

// verifyCustomCompiler demands that a toolchain of no known family built something. Such a
// one is often a script around gcc or clang, and so only its path tells it from those.
func verifyCustomCompiler(ctx context.Context, w workspace.Workspace, e *evidence) error {
	toolchain := w.Cell.Toolchain
	built := slices.DeleteFunc(slices.Clone(e.units), func(u unit) bool {
		return u.language != facts.C || u.link || len(u.compilers) == 0 || filepath.IsAbs(u.name)
	})
	if toolchain.Family != "" || toolchain.CC == "" || len(built) == 0 {
		return nil
	}
	for variable, named := range map[string]plan.Text{"CC": toolchain.CC, "CXX": toolchain.CXX, "HIPCXX": toolchain.HIP} {
		if words := compilerIn(w, variable); named != "" && words != nil {
			path, _ := wrapper.Unwrapped(w.Env.Copy()).LookPath(words[0])
			own, _ := identify(ctx, w, facts.C, words[0], "") // one that is not installed built nothing
			if slices.ContainsFunc(built, func(u unit) bool { return u.logged && u.path == path || !u.logged && slices.Contains(u.compilers, own) }) {
				return nil
			}
		}
	}
	return say.Errorf("wrong compiler: %s built %s, and the toolchain %s built nothing; let the build use $CC and $CXX, and give the toolchain a `cxx` for C++",
		built[0].compilers[0], built[0].name, say.Own(toolchain.Name))
}

// rightCompiler returns a test for the toolchain's compilers. For C it takes
// the exact version of $CC, $CXX or $HIPCXX: gcc-11 is not the machine's gcc.
func rightCompiler(ctx context.Context, w workspace.Workspace) func(facts.Language, identity.Compiler) bool {
	toolchain, asked := w.Cell.Toolchain, map[string]identity.Compiler{}
	return func(language facts.Language, got identity.Compiler) bool {
		if language != facts.C || toolchain.Family == "" && toolchain.CC == "" {
			_, ok := identity.Promised(toolchain, language, got)
			return ok
		}
		return slices.ContainsFunc([]string{"CC", "CXX", "HIPCXX"}, func(variable string) bool {
			words := compilerIn(w, variable)
			if words == nil {
				return false
			}
			if _, done := asked[variable]; !done {
				asked[variable], _ = identify(ctx, w, facts.C, words[0], "") // one that is not installed built nothing
			}
			own := asked[variable]
			_, promised := identity.Promised(toolchain, facts.C, own)
			// An object of MSVC's does not give its version as text.
			return (promised || variable == "HIPCXX") && own.Family == got.Family && (got.Version == "" || own.Version == got.Version)
		})
	}
}
