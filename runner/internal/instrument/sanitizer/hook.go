package sanitizer

import (
	_ "embed"
	"fmt"
	"runtime"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/instrument/incident"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
)

//go:embed assets/record.c.in
var recordSource string

//go:embed assets/hook.c.in
var hookSource string

// The hook relies on how ELF resolves symbols.
const hasHook = runtime.GOOS == "linux"

// anyLinkOrder lets gcc's ASan start behind a library that a test preloads. The proof shows whether it still works there.
const anyLinkOrder = "verify_asan_link_order=0"

// setRuntimeHook gives programs the cell's options as their defaults.
func setRuntimeHook(w workspace.Workspace) error {
	defines := wrapper.Define("LOG_PATH", logPrefix(w, checking)) + wrapper.Define("LAUNCHES", launchFolder(w).Path()) + wrapper.Define("COMMON_MARKER", wrapper.CommonMarker(w)) +
		wrapper.Define("LEDGER", ledgerPath(w)) + fmt.Sprintln("#define LEDGER_SIZE", ledgerSize)
	for i, tool := range activeRuntimes(w.Cell) {
		defines += "#define HAS_" + tool.Name + "\n"
		if i > 0 {
			defines += "#define SHARES_RUNTIME_" + tool.Name + "\n"
		}
	}
	defines += "#define EACH_RUNTIME(DO)"
	optionsOf := runtimeOptions(w)
	for _, tool := range facts.SanitizersWhere(facts.Runtime.Is) {
		defines += fmt.Sprintf(" DO(%s, %s)", tool.Name, wrapper.Literals(optionsOf(tool, checking, anyLinkOrder), optionsOf(tool, building, anyLinkOrder)))
	}
	recovery, linkFlags, err := recoveryHook(w)
	if err != nil {
		return err
	}
	return setHook(w, defines+"\n", recovery, linkFlags...)
}

func setHook(w workspace.Workspace, defines, more string, linkFlags ...string) error {
	if !hasHook {
		return nil
	}
	return wrapper.SetHook(w, withRecord(w, defines, incident.OriginSource(w)+hookSource+more), linkFlags...)
}

// withRecord completes a C file of specc's that runs in the project's programs.
func withRecord(w workspace.Workspace, defines, source string) string {
	return wrapper.Define("TESTING_MARKER", checking.marker(w)) + wrapper.Define("BUILDING_MARKER", building.marker(w)) + defines + wrapper.KernelCalls + recordSource + source
}
