package wrapper

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/files/glob"
	"example.com/specc/runner/internal/toolchain/launch"
)

// runtimeSymbols, in a linker's complaint, say that it was given instrumented code.
func runtimeSymbols() []string {
	prefixes := []string{"__gcov_", "llvm_gcda_", "__llvm_profile_"}
	for _, sanitizer := range facts.Sanitizers() {
		if sanitizer.Evidence.Prefix != "" {
			prefixes = append(prefixes, sanitizer.Evidence.Prefix)
		}
	}
	return prefixes
}

// request is one call of a C or C++ compiler, as the project makes it.
type request struct {
	invocation
	self  shim
	given []string
	line  ccLine
}

func (v invocation) request(self shim, args []string) request {
	return request{v, self, args, parseCC(args)}
}

// with is the compiler's command with these arguments.
func (r request) with(args ...[]string) []string {
	return slices.Concat(r.self.Command, slices.Concat(args...))
}

// cc stands in for a C or C++ compiler.
func (v invocation) cc(self shim, args []string) error {
	if changed := v.withTruePaths(args); !slices.Equal(changed, args) {
		// A shortcut would repeat the arguments as they came.
		args, v.wrappedEnv = changed, v.wrappedEnv.With(shortcutWanted, "")
	}
	r := v.request(self, args)
	line := r.line
	switch probe := v.isConfigureProbe(line); {
	case !line.takesFlags():
		return v.run(r.with(args))
	case probe && line.links() && !line.stdin:
		// A probe may look for a library that an earlier step instrumented.
		first := v.try(r.with(args))
		if first.complains(runtimeSymbols()...) {
			return v.run(r.with(r.instrumented().args))
		}
		return cmp.Or(first.show(), launch.Probed(v.env, v.abs(cmp.Or(line.output, "a.exe"))))
	case probe:
		return v.run(r.with(args))
	case self.Aside || line.target != "" && !v.targets(line.target):
		return r.finish(v.try(r.cached(args)), Compile{Args: args, Aside: true})
	case line.output == os.DevNull && !line.stdin:
		// A Makefile asks this way whether a flag such as -static works, and the cell's must not change the answer.
		if first := v.try(r.with(r.instrumented().args)); first.err == nil {
			return first.show()
		}
		return v.run(r.with(args))
	case !line.makesCode():
		return v.run(r.with(r.instrumented().args))
	case line.links():
		return r.link()
	}
	return r.compile()
}

// cached is with, through ccache where that can help.
func (r request) cached(args ...[]string) []string {
	if r.Ccache != "" && r.line.has("-c") {
		return slices.Concat([]string{r.Ccache}, r.with(args...))
	}
	return r.with(args...)
}

// skips reports whether the spec exempts a source from its sanitizers.
func (v invocation) skips(source string) bool { return Skips(v.Skip, v.relative(source)) }

// Skips reports whether one of the globs of sanitize.skip matches a file, by its path or its name.
func Skips(globs []string, file string) bool {
	return slices.ContainsFunc(globs, func(pattern string) bool {
		return glob.Match(pattern, file) || glob.Match(pattern, filepath.Base(file))
	})
}

// finish ends a request with its deciding attempt, and records what that built.
func (r request) finish(last attempt, entry Compile) error {
	if err := last.show(); err != nil || !r.line.makesCode() {
		return err
	}
	entry.Language, entry.Compiler = facts.C, r.self.Command[0]
	entry.Args = slices.Concat(r.self.Command[1:], expandResponseFiles(entry.Args, 0))
	entry.Sanitizers = Sanitizers(entry.Args)
	if r.line.links() {
		return r.recordLink(entry)
	}
	for _, source := range r.line.sources {
		entry.Sources, entry.Output = []string{r.abs(source)}, r.abs(cmp.Or(r.line.output, objectName(source)))
		if err := r.record(entry); err != nil {
			return err
		}
	}
	return nil
}

func objectName(source string) string {
	return strings.TrimSuffix(filepath.Base(source), filepath.Ext(source)) + ".o"
}

func (r request) recordLink(entry Compile) error {
	entry.Links, entry.Library, entry.Output = true, r.line.linksLibrary(), r.abs(cmp.Or(r.line.output, "a.out"))
	for _, source := range r.line.sources {
		entry.Sources = append(entry.Sources, r.abs(source))
	}
	for _, input := range r.line.inputs {
		entry.Inputs = append(entry.Inputs, r.abs(input))
	}
	if err := r.record(entry); err != nil {
		return err
	}
	return launch.Linked(r.env, entry.Output)
}
