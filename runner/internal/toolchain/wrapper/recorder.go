package wrapper

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/toolchain/identity"
	"example.com/specc/runner/internal/toolchain/launch"
	"example.com/specc/runner/internal/workspace"
)

// lineTables is the flag that gives stacks their lines, for a compile that asks for no debug information. It changes no code.
func (r request) lineTables() []string {
	line := r.line
	if r.Recorder == "" && !r.Symbols || len(line.sources)+len(line.headers) == 0 || line.hip || line.stdin || line.has("-S", "-E", "-M", "-MM") {
		return nil
	}
	for _, arg := range slices.Backward(slices.Concat(line.args, r.Flags)) {
		if arg == "-g0" || arg == "-ggdb0" {
			break
		}
		if level, ok := strings.CutPrefix(arg, "-g"); ok && (len(level) < 2 && level != "z" || slices.Contains([]string{"gdb", "dwa", "lin", "ful", "lld"}, (level + "  ")[:3])) {
			return nil
		}
	}
	return []string{"-g1"}
}

// recorded makes a link with the recorder if that works, and returns the words that it has added.
func (r request) recorded(args []string) (attempt, []string) {
	line := r.line
	// libFuzzer leaves a signal that has a handler alone, and would save no input.
	fuzzes := slices.ContainsFunc(line.arguments, func(a Argument) bool { return a.Is("-fsanitize=") && strings.Contains(a.Words[0], "fuzzer") })
	if r.Recorder != "" && line.linksProgram() && !line.bare() && !line.hasScript() && !line.stdin && !line.hip && !fuzzes {
		sanitizers := Sanitizers(expandResponseFiles(args, 0))
		wrapped := Compile{Args: line.args}.Wrapped()
		ways := []string{standsIn, wraps}
		switch {
		case slices.ContainsFunc(wrapped, func(name string) bool { return name == "sigaction" || name == "pthread_attr_getstacksize" }):
			ways = []string{"-DALONE"}
		case line.has("-static", "--static", "-static-pie") || len(sanitizers) > 0 && (r.self.Clang || !slices.Equal(sanitizers, []string{"ubsan"})):
			ways = ways[1:]
		}
		for words := range r.recorders(r.with(abiFlags(line)), ways) {
			// At the end, it leaves the project's libraries the first say.
			added := forLinker("", words)
			if linked := r.try(r.with(args, added)); linked.err == nil {
				return linked, added
			} else if !linked.complains("dlvsym") {
				break
			}
		}
	}
	if r.Symbols {
		args = unstripping(args)
	}
	return r.try(r.with(args)), nil
}

// unstripping takes from a link what would strip its product.
func unstripping(args []string) []string {
	args, _ = withoutLinkerOptions(args, "-s", "-S", "-strip-all", "-strip-debug")
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "-s" })
}

// The ways in which the recorder hides its handler from the program, the more able first.
const standsIn, wraps = "-DSTANDS_IN", "-DWRAPS"

// recorders yields the linker's arguments for each way. A compiler that cannot make the object goes without.
func (v invocation) recorders(cc, ways []string, defines ...string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for _, way := range ways {
			object, err := v.objectOf(cc, slices.Concat([]string{v.Recorder, way}, defines), nil)
			words := []string{object}
			if way == wraps {
				words = append(words, "--wrap=sigaction")
			}
			if err != nil || !yield(words) {
				return
			}
		}
	}
}

// rustLineTables is lineTables for a crate of the project's own. Cargo strips what a profile has not asked for.
func (v invocation) rustLineTables(source string, args []string) []string {
	options := rustValues(args, "-C")
	asks := slices.Contains(args, "-g") || slices.ContainsFunc(options, func(option string) bool { return strings.HasPrefix(option, "debuginfo=") && option != "debuginfo=0" })
	switch {
	case v.Recorder == "" && !v.Symbols || !disk.Within(v.Root, source) && !disk.Within(v.Build, source):
		return nil
	case asks && v.Symbols:
		return []string{"-Cstrip=none"}
	case asks:
		return nil
	case v.Symbols || slices.Contains(options, "strip=debuginfo"):
		return []string{"-Cdebuginfo=1", "-Cstrip=none"}
	}
	return []string{"-Cdebuginfo=1"}
}

