package coverage

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/specc/runner/plan"
)

const forking = `#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#define CHILD(start, code) { int status; if (start() == 0) { code; abort(); } wait(&status); if (status != 7 << 8) return __LINE__; }
`

func TestAChildCountsHoweverItLeaves(t *testing.T) {
	ways := map[string]string{
		"posix": "_exit(7)", "iso": "_Exit(7)", "quick": "quick_exit(7)", "handler": "signal(SIGTERM, leave); raise(SIGTERM)",
		"l": `execl(SH, "sh", "-c", "exit 7", NULL)`, "lp": `execlp("sh", "sh", "-c", "exit 7", NULL)`,
		"le":   `execle(SH, "sh", "-c", "exit $N", NULL, variables)`,
		"many": `execle(SH, "sh", "-c", "exit $(($# + N - 20))", ` + strings.Repeat(`"x", `, 21) + `NULL, variables)`,
		"v":    "execv(SH, words)", "vp": `execvp("sh", words)`, "ve": "execve(SH, words, variables)",
		"vpe": `execvpe("sh", words, variables)`, "f": "fexecve(open(SH, O_RDONLY), words, variables)",
		"failed": `if (execv("/absent", words) == -1 && errno == ENOENT) _exit(7)`,
	}
	main := forking + `#define SH "/bin/sh"
static void leave(int signal) { _exit(7); }
int main(void) {
  char *words[] = {"sh", "-c", "exit 7", NULL}, *variables[] = {"N=7", NULL};
`
	names := []string{"parent"}
	for name, way := range ways {
		main, names = main+fmt.Sprintf("  void %[1]s(void); CHILD(fork, %[1]s(); %s)\n", name, way), append(names, name)
	}
	main += "  CHILD(vfork, execv(SH, words))\n  CHILD(vfork, _exit(7))\n  void parent(void); parent();\n}\n"
	t.Parallel()
	for name, build := range map[string]struct {
		toolchain plan.Toolchain
		flags     string
	}{
		"gcc":                      {gcc, ""},
		"gcc without its builtins": {gcc11, "-std=c11 -static -O2"},
		"gcc with gold and asan":   {gcc, "-fuse-ld=gold -Wl,--gc-sections -fsanitize=address"},
		"clang":                    {clang, "-static"},
		"clang as gcov":            {clang, "--coverage"},
		"clang with lld and msan":  {clang, "--ld-path=/usr/bin/ld.lld-15 -Wl,--gc-sections -fsanitize=memory"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, plan.Cell{Toolchain: build.toolchain, Coverage: onlySrc()}, map[string]string{"t.c": main, "src/lib.c": functions(append(names, "never")...)})
			r.test("", `$CC `+build.flags+` t.c src/lib.c -o "$SPECC_BUILD/t"; setarch -R "$SPECC_BUILD/t"`)
			want, got := once(names...), r.ran("src/lib.c")
			if build.flags == "--coverage" {
				// clang's own handling of exec misses fexecve, and doubles the counts after vfork.
				delete(want, "f")
				got = once(slices.Collect(maps.Keys(got))...)
			}
			assert.Equal(t, want, got)
			assert.Empty(t, r.Result.Notes)
		})
	}
}

func TestEverySharedLibraryCountsWhicheverLeaves(t *testing.T) {
	eachCompiler(t, func(t *testing.T, toolchain plan.Toolchain) {
		r := newRig(t, plan.Cell{Toolchain: toolchain, Coverage: onlySrc()}, map[string]string{
			"src/linked.c": "#include <unistd.h>\n" + functions("linked") + "void leave(void) {\n  _exit(7);\n}\n",
			"src/loaded.c": functions("loaded"), "src/own.c": functions("own"),
			"exports": "{ global: linked; leave; local: *; };\n",
			"t.c": forking + `void linked(void), leave(void), own(void);
int main(void) {
  void *library = dlopen("./loaded.so", RTLD_NOW | RTLD_LOCAL);
  CHILD(fork, linked(); ((void (*)(void))dlsym(library, "loaded"))(); _exit(7))
  dlclose(library);
  CHILD(fork, own(); leave())
}
`})
		// gcc's ASan has an _exit of its own, which a library refers to without a version.
		r.test("", `CC="$CC -fsanitize=address"; $CC -shared -fPIC -Wl,--version-script=exports src/linked.c -o linked.so
			$CC -shared -fPIC src/loaded.c ./linked.so -o loaded.so
			$CC t.c src/own.c ./linked.so -o t; setarch -R ./t`)
		assert.Empty(t, r.Result.Notes)
		assert.Equal(t, once("linked", "leave"), r.ran("src/linked.c"))
		assert.Equal(t, once("loaded"), r.ran("src/loaded.c"))
		assert.Equal(t, once("own"), r.ran("src/own.c"))
	}, gcc, clang)
}

