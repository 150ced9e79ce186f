package debugger

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/instrument/sanitizer"
	"example.com/specc/runner/internal/step/buildsys"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
)

// Each runtime calls this once it has printed a report, whether or not the program then goes on.
const afterReport = "__sanitizer_report_error_summary"

// setup is what a debugger must know of a cell. The scripts in assets read it as JSON.
type setup struct {
	// Stops is the functions that a program calls when it has gone wrong.
	Stops []string
	// Moves is pairs of a folder in the debug information and the user's folder for it. The first that fits applies.
	Moves [][2]string
	// Folders holds the sources that Moves does not lead to, such as generated ones.
	Folders []string
	// Root is the checkout, and Build the cell's folder.
	Root, Build string
	// LinesOnly is the sources whose debug information has no variables.
	LinesOnly []string
	// AtExit is what to say if the program ends without having been stopped.
	AtExit []string
	// AtReport is what to say at a report.
	AtReport string
	// Question is the named pipe on which to ask for the reports, if they go to the cell's logs.
	Question string
}

func newSetup(ctx context.Context, w workspace.Workspace, again string) (setup, error) {
	s := setup{Root: w.Root, Build: w.Build.Path()}
	if facts.AnySanitizer(w.Cell.Sanitize.Has, facts.Runtime.Is) {
		s.Stops = append(s.Stops, afterReport)
	}
	if w.Uses(facts.Rust) {
		s.Stops = append(s.Stops, "rust_panic", "__rustc::rust_panic")
	}
	if w.Uses(facts.Go) {
		s.Stops = append(s.Stops, "runtime.fatalpanic", "runtime.fatalthrow", "testing.(*common).Fail", "__tsan_on_report")
		s.addModules(ctx, w)
	}
	if sanitizer.FindsLeaks(w) {
		s.AtExit = append(s.AtExit, "LeakSanitizer cannot run under a debugger; to see where a leak was allocated: "+again)
	}
	if len(w.Cell.Sanitize.Known)+len(w.Cell.Sanitize.Expect) > 0 {
		s.AtReport = "if this report is a known or an expected one, `continue` goes on"
	}
	compiles, err := wrapper.Compiles(w)
	for _, compile := range compiles {
		s.addCompile(w, compile)
	}
	if w.System().InTree {
		s.move(w.Build.Path(), w.Root)
	}
	slices.SortStableFunc(s.Moves, func(a, b [2]string) int { return len(b[0]) - len(a[0]) })
	return s, err
}

func (s *setup) move(from, to string) {
	if from != "" && from != to && !slices.ContainsFunc(s.Moves, func(move [2]string) bool { return move[0] == from }) {
		s.Moves = append(s.Moves, [2]string{from, to})
	}
}

// addModules undoes -trimpath, which names a file by its module.
func (s *setup) addModules(ctx context.Context, w workspace.Workspace) {
	list := w.Command("go", "list", "-m", "-f", "{{.Path}} {{.Dir}}")
	list.Dir = buildsys.TestFolder(w)
	modules, _ := list.Output(ctx) // a project without a module has no such names
	for line := range strings.Lines(modules) {
		module, folder, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		s.move(module, folder)
	}
}

// addCompile undoes the options that rename folders, and finds the sources that only the build has.
func (s *setup) addCompile(w workspace.Workspace, compile wrapper.Compile) {
	renames := compile.Remaps
	for _, arg := range compile.Args {
		switch option, value, _ := strings.Cut(arg, "="); option {
		case "-ffile-prefix-map", "-fdebug-prefix-map":
			renames = append(renames, value)
		case "-ffile-compilation-dir", "-fdebug-compilation-dir":
			renames = append(renames, compile.Dir+"="+value)
		}
	}
	for _, rename := range renames {
		if at := strings.LastIndexByte(rename, '='); at > 0 {
			folder := usersFolder(w, disk.Abs(compile.Dir, rename[:at]))
			// The C library's files have relative names too, so those are only searched for.
			if name := filepath.Clean(rename[at+1:]); filepath.IsAbs(name) {
				s.move(name, folder)
			} else {
				s.search(folder)
			}
		}
	}
	for _, source := range compile.Sources {
		if hasOnlyLines(compile.Args) {
			s.LinesOnly = append(s.LinesOnly, usersFolder(w, source))
		}
		if _, users := w.SourcePath(source); !users && w.System().InTree && disk.Within(s.Build, source) {
			s.search(filepath.Dir(source))
		}
	}
}

func (s *setup) search(folder string) {
	if !slices.Contains(s.Folders, folder) {
		s.Folders = append(s.Folders, folder)
	}
}

// usersFolder leads from the cell's copy of a folder to the checkout.
func usersFolder(w workspace.Workspace, folder string) string {
	if relative, err := filepath.Rel(w.Build.Path(), folder); err == nil && filepath.IsLocal(relative) && w.System().InTree {
		return filepath.Join(w.Root, relative)
	}
	return folder
}

func hasOnlyLines(args []string) bool {
	return slices.Contains(args, "-g1") && !slices.Contains(args, "-g")
}
