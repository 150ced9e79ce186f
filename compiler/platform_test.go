package compiler_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/plan"
)

const windowsTargets = `targets:
  win32: {like: windows-2025, arch: x86}
  winarm: {like: windows-2025, arch: arm64}
  own-arm: {runs-on: [self-hosted, windows], arch: arm64}
  linux32: {arch: x86}`

func TestWhichToolchainBuildsForWhichTarget(t *testing.T) {
	const toolchains = "gcc, gcc-13, clang, mingw, msvc, clang-cl, msys2-ucrt64, msys2-mingw32, msys2-clang64, msys2-clangarm64"
	for target, want := range map[string][2]string{
		"ubuntu-24.04":   {"gcc gcc-13 clang", "gcc gcc-13 clang"},
		"linux32":        {"gcc gcc-13 clang", "gcc gcc-13 clang"},
		"qemu-i386":      {"gcc gcc-13 clang", "gcc gcc-13 clang"},
		"wine-x64":       {"gcc clang mingw", ""},
		"windows-2025":   {"gcc clang mingw msvc clang-cl msys2-ucrt64 msys2-mingw32 msys2-clang64", "clang msvc clang-cl msys2-clang64"},
		"win32":          {"msvc clang-cl msys2-mingw32", "msvc"},
		"winarm":         {"msvc clang-cl", ""},
		"windows-11-arm": {"gcc clang msvc clang-cl msys2-clangarm64", ""},
	} {
		t.Run(target, func(t *testing.T) {
			job := compile(t, fmt.Sprintf("project: cmake\nsteps: [build]\nmatrix: {target: [%s, ubuntu-22.04, windows-2022, windows-2025-arm], sanitizer: [none, asan], toolchain: [%s]}", target, toolchains), windowsTargets)
			for i, sanitizer := range []string{"none", "asan"} {
				var got []string
				for _, id := range ids(job) {
					if name, ok := strings.CutPrefix(id, target+"/"+sanitizer+"/"); ok {
						got = append(got, name)
					}
				}
				assert.Equal(t, want[i], strings.Join(got, " "), sanitizer)
			}
		})
	}
}

func TestArchIsTheProgramsWhereItCannotBeTheMachines(t *testing.T) {
	cells := compile(t, "project: cmake\nsteps: [build]\nmatrix: {target: [win32, winarm, own-arm, linux32]}", windowsTargets).Cells
	for i, want := range [][3]string{{"amd64", "386", "cl"}, {"amd64", "arm64", "cl"}, {"arm64", "", "cl"}, {"amd64", "", "i686-linux-gnu-gcc"}} {
		assert.Equal(t, want, [3]string{cells[i].Target.Arch, cells[i].Target.BuildArch, string(cells[i].Toolchain.CC)}, cells[i].ID)
	}
}

func TestMinGWUnderWineIsDebiansCrossCompiler(t *testing.T) {
	cell := compile(t, "project: autotools\nmatrix: {toolchain: mingw, target: wine-x64}").Cells[0]
	assert.Equal(t, plan.Text("x86_64-w64-mingw32-g++"), cell.Toolchain.CXX)
	assert.Equal(t, []plan.Text{"gcc-mingw-w64-x86-64-posix", "g++-mingw-w64-x86-64-posix"}, cell.Toolchain.Install.Apt)
	assert.Equal(t, "x86_64-pc-windows-gnu", cell.Target.Cross.RustTarget)
	assert.Empty(t, cell.Toolchain.MSYS2)
}

func TestMinGWMovesIntoMSYS2ForItsPackagesOrItsShell(t *testing.T) {
	for keys, want := range map[string]string{"project: cmake": "", "project: autotools": "UCRT64", "project: cmake\npackages: {msys2: 'zlib:p'}": "UCRT64"} {
		cells := compile(t, keys+"\nruns-on: windows-2025\nsetup: [run: x]\nmatrix: {toolchain: [mingw, msys2-clang64, msvc]}").Cells
		assert.Equal(t, []string{want, "CLANG64", ""}, []string{cells[0].Toolchain.MSYS2, cells[1].Toolchain.MSYS2, cells[2].Toolchain.MSYS2}, keys)
	}
}

