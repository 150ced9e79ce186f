package sanitizer

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// know takes entries as "TOOL KIND FILE FUNCTION".
func (c *cell) know(entries ...string) {
	for _, entry := range entries {
		words := strings.Fields(entry)
		c.Cell.Sanitize.Known = append(c.Cell.Sanitize.Known, plan.Known{Tool: words[0], Kind: words[1], File: words[2], Function: words[3]})
	}
}

func functions(findings []result.Finding) (names []string) {
	for _, found := range findings {
		names = append(names, found.Function)
	}
	return names
}

// Each letter of its argument is a bug.
const legacy = `#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#define APART __attribute__((noinline))
char *volatile small, *volatile last, source[16]; volatile int sink, big = INT_MAX, eight = 8, count; int done;
APART void old_peek(volatile char *p) { sink = p[4]; }
APART void legacy_copy(void) { memcpy(small, source, eight); sink = 0; }
APART void new_copy(void) { memcpy(small, source, eight); sink = 1; }
APART void legacy_hash(void) { sink = big + eight; }
APART void new_shift(void) { sink = 1 << (eight * 5); }
APART void meant(void) { small[5] = 1; }
APART void legacy_cache(void) { for (int i = 0; i < 8; i++) last = malloc(32); last = 0; }
APART void crash(void) { *(volatile int *)(long)eight = 1; }
APART void old_flag(void) { volatile int *p = malloc(4); if (*p) sink = 2; free((void *)p); }
APART void legacy_count(void) { count = 1; }
APART void old_reset(void) { count = 0; }
APART void new_reset(void) { count = 2; }
void *work(void *p) { legacy_count(); __atomic_store_n(&done, 1, __ATOMIC_RELAXED); return p; }
void race(void (*f)(void)) { pthread_t t; pthread_create(&t, 0, work, 0); while (!__atomic_load_n(&done, __ATOMIC_RELAXED)) {} f(); pthread_join(t, 0); }
APART void legacy_name(void) { strncpy(small, source, eight); sink = 0; }
#define TEN(DO, n) DO(n##0) DO(n##1) DO(n##2) DO(n##3) DO(n##4) DO(n##5) DO(n##6) DO(n##7) DO(n##8) DO(n##9)
#define DEFINE(n) void f##n(void) { sink = small[4]; }
#define CALL(n) f##n();
TEN(DEFINE, 1) TEN(DEFINE, 2) TEN(DEFINE, 3)
APART void new_cycle(void) { for (int i = 0; i < 8; i++) { void **a = malloc(8), **b = malloc(8); *a = b; *b = a; } }
int main(int argc, char **argv) {
  small = calloc(4, 1);
  for (char *bug = argv[1]; *bug; bug++) switch (*bug) {
    case 'p': for (int i = 0; i < 5000; i++) old_peek(small); break;
    case 'f': for (int i = 0; i < 2; i++) { char *p = calloc(4, 1); if (i) free(p); old_peek(p); if (!i) free(p); } break;
    case 'c': legacy_copy(); break;
    case 'n': legacy_name(); break;
    case 'C': new_copy(); break;
    case 'h': legacy_hash(); break;
    case 'S': new_shift(); break;
    case 'm': meant(); break;
    case 'l': legacy_cache(); break;
    case 'y': new_cycle(); break;
    case 'd': for (int file = 3; file < 64; file++) close(file); break;
    case 'e': execl(argv[0], argv[0], bug + 1, NULL); break;
    case 'x': crash(); break;
    case 'u': old_flag(); break;
    case 'r': race(old_reset); break;
    case 'R': race(new_reset); break;
    case 'k': if (fork()) wait(0); else _exit(0); break;
    case '3': TEN(CALL, 1) TEN(CALL, 2) TEN(CALL, 3)
  }
  return 0;
}`

