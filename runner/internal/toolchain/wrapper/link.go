package wrapper

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"example.com/specc/internal/base/argv"
)

// linking is one way to make a link with the cell's flags.
type linking struct {
	request
	// ownDefaults names the program's functions for default options, which replace the hook's.
	ownDefaults []string
	// cxx adds what C++ code needs from a program that a C compiler links.
	cxx bool
	// runtimeLast lets the program's operators new and delete win. Those of most of clang's runtimes are not weak.
	runtimeLast bool
	// lenient keeps a linker's warning about the runtime from being an error.
	lenient bool
	// modest leaves out all that the cell's flags do not need in order to link.
	modest     bool
	concession string
}

// link makes a program or a library. Where the cell's flags break the link,
// it gives up as little of them as it can.
func (r request) link() error {
	line := r.line
	switch {
	case len(line.sources) > 0 && !line.stdin && (slices.ContainsFunc(line.sources, r.skips) || line.relocatable() || r.sharesCounters()):
		return r.split()
	case len(r.Flags) > 0 && line.freestanding():
		return r.linkWithout(Freestanding, nil)
	case r.linksSkippedAlone():
		return r.linkWithout(Skipped, nil)
	}
	way := linking{request: r, cxx: r.HasCXX}
	first, entry := way.try()
	// Weak definitions would not do from the start: those in clang's runtime come first, and win.
	if own := first.defaultOptions(); own != nil && !line.stdin && r.Hook != "" {
		way.ownDefaults = own
		first, entry = way.try()
	}
	switch {
	case first.err != nil && len(r.Flags) == 0 && r.lineTables() != nil:
		return r.finish(r.try(r.with(r.given)), Compile{Args: r.given})
	case first.err == nil || line.stdin || len(r.Flags) == 0:
		return r.finish(first, entry)
	case len(line.sources) > 0:
		return r.split()
	}
	for _, other := range way.others(first) {
		if next, ok := other(); ok {
			if last, entry := next.try(); last.err == nil {
				return r.finish(last, entry)
			}
		}
	}
	if line.bare() || line.hasScript() {
		return r.linkWithout(Freestanding, &first)
	}
	return first.show()
}

// others lists the ways that may succeed after a failure. Some take time to prepare.
func (l linking) others(failure attempt) []func() (linking, bool) {
	remade := func(change change, concession string) func() (linking, bool) {
		return func() (linking, bool) {
			args, changed := l.remade(change)
			next := l
			next.given, next.line.args, next.concession = args, args, concession
			return next, changed
		}
	}
	cxx, last, lenient, modest := l, l, l, l
	cxx.cxx, last.runtimeLast, lenient.lenient, modest.modest = true, true, true, true
	return []func() (linking, bool){
		func() (linking, bool) { return cxx, !l.cxx && failure.complains("__ubsan_") },
		func() (linking, bool) {
			return last, failure.complains("libclang_rt.") && failure.complains("operator new", "operator delete")
		},
		func() (linking, bool) {
			return lenient, failure.complains("warning") && failure.complains(runtimeSymbols()...)
		},
		remade(l.weakenShared(failure), ""),
		func() (linking, bool) { return modest, true },
		remade(restoreCommon(failure), common),
		remade(withoutVptr(failure), noVptr),
	}
}

func (l linking) try() (attempt, Compile) {
	ours := l.instrumented()
	args, dropped := ours.args, ours.dropped
	var sources [][]string
	bare := l.line.bare()
	// A program that names the C library itself can have the runtimes too, and what they need.
	if !l.modest && l.line.linksProgram() && len(Sanitizers(l.Flags)) > 0 && l.line.has("-nodefaultlibs") {
		args = slices.DeleteFunc(expandResponseFiles(args, 0), func(arg string) bool { return arg == "-nodefaultlibs" })
		dropped, bare = append(dropped, "-nodefaultlibs"), l.line.has("-nostdlib", "-nostartfiles")
	}
	if l.Hook != "" && l.line.linksProgram() && !bare {
		sources = append(sources, hookArguments(l.Hook, l.line.stdin, l.ownDefaults...))
		if !l.modest {
			args = slices.Concat(args, l.hookFlags())
		}
	}
	if !l.modest && !l.line.relocatable() {
		if len(Sanitizers(l.Flags)) > 0 {
			var hiding []string
			args, hiding = l.revealed(args)
			args, dropped = slices.Concat(args, l.cxxRuntime()), slices.Concat(dropped, hiding)
		}
		args = slices.Concat(args, l.LinkFlags)
		for _, source := range l.LinkedC {
			sources = append(sources, append([]string{source}, l.linkFacts(source)...))
		}
	}
	if l.lenient {
		args = append(args, "-Wl,--no-fatal-warnings")
	}
	if l.runtimeLast {
		args = l.withRuntimeLast(args)
	}
	for _, source := range sources {
		object, err := l.objectOf(l.with(abiFlags(l.line)), source, os.Stderr)
		if err != nil {
			return attempt{err: err}, Compile{}
		}
		// In front, the object is out of the reach of a -x.
		args = slices.Concat([]string{object}, args)
	}
	linked, recorder := l.recorded(args)
	return linked, Compile{Args: args, Recorder: recorder, Modest: l.modest, Dropped: dropped, Concession: l.concession, OwnOptions: l.ownDefaults != nil}
}

