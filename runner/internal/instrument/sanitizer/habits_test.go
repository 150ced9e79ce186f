package sanitizer

import (
	"cmp"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// habit is something that a project does, and what must become of its cell.
type habit struct {
	// on names the toolchains; both gcc and clang by default.
	on, sanitizer string
	files         files
	setup         func(c *cell)
	build, test   string
	// finding is what the tests must show, and fault what the proof must. With neither, the cell is green.
	finding, fault string
	note           string
}

func ownSwitch(c *cell) { c.On.Instrument = false }

func skipping(globs ...plan.Text) func(*cell) { return func(c *cell) { c.Cell.Sanitize.Skip = globs } }

func checkHabits(t *testing.T, habits map[string]habit) {
	t.Parallel()
	for name, h := range habits {
		for toolchain := range strings.FieldsSeq(cmp.Or(h.on, "gcc clang")) {
			t.Run(name+"/"+toolchain, func(t *testing.T) {
				t.Parallel()
				h.check(t, toolchain)
			})
		}
	}
}

func (h habit) check(t *testing.T, toolchain string) {
	c := newCell(t, toolchain, cmp.Or(h.sanitizer, "asan"), h.files)
	if h.setup != nil {
		h.setup(c)
	}
	c.build(`S=$PWD; cd $B; ` + h.build)
	ran := c.try(workspace.Testing, `S=$PWD; cd $B; `+cmp.Or(h.test, "./t"))
	NoteChanges(c.Workspace)
	switch {
	case h.finding != "":
		c.assertFindings(h.finding + " x1")
	case h.fault != "":
		c.assertFindings()
		assert.ErrorContains(t, c.verify(), h.fault)
	default:
		c.assertFindings()
		require.NoError(t, ran)
		require.NoError(t, c.verify())
		assert.Contains(t, c.notes(), "caught planted bugs in copies")
		assert.NotContains(t, c.notes(), "proved")
	}
	assert.Contains(t, c.notes(), h.note)
}

// Each has its bug on line 3.
const (
	freedSource = `#include <stdlib.h>
#include <string.h>
char line[64]; __attribute__((noinline)) int show(char *s) { strcpy(line, s); return line[0]; }
int main(void) { char *volatile s = strdup("a label that is long enough"); free(s); return show(s); }`
	pastGlobal = `int verbose, table[4];
int main(int argc, char **argv) { volatile int *volatile p = table;
  return p[3 + argc] * verbose; }`
	localUnset = `
int main(int argc, char **argv) { int local[4]; volatile int *p = local;
  if (p[argc]) return 3;
  return 0; }`
	ownHeap = `#include <stddef.h>
static char heap[1 << 20]; static size_t used;
void *malloc(size_t size) { used += (size + 31) & ~15; return heap + used - ((size + 31) & ~15); }
void *calloc(size_t count, size_t size) { return malloc(count * size); }
void *realloc(void *p, size_t size) { return p ? __builtin_memmove(malloc(size), p, size) : malloc(size); }
void free(void *p) {}`
)

func TestBlindingHabitsAreMended(t *testing.T) {
	checkHabits(t, map[string]habit{
		"fortified by a flag": {
			files: files{"t.c": freedSource}, build: `$CC -O2 -Werror -Wp,-D_FORTIFY_SOURCE=2 $S/t.c -o t`,
			finding: "heap-use-after-free t.c:3", note: "would hide bugs or their places: -D_FORTIFY_SOURCE",
		},
		"fortified by a header": {
			on: "gcc", files: files{"t.c": freedSource, "config.h": "#define _FORTIFY_SOURCE 2\n"},
			build: `$CC -O2 -include $S/config.h $S/t.c -o t`, finding: "heap-use-after-free t.c:3",
		},
		"common variables that two files share": {
			files: files{"t.c": pastGlobal, "u.c": "int verbose;"},
			build: `$CC -fcommon -c $S/t.c $S/u.c; ar rc libu.a u.o; $CC t.o -L. -Wl,--whole-archive -lu -Wl,--no-whole-archive -o t`, finding: "global-buffer-overflow t.c:3",
		},
		"the minimal runtime": {
			on: "clang", sanitizer: "ubsan", files: files{"t.c": undefined}, build: `echo -fsanitize-minimal-runtime > more; $CC @more $S/t.c -o t`,
			finding: "signed-integer-overflow t.c:3", note: "-fsanitize-minimal-runtime",
		},
		"another runtime": {
			on: "gcc", sanitizer: "tsan", files: files{"t.c": race}, build: `$CC -fsanitize=address $S/t.c -lasan -o t`, finding: "data-race t.c:3", note: "-lasan",
		},
		"one static runtime of two": {
			on: "gcc", sanitizer: "asan+ubsan", files: files{"t.c": overflow}, build: `$CC $S/t.c -static-libubsan -o t`, finding: "heap-buffer-overflow t.c:3",
		},
		"the C library by name": {
			files: files{"t.c": overflow}, build: `$CC $S/t.c -nodefaultlibs -lc -o t`, test: `env -i ./t`, finding: "heap-buffer-overflow t.c:3",
		},
		"locals that start as zero": {
			on: "clang", sanitizer: "msan", files: files{"t.c": localUnset}, build: `$CC -ftrivial-auto-var-init=pattern $S/t.c -o t`,
			finding: "use-of-uninitialized-value t.c:3",
		},
		"a version script and no symbols": {
			sanitizer: "asan+ubsan", files: files{"t.c": undefined, "map": "{ global: main; local: *; };"},
			build: `$CC $S/t.c -s -Wl,--version-script,$S/map -o t`, test: `env -i ./t`, finding: "signed-integer-overflow t.c:3", note: "--version-script",
		},
		"renamed folders": {
			on: "gcc", files: files{"t.c": overflow}, build: `$CC -ffile-prefix-map=$S=/usr/src/p $S/t.c -o t`, finding: "heap-buffer-overflow t.c:3",
		},
		"own defaults that turn leaks off": {
			on: "gcc", files: files{"t.c": leak + `const char *__asan_default_options(void) { return "detect_leaks=0"; }`},
			build: `$CC $S/t.c -o t`, finding: "memory-leak t.c:3", note: "default options of: t",
		},
		"own defaults under LTO": {
			on: "gcc", files: files{"t.c": overflow + `const char *__asan_default_options(void) { return ""; }`},
			build: `$CC -flto $S/t.c -o t`, finding: "heap-buffer-overflow t.c:3",
		},
		"own defaults, and a test with others": {
			sanitizer: "ubsan", files: files{"t.c": undefined + `const char *__ubsan_default_options(void) { return ""; }`},
			build: `$CC $S/t.c -o t`, test: `UBSAN_OPTIONS=print_stacktrace=1 ./t`, finding: "signed-integer-overflow t.c:3",
		},
		"a log of the test's own": {
			on: "gcc", sanitizer: "ubsan", files: files{"t.c": undefined}, build: `$CC $S/t.c -o t`,
			test: `UBSAN_OPTIONS=log_path=mine ./t || true`, finding: "signed-integer-overflow t.c:3",
		},
		"a log in each test's own folder": {
			on: "gcc", sanitizer: "ubsan", files: files{"t.c": undefined, "ok.c": clean}, finding: "signed-integer-overflow t.c:3",
			build: `mkdir second; $CC $S/ok.c -o t; $CC $S/t.c -o next`,
			test:  `export UBSAN_OPTIONS=log_path=mine; ./t; mv next t; cd second; ../t || true`,
		},
		"a library that Python loads": {
			files: files{"t.c": overflow, "t.py": "import ctypes\nctypes.CDLL('./t.so').main(1, 0)"},
			build: `$CC -shared -fPIC $S/t.c -o t.so`, test: `ASAN_OPTIONS= python3 $S/t.py || true`, finding: "heap-buffer-overflow t.c:3",
		},
	})
}

func TestBlindingHabitsThatCannotBeMendedAreNamed(t *testing.T) {
	const planted = "misses a planted "
	checkHabits(t, map[string]habit{
		"fortified, with the project's own switch": {
			on: "gcc", setup: ownSwitch, files: files{"t.c": clean, "u.c": "int u;"},
			build: `$CC -fsanitize=address -c $S/t.c; $CC -fsanitize=address -O2 -D_FORTIFY_SOURCE=2 -c $S/u.c; $CC -fsanitize=address t.o u.o -o t`,
			fault: planted + "use after free in strcpy in a copy of t; the cause is the flag -D_FORTIFY_SOURCE=2 of u.c",
		},
		"a list that ignores everything": {
			on: "clang", files: files{"t.c": clean, "ignored": "src:*\n"}, build: `$CC -fsanitize-ignorelist=$S/ignored $S/t.c -o t`,
			fault: "the cause is the flag -fsanitize-ignorelist=",
		},
		"a heap of its own": {
			on: "gcc", files: files{"t.c": clean, "heap.c": ownHeap}, build: `$CC -c $S/t.c; $CC -c $S/heap.c; $CC t.o heap.o -o t`,
			fault: "the program has its own calloc, free, malloc",
		},
		"a heap of its own that is hidden": {
			files: files{"t.c": clean, "heap.c": ownHeap}, build: `$CC -fvisibility=hidden $S/t.c $S/heap.c -o t`, fault: "the program has its own calloc, free, malloc",
		},
		"a heap of its own in a program that was moved": {
			on: "gcc", files: files{"t.c": clean, "heap.c": ownHeap}, build: `$CC $S/t.c $S/heap.c -o new; mv new t`, fault: "the program has its own",
		},
		"a heap of its own in a program that was installed": {
			on: "gcc", files: files{"t.c": clean, "heap.c": ownHeap}, build: `$CC $S/t.c $S/heap.c -Wl,--build-id -o new; install -s new t`, fault: "the program has its own",
		},
		"a program that turns LeakSanitizer off": {
			files: files{"t.c": clean + "int __lsan_is_turned_off(void) { return 1; }"}, build: `$CC $S/t.c -o t`,
			fault: planted + "leak in a copy of t; the cause is that the program has its own __lsan_is_turned_off",
		},
		"an option of one test": {
			on: "gcc", sanitizer: "tsan", files: files{"t.c": clean}, build: `$CC $S/t.c -o t`, test: `./t; TSAN_OPTIONS=verbosity=0:report_bugs=0 ./t`,
			fault: "the cause is report_bugs=0 in the test's TSAN_OPTIONS;",
		},
		"a heap that a test preloads": {
			on: "gcc", files: files{"t.c": clean, "heap.c": ownHeap}, build: `$CC $S/t.c -o t; /usr/bin/gcc -shared -fPIC $S/heap.c -o $S/heap.so`,
			test: `LD_PRELOAD=$S/heap.so ./t`, fault: "the cause is the test's LD_PRELOAD=",
		},
		"a report that no file can take": {
			files: files{"t.c": overflow}, build: `$CC $S/t.c -o t`, test: `(trap '' XFSZ; ulimit -f 0; ./t) 2>/dev/null || true`,
			fault: "report could not be written",
		},
		"a child that can open no file": {
			sanitizer: "asan+ubsan", build: `$CC $S/t.c -o t`, fault: "had one, and left no log",
			files: files{"t.c": `#include <sys/resource.h>
				#include <sys/wait.h>
				#include <unistd.h>
				int main(int argc, char **argv) { volatile int big = 2147483647; struct rlimit none = {0, 0};
				if (fork() == 0) { setrlimit(RLIMIT_NOFILE, &none); _exit(big + argc); }
				return wait(0) < 0; }`},
		},
		"every file is exempt": {
			on: "gcc", setup: skipping("*.c"), files: files{"t.c": overflow}, build: `$CC $S/t.c -o t`, fault: "every file goes without",
		},
	})
}

func TestChildThatGivesUpRoot(t *testing.T) {
	t.Parallel()
	c := newCell(t, "gcc", "asan", files{"t.c": `#include <stdlib.h>
		#include <unistd.h>
		int main(int argc, char **argv) { volatile char *p = malloc(4); (void)!setuid(65534); return p[3 + argc]; }`})
	c.build(`$CC t.c -o $B/t`)
	require.NoError(t, os.Chmod(c.Root, 0o700))
	c.test(`$B/t 2>/dev/null || true`)
	if os.Geteuid() == 0 {
		assert.ErrorContains(t, c.verify(), "report could not be written")
	} else {
		c.assertFindings("heap-buffer-overflow t.c:3 x1")
	}
}

const (
	sum      = "int sum(const int *v, int n) { int s = 0; while (n--) s += v[n]; return s; }"
	callsSum = "int sum(const int *, int); int main(void) { int v[] = {0, 0}; return sum(v, 2); }"
	firmware = "int sum(const int *, int), v[2]; void _start(void) { for (;;) v[0] = sum(v, 2); }"
	shapes   = `struct Shape { virtual int sides() const; };
		int Shape::sides() const { throw 4; }
		extern "C" int sides() { Shape shape, *volatile p = &shape; try { return p->sides(); } catch (int n) { return n; } }`
)

func TestTheCellsFlagsBreakNoBuild(t *testing.T) {
	checkHabits(t, map[string]habit{
		"a warning that they cause": {
			on: "gcc", sanitizer: "tsan", files: files{"t.c": "int main(void) { __atomic_thread_fence(__ATOMIC_SEQ_CST); return 0; }"},
			build: `$CC -Werror $S/t.c -o t; echo 'int f(void) { int unused; return 0; }' > w.c; ! $CC -Wall -Werror -c w.c`, note: "so they are no errors: t.c",
		},
		"a file that refuses them": {
			on: "gcc", files: files{"t.c": callsSum, "sum.c": "#ifdef __SANITIZE_ADDRESS__\n#error no\n#endif\n" + sum},
			build: `$CC -c $S/t.c $S/sum.c; $CC t.o sum.o -o t`, note: "flags break the compile: sum.c",
		},
		"a program without the C library, from an archive that a test uses too": {
			files: files{"t.c": callsSum, "sum.c": sum, "boot.c": firmware},
			build: `$CC -c $S/t.c $S/sum.c $S/boot.c; ar rc libsum.a sum.o; ar rcT thin.a sum.o; $CC -nostdlib -static boot.o -L. -lsum -o boot
				ld boot.o thin.a -o raw; $CC t.o libsum.a -o t; nm t | grep -q __asan_report; ! nm boot raw | grep -q __asan`,
			note: "need the C library: boot, raw",
		},
		"copies of programs, and a debug file": {
			on: "gcc", sanitizer: "tsan", files: files{"t.c": callsSum, "sum.c": sum, "boot.c": firmware},
			build: `$CC -c $S/t.c $S/sum.c $S/boot.c; $CC -nostdlib -static -Wl,--build-id boot.o sum.o -o boot; cp boot boot.elf
				$CC -flto $S/t.c $S/sum.c -o t; objcopy --only-keep-debug t t.debug; strip t`,
		},
		"a relocatable link of sources": {
			on: "clang", sanitizer: "asan+ubsan", files: files{"t.c": callsSum, "sum.c": sum}, build: `$CC -nostdlib -no-pie -Xlinker -r $S/sum.c -o core.o; $CC $S/t.c core.o -o t`,
		},
		"common variables with one value": {
			files: files{"t.c": "int level; int get(void); int main(void) { return level != 5 || get() != 5; }", "u.c": "int level = 5;", "v.c": "int level; int get(void) { return level; }"},
			build: `$CC -fcommon -shared -fPIC $S/v.c -o libv.so; $CC -fcommon $S/t.c $S/u.c -L. -lv -Wl,-rpath,'$ORIGIN' -o t`, note: "-fcommon",
		},
		"C++ that a C program loads": {
			sanitizer: "asan+ubsan", build: `$CXX -shared -fPIC $S/shapes.cc -o shapes.so; $CC $S/t.c -o t`,
			files: files{"shapes.cc": shapes, "t.c": `#include <dlfcn.h>
				int main(void) { return ((int (*)(void))dlsym(dlopen("./shapes.so", RTLD_NOW), "sides"))() != 4; }`},
		},
		"a class without type information": {
			on: "gcc", sanitizer: "ubsan", build: `$CXX -fno-rtti -c $S/shapes.cc; $CXX -c $S/t.cc; $CXX t.o shapes.o -o t`, note: "-fno-sanitize=vptr, which turns a check off: t",
			files: files{
				"shapes.cc": "struct Shape { virtual int sides(); }; int Shape::sides() { return 0; } Shape *make() { static Shape one; return &one; }",
				"t.cc":      "struct Shape { virtual int sides(); }; Shape *make(); int main() { return make()->sides(); }",
			},
		},
		"an operator new of its own": {
			on: "clang", sanitizer: "tsan", build: `$CXX $S/t.cc -o t`,
			files: files{"t.cc": `#include <cstdlib>
				int calls; void *operator new(size_t size) { calls++; return malloc(size); }
				int main() { int *volatile p = new int; delete p; return calls == 0; }`},
		},
		"a Makefile's question": {
			on: "gcc", files: files{"t.c": clean}, build: `$CC -static $S/t.c -o /dev/null; $CC $S/t.c -o t`,
		},
		"strict links": {
			on: "clang", files: files{"t.c": callsSum, "sum.c": sum},
			build: `$CC -fPIC -c $S/sum.c $S/t.c; $CC --shared sum.o -Wl,--unresolved-symbols=report-all -o sum.so; $CC t.o sum.o -fuse-ld=gold -Wl,--fatal-warnings -o t`,
		},
		"a mock of syscall": {
			files: files{"t.c": clean + "long syscall(long number, ...) { __builtin_trap(); }"}, build: `$CC $S/t.c -o t`,
		},
		"a mock of malloc": {
			on: "gcc", files: files{"t.c": clean + "void *__wrap_malloc(unsigned long size) { __builtin_trap(); }"}, build: `$CC -c $S/t.c; $CC t.o -Wl,--wrap=malloc,-Map=t.map -o t`,
		},
		"a library that Python loads": {
			sanitizer: "asan+ubsan", build: `$CXX -shared -fPIC $S/shapes.cc -o shapes.so; $CC $S/t.c -o t`, test: `python3 $S/t.py`, note: "its leaks are not checked",
			files: files{"shapes.cc": shapes, "t.c": clean, "t.py": "import ctypes, os\nassert ctypes.CDLL('./shapes.so').sides() == 4\nassert os.system('./t') == 0"},
		},
		"a file that the spec exempts": {
			setup: skipping("vendor/**", "none.c"), files: files{"t.c": "int run(); int main(void) { return run(1, 0); }", "vendor/v.c": "#define main run\n" + undefined},
			sanitizer: "ubsan", build: `$CC $S/t.c $S/vendor/v.c -o t`, note: "as sanitize.skip says: vendor/v.c",
		},
		"a precompiled header, and files that go without": {
			setup: skipping("sum.c"), note: "flags break the compile: shy.c",
			files: files{"t.c": callsSum, "sum.c": sum, "shy.c": "#ifdef __has_feature\n#if __has_feature(address_sanitizer)\n#error no\n#endif\n#endif\n#ifdef __SANITIZE_ADDRESS__\n#error no\n#endif\nint shy;"},
			build: `echo 'extern int all;' > all.h; $CC -x c-header all.h -o all.h.gch
				for name in t sum shy; do $CC -Werror -Winvalid-pch -include all.h -c $S/$name.c; done; $CC t.o sum.o shy.o -o t`,
		},
		"an exempt heap, with the project's own switch": {
			on: "gcc", setup: func(c *cell) { ownSwitch(c); skipping("heap.c")(c) }, files: files{"t.c": clean, "heap.c": ownHeap},
			build: `$CC -fsanitize=address -c $S/t.c $S/heap.c; $CC -fsanitize=address t.o heap.o -o t`, note: "as sanitize.skip says: heap.c",
		},
		"a check that the spec turns off": {
			on: "gcc", files: files{"t.c": clean}, build: `$CC $S/t.c -o t`, note: "own settings, asan misses a planted overflow of a global",
			setup: func(c *cell) {
				c.Cell.Sanitize.Tuning = map[string]plan.Tuning{"asan": {Flags: []plan.Text{"-fcommon"}}}
			},
		},
		"a test that reads its own reports, and one without leaks": {
			on: "gcc", files: files{"t.c": clean}, build: `$CC $S/t.c -o t`, test: `env -i ASAN_OPTIONS=log_path=stderr ./t; ASAN_OPTIONS=detect_leaks=0 ./t`,
			note: "sends the reports of t to its own output",
		},
		"suppressions as Windows saves them": {
			on: "gcc", setup: func(c *cell) { c.Cell.Sanitize.Suppressions = "supp" }, files: files{"t.c": leak, "supp/lsan.supp": "\ufeffleak:/t.c\r\n"}, build: `$CC $S/t.c -o t`,
		},
	})
}

func TestCustomCompilerMustBuildSomething(t *testing.T) {
	t.Parallel()
	for compiler, used := range map[string]bool{"$CC": true, "gcc": false} {
		c := newCell(t, "mine", "none", files{"t.c": clean, "mycc": "#!/bin/sh\nexec gcc \"$@\"\n"})
		c.Cell.Toolchain.CC = plan.Text(c.Abs("mycc"))
		c.build(compiler + ` t.c -o $B/t`)
		if err := c.verify(); used {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, "the toolchain mine built nothing")
		}
	}
}

func TestSingleChecksWithoutAPlantedBug(t *testing.T) {
	t.Parallel()
	c := newCell(t, "gcc", "ubsan", files{"t.c": clean})
	ownSwitch(c)
	c.build(`$CC -fsanitize=null t.c -o $B/t`)
	require.NoError(t, c.verify())
	assert.Contains(t, c.notes(), "not proved for t.c: it has only some checks of ubsan")
}

func TestUncountedTestsThatOnlyBuild(t *testing.T) {
	t.Parallel()
	c := newCell(t, "gcc", "asan", files{"t.c": overflow})
	c.Result.Tests.Unknown = true
	c.test(`$CC t.c -o $B/t`)
	assert.ErrorContains(t, c.verify(), "started no program")
}