func TestProgramsGoOnAfterKnownFindings(t *testing.T) {
	withEachCompiler(t, func(t *testing.T, toolchain string) {
		c := newCell(t, toolchain, "asan+ubsan", files{"t.c": legacy})
		c.know("asan heap-buffer-overflow t.c old_peek", "asan heap-buffer-overflow t.c legacy_copy", "ubsan signed-integer-overflow t.c legacy_hash",
			"lsan memory-leak t.c legacy_cache", "asan SEGV t.c crash", "asan heap-buffer-overflow t.c main")
		c.Cell.Sanitize.Expect = []plan.Expected{{Function: "meant"}, {Kind: "shift", Program: "dies"}}
		c.build(`$CC -pthread -fno-sanitize-recover=all t.c -o $B/t; cp $B/t $B/dies`)
		c.test(`$B/t pchl; env -i $B/t h`)
		c.assertFindings()
		assert.ElementsMatch(t, []string{"old_peek", "legacy_copy", "legacy_hash", "legacy_cache"}, functions(c.Result.Known))
		assert.ElementsMatch(t, c.Cell.Sanitize.Known[:4], c.Result.Matched)
		for _, known := range c.Result.Known {
			assert.LessOrEqual(t, known.Count, 2, "a loop is reported once")
		}
		require.NoError(t, c.probe())
		require.NoError(t, c.verify())

		// Death tests still see a death, though a known function is among their callers.
		c.test(`if $B/t pm; then exit 1; fi; if $B/dies hS; then exit 1; fi
			test $(ASAN_OPTIONS=exitcode=42 $B/t m || echo $?) = 42
			if env -i ASAN_OPTIONS=log_path=stderr $B/t C; then exit 1; fi`)
		c.assertFindings()

		assert.Error(t, c.try(workspace.Testing, `$B/t x`))
		assert.Contains(t, c.notes(), "a test cannot go on after the known SEGV at t.c:16 in crash: it ends its program")
		assert.Error(t, c.try(workspace.Testing, `ASAN_OPTIONS=halt_on_error=1 $B/t p`))
		assert.Contains(t, c.notes(), "in old_peek: its test sets halt_on_error")

		// The log is closed, and then replaced.
		for _, bugs := range []string{"pdC", "pdS", "Cep"} {
			c.test(`$B/t ` + bugs)
			assert.Len(t, c.Result.Findings, 1, bugs)
			c.again()
		}

		// The runtime by itself would miss the second caller of memcpy, and stop at the 26th place.
		// A cycle is only an indirect leak, like what hangs on a known one.
		c.test(`$B/t cChSf3ly`)
		assert.Subset(t, functions(c.Result.Findings), []string{"new_copy", "new_shift", "old_peek", "f10", "f39", "new_cycle"})
		assert.Len(t, c.Result.Findings, 34)
		for _, found := range c.Result.Findings {
			if found.Tool == "ubsan" {
				assert.Regexp(t, `^.*runtime error: .*\n +#0 0x\w+ in new_shift .*\n +#1 0x\w+ in main `, found.Report)
			}
		}
		assert.Contains(t, c.Result.Unmatched, plan.Known{Tool: "asan", Kind: "heap-use-after-free", File: "t.c", Function: "old_peek"})
	})
}

func TestANewBugKeepsItsNameBesideAKnownTwin(t *testing.T) {
	t.Parallel()
	c := newCell(t, "gcc", "asan", files{"t.c": `#include <stdlib.h>
		__attribute__((noinline)) static int old_peek(volatile char *p) { return p[4]; }
		__attribute__((noinline)) static int new_peek(volatile char *p) { return p[4]; }
		int main(void) { char *p = calloc(4, 1); old_peek(p); new_peek(p); free(p); }`})
	c.know("asan heap-buffer-overflow t.c old_peek")
	c.test(`$CC -O2 t.c -o $B/t; $B/t`)
	assert.Equal(t, []string{"new_peek"}, functions(c.Result.Findings))
}

func TestEachToolPassesItsKnownFindingAndNoCrash(t *testing.T) {
	t.Parallel()
	for _, each := range []struct{ toolchain, tool, bugs, entry string }{
		{"gcc", "lsan", "l", "memory-leak t.c legacy_cache"},
		{"clang", "msan", "u", "use-of-uninitialized-value t.c old_flag"},
		{"gcc", "valgrind", "uk", "uninitialised-value t.c old_flag"},
	} {
		t.Run(each.tool, func(t *testing.T) {
			t.Parallel()
			c := newCell(t, each.toolchain, each.tool, files{"t.c": legacy})
			c.know(each.tool + " " + each.entry)
			c.build(`$CC -pthread t.c -o $B/t`)
			c.test(`$B/t ` + each.bugs)
			c.assertFindings()
			assert.Len(t, c.Result.Known, 1)
			assert.Error(t, c.try(workspace.Testing, `$B/t x`))
		})
	}
}

