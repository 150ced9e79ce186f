//go:build unix

package host

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/plan"
)

// withMSYS2 is like GitHub's images: a gcc on PATH, and an MSYS2 that has only make.
func withMSYS2(t *testing.T, packages ...string) fake {
	f := newFake(t, "windows", plan.Cell{
		Toolchain: plan.Toolchain{Family: "gcc", CC: "gcc", CXX: "g++", MSYS2: "MINGW32"},
		Project:   plan.Project{System: "autotools"}, Packages: plan.Packages{Msys2: texts(packages...)}, Cache: plan.Cache{Enabled: "false"},
	})
	f.Env["SYSTEMDRIVE"] = f.top
	f.program("gcc", "")
	f.program("g++", "")
	f.quiet("msys64/usr/bin/pacman.exe", `operation=$1; shift
		if [ $operation = -T ]; then for name; do [ $name = make ] || echo $name; done; exit 127; fi
		echo "$operation $*" >> "$TOP/calls"
		for name in gcc gcc.exe g++; do install -D "$TOP/bin/gcc" "$TOP/msys64/mingw32/bin/$name"; done`)
	return f
}

const msys2Needs = "-S --needed --noconfirm mingw-w64-i686-gcc mingw-w64-i686-autotools mingw-w64-i686-pkgconf"

func TestMSYS2GetsItsCompilerBuildSystemAndPackages(t *testing.T) {
	f := withMSYS2(t, "zlib:p", "bison").inCI()
	require.NoError(t, f.prepare(t.Context()))
	assert.Equal(t, []string{msys2Needs + " mingw-w64-i686-zlib bison"}, f.calls())
	assert.NoError(t, f.check(t.Context()))
	assert.Equal(t, []string{f.system("msys64/mingw32/bin"), f.system("msys64/usr/bin")}, filepath.SplitList(f.Env["PATH"])[:2])
	for name, want := range map[string]string{
		"CC": f.system("msys64/mingw32/bin/gcc"), "CMAKE_PREFIX_PATH": f.system("msys64/mingw32"), "MSYSTEM": "MINGW32", "MINGW_CHOST": "i686-w64-mingw32",
	} {
		assert.Equal(t, want, f.Env[name], name)
	}
}

func TestAnotherGCCDoesNotPassForMSYS2s(t *testing.T) {
	f := withMSYS2(t)
	require.NoError(t, f.prepare(t.Context()))
	assert.Empty(t, f.calls())
	assert.Contains(t, strings.Join(say.Strings(f.Result.Notes), "\n"), msys2Needs)
	assert.ErrorContains(t, f.check(t.Context()), "mingw-w64-i686-gcc is not installed; to install: ")

	f.Env["SYSTEMDRIVE"] = f.system("elsewhere")
	assert.ErrorContains(t, f.check(t.Context()), "choco install -y msys2")
	f.Env["MSYS2_ROOT"] = f.system("msys64")
	assert.ErrorContains(t, f.check(t.Context()), "mingw-w64-i686-gcc")
}

func TestMSYS2TakesNoOptions(t *testing.T) {
	f := withMSYS2(t, "--hookdir x").inCI()
	assert.ErrorContains(t, f.prepare(t.Context()), "msys2 takes names of packages")
	assert.Empty(t, f.calls())
}