func TestWhatAPlatformCannotDoIsRefused(t *testing.T) {
	for job, want := range map[string]string{
		"project: cmake\nmatrix: {toolchain: mingw}":                                           "wine-x64 can",
		"project: autotools\nruns-on: windows-2025":                                            "in MSYS2 alone",
		"project: go\nmatrix: {target: win32}":                                                 "go cannot be set to x86",
		"project: cmake\nmatrix: {target: [win32, winarm]}":                                    "cannot run them",
		"project: cmake\nmatrix: {target: winarm}\nsteps: [build, test: {run: x}]":             "cannot run them",
		"project: cmake\nruns-on: macos-15\nmatrix: {target: linux32}":                         "cannot run programs for x86",
		"project: cmake\nruns-on: windows-2025\nmatrix: {toolchain: clang-cl}\ncoverage: true": "coverage with clang-cl",
	} {
		_, faults := compileSource(source(job, windowsTargets))
		require.Len(t, describe(faults), 1, job)
		assert.Contains(t, describe(faults)[0], want)
	}
	compile(t, "project: cmake\nmatrix: {target: [win32, winarm]}\nsteps: [build, {test: {}, if: matrix.target != 'winarm'}]", windowsTargets)
}

func TestAGuessLeadsToTheRightName(t *testing.T) {
	const onWindows = "\nruns-on: windows-2025"
	for keys, want := range map[string]string{
		"matrix: {toolchain: clang64}":                                    `"msys2-clang64"`,
		"matrix: {toolchain: UCRT64}":                                     `"msys2-ucrt64"`,
		"matrix: {toolchain: mingw-w64}":                                  `"mingw"`,
		"matrix: {toolchain: vs2022}":                                     `"msvc"`,
		"matrix: {toolchain: clang-cl-18}":                                "clang-cl has no versions",
		"matrix: {toolchain: msvc-x86}":                                   "arch: x86",
		"matrix: {toolchain: gcc13}":                                      `"gcc-13"`,
		"matrix: {target: wine}":                                          `"wine-x64"`,
		"matrix: {target: qemu-arm64}":                                    `"qemu-aarch64"`,
		"matrix: {target: windows-x86}":                                   "arch: x86",
		"matrix: {target: msys2}":                                         "are toolchains",
		"matrix: {target: guess}":                                         `for the machine's own (did you mean "x86"?)`,
		"matrix: {toolchain: mingw}\nenv: {MSYSTEM: CLANG64}" + onWindows: "such as msys2-clang64",
		"packages: {pacman: zlib}" + onWindows:                            "under `msys2`",
	} {
		_, faults := compileSource(source("project: cmake\n"+keys, "targets: {guess: {like: windows-2025, arch: Win32}}"))
		require.Len(t, describe(faults), 1, keys)
		assert.Contains(t, describe(faults)[0], want)
	}
}

func TestAToolchainOfTheUsersOwnMayBeForX86(t *testing.T) {
	compile(t, "project: cmake\nmatrix: {target: win32, toolchain: own}", windowsTargets, "toolchains: {own: {cc: gcc, root: 'C:/mingw32'}}")
}

func TestNoClangHasUBSanForWindowsOnArm(t *testing.T) {
	job := compile(t, "project: cmake\nmatrix: {target: [windows-2025, windows-11-arm], sanitizer: [ubsan, none], toolchain: [clang, clang-cl, msys2-clangarm64]}")
	assert.Equal(t, []string{"windows-2025/ubsan/clang", "windows-2025/ubsan/clang-cl"}, slices.DeleteFunc(ids(job), func(id string) bool { return strings.Contains(id, "none") }))
}

func TestAReportOnMacOSIsAnExitAndNoAbort(t *testing.T) {
	for _, cell := range compile(t, "project: cmake\nmatrix: {target: macos-15, sanitizer: [asan, tsan, ubsan]}").Cells {
		assert.Contains(t, cell.Sanitize.Tools[0].Options, plan.Variable{Name: "abort_on_error", Value: "0"}, cell.ID)
	}
}
