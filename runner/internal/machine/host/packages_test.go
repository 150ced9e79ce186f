//go:build unix

package host

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

func aptCell(packages ...string) plan.Cell {
	return plan.Cell{Packages: plan.Packages{Apt: texts(packages...), Brew: texts("pkgconf", "cmake"), Choco: texts("ninja", "nasm")}}
}

func TestOnlyAbsentPackagesAreInstalled(t *testing.T) {
	f := debian(t, aptCell("zlib1g-dev", "libz-dev", "zlib1g-dev:amd64", "zlib1g-dev:i386", "removed")).inCI()
	require.NoError(t, f.prepare(t.Context()))
	require.NoError(t, f.installPackages(t.Context(), plan.Packages{Apt: texts("strace")}))
	assert.Equal(t, []string{"apt-get update", "apt-get install -y zlib1g-dev:i386 removed", "apt-get install -y strace"}, f.calls())
}

func TestEachSystemTakesItsOwnList(t *testing.T) {
	mac := newFake(t, "darwin", aptCell("libdw-dev")).inCI()
	mac.program("brew", "echo cmake")
	require.NoError(t, mac.prepare(t.Context()))
	assert.Contains(t, mac.calls(), "brew install pkgconf")

	windows := newFake(t, "windows", aptCell("libdw-dev")).inCI()
	windows.program("choco", "echo 'Ninja|1.12.1'")
	require.NoError(t, windows.prepare(t.Context()))
	assert.Contains(t, windows.calls(), "choco install -y --no-progress nasm")

	fedora := newFake(t, "linux", aptCell("libdw-dev")).inCI()
	fedora.program("dnf", "")
	require.NoError(t, fedora.prepare(t.Context()))
	assert.Empty(t, fedora.calls())
	assert.Contains(t, fedora.Result.Notes[0].String(), "neither checked nor installed: libdw-dev")
}

func TestInstallingIsRetried(t *testing.T) {
	f := debian(t, aptCell("libdw-dev")).inCI()
	f.program("apt-get", `[ $1 = update ] || [ -e "$TOP/failed" ] || { : > "$TOP/failed"; exit 100; }`)
	require.NoError(t, f.prepare(t.Context()))
	assert.Equal(t, []string{"apt-get update", "apt-get install -y libdw-dev", "apt-get update", "apt-get install -y libdw-dev"}, f.calls())
}

func TestALastFailureFailsTheCell(t *testing.T) {
	f := debian(t, aptCell("nonesuch")).inCI()
	f.program("apt-get", "echo Reading; echo 'E: Unable to locate package nonesuch' >&2; exit 100")
	assert.EqualError(t, f.prepare(t.Context()), "could not install nonesuch: E: Unable to locate package nonesuch")
	assert.Equal(t, 3, strings.Count(f.read("calls"), "install"))
}

func TestRootIsReachedThroughSudoOrNamed(t *testing.T) {
	f := debian(t, aptCell("libdw-dev")).inCI()
	f.superuser = false
	assert.ErrorContains(t, f.prepare(t.Context()), "there is no sudo; as root, run: apt-get install -y libdw-dev")

	f.program("sudo", "")
	require.NoError(t, f.prepare(t.Context()))
	assert.Contains(t, f.calls(), "sudo -n env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 apt-get install -y libdw-dev")
}

func TestALocalRunOnlyNamesWhatIsMissing(t *testing.T) {
	f := debian(t, aptCell("zlib1g-dev", "libdw-dev"))
	f.superuser = false
	f.Cell.Toolchain = plan.Toolchain{Family: "gcc", Version: "13", CC: "gcc-13", CXX: "g++-13"}
	require.NoError(t, f.prepare(t.Context()))
	assert.Equal(t, []string{"libdw-dev is not installed; to install: sudo apt-get install -y libdw-dev"}, say.Strings(f.Result.Notes))

	var missing *MissingError
	require.ErrorAs(t, f.check(t.Context()), &missing)
	assert.EqualError(t, missing, "gcc-13 is not installed; to install: sudo apt-get install -y gcc-13")
	assert.EqualError(t, f.ensure(t.Context(), "cat", "ninja", "cmake", "ctest"),
		"ninja, cmake, ctest are not installed; to install: sudo apt-get install -y ninja-build cmake")
	assert.Empty(t, f.calls())
}

func TestAnExpressionGivesNoOptions(t *testing.T) {
	f := debian(t, aptCell("${{ inputs.extra }}")).inCI()
	f.Values = map[string]string{"inputs.extra": "VALUE"}
	f.Env["VALUE"] = "libdw-dev --reinstall"
	assert.ErrorContains(t, f.prepare(t.Context()), "must give names of packages")

	f.Env["VALUE"] = "libdw-dev libelf-dev"
	require.NoError(t, f.prepare(t.Context()))
	assert.Contains(t, f.calls(), "apt-get install -y libdw-dev libelf-dev")
}

