package sanitizer

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
)

//go:embed assets/interpreter.c.in
var interpreterSource string

const interpreterLibrary = "specc-interpreter.so"

// configureInterpreter lets Python load the cell's libraries. They need a runtime
// that was there from the program's start, and Python was built without one.
func configureInterpreter(ctx context.Context, d *workspace.Draft, st *state) error {
	w := d.Workspace
	if !hasHook || w.Purpose == workspace.Building || !w.Uses(facts.C) || w.Cell.Target.Cross != nil || len(activeRuntimes(w.Cell)) == 0 {
		return nil
	}
	if !mayLoadIntoPython(w) {
		return nil
	}
	if st.Interpreter == "" && w.Purpose != workspace.Judging {
		if runtimes := sharedRuntimes(ctx, w); runtimes != nil {
			library, err := buildInterpreter(ctx, w, runtimes)
			if err != nil {
				return err
			}
			st.Interpreter = library
		}
	}
	name := st.Interpreter
	// LD_PRELOAD has no quotes.
	if strings.Contains(name, " ") {
		name = filepath.Base(name)
		d.Env.Prepend("LD_LIBRARY_PATH", filepath.Dir(st.Interpreter))
	}
	if name != "" {
		d.AddWords("LD_PRELOAD", name)
	}
	return nil
}

// mayLoadIntoPython spares other projects the preloaded library. A step that
// comes before any compile may build what it tests.
func mayLoadIntoPython(w workspace.Workspace) bool {
	compiles, _ := wrapper.Compiles(w) // Verify tells of the error
	libraries := slices.DeleteFunc(slices.Clone(compiles), func(c wrapper.Compile) bool { return !c.Library })
	if len(compiles) > 0 && len(libraries) == 0 {
		return false
	}
	found := slices.ContainsFunc(libraries, func(c wrapper.Compile) bool { return mentions(c.Output, "PyInit_") })
	walk(w.Root, func(path string, _ fs.DirEntry) {
		found = found || filepath.Ext(path) == ".py" && mentions(path, "CDLL", "cdll", "cffi", "ext_modules")
	})
	return found
}

func mentions(path string, words ...string) bool {
	data, _ := os.ReadFile(path) // what cannot be read mentions nothing
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(data, []byte(word)) })
}

// sharedRuntimes finds the libraries that Python must load first.
func sharedRuntimes(ctx context.Context, w workspace.Workspace) []string {
	compiler, _ := identify(ctx, w, facts.C, cCompiler(w)[0], "") // the probe tells of one that does not run
	find := func(names ...string) []string {
		for _, name := range names {
			path, _ := combinedOutput(ctx, inProject(w, append(cCompiler(w), "-print-file-name="+name)...))
			if filepath.IsAbs(path) {
				return []string{path}
			}
		}
		return nil
	}
	tool := activeRuntimes(w.Cell)[0] // it has the others in it
	var found []string
	switch name := tool.Preload[compiler.Family]; {
	case name == "":
		return nil
	case compiler.Family == facts.GCC:
		found = find("lib" + name + ".so")
	default:
		found = find("libclang_rt."+name+".so", "libclang_rt."+name+"-"+machineName()+".so")
	}
	if found == nil {
		w.Note("Python cannot load this cell's libraries: the compiler has no shared runtime for %s", say.Own(tool.Name))
		return nil
	}
	// ASan looks for the functions that throw only when it starts.
	return append(found, find("libstdc++.so")...)
}

func buildInterpreter(ctx context.Context, w workspace.Workspace, runtimes []string) (string, error) {
	defines := wrapper.Define("LAUNCHES", launchFolder(w).Path()) + "#define EACH_SETTING(DO) DO(" + wrapper.Literals("LD_PRELOAD", strings.Join(runtimes, ":"), "") + ")"
	variables, optionsOf := optionsVariables(w), runtimeOptions(w)
	for _, variable := range slices.Sorted(maps.Keys(variables)) {
		// Python keeps much of its memory to the end.
		defines += fmt.Sprintf(" DO(%s)", wrapper.Literals(variable, optionsOf(variables[variable], checking, ""), "detect_leaks=0"))
	}
	folder := w.Scratch.Sub("interpreter")
	if err := folder.WriteFile("interpreter.c", []byte(withRecord(w, defines+"\n", interpreterSource))); err != nil {
		return "", err
	}
	library := folder.Path(interpreterLibrary)
	command := inProject(w, append(cCompiler(w), "-w", "-shared", "-fPIC", folder.Path("interpreter.c"), "-o", library)...)
	if output, err := combinedOutput(ctx, command); err != nil {
		return "", say.Errorf("building the library that lets Python load instrumented code: %w", withOutput(err, output))
	}
	return library, nil
}

func isPython(program string) bool {
	name := filepath.Base(program)
	return strings.HasPrefix(name, "python") || strings.HasPrefix(name, "pypy")
}