func TestAProjectKeepsItsOwnWaysOfLeaving(t *testing.T) {
	eachCompiler(t, func(t *testing.T, toolchain plan.Toolchain) {
		r := newRig(t, plan.Cell{Toolchain: toolchain, Coverage: onlySrc()}, map[string]string{
			"src/lib.c": functions("before", "after"),
			// Nothing but the wrapping takes this out of its archive.
			"wrap.c": "int __wrap_execv(const char *path, char *const words[]) { return 42; }\n" +
				"long __wrap_syscall(void) { __builtin_trap(); }\nint __wrap_sigaction(void) { __builtin_trap(); }\n",
			"t.c": `#include <setjmp.h>
#include <unistd.h>
void before(void), after(void);
static jmp_buf back;
int main(void) {
  char *words[] = {"false", 0};
  before();
  if (execv("/bin/false", words) != 42 || execlp("false", "false", (char *)0) != 'f') return 1;
  if (!setjmp(back)) _exit(2);
  after();
}
jmp_buf *target = &back;
`,
			"own.c": "#include <setjmp.h>\nextern jmp_buf *target;\nvoid _exit(int status) { longjmp(*target, 1); }\n" +
				"int execlp(const char *path, const char *first, ...) { return *first; }\n",
		})
		r.test("", `$CC -c wrap.c; ar rc libwrap.a wrap.o; $CC -std=c99 t.c own.c src/lib.c libwrap.a -Wl,--wrap,execv,--wrap=syscall,-wrap=sigaction -o t; ./t`)
		assert.Equal(t, once("before", "after"), r.ran("src/lib.c"))
	}, gcc, clang)
}

func TestWritingTheCountsChangesNoVerdict(t *testing.T) {
	eachCompiler(t, func(t *testing.T, toolchain plan.Toolchain) {
		r := newRig(t, plan.Cell{Toolchain: toolchain, Coverage: onlySrc()}, map[string]string{
			"src/lib.c": functions("child", "busy"),
			"threads.c": forking + `#include <pthread.h>
void child(void), busy(void);
static void leave(int signal) { _exit(7); }
static void *spin(void *unused) { for (;;) busy(); }
int main(void) {
  pthread_t thread;
  CHILD(fork, signal(SIGTERM, leave); raise(SIGTERM); pause())
  CHILD(fork, child(); pthread_create(&thread, 0, spin, 0); usleep(20000); _exit(7))
}
`,
			"heap.c": forking + `static int broken;
void *__libc_malloc(size_t);
void *malloc(size_t size) { if (broken) abort(); return __libc_malloc(size); }
int main(void) { CHILD(fork, broken = 1; _exit(7)) }
`})
		r.test("", `$CC -fsanitize=thread threads.c src/lib.c -o threads; TSAN_OPTIONS=halt_on_error=1:atexit_sleep_ms=0 setarch -R ./threads
			$CC heap.c -o heap; ./heap`)
		assert.Equal(t, uint64(1), r.ran("src/lib.c")["child"])
	}, gcc, clang)
}

func TestALibraryCountsThatIsLinkedAsLibtoolDoes(t *testing.T) {
	eachCompiler(t, func(t *testing.T, toolchain plan.Toolchain) {
		r := newRig(t, plan.Cell{Toolchain: toolchain, Coverage: onlySrc()}, sample)
		r.test("", `crt() { $CC -print-file-name=crt$1.o; }
			$CC -fPIC -c src/lib.c; $CC -shared -nostdlib $(crt i) $(crt beginS) lib.o -lc -lgcc_s $(crt endS) $(crt n) -Wl,-z,defs -o lib.so
			$CC t.c ./lib.so -o t; ./t`)
		assert.Equal(t, once("twice"), r.ran("src/lib.c"))
		assert.Empty(t, r.Result.Notes)
	}, gcc, clang)
}

func TestAProgramStartsAsItWouldWithoutCoverage(t *testing.T) {
	eachCompiler(t, func(t *testing.T, toolchain plan.Toolchain) {
		r := newRig(t, plan.Cell{Toolchain: toolchain}, map[string]string{
			"t.c": "#include <errno.h>\nlong syscall(long number, ...) { __builtin_trap(); }\nint main(void) { return errno; }\n",
		})
		r.test("", `$CC t.c -o t; ./t; env -i ./t`)
		assert.Equal(t, map[string]uint64{"main": 2}, r.ran("t.c"))
	}, gcc, clang, clang16)
}