func TestARaceIsKnownOnlyWithBothAccesses(t *testing.T) {
	t.Parallel()
	c := newCell(t, "gcc", "tsan", files{"t.c": legacy})
	c.know("tsan data-race t.c old_reset")
	c.build(`$CC -pthread t.c -o $B/t`)
	c.test(`$B/t r`)
	assert.Equal(t, []string{"legacy_count"}, functions(c.Result.Findings))

	c.again()
	c.know("tsan data-race t.c legacy_count")
	c.test(`$B/t r; $B/t R`)
	assert.Equal(t, []string{"old_reset"}, functions(c.Result.Known))
	assert.Equal(t, []string{"new_reset"}, functions(c.Result.Findings))
}

func TestGoTestPassesWithAKnownRace(t *testing.T) {
	t.Parallel()
	c := newCell(t, "go", "tsan", files{"supp/tsan.supp": "race:legacy_count", "go.mod": "module m\ngo 1.22\n", "m_test.go": `package m
		import ("testing"; "time")
		var count int
		func legacy_count() { count++ }
		func TestRace(t *testing.T) { go legacy_count(); time.Sleep(20 * time.Millisecond); legacy_count() }`})
	c.Cell.Project.System = "go"
	c.know("tsan data-race m_test.go m.legacy_count")
	c.test(`GORACE=$GORACE:atexit_sleep_ms=0 go test -vet=off`)
	c.assertFindings()
	assert.NotEmpty(t, c.Result.Known)

	c.again()
	c.Cell.Sanitize.Known, c.Cell.Sanitize.Suppressions = nil, "supp"
	c.test(`go test -vet=off`)
	c.assertFindings()
}

func TestComputeSanitizerIsToldToGoOn(t *testing.T) {
	t.Parallel()
	c := newCell(t, "gcc", "cuda-memcheck", nil)
	assert.Contains(t, strings.Join(c.open(workspace.Testing).Extras().Launcher, " "), "--error-exitcode 86 ")
	c.know("cuda-memcheck invalid-write k.cu fill")
	assert.Contains(t, strings.Join(c.open(workspace.Testing).Extras().Launcher, " "), "--error-exitcode 0 --print-limit 0 --destroy-on-device-error kernel ")
}

func TestExpectedFunction(t *testing.T) {
	found := result.Finding{File: "a.cpp", Function: "ns::Box<int>::get(int) const"}
	for pattern, want := range map[string]bool{
		"get": true, "Box::get": true, "ns::Box::get": true, found.Function: true, "ns::*": true, "g[ae]t": true,
		"et": false, "Bag::get": false, "Box": false, "::get": false,
	} {
		assert.Equal(t, want, matchesFunction(pattern, found), pattern)
	}
	assert.True(t, matchesFunction("TestA", result.Finding{File: "a.go", Function: "x.org/m.TestA"}))
	assert.False(t, matchesFunction("*", result.Finding{File: "a.c"}))
}

func TestTheManualsSuppressionsWork(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../../../docs/sanitizers.md")
	require.NoError(t, err)
	sources := files{"t.c": legacy}
	for _, block := range regexp.MustCompile("(?s)```text\n(# (\\w+\\.supp)\n.*?)```").FindAllStringSubmatch(string(page), -1) {
		sources["supp/"+block[2]] = block[1]
	}
	sources["flag.c"] = regexp.MustCompile("(?s)```c\n(.*?)```").FindStringSubmatch(string(page))[1] +
		"#include <stdlib.h>\nint main(int argc, char **argv) { void *p = malloc(4); argc > 1 ? legacy_peek(p) : legacy_flag(p); free(p); return 0; }"
	for _, each := range []struct{ toolchain, tools, script string }{
		{"gcc", "asan+ubsan", `$CC -pthread t.c -o $B/t; $B/t nlh; $CC -w flag.c -o $B/flag; $B/flag peek`},
		{"clang", "asan+ubsan", `$CC -pthread t.c -o $B/t; $B/t nlh`},
		{"gcc", "tsan", `$CC -pthread t.c -o $B/t; $B/t r`},
		{"gcc", "valgrind", `$CC -pthread t.c -o $B/t; $B/t l`},
		{"clang", "msan", `$CC flag.c -o $B/flag; $B/flag`},
	} {
		t.Run(each.toolchain+"/"+each.tools, func(t *testing.T) {
			t.Parallel()
			c := newCell(t, each.toolchain, each.tools, sources)
			c.Cell.Sanitize.Suppressions = "supp"
			c.test(each.script)
			c.assertFindings()
		})
	}
}
