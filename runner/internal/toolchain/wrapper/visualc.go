package wrapper

import (
	"runtime"
	"slices"

	"example.com/specc/internal/base/facts"
)

// addCL hands the cell's flags to cl and clang-cl. MSBuild finds those without
// PATH, and so past any shim, but the compilers and linkers read these variables.
func (in installer) addCL() {
	env, sanitizers := in.w.Env, Sanitizers(in.Flags)
	if in.w.Family() == facts.MSVC {
		in.extend(env, "_CL_", in.Flags...)
		if len(sanitizers) > 0 {
			in.extend(env, "_CL_", "/GL-") // such an object has no code yet, which the proof reads
		}
	} else {
		// CL goes in front. CMake ends the options with --, so that clang-cl would take _CL_ for files.
		in.extend(env, "CL", in.Flags...)
		in.chooseCRuntime(sanitizers)
	}
	if len(sanitizers) > 0 {
		in.extend(env, "_LINK_", "/INCREMENTAL:NO", "/DEBUG")
	}
}

// chooseCRuntime gives all of clang-cl's code the C runtime that the sanitizer's own fits.
func (in installer) chooseCRuntime(sanitizers []string) {
	if len(sanitizers) == 0 {
		return
	}
	library := "-MT"
	if slices.Contains(sanitizers, "asan") {
		library = "-MD"
		// Build systems call the linker themselves, and clang's objects do not name ASan's runtime.
		in.extend(in.w.Env, "_LINK_", "clang_rt.asan_dynamic-x86_64.lib",
			"/WHOLEARCHIVE:clang_rt.asan_dynamic_runtime_thunk-x86_64.lib", "/INCLUDE:__asan_seh_interceptor")
	}
	in.extend(in.w.Env, "CL", library)
	in.overrideClang("s/^.M[DT]d?$/"+library+"/", "x/D_DEBUG", "x-D_DEBUG")
}

// usesVisualC holds for a clang that builds against Microsoft's C runtime.
func (in installer) usesVisualC() bool {
	cell := in.w.Cell
	return (runtime.GOOS == "windows" || cell.Target.OS == "windows") && cell.Toolchain.MSYS2 == "" && in.w.Family() == facts.Clang
}

// avoidDebugRuntime turns the debug C runtime, whose heap clang's ASan cannot follow, into the ordinary one.
// UBSan by itself links with the static one alone. These are the ways in which CMake and Meson ask for another.
func (in installer) avoidDebugRuntime() {
	switch sanitizers := Sanitizers(in.Flags); {
	case !in.usesVisualC():
	case slices.Contains(sanitizers, "asan"):
		in.overrideClang("x-D_DEBUG", `s/^(--dependent-lib=(msvcrt|libcmt))d$/\1/`, `s/^(-fms-runtime-lib=.*)_dbg$/\1/`)
	case len(sanitizers) > 0:
		in.overrideClang("x-D_DEBUG", "x-D_DLL", `s/^(--dependent-lib=)(msvcrt|libcmt)d?$/\1libcmt/`, `s/^(-fms-runtime-lib=).*/\1static/`)
	}
}

// overrideClang has clang's driver edit its own arguments, response files included. The # keeps it quiet.
// A shim must not undo this, so it is no replacement.
func (in installer) overrideClang(edits ...string) {
	in.w.SetDefault("CCC_OVERRIDE_OPTIONS", "#")
	in.w.AddWords("CCC_OVERRIDE_OPTIONS", edits...)
}
