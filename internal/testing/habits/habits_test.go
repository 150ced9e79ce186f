package habits

import "strings"

// target is a program, a shared library if its name ends in .so, or an object if it ends in .o.
type target struct {
	name, sources, cflags, ldflags string
	// needs names another target that is linked in.
	needs string
}

// project is what every build system is asked to make of a habit.
type project struct {
	files map[string]string
	// targets ends with the one that the test uses.
	targets []target
	// test is a command in the build folder, where @SOURCE@ is the checkout. env holds its NAME=VALUE.
	test, env string
	// bug is one statement for lib.c, and sound the same without its fault.
	bug, sound string
}

func (p *project) last() *target { return &p.targets[len(p.targets)-1] }

func (p *project) before(t target) { p.targets = append([]target{t}, p.targets...) }

// bugLine is where library puts its statement, and raceLine where its other thread writes.
const bugLine, raceLine = 12, 20

func library(statement string) string {
	return `#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
int table[4], verbose;
static volatile long long shared;
static volatile int sink, one = 1, done;
static char *volatile block;
char line[64];
static void *act(void *unused) {
  block = unused;
  ` + statement + `
  __atomic_store_n(&done, 1, __ATOMIC_RELAXED);
  return 0;
}
int work(void) {
  pthread_t thread;
  if (pthread_create(&thread, 0, act, 0)) return 1;
  while (!__atomic_load_n(&done, __ATOMIC_RELAXED)) {}
  shared = 2;
  return pthread_join(thread, 0) + verbose;
}
`
}

// bugs has a faulty statement and a sound one for each sanitizer.
var bugs = map[string][2]string{
	"asan":       {"block = calloc(4, one); sink = block[3 + one]; free(block);", "block = calloc(4, one); sink = block[2 + one]; free(block);"},
	"ubsan":      {"sink = INT_MAX; sink = sink + one;", "sink = INT_MAX; sink = sink - one;"},
	"asan+ubsan": {"sink = one << (40 * one);", "sink = one << (4 * one);"},
	"tsan":       {"shared = 1;", "sink = 1;"},
	"lsan":       {"for (int i = 0; i < 8; i++) block = malloc(32);", "block = malloc(32); free(block);"},
	"msan":       {"block = malloc(4); if (*block) sink = 1;", "block = calloc(4, one); if (*block) sink = 1;"},
}

func plainProject(sanitizer string) *project {
	return &project{
		files:   map[string]string{"t.c": "int work(void);\nint main(void) { return work(); }\n"},
		targets: []target{{name: "t", sources: "t.c lib.c"}},
		test:    "./t", bug: bugs[sanitizer][0], sound: bugs[sanitizer][1],
	}
}

type habit struct {
	name string
	// only lists the compilers and the sanitizers that it goes with, where those are not all.
	only  [2]string
	apply func(p *project, sanitizer string)
}

func flags(cflags, ldflags string) func(*project, string) {
	return func(p *project, _ string) { p.last().cflags, p.last().ldflags = cflags, ldflags }
}

var habits = []habit{
	{name: "none", apply: flags("", "")},
	{name: "fortify", apply: func(p *project, sanitizer string) {
		p.last().cflags = "-O2 -D_FORTIFY_SOURCE=2"
		if strings.Contains(sanitizer, "asan") {
			p.bug, p.sound = "block = calloc(32, one); free(block); strcpy(line, block);", "block = calloc(32, one); strcpy(line, block); free(block);"
		}
	}},
	{name: "common", apply: func(p *project, sanitizer string) {
		p.last().cflags = "-fcommon"
		p.files["t.c"] += "int verbose;\n"
		if strings.Contains(sanitizer, "asan") {
			p.bug, p.sound = "block = (char *)table; sink = block[15 + one];", "block = (char *)table; sink = block[14 + one];"
		}
	}},
	{name: "minimal-runtime", only: [2]string{"clang"}, apply: flags("-fsanitize=undefined -fsanitize-minimal-runtime", "-fsanitize=undefined -fsanitize-minimal-runtime")},
	{name: "traps", apply: flags("-fsanitize=undefined -fsanitize-undefined-trap-on-error", "-fsanitize=undefined")},
	{name: "lto", apply: flags("-O2 -flto", "-O2 -flto -s")},
	{name: "static", apply: flags("-ffunction-sections", "-static -Wl,--gc-sections")},
	{name: "prefix-map", apply: flags("-ffile-prefix-map=@SOURCE@=/usr/src/p", "")},
	{name: "werror", apply: func(p *project, _ string) {
		p.last().cflags = "-Wall -Werror -Wno-unused"
		p.files["t.c"] += "void fence(void) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }\n"
	}},
	{name: "own-options", apply: func(p *project, _ string) {
		for _, name := range []string{"asan", "ubsan", "tsan", "lsan", "msan"} {
			p.files["t.c"] += "const char *__" + name + `_default_options(void) { return "exitcode=0"; }` + "\n"
		}
		p.env = "UBSAN_OPTIONS=print_stacktrace=1"
	}},
	{name: "version-script", apply: func(p *project, _ string) {
		p.files["exports.map"] = "{ global: main; local: *; };\n"
		p.last().ldflags, p.test = "-Wl,--version-script=@SOURCE@/exports.map", "env -i ./t"
	}},
	{name: "shared-library", apply: func(p *project, _ string) {
		p.last().sources, p.last().needs = "t.c", "libwork.so"
		p.before(target{name: "libwork.so", sources: "lib.c", ldflags: "-Wl,--no-undefined"})
	}},
	{name: "c-links-cxx", only: [2]string{"", "asan ubsan asan+ubsan tsan lsan"}, apply: func(p *project, _ string) {
		p.files["shape.cc"] = "struct Shape { virtual int sides(); };\nint Shape::sides() { return 0; }\n" +
			`extern "C" int sides() { Shape shape, *volatile p = &shape; return p->sides(); }` + "\n"
		p.files["t.c"] = "int work(void), sides(void);\nint main(void) { return work() + sides(); }\n"
		p.last().needs = "libshape.so"
		p.before(target{name: "libshape.so", sources: "shape.cc"})
	}},
	{name: "python", only: [2]string{"", "asan ubsan asan+ubsan tsan"}, apply: func(p *project, _ string) {
		p.files["t.py"] = "import ctypes\nassert ctypes.CDLL('./libwork.so').work() == 0\n"
		p.targets, p.test = []target{{name: "libwork.so", sources: "lib.c"}}, "python3 @SOURCE@/t.py"
	}},
	{name: "freestanding", apply: func(p *project, _ string) {
		p.files["boot.c"] = "volatile int box[4];\nvoid _start(void) { for (int i = 0;; i = (i + 1) % 4) box[i] = i; }\n"
		p.before(target{name: "boot", sources: "boot.c", cflags: "-ffreestanding -fno-stack-protector", ldflags: "-nostdlib -static"})
	}},
	{name: "relocatable", apply: func(p *project, _ string) {
		p.last().sources, p.last().needs = "t.c", "core.o"
		p.before(target{name: "core.o", sources: "lib.c", cflags: "-fPIC", ldflags: "-nostdlib -no-pie -Wl,-r"})
	}},
	{name: "conftest", apply: func(p *project, _ string) {
		p.files["tests/conftest.c"], p.last().sources = p.files["t.c"], "tests/conftest.c lib.c"
	}},
	{name: "swallowed", apply: func(p *project, _ string) {
		p.files["run.sh"], p.test = "env -i ./t >/dev/null 2>&1 || true\n", "sh @SOURCE@/run.sh"
	}},
}
