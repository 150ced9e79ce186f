//go:build unix

package host

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/plan"
)

func TestFindingWineAndMinGW(t *testing.T) {
	const gcc = "x86_64-w64-mingw32-gcc"
	f := debian(t, plan.Cell{
		Toolchain: plan.Toolchain{Family: "gcc", CC: gcc},
		Target:    plan.Target{Cross: &plan.Cross{Triple: "x86_64-w64-mingw32", Emulator: texts("wine")}},
	})
	assert.ErrorContains(t, f.check(t.Context()), "apt-get install -y gcc-mingw-w64-x86-64-posix")
	f.program(gcc, "")
	f.program(gcc+"-posix", "")
	require.NoError(t, f.environ(t.Context()))
	assert.Equal(t, gcc+"-posix", f.Env["CC"])
	assert.EqualError(t, f.check(t.Context()), "wine is not installed; to install: apt-get install -y wine wine64")

	f.quiet("usr/lib/wine/wine64", "")
	f.quiet("usr/lib/wine/wineserver", "")
	require.NoError(t, f.check(t.Context()))
	wine := f.wine()
	assert.Equal(t, []string{f.system("usr/lib/wine/wine64"), f.system("usr/lib/wine/wineserver")}, []string{wine.Program, wine.Server})
	assert.Contains(t, wine.Template.Path(), f.system("home/.cache/specc/wine"))
	f.Env["XDG_CACHE_HOME"] = "relative"
	wine = f.wine()
	assert.Contains(t, wine.Template.Path(), f.system("home/.cache/specc/wine"))
	wine = f.inCI().wine()
	assert.Contains(t, wine.Template.Path(), f.Keep.Path(), "a reused machine keeps nothing of a job")
}

func TestLinuxsGCCIsNotMinGW(t *testing.T) {
	f := debian(t, plan.Cell{Toolchain: plan.Toolchain{Name: "mingw", Family: "gcc", CC: "gcc"}, Target: plan.Target{OS: "windows"}})
	f.program("gcc", "")
	assert.Contains(t, f.mismatch(t.Context()), "wine-x64")
	assert.ErrorContains(t, f.check(t.Context()), "use the target wine-x64")
}

func TestX86NeedsItsLoaderForTestsAlone(t *testing.T) {
	f := debian(t, plan.Cell{Target: plan.Target{Cross: &plan.Cross{Triple: X86Triple}}})
	require.NoError(t, f.ensureCrossTools(t.Context()))
	f.Cell.Actions = map[int]plan.Action{1: {Test: &plan.Test{}}}
	assert.ErrorContains(t, f.ensureCrossTools(t.Context()), "is not installed; to install: apt-get install -y libc6-i386")
	require.NoError(t, f.inCI().ensureCrossTools(t.Context()))
	assert.Contains(t, f.read("calls"), "libc6-i386")

	f.quiet(X86Loader, "")
	require.NoError(t, f.ensureCrossTools(t.Context()))
	require.NoError(t, os.WriteFile(f.system(X86Loader), []byte("what the kernel cannot run"), 0o755))
	assert.EqualError(t, f.ensureCrossTools(t.Context()), "this kernel runs no programs for x86; use the target qemu-i386")
}
