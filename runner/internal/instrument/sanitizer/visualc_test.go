//go:build linux

package sanitizer

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// The real clang, lld-link, CMake and Ninja build for Windows here. Microsoft's libraries and
// LLVM's ASan for Windows are stand-ins, and there is no debug C runtime.
const windowsLibraries = `
mkdir sdk bin; ln -s "$(realpath "$(which clang)")" bin/clang-cl; cd sdk
library() { echo "$2" > "$1.c"; clang -w --target=x86_64-pc-windows-msvc -c "$1.c" -o "$1.o"; llvm-lib "$1.o" "/out:$1.lib"; rm "$1.c" "$1.o"; }
library msvcrt 'int main(); int mainCRTStartup() { return main(); } long long __security_cookie; void __security_check_cookie() {}'
library clang_rt.ubsan_standalone-x86_64 '_Pragma("detect_mismatch(\"RuntimeLibrary\", \"static\")") void __ubsan_handle_add_overflow() {}'
library clang_rt.asan_dynamic-x86_64 'void __asan_init() {} void __asan_version_mismatch_check_v8() {} void *__asan_shadow_memory_dynamic_address;'
cp clang_rt.ubsan_standalone-x86_64.lib clang_rt.ubsan_standalone.lib
mkdir -p lib/windows; cp clang_rt.asan_dynamic-x86_64.lib lib/windows/clang_rt.asan-x86_64.lib; echo '!<arch>' > lib/windows/clang_rt.asan_cxx-x86_64.lib
library clang_rt.asan_dynamic_runtime_thunk-x86_64 'const char *__asan_seh_interceptor = "the thunk";'
for name in libcmt oldnames kernel32 user32 gdi32 winspool shell32 ole32 oleaut32 uuid comdlg32 advapi32; do echo '!<arch>' > $name.lib; done
`

const configureForWindows = `cmake -S . -B $B -G Ninja -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_BUILD_TYPE=Debug -DCMAKE_RC_COMPILER=llvm-rc `

func windowsCell(t *testing.T, toolchain plan.Toolchain, settings string) *cell {
	c := newCell(t, "clang", "asan", files{
		"CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(p C)\n" + settings + "\nadd_executable(t t.c)\n",
		"t.c":            "#if defined(_DEBUG) || !__has_feature(address_sanitizer)\n#error\n#endif\nint main(void) { return 0; }\n",
	})
	require.NoError(t, c.Command("sh", "-ec", windowsLibraries).Run(t.Context()))
	c.Cell.Toolchain, c.Cell.Target.OS = toolchain, "windows"
	if toolchain.Family == "clang" { // on Linux, the wrapper leaves code for Windows alone in any other cell
		c.Cell.Target.Cross = &plan.Cross{Triple: "x86_64-pc-windows-msvc"}
	}
	c.Env["LIB"] = c.Abs("sdk")
	c.Env.Prepend("PATH", c.Abs("bin"))
	return c
}

var clangCL = plan.Toolchain{Name: "clang-cl", Family: "clang-cl", CC: "clang-cl", CXX: "clang-cl"}

func TestClangCLGetsASanPastCMakesDebugRuntimeAndItsOwnLinker(t *testing.T) {
	t.Parallel()
	c := windowsCell(t, clangCL, "set(CMAKE_MSVC_RUNTIME_LIBRARY MultiThreadedDebug)\nadd_compile_options(/WX)")
	c.Cell.Sanitize.Tools[0].Flags = []string{"-fsanitize=address", "/Z7"}
	c.build(configureForWindows + `-DCMAKE_EXE_LINKER_FLAGS=/MANIFEST:NO && cmake --build $B && grep -q 'the thunk' $B/t.exe`)
	assert.NoError(t, checkToolchain(t.Context(), c.open(workspace.Judging), facts.C))
	assert.NoError(t, c.verify())

	c.Cell.Target.Name, c.Cell.Target.BuildArch = "win32", "386"
	assert.ErrorContains(t, c.verify(), "wrong architecture: nothing was built for the target win32")
}

// cl leaves no symbol of ASan's in a file without a memory access, and CMake's ShowIncludes is one.
func TestCMakesOwnTrialsAreNoEvidence(t *testing.T) {
	t.Parallel()
	c := windowsCell(t, clangCL, "add_compile_options(-fsanitize=address)\nadd_library(marked OBJECT marked.c)\ntarget_compile_options(marked PRIVATE -fno-sanitize=all)")
	c.On.Instrument = false
	require.NoError(t, os.WriteFile(c.Abs("marked.c"), []byte(`#pragma comment(linker, "/INCLUDE:__you_must_link_with_VCAsan_lib")`), 0o644))
	c.build(configureForWindows + `-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY -DCMAKE_MSVC_RUNTIME_LIBRARY=MultiThreadedDLL && cmake --build $B -t marked CMakeFiles/t.dir/t.c.obj`)
	require.FileExists(t, c.Build.Path("CMakeFiles", "ShowIncludes", "main.obj"))
	e, err := gather(t.Context(), c.open(workspace.Judging))
	require.NoError(t, err)
	require.Len(t, e.units, 2)
	for _, u := range e.units {
		assert.Contains(t, u.sanitizers, "asan", u.name)
	}
}

// Microsoft's C++ headers name the C runtime to the linker, and so does LLVM's UBSan.
func TestUBSanOnWindowsGetsTheStaticCRuntime(t *testing.T) {
	t.Parallel()
	for toolchain, options := range map[string]string{"clang": "-DCMAKE_C_COMPILER_TARGET=x86_64-pc-windows-msvc", "clang-cl": "-DCMAKE_EXE_LINKER_FLAGS=/MANIFEST:NO"} {
		c := windowsCell(t, plan.Toolchain{Name: toolchain, Family: toolchain, CC: plan.Text(toolchain), CXX: plan.Text(toolchain)}, "")
		c.Cell.Sanitize.Tools = []plan.Sanitizer{{Name: "ubsan", Flags: facts.SanitizerNamed("ubsan").Compilers[toolchain].Flags}}
		require.NoError(t, os.WriteFile(c.Abs("t.c"), []byte("#if defined(_DLL) || defined(_DEBUG)\n#pragma detect_mismatch(\"RuntimeLibrary\", \"other\")\n#endif\nint main(int n, char **v) { return n + 1; }\n"), 0o644))
		c.build(`mv sdk/msvcrt.lib sdk/libcmt.lib; ` + configureForWindows + options + ` -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY && cmake --build $B`)
		assert.NoError(t, c.verify(), toolchain)
	}
}

func TestClangOnWindowsGetsASanWithoutTheDebugRuntime(t *testing.T) {
	t.Parallel()
	c := windowsCell(t, plan.Toolchain{Name: "clang", Family: "clang", CC: "clang", CXX: "clang++"}, "")
	c.build(configureForWindows + `-DCMAKE_C_COMPILER_TARGET=x86_64-pc-windows-msvc -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY -DCMAKE_EXE_LINKER_FLAGS="-resource-dir=$LIB"
		ninja -C $B -t commands t > commands; grep -q -- '-nostdlib.*msvcrtd' commands; ninja -C $B`)
	compiles, err := wrapper.Compiles(c.open(workspace.Judging))
	require.NoError(t, err)
	require.Len(t, compiles, 2)
	for _, compile := range compiles {
		assert.Equal(t, []string{"asan"}, compile.Sanitizers, compile.Output)
		assert.Empty(t, compile.Spared, compile.Output)
	}
}
