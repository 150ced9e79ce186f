package wrapper

import (
	"os"
	"slices"
	"strings"
)

func (s *settings) counts() bool {
	return slices.Contains(s.Flags, "--coverage") || slices.Contains(s.Flags, "-fcoverage-mapping")
}

// withTruePaths keeps a project's flags from renaming the sources in its coverage
// data, or moving that data. __FILE__ and the debug information stay as it asks.
func (s *settings) withTruePaths(args []string) []string {
	if !s.counts() {
		return args
	}
	all := expandResponseFiles(args, 0)
	var kept []string
	for i := 0; i < len(all); i++ {
		words, front := all[i:i+1], []string(nil)
		if all[i] == "-Xclang" && i+1 < len(all) {
			words, front, i = all[i:i+2], all[i:i+1], i+1
		}
		option, value, _ := strings.Cut(all[i], "=")
		switch option {
		case "-ffile-prefix-map":
			kept = slices.Concat(kept, front, []string{"-fdebug-prefix-map=" + value}, front, []string{"-fmacro-prefix-map=" + value})
		case "-ffile-compilation-dir":
			kept = slices.Concat(kept, front, []string{"-fdebug-compilation-dir=" + value})
		case "-fprofile-prefix-map", "-fcoverage-prefix-map", "-fcoverage-compilation-dir", "-fprofile-prefix-path", "-fprofile-note", "-fprofile-dir":
		default:
			kept = append(kept, words...)
		}
	}
	if slices.Equal(kept, all) {
		return args // with its response files, which may hold more than a command line can
	}
	return kept
}

// lateInlining makes gcc count a small function before it inlines it. Otherwise
// one that is folded away looks like one that nothing calls.
func (r request) lateInlining() []string {
	if !r.counts() || r.self.Clang || slices.Contains(r.Flags, "-fcoverage-mapping") || len(r.line.sources) == 0 {
		return nil
	}
	return []string{"-fno-early-inlining"}
}

// sharesCounters holds for a link of two sources with one name. gcov's files are named after them alone.
func (r request) sharesCounters() bool {
	names := map[string]bool{}
	for _, source := range r.line.sources {
		names[objectName(source)] = true
	}
	return r.counts() && len(names) < len(r.line.sources)
}

// Optimises reports whether a C compiler's arguments turn its optimiser on.
func (c Compile) Optimises() bool { return !slices.Contains([]string{"", "-O0"}, optimization(c.Args)) }

// linkFacts tells one of the cell's linked C files about the link. It defines IN_PROGRAM,
// and WRAPPED_NAME for each function that the project wraps by itself, if the file asks.
func (r request) linkFacts(source string) (defines []string) {
	if r.line.linksProgram() {
		defines = append(defines, "-DIN_PROGRAM")
	}
	text, _ := os.ReadFile(source) // its compile reports the error
	words := strings.Fields(string(text))
	for _, name := range (Compile{Args: r.line.args}).Wrapped() {
		if slices.Contains(words, "WRAPPED_"+name) {
			defines = append(defines, "-DWRAPPED_"+name)
		}
	}
	return defines
}
