package sanitizer

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

// hidden runs a program in four ways that each lose a report.
const hidden = `$B/t >/dev/null 2>&1 || true
	env -i $B/t 2>/dev/null || true
	ASAN_OPTIONS=exitcode=0 UBSAN_OPTIONS=exitcode=0 TSAN_OPTIONS=exitcode=0 MSAN_OPTIONS= LSAN_OPTIONS= $B/t 2>/dev/null || true
	(cd / && sh -c "$B/t &
		wait") 2>/dev/null`

func TestNoReportIsSwallowed(t *testing.T) {
	withEachCompiler(t, func(t *testing.T, toolchain string) {
		for _, bug := range []struct{ sanitizers, source, kind string }{
			{"asan", overflow, "heap-buffer-overflow"},
			{"ubsan", undefined, "signed-integer-overflow"},
			{"asan+ubsan", undefined, "signed-integer-overflow"},
			{"tsan+ubsan", undefined, "signed-integer-overflow"},
			{"asan+ubsan", leak, "memory-leak"},
			{"lsan", leak, "memory-leak"},
			{"tsan", race, "data-race"},
			{"msan", uninitialized, "use-of-uninitialized-value"},
		} {
			if bug.sanitizers == "msan" && toolchain == "gcc" {
				continue
			}
			t.Run(bug.sanitizers+" "+bug.kind, func(t *testing.T) {
				t.Parallel()
				c := newCell(t, toolchain, bug.sanitizers, files{"my src/t.c": bug.source})
				c.build(`cd $B; $CC -pthread "../../../../my src/t.c" -o t`)
				c.test(hidden)
				c.assertFindings(bug.kind + " my src/t.c:3 x4")
				assert.Contains(t, c.log.String(), c.Result.Findings[0].Report)
				assert.NotEmpty(t, c.Result.Findings[0].Function)
				assert.NoError(t, c.verify())
			})
		}
	})
}

func TestReportInSharedLibrary(t *testing.T) {
	withEachCompiler(t, func(t *testing.T, toolchain string) {
		c := newCell(t, toolchain, "asan+ubsan", files{
			"lib.c": strings.Replace(undefined, "main", "work", 1),
			"t.c": `#include <dlfcn.h>
				int main(int argc, char **argv) { return ((int (*)(int, char **))dlsym(dlopen(argv[1], RTLD_NOW), "work"))(1, 0); }`,
		})
		c.build(`$CC -shared -fPIC -Wl,--as-needed,--no-undefined -Wl,-z,defs lib.c -o $B/lib.so; $CC -static t.c -o $B/t -ldl`)
		c.test(`env -i $B/t $B/lib.so || true`)
		c.assertFindings("signed-integer-overflow lib.c:3 x1")
	})
}

func TestFindingIsAtTheFirstFrameOfTheUsers(t *testing.T) {
	withEachCompiler(t, func(t *testing.T, toolchain string) {
		c := newCell(t, toolchain, "asan+ubsan", files{"t.cc": `#include <functional>
			int main(int argc, char **) {
				return std::plus<int>()(2147483647, argc);
			}`})
		c.build(`$CXX t.cc -o $B/t`)
		c.test(`! $B/t`)
		c.assertFindings("signed-integer-overflow t.cc:3 x1")
	})
}

func TestProgramWithDefaultOptionsOfItsOwn(t *testing.T) {
	withEachCompiler(t, func(t *testing.T, toolchain string) {
		c := newCell(t, toolchain, "asan", files{"t.c": overflow + `const char *__asan_default_options(void) { return "exitcode=0"; }`})
		c.build(`$CC t.c -o $B/t`)
		c.test(`env -i $B/t`)
		c.assertFindings("heap-buffer-overflow t.c:3 x1")
		assert.NotContains(t, c.log.String(), "multiple definition")
	})
}

func TestHookLeavesTheProgramAlone(t *testing.T) {
	withEachCompiler(t, func(t *testing.T, toolchain string) {
		c := newCell(t, toolchain, "asan", files{"t.c": `static int calls[1];
			int access(const char *path, int mode) { return ++calls[mode]; }
			int main(void) { return calls[0]; }`})
		c.build(`$CC -std=c89 -Werror -x c t.c -o $B/t; $B/t`)
		c.test(`$B/t; env -i $B/t`)
		c.assertFindings()
	})
}

func TestProgramReportsToTheTerminalAfterTheCell(t *testing.T) {
	t.Parallel()
	c := newCell(t, "gcc", "asan", files{"t.c": overflow})
	c.build(`$CC t.c -o $B/t`)
	c.test(`true`)
	require.NoError(t, c.verify())
	output, err := combinedOutput(t.Context(), c.Command(c.Build.Path("t")))
	assert.Error(t, err)
	assert.Contains(t, output, "heap-buffer-overflow")
}

func TestDeadRuntimeIsAFinding(t *testing.T) {
	t.Parallel()
	c := newCell(t, "gcc", "asan", files{"t.c": clean})
	c.build(`$CC t.c -o $B/t`)
	c.test(`strace -o /dev/null $B/t || true`)
	c.assertFindings("runtime-failure ?:0 x1")
}

func TestGeneratorsDoNotFailTheCell(t *testing.T) {
	withEachCompiler(t, func(t *testing.T, toolchain string) {
		c := newCell(t, toolchain, "asan+ubsan", files{"leak.c": leak, "ub.c": undefined})
		c.build(`$CC leak.c -o $B/leak; $B/leak; env -i $B/leak; $CC ub.c -o $B/ub; $B/ub`)
		c.assertFindings()
		assert.Contains(t, c.notes(), "signed-integer-overflow at ub.c:3")
	})
}

