package wrapper

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// compile makes objects. What compiles without the cell's flags never fails because of them.
func (r request) compile() error {
	skipped := slices.DeleteFunc(slices.Clone(r.line.sources), func(source string) bool { return !r.skips(source) })
	if len(skipped) == len(r.line.sources) && len(skipped) > 0 {
		args := slices.Concat(r.given, r.unsanitized(), r.lineTables(), r.anyPrecompiled())
		return r.finish(r.try(r.cached(args)), Compile{Args: args, Spared: Skipped})
	}
	if len(skipped) > 0 {
		return r.compileEach()
	}
	ours := r.instrumented()
	entry := Compile{Args: ours.args, Dropped: ours.dropped}
	first := r.try(r.cached(ours.args))
	if first.err == nil {
		r.leaveShortcut(ours)
	}
	// Memory that runs out in one run and not in the next must not decide what is checked.
	if first.err == nil || r.line.stdin || slices.Equal(ours.args, r.given) || first.complains("Killed", "out of memory") {
		return r.finish(first, entry)
	}
	own := slices.Concat(r.given, r.anyPrecompiled())
	if plain := r.try(r.with(own)); plain.err != nil {
		return plain.show()
	} else if len(r.Flags) == 0 {
		return r.finish(plain, Compile{Args: own}) // only its lines are lost
	}
	// The project's own warnings have just passed its -Werror, so these are the cell's.
	entry.Args, entry.Quieted = slices.Concat(ours.args, []string{"-w"}), true
	if quiet := r.try(r.cached(entry.Args)); quiet.err == nil {
		return r.finish(quiet, entry)
	}
	if len(r.line.sources) > 1 {
		return r.compileEach()
	}
	fmt.Fprintf(os.Stderr, "specc: %s compiles only without the cell's flags. With them:\n%s", r.line.sources[0], quoted(first.complaint))
	return r.finish(r.try(r.with(own)), Compile{Args: own, Spared: Uncompilable})
}

// anyPrecompiled lets a compile without the cell's flags use a header that was precompiled with them.
func (r request) anyPrecompiled() []string {
	switch {
	case r.self.Clang && r.line.has("-include-pch", "-include"):
		return []string{"-Xclang", "-fno-validate-pch"}
	case !r.self.Clang && r.line.has("-Winvalid-pch", "-Werror=invalid-pch"):
		return []string{"-Wno-invalid-pch"} // gcc reads the header itself instead
	}
	return nil
}

// quoted keeps a complaint that failed nothing from being read as the build's error.
func quoted(complaint []byte) string {
	var text strings.Builder
	for line := range strings.Lines(string(complaint)) {
		text.WriteString("specc: | " + strings.Replace(line, "error:", "error,", 1))
	}
	return text.String()
}

// compileEach gives each source of a command its own.
func (r request) compileEach() error {
	for _, source := range r.line.arguments {
		if source.Source {
			if err := r.cc(r.self, slices.Concat(r.options(), trimLanguage(slices.Clone(source.Words)))); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r request) options() []string {
	return Words(slices.DeleteFunc(slices.Clone(r.line.arguments), func(a Argument) bool { return a.File != "" }))
}

// unsanitized is the cell's flags less its sanitizers, and turns off the project's own.
func (s *settings) unsanitized() []string {
	flags := slices.DeleteFunc(slices.Clone(s.Flags), func(flag string) bool { return strings.HasPrefix(flag, "-fsanitize") })
	return append(flags, "-fno-sanitize=all")
}