// rustRecorded is recorded for rustc.
func (v invocation) rustRecorded(command []string) attempt {
	target := strings.Join(rustValues(command, "--target"), "")
	// Cargo names no target for a build script.
	native := target == "" && v.env["CARGO"] == "" || v.targets(target) && strings.HasSuffix(target, "-linux-gnu")
	bare := slices.ContainsFunc(command, func(arg string) bool {
		return strings.Contains(arg, "-nostartfiles") || strings.Contains(arg, "-nostdlib")
	})
	if v.Recorder != "" && native && !bare {
		ways := []string{standsIn, wraps}
		if len(rustSanitizers(command)) > 0 || slices.ContainsFunc(rustValues(command, "-C"), func(option string) bool { return strings.Contains(option, "+crt-static") }) {
			ways = ways[1:]
		}
		for words := range v.recorders(v.HookCC, ways, "-DRUST") {
			linked := v.try(slices.Concat(command, forLinker("-Clink-arg=", append(words, "--wrap=_Unwind_RaiseException", "-lc"))))
			if !linked.complains("linking with") {
				return linked
			}
		}
	}
	return v.try(command)
}

const goLinkerName = "specc-go-linker"

// goLinker links a test program that has C code. Go's traceback ends where C begins, so the program
// gets the recorder and keeps its lines. Go would have chosen the C++ compiler for a package that needs it.
func (v invocation) goLinker(args []string) error {
	compiler := func(variable string, defaults ...string) []string {
		if words := identity.Command(v.env, variable); words != nil {
			return words
		}
		return defaults[max(0, slices.IndexFunc(defaults, v.env.Has)):][:1]
	}
	cc, cxx, line := compiler("CC", "gcc", "clang"), compiler("CXX", "g++", "clang++"), parseCC(args)
	if !slices.ContainsFunc(line.inputs, func(input string) bool { return filepath.Base(input) == "go.o" }) {
		return v.run(slices.Concat(cc, args)) // Go asks what the linker can do
	}
	kept, _ := withoutLinkerOptions(slices.DeleteFunc(slices.Clone(line.args), func(arg string) bool { return arg == "-s" }), "-S")
	var ways [][]string
	for words := range v.recorders(slices.Concat(cc, abiFlags(line)), []string{wraps}, "-DGO") {
		ways = append(ways, slices.Concat(kept, forLinker("", words)))
	}
	var last attempt
	for _, way := range append(ways, args) {
		for _, driver := range [][]string{cc, cxx} {
			if next := v.try(slices.Concat(driver, way)); next.err == nil {
				return next.show()
			} else if next.complaint != nil {
				last = next
			}
		}
	}
	return cmp.Or(last.show(), errors.New("the link has failed"))
}

// forLinker hands words through a C compiler, each with a prefix.
func forLinker(prefix string, words []string) (args []string) {
	for _, word := range words {
		args = append(args, prefix+"-Xlinker", prefix+word)
	}
	return args
}

// Unstripped repeats the link of a program or a library that the project has stripped, and
// returns the copy, whose addresses are the same. It is empty where that cannot be done.
func Unstripped(ctx context.Context, w workspace.Workspace, program string) string {
	compiles, _ := Compiles(w) // the stack then has no lines
	for _, link := range slices.Backward(compiles) {
		if link.Links && link.Output == strings.TrimSuffix(program, launch.Suffix) {
			args := unstripping(Words(link.Arguments()))
			copied := w.Scratch.Path("unstripped")
			command := proc.Command{Args: slices.Concat([]string{link.Compiler}, args, link.Recorder, []string{"-o", copied}), Dir: link.Dir, Env: Unwrapped(w.Env.Copy())}
			if command.Run(ctx) == nil {
				return copied
			}
			break
		}
	}
	return ""
}
