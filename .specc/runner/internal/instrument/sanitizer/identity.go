package sanitizer

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"sync"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// identity is what a compiler says that it is.
type identity struct{ family, version string }

func (i identity) String() string {
	return strings.TrimSpace(cmp.Or(i.family, "an unknown compiler") + " " + i.version)
}

// banners recognise a compiler by what it prints, and by what it writes into objects.
var banners = sync.OnceValue(func() []banner {
	const version = `(\d+(?:\.\d+)*)`
	return []banner{
		{"apple-clang", regexp.MustCompile(`Apple (?:clang|LLVM) version ` + version)},
		{"clang", regexp.MustCompile(`clang version ` + version)},
		{"gcc", regexp.MustCompile(`(?:gcc version|GCC: \(.*\)) ` + version)},
		{"msvc", regexp.MustCompile(`Microsoft \(R\) .*Optimizing Compiler(?: Version ` + version + `)?`)},
		{"rustc", regexp.MustCompile(`rustc (?:version )?(\d[\w.-]*)`)},
		{"go", regexp.MustCompile(`go version (?:devel )?go(\S+)`)},
	}
})

type banner struct {
	family  string
	pattern *regexp.Regexp
}

func parseIdentity(text string) identity {
	for _, banner := range banners() {
		if match := banner.pattern.FindStringSubmatch(text); match != nil {
			return identity{banner.family, match[1]}
		}
	}
	return identity{}
}

// inProject prepares a real tool to run in the project's folder, where
// rust-toolchain.toml and go.mod choose their versions.
func inProject(w *workspace.Workspace, args ...string) proc.Command {
	command := proc.Command{Args: args, Dir: w.Root, Env: wrapper.Unwrapped(w.Env).With("LC_ALL", "C", "RUSTUP_AUTO_INSTALL", "0")}
	if folder := w.Abs(w.Expand(w.Cell.Project.Dir)); disk.Exists(folder) {
		command.Dir = folder
	}
	return command
}

// identify asks a compiler what it is. rustup is the name of a Rust toolchain, if one was chosen.
func identify(ctx context.Context, w *workspace.Workspace, language wrapper.Language, compiler, rustup string) (identity, error) {
	question := map[wrapper.Language][]string{wrapper.C: {"-v"}, wrapper.Rust: {"-V"}, wrapper.Go: {"version"}}[language]
	command := inProject(w, append([]string{compiler}, question...)...)
	if rustup != "" {
		command.Env["RUSTUP_TOOLCHAIN"] = rustup
	}
	answer, err := combinedOutput(ctx, command)
	// cl.exe refuses the question, but prints its banner first.
	if found := parseIdentity(answer); found.family != "" || err == nil {
		return found, nil
	}
	return identity{}, withOutput(err, answer)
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
func compilerIn(w *workspace.Workspace, variable string) []string {
	if words := wrapper.Compiler(wrapper.Unwrapped(w.Env), variable); words != nil {
		return words
	}
	if w.Cell.Toolchain.Family == "msvc" {
		return []string{"cl"}
	}
	return map[string][]string{"CC": {"cc"}, "CXX": {"c++"}}[variable]
}

func cCompiler(w *workspace.Workspace) []string { return compilerIn(w, "CC") }

// wanted describes the compiler that the toolchain promises for a language,
// and reports whether a given one is it.
func wanted(toolchain plan.Toolchain, language wrapper.Language, got identity) (want string, ok bool) {
	switch language {
	case wrapper.Rust:
		return "Rust " + toolchain.Rust, isRust(toolchain.Rust, got.version)
	case wrapper.Go:
		anyWillDo := toolchain.Go == "" || toolchain.Go[0] > '9'
		return "Go " + toolchain.Go, anyWillDo || hasVersion(got.version, toolchain.Go)
	}
	// On a Mac, clang is Apple's.
	family := toolchain.Family == "" || toolchain.Family == got.family ||
		toolchain.Family == "clang" && toolchain.Version == "" && got.family == "apple-clang"
	return identity{toolchain.Family, toolchain.Version}.String(), family && hasVersion(got.version, toolchain.Version)
}

func isRust(toolchain, version string) bool {
	channel, _, _ := strings.Cut(toolchain, "-")
	switch {
	case channel == "stable":
		return !strings.Contains(version, "-")
	case channel == "nightly", channel == "beta":
		return strings.Contains(version, "-"+channel)
	case channel != "" && channel[0] <= '9':
		return hasVersion(version, channel)
	}
	return true
}

// hasVersion compares whole components, so that 1.2 is not a prefix of 1.26.
func hasVersion(version, prefix string) bool {
	rest, ok := strings.CutPrefix(version, prefix)
	return ok && (prefix == "" || rest == "" || rest[0] < '0' || rest[0] > '9')
}

// checkToolchain makes sure that the compilers that will run are those that the spec names.
func checkToolchain(ctx context.Context, w *workspace.Workspace, language wrapper.Language) error {
	toolchain := w.Cell.Toolchain
	named := map[wrapper.Language]string{wrapper.C: toolchain.Family, wrapper.Rust: toolchain.Rust, wrapper.Go: toolchain.Go}
	if named[language] == "" {
		return nil
	}
	compiler := map[wrapper.Language]string{wrapper.C: cCompiler(w)[0], wrapper.Rust: "rustc", wrapper.Go: "go"}[language]
	got, err := identify(ctx, w, language, compiler, "")
	if err != nil {
		return say.Errorf("the compiler of toolchain %s does not run: %w", toolchain.Name, err)
	}
	if want, ok := wanted(toolchain, language, got); !ok {
		path, _ := wrapper.Unwrapped(w.Env).LookPath(compiler)
		return say.Errorf("wrong compiler: toolchain %s needs %s, but %s is %s; install it, or put it first on PATH", toolchain.Name, want, path, got)
	}
	return nil
}
