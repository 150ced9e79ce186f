package sanitizer

import (
	_ "embed"
	"fmt"
	"runtime"
	"strings"

	"example.com/specc/runner/base/facts"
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
	defines := define("LOG_PATH", logPrefix(w, checking)) + define("STARTED_MARKER", startedMarker(w))
	for i, tool := range activeRuntimes(w.Cell) {
		if i == 0 {
			defines += define("OPTIONS_VARIABLE", tool.Reports.Variable)
		} else {
			defines += "#define SHARES_RUNTIME_" + tool.Name + "\n"
		}
	}
	defines += "#define EACH_RUNTIME(DO)"
	for _, tool := range facts.SanitizersWhere(facts.Runtime.Is) {
		defines += fmt.Sprintf(" DO(%s, %s)", tool.Name, literals(runtimeOptions(w, tool, checking, ""), runtimeOptions(w, tool, building, "")))
	}
	return setHook(w, defines+"\n")
}

func setHook(w workspace.Workspace, defines string) error {
	if !hasHook {
		return nil
	}
	markers := define("TESTING_MARKER", checking.marker(w)) + define("BUILDING_MARKER", building.marker(w))
	return wrapper.SetHook(w, markers+defines+hookSource)
}

func define(name string, values ...string) string {
	return "#define " + name + " " + literals(values...) + "\n"
}

// literals writes C strings, with commas between them.
func literals(values ...string) string {
	all := make([]string, len(values))
	for i, value := range values {
		var literal strings.Builder
		for _, b := range []byte(value) {
			if b < ' ' || b > '~' || b == '"' || b == '\\' || b == '?' {
				fmt.Fprintf(&literal, `\%03o`, b)
			} else {
				literal.WriteByte(b)
			}
		}
		all[i] = `"` + literal.String() + `"`
	}
	return strings.Join(all, ", ")
}