func TestPip(t *testing.T) {
	f := debian(t, plan.Cell{Packages: plan.Packages{Pip: texts("-r", "requirements.txt")}})
	f.program("python3", `case "$*" in *--dry-run*) exit 1;; esac; echo "$PIP_BREAK_SYSTEM_PACKAGES" > "$TOP/unguarded"`)
	require.NoError(t, f.prepare(t.Context()))
	assert.Contains(t, f.Result.Notes[0].String(), "python3 -m pip install -r requirements.txt")
	assert.Len(t, f.calls(), 1)

	require.NoError(t, f.inCI().prepare(t.Context()))
	assert.Contains(t, f.calls(), "python3 -m pip install -r requirements.txt")
	assert.Equal(t, "1", f.read("unguarded"))
}

func TestEnsureInstallsAndLooksAgain(t *testing.T) {
	f := debian(t, plan.Cell{}).inCI()
	f.program("apt-get", `cp "$0" "$TOP/bin/ninja"`)
	require.NoError(t, f.ensure(t.Context(), "ninja"))

	var missing *MissingError
	assert.ErrorAs(t, f.ensure(t.Context(), "meson"), &missing)
}

func TestCcacheIsOnlyWished(t *testing.T) {
	f := debian(t, plan.Cell{Project: plan.Project{System: "cmake"}}).inCI()
	f.program("apt-get", "exit 100")
	f.program("cc", "")
	require.NoError(t, f.prepare(t.Context()))
	assert.Contains(t, f.Result.Notes[0].String(), "compiles are not cached")

	off := debian(t, plan.Cell{Project: plan.Project{System: "cmake"}, Cache: plan.Cache{Enabled: "false"}}).inCI()
	off.program("cc", "")
	require.NoError(t, off.prepare(t.Context()))
	assert.Empty(t, off.calls())
}

func TestRemedies(t *testing.T) {
	for _, c := range []struct{ os, manager, program, want string }{
		{"linux", "apt-get", "llvm-cov-16", "apt-get install -y llvm-16"},
		{"linux", "apt-get", "gcov-11", "apt-get install -y gcc-11"},
		{"linux", "apt-get", "clang++-18", "apt-get install -y clang-18"},
		{"linux", "apt-get", "qemu-s390x", "apt-get install -y qemu-user"},
		{"linux", "apt-get", "arm-linux-gnueabihf-gcc", "apt-get install -y g++-arm-linux-gnueabihf"},
		{"linux", "apt-get", "x86_64-linux-gnu-gcc-13", "apt-get install -y g++-13-x86-64-linux-gnu"},
		{"linux", "apt-get", "/opt/cc/bin/gcc", ""},
		{"linux", "apt-get", "cargo", "curl -sSf https://sh.rustup.rs | sh -s -- --default-toolchain stable"},
		{"linux", "no-manager", "cmake", ""},
		{"darwin", "no-manager", "cmake", "brew install cmake"},
		{"linux", "dnf", "g++", "dnf install -y gcc-c++"},
		{"linux", "apk", "cc", "apk add gcc musl-dev"},
		{"linux", "pacman", "ninja", "pacman -S --needed --noconfirm ninja"},
		{"darwin", "brew", "clang-18", "brew install llvm@18"},
		{"darwin", "brew", "valgrind", ""},
		{"windows", "choco", "gcc", "choco install -y --no-progress mingw"},
	} {
		f := newFake(t, c.os, plan.Cell{})
		f.program(c.manager, "")
		assert.Equal(t, c.want, f.missing(c.program).Remedy, c.program)
	}
}

func TestUbuntuHasAPerfForEachKernel(t *testing.T) {
	f := debian(t, plan.Cell{})
	f.file("etc/os-release", "ID=ubuntu\n")
	f.file("proc/sys/kernel/osrelease", "6.11.0-1018-azure\n")
	assert.Equal(t, "apt-get install -y linux-tools-common linux-tools-6.11.0-1018-azure", f.missing("perf").Remedy)
}

func TestTheRealPackageDatabaseIsRead(t *testing.T) {
	if _, err := os.Stat("/var/lib/dpkg/status"); err != nil {
		t.Skip("not a Debian system")
	}
	w := worktest.New(t, aptCell("dpkg", "awk", "specc-nonesuch"), nil) // awk is a virtual package
	require.NoError(t, Prepare(t.Context(), w))
	require.Len(t, w.Result.Notes, 1)
	assert.Regexp(t, "^specc-nonesuch is not installed; to install: (sudo )?apt-get install -y specc-nonesuch$", w.Result.Notes[0].String())
}
