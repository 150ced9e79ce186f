package wrapper

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/proc"
)

const rustWrapperName = "specc-rustc"

// addRust wraps rustc. RUSTFLAGS would discard the flags of .cargo/config.toml.
func (in installer) addRust(ctx context.Context) {
	env := in.w.Env
	rustc, err := env.LookPath("rustc")
	if err != nil || in.w.Extras().Miri || !in.w.Uses(facts.Rust) {
		return
	}
	if len(in.RustFlags) > 0 && env["CARGO_BUILD_TARGET"] == "" {
		// Only with a target does cargo tell the code under test from build scripts.
		if target := in.rustTarget(ctx); target != "" {
			in.replace(env, "CARGO_BUILD_TARGET", target)
		}
	}
	var theirs []string
	if wrapper, err := env.LookPath(env["RUSTC_WRAPPER"]); err == nil {
		theirs = []string{wrapper}
	}
	in.Shims["rustc"] = shim{Role: roleRustc, Command: []string{rustc}}
	in.Shims[rustWrapperName] = shim{Role: roleRustWrapper, Command: theirs}
	in.replace(env, "RUSTC_WRAPPER", in.path(rustWrapperName))
	// Documentation tests link the instrumented crate, so they need its flags.
	if rustdoc, err := env.LookPath("rustdoc"); err == nil && len(in.RustFlags) > 0 && env["RUSTDOC"] == "" {
		in.Shims["rustdoc"] = shim{Role: roleRustdoc, Command: []string{rustdoc}}
		in.replace(env, "RUSTDOC", in.path("rustdoc"))
	}
}

// rustTarget is empty while the cell's toolchain is not installed.
func (in installer) rustTarget(ctx context.Context) string {
	if cross := in.w.Cell.Target.Cross; cross != nil {
		return cross.RustTarget
	}
	command := in.w.Command("rustc", "-vV")
	command.Env = command.Env.With("RUSTUP_AUTO_INSTALL", "0")
	about, _ := command.Output(ctx)
	_, host, _ := strings.Cut(about, "\nhost: ")
	host, _, _ = strings.Cut(host, "\n")
	return host
}

// rustWrapper is called by cargo with the compiler as its first argument.
func (v invocation) rustWrapper(self shim, args []string) error {
	if len(args) == 0 {
		return errors.New("no compiler was named")
	}
	if _, inner, found := findShim(args[0], v.wrappedEnv); found && inner.Role == roleRustc {
		return v.rustc(self.Command, inner.Command[0], args[1:])
	}
	return v.rustc(self.Command, args[0], args[1:])
}

func (v invocation) rustc(launcher []string, compiler string, args []string) error {
	command := slices.Concat(launcher, []string{compiler}, args)
	args = expandResponseFiles(args, 0)
	source := slices.IndexFunc(args, func(arg string) bool { return strings.HasSuffix(arg, ".rs") })
	if source < 0 {
		return v.run(command)
	}
	// Cargo names no target for build scripts, macros and what they depend on.
	aside := v.env["CARGO"] != "" && len(rustValues(args, "--target")) == 0 && len(v.RustFlags) > 0
	if !aside {
		command, args = append(command, v.RustFlags...), append(args, v.RustFlags...)
	}
	crate, types := strings.Join(rustValues(args, "--crate-name"), ""), rustValues(args, "--crate-type")
	if !aside {
		command = append(command, v.rustLineTables(v.abs(args[source]), args)...)
	}
	if err := v.rustLink(command, !aside && (len(types) == 0 || slices.Contains(types, "bin"))); err != nil {
		return err
	}
	return v.record(Compile{
		Language: facts.Rust, Compiler: compiler, Toolchain: v.env["RUSTUP_TOOLCHAIN"],
		Aside:   aside || strings.HasPrefix(crate, "build_script_") || slices.Contains(types, "proc-macro"),
		Sources: []string{v.abs(args[source])}, Output: v.rustOutput(crate, args), Sanitizers: rustSanitizers(args),
		Remaps: rustValues(args, "--remap-path-prefix"),
	})
}

// rustLink runs rustc, and has it link the hook and the recorder into a program.
func (v invocation) rustLink(command []string, program bool) error {
	switch {
	case !program || v.Hook+v.Recorder == "" || v.HookCC == nil:
		return v.run(command)
	case v.Hook == "":
		return v.rustRecorded(command).show()
	}
	for _, flag := range v.hookFlags() {
		command = append(slices.Clip(command), "-Clink-arg="+flag)
	}
	var last attempt
	for _, yield := range []bool{false, true} {
		object, err := v.objectOf(v.HookCC, hookArguments(v.Hook, yield), os.Stderr)
		if err != nil {
			return err
		}
		if last = v.rustRecorded(append(slices.Clip(command), "-Clink-arg="+object)); !last.complains("_default_options") {
			break
		}
	}
	return last.show()
}

// rustOutput names a file that every compile of a crate rewrites.
func (v invocation) rustOutput(crate string, args []string) string {
	if named := rustValues(args, "-o"); len(named) > 0 {
		return v.abs(named[0])
	}
	folders := rustValues(args, "--out-dir")
	if len(folders) == 0 {
		return ""
	}
	for _, option := range rustValues(args, "-C") {
		if suffix, ok := strings.CutPrefix(option, "extra-filename="); ok {
			crate += suffix
		}
	}
	return v.abs(filepath.Join(folders[0], crate+".d"))
}

func (v invocation) rustdoc(self shim, args []string) error {
	if slices.Contains(args, "--test") {
		args = slices.Concat(v.keepingDoctests(self, args), v.RustFlags)
	}
	return v.run(slices.Concat(self.Command, args))
}

// keepingDoctests has each doctest started by a script that copies its program, which rustdoc would remove.
func (v invocation) keepingDoctests(self shim, args []string) []string {
	const tool, firstWithTool = "--test-runtool", 88
	// Nearly all of such a program is the standard library's debug information.
	const script = `for p; do :; done; copy=$(mktemp "$0/doctest-XXXXXX"); strip -S -o "$copy" "$p" 2>/dev/null || cp "$p" "$copy"; exec "$@"`
	if v.Doctests == "" || runtime.GOOS == "windows" {
		return args
	}
	var minor int
	version, _ := proc.Command{Args: []string{self.Command[0], "-V"}, Env: v.env}.Output(context.Background())
	if _, err := fmt.Sscanf(version, "rustdoc 1.%d", &minor); err != nil || minor < firstWithTool {
		return args
	}
	keeping := []string{tool, "sh", tool + "-arg=-c", tool + "-arg=" + script, tool + "-arg=" + v.Doctests}
	for _, arg := range args {
		// A launcher becomes the script's first argument.
		if arg == tool || strings.HasPrefix(arg, tool+"=") {
			arg = tool + "-arg" + arg[len(tool):]
		}
		keeping = append(keeping, arg)
	}
	return keeping
}

// rustValues lists the values of an option, in each of its spellings.
func rustValues(args []string, option string) []string {
	joined := option
	if strings.HasPrefix(option, "--") {
		joined += "="
	}
	var values []string
	for i, arg := range args {
		if arg == option && i+1 < len(args) {
			values = append(values, args[i+1])
		} else if value, ok := strings.CutPrefix(arg, joined); ok {
			values = append(values, value)
		}
	}
	return values
}

func rustSanitizers(args []string) []string {
	var flags []string
	for _, option := range rustValues(args, "-Z") {
		if list, ok := strings.CutPrefix(option, "sanitizer="); ok {
			flags = append(flags, "-fsanitize="+list)
		}
	}
	return Sanitizers(flags)
}