// revealed drops what takes the lines from a report, and what hides a
// program's runtime and hook from the libraries that it loads.
func (l linking) revealed(args []string) (kept, dropped []string) {
	options := []string{"-s", "-S", "-strip-all", "-strip-debug"}
	if l.line.linksProgram() {
		options = append(options, "-version-script=", "-exclude-libs=")
	}
	kept, dropped = withoutLinkerOptions(expandResponseFiles(args, 0), options...)
	if slices.Contains(kept, "-s") {
		kept, dropped = slices.DeleteFunc(kept, func(arg string) bool { return arg == "-s" }), append(dropped, "-s")
	}
	if dropped == nil {
		return args, nil
	}
	for i, option := range dropped {
		dropped[i], _, _ = strings.Cut(option, "=")
	}
	return kept, dropped
}

// cxxRuntime lets a C program link or load C++ code. clang keeps the checks of C++ in a
// runtime of their own, and ASan looks for the functions that throw only when it starts.
func (l linking) cxxRuntime() []string {
	if !l.cxx || runtime.GOOS != "linux" || !l.line.linksProgram() || strings.Contains(filepath.Base(l.self.Command[0]), "++") {
		return nil
	}
	var flags []string
	if l.self.Clang {
		flags = append(flags, "-fsanitize-link-c++-runtime")
	}
	if l.line.has("-lc++") {
		return flags
	}
	return append(flags, "-Wl,--push-state,--no-as-needed", "-lstdc++", "-Wl,--pop-state")
}

// withRuntimeLast asks clang for its runtimes, and names them behind the program's own code. Of two definitions the linker keeps the first.
func (l linking) withRuntimeLast(args []string) []string {
	words := argv.ResponseFile.Split(string(l.request.try(l.with(args, []string{"-###"})).complaint))
	args = slices.Concat(args, []string{"-fno-sanitize-link-runtime", "-Wl,--allow-multiple-definition"})
	for i, word := range words {
		if i > 0 && words[i-1] == "--whole-archive" && strings.Contains(word, "libclang_rt.") {
			args = append(args, "-Wl,--whole-archive", "-Xlinker", word, "-Wl,--no-whole-archive")
		}
	}
	return append(args, "-Wl,--export-dynamic,--no-as-needed", "-lpthread", "-lrt", "-lm", "-ldl", "-lresolv")
}

// split compiles the sources of a link one by one, so that each can get flags of its own.
func (r request) split() error {
	folder := r.sideFolder("split")
	if err := folder.Empty(); err != nil {
		return err
	}
	whole := Compile{Compiler: r.self.Command[0], Dir: r.dir, Args: r.line.args}
	link := []string{quietUnused}
	for i, a := range r.line.arguments {
		if a.Source {
			object := folder.Path(fmt.Sprint(i, "-", objectName(a.File)))
			if err := r.cc(r.self, whole.Again(r.abs(a.File), object)[1:]); err != nil {
				return err
			}
			a.Words = []string{object}
		}
		link = append(link, a.Words...)
	}
	if r.line.output != "" {
		link = append(link, "-o", r.line.output)
	}
	return r.cc(r.self, link)
}

// linkWithout links as the project asked, from objects without the cell's flags.
// If that fails too, an earlier failure is the one to show.
func (r request) linkWithout(why Spared, earlier *attempt) error {
	args, _ := r.remade(r.plain)
	last, recorder := r.recorded(args)
	if last.err != nil && earlier != nil {
		return earlier.show()
	}
	return r.finish(last, Compile{Args: args, Recorder: recorder, Spared: why})
}

// linksSkippedAlone holds for a link whose objects are all exempt, and which takes no library of the project's.
func (r request) linksSkippedAlone() bool {
	if len(r.Skip) == 0 || len(r.line.sources) > 0 || len(r.line.inputs) == 0 {
		return false
	}
	objects := r.objects()
	return !slices.ContainsFunc(r.line.arguments, func(a Argument) bool {
		file := r.inputOf(a)
		return file != "" && objects[file].Spared != Skipped
	})
}

// ld stands in for a linker that the project starts by itself, as it does for code that runs without a system.
func (v invocation) ld(self shim, args []string) error {
	r := v.request(self, args)
	first := v.try(r.with(args))
	if !first.complains(runtimeSymbols()...) || r.line.has("-lc") {
		return first.show()
	}
	return r.linkWithout(Freestanding, &first)
}
