//go:build unix

package host

import (
	"encoding/binary"
	"path/filepath"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/plan"
)

// withVisualStudio has the components for x86 and x64 alone, and its own ASan.
func withVisualStudio(t *testing.T, family, compiler, buildArch string) fake {
	f := newFake(t, "windows", plan.Cell{
		Toolchain: plan.Toolchain{Family: family, CC: plan.Text(compiler), CXX: plan.Text(compiler)}, Target: plan.Target{Name: "win", BuildArch: buildArch},
	})
	f.Env["ProgramFiles(x86)"] = f.system("x86")
	f.quiet("x86/Microsoft Visual Studio/Installer/vswhere.exe", `case "$*" in *x86.x64*) echo /VS ;; esac`)
	f.quiet("vc/cl", "")
	wide, err := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("VCToolsInstallDir=vc\r\nLib=vc\r\nVCPKG_ROOT=vs\r\nPath="+f.system("vc")+";"+f.Env["PATH"]+";/VS/CMake\r\n")))
	require.NoError(t, err)
	f.file("set", string(wide))
	f.program("cmd", `cat vcvars.cmd > "$TOP/vcvars"; cat "$TOP/set"`)
	return f
}

func TestMSVCBuildsForTheTargetsArchitecture(t *testing.T) {
	for machine, pair := range map[string]string{"amd64": " x64_x86 ", "arm64": " arm64_x86 "} {
		f := withVisualStudio(t, "msvc", "cl", "386")
		f.arch = machine
		require.NoError(t, f.environ(t.Context()))
		assert.Contains(t, f.read("vcvars"), pair)
		assert.NoError(t, f.check(t.Context()))
	}

	f := withVisualStudio(t, "msvc", "cl", "arm64")
	require.NoError(t, f.environ(t.Context()))
	assert.EqualError(t, f.check(t.Context()), "Visual Studio's component Microsoft.VisualStudio.Component.VC.Tools.ARM64 is not installed")
}

func TestVisualStudioLeavesTheJobItsCMakeAndVcpkg(t *testing.T) {
	f := withVisualStudio(t, "msvc", "cl", "")
	path := f.Env["PATH"]
	f.Env["VCPKG_ROOT"] = "own"
	require.NoError(t, f.environ(t.Context()))
	assert.Equal(t, f.system("vc")+":"+path+":/VS/CMake", f.Env["PATH"])
	assert.Equal(t, "own", f.Env["VCPKG_ROOT"])
}

func TestAStepsOwnVariablesMustBeForTheTarget(t *testing.T) {
	f := withVisualStudio(t, "msvc", "cl", "386")
	f.program("cl", "")
	f.Env["VCTOOLSINSTALLDIR"], f.Env["VSCMD_ARG_TGT_ARCH"] = "vc", "x64"
	require.NoError(t, f.environ(t.Context()))
	assert.ErrorContains(t, f.check(t.Context()), "the target win is for x86, but Visual Studio's variables are already set for x64")

	f.Env["VSCMD_ARG_TGT_ARCH"] = "x86"
	assert.NoError(t, f.check(t.Context()))
}

func TestClangCLIsToldTheTarget(t *testing.T) {
	f := withVisualStudio(t, "clang-cl", "clang-cl", "386")
	f.program("clang-cl", "")
	for range 2 {
		require.NoError(t, f.environ(t.Context()))
	}
	assert.Equal(t, "--target=i686-pc-windows-msvc", f.Env["CL"])
	assert.Contains(t, f.read("vcvars"), " x64_x86 ")
}

func TestClangsSanitizersComeBeforeVisualStudios(t *testing.T) {
	for _, cell := range [][2]string{{"clang", "asan"}, {"clang", "ubsan"}, {"clang-cl", "asan"}, {"clang-cl", "ubsan"}} {
		compiler, sanitizer := cell[0], cell[1]
		f := withVisualStudio(t, compiler, compiler, "")
		f.Cell.Sanitize = sanitized(sanitizer)
		f.program(compiler, `[ "$1" = -print-resource-dir ] && echo "$TOP/LLVM/lib/clang/20"`)
		f.file("LLVM/lib/clang/20/lib/windows/clang_rt.asan_dynamic-x86_64.dll", "")
		require.NoError(t, f.environ(t.Context()))
		runtime := f.system("LLVM/lib/clang/20/lib/windows")
		assert.Equal(t, runtime, filepath.SplitList(f.Env["PATH"])[0])
		if compiler == "clang-cl" || sanitizer == "ubsan" {
			assert.Equal(t, []string{runtime, "vc"}, filepath.SplitList(f.Env["Lib"]))
		}
	}
}
