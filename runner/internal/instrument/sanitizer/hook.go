package sanitizer

import (
	_ "embed"
	"fmt"
	"runtime"
	"strings"

	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
)

//go:embed assets/hook.c.in
var hookSource string

// The hook relies on how ELF resolves symbols.
const hasHook = runtime.GOOS == "linux"

// startedMarker exists once a test has started a program with the hook.
func startedMarker(w workspace.Workspace) string { return checking.folder(w).Path() + ".started" }

// setRuntimeHook gives programs the cell's options as their defaults.
func setRuntimeHook(w workspace.Workspace) error {
	active := activeRuntimes(w.Cell)
	defines := define("LOG_PATH", logPrefix(w, checking)) + define("OPTIONS_VARIABLE", optionsVariable(active[0])) +
		define("STARTED_MARKER", startedMarker(w))
	if w.Cell.Sanitize.Has("ubsan") && len(active) > 1 {
		defines += "#define UBSAN_SHARES_RUNTIME\n"
	}
	for _, name := range runtimes {
		defines += define(strings.ToUpper(name)+"_TESTING", runtimeOptions(w, name, checking, ""))
		defines += define(strings.ToUpper(name)+"_BUILDING", runtimeOptions(w, name, building, ""))
	}
	return setHook(w, defines)
}

func setHook(w workspace.Workspace, defines string) error {
	if !hasHook {
		return nil
	}
	markers := define("TESTING_MARKER", checking.marker(w)) + define("BUILDING_MARKER", building.marker(w))
	return wrapper.SetHook(w, markers+defines+hookSource)
}

// define makes a macro of C strings, with commas between them.
func define(name string, values ...string) string {
	literals := make([]string, len(values))
	for i, value := range values {
		var literal strings.Builder
		for _, b := range []byte(value) {
			if b < ' ' || b > '~' || b == '"' || b == '\\' || b == '?' {
				fmt.Fprintf(&literal, `\%03o`, b)
			} else {
				literal.WriteByte(b)
			}
		}
		literals[i] = `"` + literal.String() + `"`
	}
	return "#define " + name + " " + strings.Join(literals, ", ") + "\n"
}
