//go:build unix

package host

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/plan"
)

// The stand-ins answer as rpm 4.18, apk 2.14 and pacman 6.0 did with foo installed, which provides virtfoo.
func distribution(t *testing.T, program string, cell plan.Cell) fake {
	f := newFake(t, "linux", cell)
	f.quiet("bin/rpm", `case "$*" in "-q foo"|"-q foo-1.2"|"-q --whatprovides foo"|"-q --whatprovides virtfoo") ;; *) exit 1;; esac`)
	f.quiet("bin/"+program, `case "$*" in
"info -e foo"|"info -e virtfoo"|"-T foo"|"-T virtfoo") exit 0;;
"info -e "*) exit 1;;
"-T "*) echo "$2"; exit 127;;
esac
echo "`+program+` $*" >> "$TOP/calls"
case "$*" in *nonesuch) echo "error: target not found: nonesuch" >&2; exit 1;; esac`)
	return f
}

func TestEachLinuxTakesTheListOfItsManager(t *testing.T) {
	cell := plan.Cell{Packages: plan.Packages{
		Apt: texts("for-apt"), Apk: texts("foo", "virtfoo", "for-apk"), Dnf: texts("foo-1.2", "virtfoo", "@group"), Pacman: texts("foo virtfoo for-pacman"),
	}}
	for program, want := range map[string]string{
		"apk": "apk add for-apk", "pacman": "pacman -Syu --needed --noconfirm for-pacman",
		"dnf": "dnf install -y @group", "dnf5": "dnf5 install -y @group", "microdnf": "microdnf install -y @group", "yum": "yum install -y @group",
	} {
		f := distribution(t, program, cell).inCI()
		require.NoError(t, f.prepare(t.Context()))
		assert.Equal(t, []string{want}, f.calls())
		assert.Empty(t, f.Result.Notes)
	}

	local := distribution(t, "apk", cell)
	local.superuser = false
	require.NoError(t, local.prepare(t.Context()))
	assert.Empty(t, local.calls())
	assert.Equal(t, []string{"for-apk is not installed; to install: sudo apk add for-apk"}, say.Strings(local.Result.Notes))
}

func TestListsForOtherManagersAreNamed(t *testing.T) {
	cell := plan.Cell{Packages: plan.Packages{Dnf: texts("a", "b"), Brew: texts("c")}}
	for want, f := range map[string]fake{
		"`packages` has no list for apk, and those for dnf were neither checked nor installed: a, b": distribution(t, "apk", cell),
		"this machine has no dnf, so these were neither checked nor installed: a, b":                 distribution(t, "zypper", cell),
	} {
		require.NoError(t, f.inCI().prepare(t.Context()))
		assert.Empty(t, f.calls())
		assert.Equal(t, []string{want}, say.Strings(f.Result.Notes))
	}
}

func TestPacmanUpgradesNoLastingMachine(t *testing.T) {
	f := distribution(t, "pacman", plan.Cell{Packages: plan.Packages{Pacman: texts("nonesuch")}}).inCI()
	f.file("var/lib/pacman/sync/core.db", "")
	assert.ErrorContains(t, f.prepare(t.Context()), "target not found: nonesuch; if its index is out of date, run `pacman -Syu`")
	assert.NotContains(t, f.read("calls"), "-Sy")

	f.Cell.Target.Container = &plan.Container{}
	assert.EqualError(t, f.prepare(t.Context()), "could not install nonesuch: error: target not found: nonesuch")
	assert.Contains(t, f.calls(), "pacman -Syu --needed --noconfirm nonesuch")
}

func TestAnExpressionGivesNoAddressOrOptionToAnyManager(t *testing.T) {
	list := texts("${{ inputs.extra }}")
	for program, value := range map[string]string{"dnf": "https://example.invalid/a.rpm", "apk": "--allow-untrusted", "pacman": "a --hookdir=."} {
		f := distribution(t, program, plan.Cell{Packages: plan.Packages{Dnf: list, Apk: list, Pacman: list}}).inCI()
		f.Values, f.Env["VALUE"] = map[string]string{"inputs.extra": "VALUE"}, value
		assert.ErrorContains(t, f.prepare(t.Context()), "must give names of packages")
		assert.Empty(t, f.calls())
	}
}

func TestFedoraGetsTheCompilerAndItsRuntimes(t *testing.T) {
	f := distribution(t, "dnf", plan.Cell{
		Toolchain: plan.Toolchain{Family: "gcc", CC: "gcc-15", CXX: "g++-15", Install: plan.Packages{Apt: texts("gcc-15")}},
		Sanitize:  plan.Sanitize{Tools: []plan.Sanitizer{{Name: "asan"}, {Name: "ubsan"}}},
	}).inCI()
	require.NoError(t, f.prepare(t.Context()))
	assert.Equal(t, []string{"dnf install -y gcc gcc-c++", "dnf install -y libasan libubsan"}, f.calls())
}

func TestAptRestartsNoService(t *testing.T) {
	f := debian(t, aptCell("libdw-dev")).inCI()
	f.superuser = false
	f.quiet("bin/sudo", `shift; exec env -i TOP="$TOP" PATH="$PATH" "$@"`)
	for _, program := range []string{"apt-get", "add-apt-repository"} {
		f.quiet("bin/"+program, `echo "$NEEDRESTART_SUSPEND" >> "$TOP/calls"`)
	}
	require.NoError(t, f.prepare(t.Context()))
	require.NoError(t, f.addToolchainArchive(t.Context()))
	assert.Equal(t, []string{"1", "1", "1"}, f.calls())
}

func TestHomebrewsLibtoolizeWillDo(t *testing.T) {
	f := newFake(t, "darwin", plan.Cell{}).inCI()
	f.program("brew", `cp "$0" "$TOP/bin/glibtoolize"`)
	assert.NoError(t, f.ensure(t.Context(), "libtoolize"))
}

func TestNoCcacheForClangCLOrMSYS2(t *testing.T) {
	for _, toolchain := range []plan.Toolchain{{Family: "clang-cl"}, {Family: "gcc", MSYS2: "UCRT64"}} {
		f := newFake(t, "windows", plan.Cell{Project: plan.Project{System: "cmake"}, Toolchain: toolchain}).inCI()
		f.program("choco", "")
		require.NoError(t, f.installCcache(t.Context()))
		assert.Empty(t, f.calls())
	}
}
