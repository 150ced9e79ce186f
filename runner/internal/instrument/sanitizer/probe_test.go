package sanitizer

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

func TestProbePassesLiveSanitizers(t *testing.T) {
	withEachCompiler(t, func(t *testing.T, toolchain string) {
		for _, sanitizers := range []string{"asan+ubsan", "tsan", "lsan", map[string]string{"gcc": "valgrind", "clang": "msan"}[toolchain]} {
			c := newCell(t, toolchain, sanitizers, nil)
			require.NoError(t, c.probe())
			assert.Equal(t, sanitizers+" passed a clean C probe and caught a planted bug", c.notes())
			c.test(`true`)
			c.assertFindings()
		}
	})
}

// fake puts a script in front of a program.
func (c *cell) fake(program, script string) {
	folder := filepath.Join(c.Root, "fake")
	worktest.Write(c.t, folder, files{program: "#!/bin/sh\n" + script})
	c.Env.Prepend("PATH", folder)
}

func TestProbeFailsDeadSanitizers(t *testing.T) {
	withEachCompiler(t, func(t *testing.T, toolchain string) {
		for name, dead := range map[string]struct {
			sanitizer string
			kill      func(c *cell)
			fault     string
		}{
			"option": {"asan", func(c *cell) { c.Env["ASAN_OPTIONS"] = "poison_heap=0" }, "planted bug was not caught by asan"},
			"quiet":  {"tsan", func(c *cell) { c.Env["TSAN_OPTIONS"] = "report_bugs=0" }, "planted bug was not caught by tsan"},
			"leaks":  {"lsan", func(c *cell) { c.Env["LSAN_OPTIONS"] = "detect_leaks=0" }, "planted bug was not caught by lsan"},
			"flag": {"ubsan", func(c *cell) {
				c.Cell.Sanitize.Tuning = map[string]plan.Tuning{"ubsan": {Flags: []plan.Text{"-fno-sanitize=all"}}}
			}, "planted bug was not caught by ubsan"},
			"compiler": {"asan", func(c *cell) {
				c.fake(toolchain, `exec `+realPath(t, toolchain)+` "$@" -fno-sanitize=all`)
			}, "planted bug was not caught by asan"},
			"suppressions": {"asan", func(c *cell) {
				worktest.Write(c.t, c.Root, files{"supp/asan.supp": "nonsense"})
				c.Cell.Sanitize.Suppressions = "supp"
			}, "a clean program fails.*correct the file of suppressions"},
			"misspelt file": {"asan", func(c *cell) {
				c.Cell.Sanitize.Tuning = map[string]plan.Tuning{"lsan": {Suppressions: "leaks.sup"}}
			}, "sanitize.lsan.suppressions: leaks.sup does not exist"},
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				c := newCell(t, toolchain, dead.sanitizer, nil)
				dead.kill(c)
				assert.Regexp(t, dead.fault, c.probe())
			})
		}
	})
}

func TestOptionsOfOneTestStepAreProbedToo(t *testing.T) {
	withEachCompiler(t, func(t *testing.T, toolchain string) {
		c := newCell(t, toolchain, "asan", files{"t.c": overflow})
		c.Env["ASAN_OPTIONS"] = "suppressions=beside-the-test.supp"
		require.NoError(t, c.probe())
		c.build(`$CC t.c -o $B/t`)
		c.Env["ASAN_OPTIONS"] = "poison_heap=0"
		c.test(`$B/t`)
		delete(c.Env, "ASAN_OPTIONS")
		assert.ErrorContains(t, c.verify(), "does not work with a test step's options: a planted bug was not caught")
	})
}

func TestProbeNamesTheMissingRuntime(t *testing.T) {
	t.Parallel()
	c := newCell(t, "clang", "ubsan", nil)
	c.fake("clang", `exec `+realPath(t, "clang")+` -I "$(`+realPath(t, "clang")+` -print-resource-dir)/include" -resource-dir /nowhere "$@"`)
	assert.Regexp(t, `does not build with ubsan.*apt-get install libclang-rt-\d+-dev`, c.probe())
}

func TestProbeUnderPtrace(t *testing.T) {
	t.Parallel()
	c := newCell(t, "gcc", "asan", nil)
	c.Cell.Target.Cross = &plan.Cross{Triple: "x86_64-linux-gnu", Emulator: []plan.Text{"strace", "-o", "/dev/null"}}
	assert.ErrorContains(t, c.probe(), "LeakSanitizer needs ptrace")

	c.again()
	c.Env["ASAN_OPTIONS"] = "detect_leaks=0"
	require.NoError(t, c.probe())
	assert.Contains(t, c.notes(), "leaks are not checked")
}

func TestSetarchOnlyWhereNeededAndWorking(t *testing.T) {
	t.Parallel()
	// The programs of this compiler die as an old TSan does, unless addresses are fixed.
	const fragile = `#include <stdio.h>
		#include <sys/personality.h>
		#include <unistd.h>
		__attribute__((constructor)) static void check(void) {
		  if (!(personality(0xffffffff) & ADDR_NO_RANDOMIZE)) { fputs("FATAL: ThreadSanitizer: unexpected memory mapping\n", stderr); _exit(66); }
		}`
	c := newCell(t, "gcc", "tsan", files{"fragile.h": fragile})
	c.fake("gcc", `exec `+realPath(t, "gcc")+` -include `+c.Root+`/fragile.h "$@"`)
	require.NoError(t, c.probe())
	assert.Contains(t, c.open(workspace.Testing).Extras().Prefix, "setarch")

	c.again()
	c.fake("setarch", `echo "setarch: failed to set personality" >&2; exit 1`)
	assert.ErrorContains(t, c.probe(), "vm.mmap_rnd_bits")
	assert.Empty(t, c.open(workspace.Testing).Extras().Prefix)
}

func TestProbeChecksFamilyAndVersion(t *testing.T) {
	t.Parallel()
	c := newCell(t, "gcc-11", "none", nil)
	require.NoError(t, c.probe())

	c.again()
	c.Cell.Toolchain.Version = "1"
	assert.Regexp(t, `needs gcc 1, but \S+ is gcc 11\.`, c.probe())

	c = newCell(t, "clang", "none", nil)
	c.fake("clang", `exec `+realPath(t, "gcc")+` "$@"`)
	assert.Regexp(t, `wrong compiler: toolchain clang needs clang, but \S+ is gcc`, c.probe())
}