func TestSuppressionsFromEverySourceApply(t *testing.T) {
	withEachCompiler(t, func(t *testing.T, toolchain string) {
		c := newCell(t, toolchain, "asan+ubsan", files{
			"a.c": leak, "b.c": leak, "c.c": leak, "d.c": leak, "ub.c": undefined,
			"supp/lsan.supp": "leak:/a.c", "b.txt": "leak:/b.c", "c.txt": "leak:/c.c", "supp/ubsan.supp": "signed-integer-overflow:ub.c",
		})
		c.Cell.Sanitize.Suppressions = "supp"
		c.Cell.Sanitize.Tuning = map[string]plan.Tuning{"lsan": {Suppressions: "b.txt"}}
		c.Env["LSAN_OPTIONS"] = "suppressions=c.txt"
		c.build(`for p in a b c d ub; do $CC $PWD/$p.c -o $B/$p; done`)
		c.test(`$B/a; env -i $B/b; $B/c; $B/ub; ! $B/d`)
		c.assertFindings("memory-leak d.c:3 x1")
	})
}

func TestAFolderOfSuppressionsServesOneSanitizerAlone(t *testing.T) {
	withEachCompiler(t, func(t *testing.T, toolchain string) {
		c := newCell(t, toolchain, "asan", files{"a.c": leak, "supp/lsan.supp": "leak:/a.c"})
		c.Cell.Sanitize.Suppressions = "supp"
		c.build(`$CC $PWD/a.c -o $B/a`)
		c.test(`$B/a`)
		c.assertFindings()
	})
}

func TestExpectedReports(t *testing.T) {
	withEachCompiler(t, func(t *testing.T, toolchain string) {
		c := newCell(t, toolchain, "asan", files{"test/death.c": overflow, "leak.c": leak})
		c.Cell.Sanitize.Expect = []plan.Expected{
			{Kind: "heap-buffer-overflow", File: "test/*.c", Program: "dies*"}, {Kind: "leak", File: "leak.c"}, {Kind: "SEGV"}, {},
		}
		c.build(`$CC test/death.c -o $B/dies.v2; cp $B/dies.v2 $B/other; $CC leak.c -o $B/leak`)
		c.test(`! $B/dies.v2 && ! $B/leak`)
		c.assertFindings()
		require.NoError(t, c.verify())
		assert.Contains(t, c.notes(), "{kind: leak, file: leak.c} occurred")
		assert.Contains(t, c.notes(), "{kind: SEGV} did not occur")
		c.test(`! $B/other`)
		c.assertFindings("heap-buffer-overflow test/death.c:3 x1")
	})
}

func TestProjectMayTurnOffOneCheckButNotTheSanitizer(t *testing.T) {
	withEachCompiler(t, func(t *testing.T, toolchain string) {
		c := newCell(t, toolchain, "ubsan", files{"a.c": undefined, "b.c": undefined})
		c.build(`$CC -fno-sanitize=signed-integer-overflow a.c -o $B/a; $CC -fno-sanitize=all b.c -o $B/b`)
		c.test(`$B/a; ! $B/b`)
		c.assertFindings("signed-integer-overflow b.c:3 x1")
	})
}

func TestLogThatGrowsAcrossSteps(t *testing.T) {
	t.Parallel()
	c := newCell(t, "gcc", "ubsan", files{"t.c": clean})
	write := func(lines int) {
		worktest.Write(t, checking.folder(c.Workspace).Path(), files{"report.server.7": strings.Repeat("t.c:1:2: runtime error: bad\n", lines)})
	}
	write(10_000)
	c.test(`true`)
	c.test(`true`)
	c.assertFindings("undefined-behavior t.c:1 x10000")
	write(10_001)
	c.test(`true`)
	c.assertFindings("undefined-behavior t.c:1 x10001")
	assert.Less(t, c.log.Len(), 1000)

	sarif, err := os.ReadFile(c.Out.Path(SARIFFile))
	require.NoError(t, err)
	assert.Contains(t, string(sarif), `"occurrenceCount": 10001`)
}

func TestUsersOptionsAreKept(t *testing.T) {
	t.Parallel()
	c := newCell(t, "gcc", "ubsan", nil)
	c.Cell.Sanitize.Tuning = map[string]plan.Tuning{"ubsan": {
		Flags: []plan.Text{"-O2"}, Options: []plan.Variable{{Name: "strip_path_prefix", Value: "a b:c"}},
	}}
	c.Env["UBSAN_OPTIONS"] = "halt_on_error=0:log_path=stderr"
	w := c.open(workspace.Testing)
	first := w.Env.Get("UBSAN_OPTIONS")
	c.Env["UBSAN_OPTIONS"] = c.open(workspace.Building).Env.Get("UBSAN_OPTIONS") // a build hands its own on
	w = c.open(workspace.Testing)

	assert.Equal(t, first, w.Env.Get("UBSAN_OPTIONS"))
	assert.Equal(t, "0", lastOption(first, "halt_on_error"))
	assert.Equal(t, "a b:c", lastOption(first, "strip_path_prefix"))
	assert.Equal(t, logPrefix(w, checking), lastOption(first, "log_path"))
	assert.Equal(t, []string{"-fsanitize=undefined", "-g", "-O2"}, w.Extras().CompilerFlags)
}
