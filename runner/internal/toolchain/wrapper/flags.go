package wrapper

import (
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
)

// sanitizerOf gives specc's name for a compiler's check, and whether the check is all of that sanitizer.
func sanitizerOf(check string) (name string, whole bool) {
	for _, sanitizer := range facts.Sanitizers() {
		if sanitizer.Compiled() && (sanitizer.Check == check || slices.Contains(sanitizer.Parts, check)) {
			return sanitizer.Name, sanitizer.Check == check
		}
	}
	return "", false
}

// Sanitizers lists, by specc's names, those that a C compiler's arguments leave on.
// One part is enough, since a project may turn on its checks one by one.
func Sanitizers(args []string) []string {
	var on []string
	for _, arg := range args {
		option, list, _ := strings.Cut(arg, "=")
		for check := range strings.SplitSeq(list, ",") {
			switch option {
			case "-fsanitize", "/fsanitize":
				if name, _ := sanitizerOf(check); name != "" && !slices.Contains(on, name) {
					on = append(on, name)
				}
			case "-fno-sanitize":
				name, whole := sanitizerOf(check)
				on = slices.DeleteFunc(on, func(other string) bool { return whole && other == name || check == "all" })
			}
		}
	}
	return on
}

// instrumentation is a command's arguments as the cell wants them.
type instrumentation struct {
	args []string
	// dropped lists the project's flags that would have blinded a sanitizer.
	dropped []string
	// appended says that the project's arguments are all there, after as many others as before counts.
	appended bool
	before   int
}

// Fortification is the macro that sends calls of the C library to twins that no sanitizer watches.
const Fortification = "_FORTIFY_SOURCE"

// instrumented appends the cell's flags.
func (r request) instrumented() instrumentation {
	line, ours := r.line, Sanitizers(r.Flags)
	flags := slices.Concat(r.lineTables(), r.Flags, r.lateInlining())
	if len(line.sources) > 0 && line.has("--coverage", "-fprofile-arcs", "-ftest-coverage") {
		// The project counts lines by itself, and clang would count them in two ways.
		flags = slices.DeleteFunc(flags, func(flag string) bool {
			return flag == "-fcoverage-mapping" || strings.HasPrefix(flag, "-fprofile-instr-generate")
		})
	}
	if len(ours) == 0 {
		return instrumentation{args: slices.Concat(r.given, flags), appended: true}
	}
	flags = slices.Concat(withoutRivals(ours, line.args), flags, exemptions(line.args))
	if r.self.Clang && slices.Equal(ours, []string{"lsan"}) && slices.Equal(Sanitizers(line.args), []string{"ubsan"}) {
		flags = append(flags, "-fno-sanitize=undefined") // clang takes LSan's runtime for one that has UBSan in it
	}
	for _, name := range ours {
		level := facts.SanitizerNamed(name).Optimize
		if level != "" && optimization(flags) == "" && slices.Contains([]string{"", "-O0"}, optimization(line.args)) {
			flags = append(flags, level)
		}
	}
	if line.hip && !line.links() {
		flags = r.forHIP(flags)
	}
	args, dropped := withoutBlinding(ours, line.args)
	if line.links() {
		args = linkableWithRuntime(args)
	}
	appended, before := slices.Equal(args, line.args), 0
	if appended {
		args = r.given // with its response files, which may hold more than a command line can
	}
	if r.Unfortified != "" && len(line.sources)+len(line.headers) > 0 && !line.has("-nostdinc") && !slices.ContainsFunc(line.sources, isModule) {
		args, before = slices.Concat([]string{"-isystem", r.Unfortified}, args), 2
		if fortifies(line.args) {
			dropped = append(dropped, "-D"+Fortification)
		}
	}
	return instrumentation{slices.Concat(args, flags), dropped, appended, before}
}

// withoutBlinding takes out the flags that the catalog says hide bugs from one of the sanitizers.
func withoutBlinding(sanitizers, args []string) (kept, dropped []string) {
	var patterns []string
	for _, name := range sanitizers {
		patterns = append(patterns, facts.SanitizerNamed(name).BlindedBy...)
	}
	// With one of gcc's runtimes in the program and another beside it, only one gets the log.
	if slices.ContainsFunc(sanitizers, func(name string) bool { return !slices.Contains(args, "-static-lib"+name) }) {
		patterns = append(patterns, "-static-libasan", "-static-liblsan", "-static-libtsan", "-static-libubsan")
	}
	for i := 0; i < len(args); i++ {
		words := args[i : i+1]
		if (args[i] == "--param" || args[i] == "-mllvm") && i+1 < len(args) {
			words, i = args[i:i+2], i+1
		}
		flag := strings.Join(words, "=")
		if slices.ContainsFunc(patterns, func(pattern string) bool {
			start, isStart := strings.CutSuffix(pattern, "*")
			return flag == pattern || isStart && strings.HasPrefix(flag, start)
		}) {
			dropped = append(dropped, flag)
		} else {
			kept = append(kept, words...)
		}
	}
	return kept, dropped
}

func fortifies(args []string) bool {
	for _, arg := range slices.Backward(args) {
		if at := strings.LastIndex(arg, Fortification); at >= 0 {
			return !strings.HasSuffix(arg[:at], "-U") && !strings.HasSuffix(arg, "=0")
		}
	}
	return slices.Contains(args, "-fhardened")
}

// withoutRivals turns off a sanitizer of the project's that excludes the cell's.
func withoutRivals(ours, args []string) []string {
	var flags []string
	for _, name := range Sanitizers(args) {
		theirs := facts.SanitizerNamed(name)
		if slices.ContainsFunc(ours, func(own string) bool { return theirs.Excludes(facts.SanitizerNamed(own)) }) {
			flags = append(flags, "-fno-sanitize="+theirs.Check)
		}
	}
	return flags
}

// exemptions repeats the single checks that the project turns off, which the
// cell's flags would turn on again. A whole sanitizer cannot be turned off.
func exemptions(args []string) []string {
	var flags []string
	for _, arg := range args {
		if list, ok := strings.CutPrefix(arg, "-fno-sanitize="); ok {
			for check := range strings.SplitSeq(list, ",") {
				if _, whole := sanitizerOf(check); check != "all" && !whole {
					flags = append(flags, "-fno-sanitize="+check)
				}
			}
		}
	}
	return flags
}

func optimization(args []string) string {
	for _, arg := range slices.Backward(args) {
		if strings.HasPrefix(arg, "-O") {
			return arg
		}
	}
	return ""
}

// forHIP keeps sanitizers away from device code, where clang warns that it
// ignores them.
func (s *settings) forHIP(flags []string) []string {
	var scoped []string
	for _, flag := range flags {
		if strings.HasPrefix(flag, "-fsanitize") && (!s.DeviceASan || flag != "-fsanitize=address") {
			scoped = append(scoped, "-Xarch_host")
		}
		scoped = append(scoped, flag)
	}
	return scoped
}

// linkableWithRuntime drops what a sanitizer's runtime rules out: a static
// program, and a library that may leave none of its symbols to the program.
func linkableWithRuntime(args []string) []string {
	args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "-static" || arg == "--static" || arg == "-static-pie" })
	if slices.Contains(args, "-shared") || slices.Contains(args, "--shared") {
		args, _ = withoutLinkerOptions(args, "-no-undefined", "-zdefs", "-no-allow-shlib-undefined", "-unresolved-symbols=")
	}
	return args
}
