package sanitizer

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/toolchain/wrapper"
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
	assert.Contains(t, c.open(plan.StepTest).Extras.Prefix, "setarch")

	c.again()
	c.fake("setarch", `echo "setarch: failed to set personality" >&2; exit 1`)
	assert.ErrorContains(t, c.probe(), "vm.mmap_rnd_bits")
	assert.Empty(t, c.open(plan.StepTest).Extras.Prefix)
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

func TestWantedCompilers(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		toolchain plan.Toolchain
		language  wrapper.Language
		banner    string
		ok        bool
	}{
		{plan.Toolchain{Family: "apple-clang"}, wrapper.C, "Apple clang version 15.0.0 (clang-1500.3.9.4)", true},
		{plan.Toolchain{Family: "clang"}, wrapper.C, "Apple clang version 15.0.0 (clang-1500.3.9.4)", true},
		{plan.Toolchain{Family: "clang", Version: "15"}, wrapper.C, "Apple clang version 15.0.0", false},
		{plan.Toolchain{Family: "gcc"}, wrapper.C, "Apple clang version 15.0.0", false},
		{plan.Toolchain{Family: "clang"}, wrapper.C, "AMD clang version 18.0.0git (roc-6.2.0)", true},
		{plan.Toolchain{Family: "msvc"}, wrapper.C, "Microsoft (R) C/C++ Optimizing Compiler Version 19.44.35207 for x64", true},
		{plan.Toolchain{Rust: "1.85.0"}, wrapper.Rust, "rustc 1.85.0 (4d91de4e4 2025-02-17)", true},
		{plan.Toolchain{Rust: "1.8"}, wrapper.Rust, "rustc 1.85.0 (4d91de4e4 2025-02-17)", false},
		{plan.Toolchain{Rust: "stable"}, wrapper.Rust, "rustc 1.97.0-nightly (0a1b2c3d4 2026-05-01)", false},
		{plan.Toolchain{Rust: "nightly-2026-05-02"}, wrapper.Rust, "rustc 1.97.0-nightly (0a1b2c3d4 2026-05-01)", true},
		{plan.Toolchain{Rust: plan.Installed}, wrapper.Rust, "rustc 1.85.0", true},
		{plan.Toolchain{Go: "1.26"}, wrapper.Go, "go version go1.26.3 linux/amd64", true},
		{plan.Toolchain{Go: "1.2"}, wrapper.Go, "go version go1.26.3 linux/amd64", false},
		{plan.Toolchain{Go: plan.Installed}, wrapper.Go, "go version go1.26.3 linux/amd64", true},
	} {
		_, ok := wanted(tt.toolchain, tt.language, parseIdentity(tt.banner))
		assert.Equal(t, tt.ok, ok, "%+v and %s", tt.toolchain, tt.banner)
	}
}
