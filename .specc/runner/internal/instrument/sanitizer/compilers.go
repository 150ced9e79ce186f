package sanitizer

import (
	"context"
	"strings"

	"example.com/specc/runner/base/facts"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/toolchain/identity"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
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
