package cell

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/plan"
)

// zoo goes wrong in the way that its argument names. Each line ends with the names whose place it is.
const zoo = `#define _GNU_SOURCE
#include <assert.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
static int *volatile nowhere;
static void (*volatile nothing)(void);
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sigjmp_buf back;
static inline __attribute__((always_inline)) void inlined(void) { *nowhere = 1; } /* segv cleared */
static int deeper(int n) { volatile char pad[200]; pad[0] = n; return n < 0 ? 0 : deeper(n + 1) + pad[0]; } /* overflow thread */
static void *overflows(void *p) { deeper(0); return p; }
static void *idles(void *p) { for (;;) pause(); return p; } /* waits */
static void *locks(void *p) { sigset_t all; sigfillset(&all); pthread_sigmask(SIG_BLOCK, &all, 0); pthread_mutex_lock(&lock); return p; } /* deadlock */
static void *spins(void *p) { struct timespec t; while (system("grep -q State:.S /proc/$PPID/status")) {} fclose(fopen("spins", "w")); for (;;) clock_gettime(CLOCK_MONOTONIC, &t); return p; } /* spin */
static void jumps(int s) { siglongjmp(back, s); }
static void passes_on(int s) { signal(s, SIG_DFL); raise(s); }
static void gives_up(int s) { abort(); } /* aside */
static pthread_t start(void *(*run)(void *)) { pthread_t t; pthread_create(&t, 0, run, 0); return t; }
static int status_of(pid_t child) { int status; waitpid(child, &status, 0); return status; }
static int dies_of(int signal) { pid_t child = fork(); if (!child) raise(signal), _exit(0); return WTERMSIG(status_of(child)) == signal; }
#define CASE(name) if (!strcmp(argv[1], name))
int main(int argc, char **argv) {
  pid_t child;
  struct epoll_event event;
  struct sigaction action = {.sa_handler = gives_up, .sa_flags = SA_ONSTACK};
  stack_t small = {.ss_sp = malloc(24000), .ss_size = 24000};
  CASE("segv") inlined();
  CASE("library") { extern void in_library(int *); in_library(nowhere); }
  CASE("assert") assert(argc == 7); /* assert */
  CASE("trap") __builtin_trap(); /* trap */
  CASE("null") nothing(); /* null */
  CASE("overflow") deeper(0);
  CASE("thread") pthread_join(start(overflows), 0);
  CASE("child") return (child = fork()) ? status_of(child) != 0 : *nowhere; /* child */
  CASE("handler") signal(SIGSEGV, passes_on), *nowhere = 2; /* handler */
  CASE("aside") sigaltstack(&small, 0), sigaction(SIGSEGV, &action, 0), inlined();
  CASE("sleep") sleep(100); /* sleep */
  CASE("epoll") epoll_wait(epoll_create(1), &event, 1, -1); /* epoll */
  CASE("deadlock") pthread_mutex_lock(&lock), start(idles), start(idles), pthread_join(start(locks), 0);
  CASE("spin") pthread_join(start(spins), 0);
  CASE("waits") (child = fork()) ? status_of(child) : (long)idles(0);
  CASE("recovers") { signal(SIGSEGV, jumps); if (!sigsetjmp(back, 1)) inlined(); }
  CASE("caught") { signal(SIGSEGV, jumps); if (sigsetjmp(back, 1)) return 1; *nowhere = 3; } /* caught */
  CASE("barrier") { signal(SIGSEGV, jumps); for (int i = 0; i < 300; i++) if (!sigsetjmp(back, 1)) inlined(); return 1; }
  CASE("hidden") { signal(SIGBUS, jumps), sigaction(SIGBUS, 0, &action); if (action.sa_handler != jumps || action.sa_flags & SA_SIGINFO || signal(SIGBUS, SIG_DFL) != jumps) return 1; }
  CASE("threads") start(idles), usleep(50000), start(idles), usleep(50000), start(idles);
  CASE("driver") { if (!(child = fork())) idles(0); int woken = epoll_wait(epoll_create(1), &event, 1, 700); kill(child, SIGKILL); return woken; }
  CASE("default") if (sigaction(SIGABRT, 0, &action), action.sa_handler != SIG_DFL) return 1;
  CASE("deaths") for (int i = 0; i < 20; i++) if (!dies_of(SIGABRT) || !dies_of(SIGSEGV) || !dies_of(SIGILL)) return 1;
  free(small.ss_sp);
  return 0;
}
`

func zooFiles(more map[string]string) map[string]string {
	more["zoo.c"], more["lib.c"] = zoo, "void in_library(int *p) { *p = 1; }\n"
	return more
}

// placeOf is the zoo's line that names a case in its comment.
func placeOf(name string) string {
	at := slices.IndexFunc(strings.Split(zoo, "\n"), func(line string) bool {
		_, comment, _ := strings.Cut(line, "/*")
		return strings.Contains(comment, " "+name+" ")
	})
	return fmt.Sprint("zoo.c:", at+1)
}

func failures(outcome Outcome) map[string]result.TestFailure {
	byName := map[string]result.TestFailure{}
	for _, failure := range outcome.Result.Tests.Failures {
		byName[failure.Name] = failure
	}
	return byName
}

func assertPlaces(t *testing.T, failed map[string]result.TestFailure, names ...string) {
	t.Helper()
	for _, name := range names {
		assert.Equal(t, placeOf(name), fmt.Sprint(failed[name].File, ":", failed[name].Line), "%s: %+v", name, failed[name])
	}
}

func cmakeZoo(crashes, hangs, more string) map[string]string {
	return zooFiles(map[string]string{"CMakeLists.txt": `cmake_minimum_required(VERSION 3.16)
project(zoo C)
enable_testing()
add_library(lib SHARED lib.c)
add_executable(zoo zoo.c)
target_compile_options(zoo PRIVATE -UNDEBUG -O0)
target_link_libraries(zoo lib pthread)
foreach(name ` + crashes + " " + hangs + `)
  add_test(NAME ${name} COMMAND zoo ${name})
endforeach()
foreach(name ` + hangs + `)
  set_tests_properties(${name} PROPERTIES TIMEOUT 3)
endforeach()
` + more})
}

func TestCrashesAndHangsOfAReleaseBuildHaveStacks(t *testing.T) {
	crashes, hangs := "segv assert trap null overflow thread child handler aside caught", "sleep epoll deadlock waits"
	j := newJob(t, `project: {system: cmake, type: Release}, steps: [{test: {args: -j16}}]`, cmakeZoo(crashes+" library recovers default deaths hidden barrier", hangs, `
add_test(NAME cleared COMMAND env -i $<TARGET_FILE:zoo> segv cleared)
add_test(NAME helgrind COMMAND valgrind --tool=helgrind --error-exitcode=1 $<TARGET_FILE:zoo> threads)
add_test(NAME driver COMMAND sh -c "cp zoo timeout && ./timeout driver")`))
	outcome := j.run()
	failed := failures(outcome)
	assert.Equal(t, 6, outcome.Result.Tests.Passed, "death tests, handlers, helgrind and a test with a driver's name see what they would without specc")
	assertPlaces(t, failed, strings.Fields(crashes+" cleared "+hangs)...)
	assert.Equal(t, "SEGV at lib.c:1 in in_library: an access to the address 0x0", failed["library"].Message)
	assert.Contains(t, failed["assert"].Message, "argc == 7")
	assert.Contains(t, failed["caught"].Message, "caught by a handler")
	assert.Equal(t, "Failed", failed["barrier"].Message, "signals that are caught by design explain nothing")
	assert.Contains(t, failed["thread"].Message, "stack overflow")
	assert.Regexp(t, `(?s)gives_up.*inlined.*main`, failed["aside"].Report)
	assert.Regexp(t, `(?s)waits for a lock:.* locks .*and 1 more like it:.* idles .*the main thread waits for another:.* main `, failed["deadlock"].Report)
	assert.Contains(t, failed["epoll"].Message, "Timeout: hang at ")
	assert.Empty(t, notes(outcome))
	assert.Contains(t, j.logs[0], "#0 in_library lib.c:1\n")
	assert.Regexp(t, `file=zoo.c,line=\d+::\w+ failed%0A[A-Z]+ at zoo.c`, j.logs[0], "only the first ten to fail are annotated")
	assert.Contains(t, j.read(j.runner().Out().Path("junit.xml")), "#0 in_library lib.c:1")
}

func TestEveryHangHasAStackAmongManyProcesses(t *testing.T) {
	for range 400 {
		bystander := exec.CommandContext(t.Context(), "sleep", "600")
		require.NoError(t, bystander.Start())
		t.Cleanup(func() { _ = bystander.Wait() })
	}
	j := newJob(t, `project: cmake, steps: [{test: {args: -j3}}]`, cmakeZoo("", "sleep epoll waits", ""))
	assertPlaces(t, failures(j.run()), "sleep", "epoll", "waits")
}

func TestASanitizersOwnStackIsTheOnlyOne(t *testing.T) {
	j := newJob(t, `project: cmake, matrix: {toolchain: gcc, sanitizer: asan}`, cmakeZoo("segv assert default", "", ""))
	j.env["ASAN_OPTIONS"] = "abort_on_error=1"
	failed := failures(j.run())
	assert.Len(t, failed, 2)
	assertPlaces(t, failed, "segv", "assert")
	assert.Contains(t, failed["segv"].Report, "AddressSanitizer")
	assert.NotContains(t, failed["segv"].Report, "ABRT")
}

func TestStacksUnderQemu(t *testing.T) {
	j := newJob(t, `project: cmake, matrix: {target: qemu-aarch64}, steps: [{test: {args: -j8}}]`, cmakeZoo("segv assert null", "sleep epoll", ""))
	assertPlaces(t, failures(j.run()), "segv", "assert", "null", "sleep", "epoll")
}

func TestMesonsTimeoutHasAStack(t *testing.T) {
	j := newJob(t, `project: meson`, zooFiles(map[string]string{
		"meson.build": "project('zoo', 'c')\ntest('deadlock', executable('zoo', 'zoo.c', 'lib.c'), args: 'deadlock', timeout: 2)\n",
	}))
	assertPlaces(t, failures(j.run()), "deadlock")
}

// The test waits until its driver is traced, and then prints until it no longer is.
func TestADriverThatPassesOnAFloodIsLetGo(t *testing.T) {
	outcome := newJob(t, `project: meson, steps: [{test: {args: --verbose}}]`, map[string]string{
		"meson.build": "project('p')\ntest('flood', find_program('sh'), args: files('flood.sh'), timeout: 120)\n",
		"flood.sh": `untraced() { grep -q '^TracerPid:.0$' /proc/$PPID/status; }
			while untraced; do sleep 0.1; done
			until untraced; do seq 500; done`,
	}).run()
	assert.Equal(t, result.Passed, outcome.Result.Status, outcome.Result.Reason)
}

func TestAPlainStepShowsItsCrash(t *testing.T) {
	steps := []struct{ script, want string }{
		{"cc -static zoo.c lib.c -o z; ./z default; ./z null", "after SEGV at " + placeOf("null") + " in main"},
		{"cc -c zoo.c lib.c; cc -s zoo.o lib.o -o z; ./z assert", "after ABRT at " + placeOf("assert")},
		{"timeout 2 ./z sleep", "with a hang at " + placeOf("sleep")},
		{"cc zoo.o lib.o -o gone; ./gone trap || { rm gone; exit 1; }", "at " + placeOf("trap")},
		{"c++ throws.cc -o z; ./z", "after ABRT at throws.cc:1 in shop::Till::open(int)"},
		{"cc -std=c89 -pedantic -Werror -Wl,--wrap=sigaction mocks.c -o z; ./z", "after ABRT at mocks.c:3"},
		{"cc loader.c -o z; timeout 0.5 ./z waits || ./z", "after ABRT at loader.c:4"},
	}
	var list []string
	for _, step := range steps {
		list = append(list, fmt.Sprintf("{run: %q, continue-on-error: true}", step.script))
	}
	j := newJob(t, `steps: [`+strings.Join(list, ", ")+`, {run: "./z || true"}, {run: "cc zoo.o lib.o -o z; ./z deaths; false", continue-on-error: true}, {run: "/usr/bin/cc zoo.c lib.c -o past; ./past segv"}]`, zooFiles(map[string]string{
		"throws.cc": "namespace shop { struct Till { void open(int n) { throw n; } }; }\nint main() { shop::Till().open(1); }\n",
		"loader.c":  "#include <stdlib.h>\n#include <unistd.h>\nvoid *dlsym(void) { return 0; }\nint main(int n, char **v) { if (n > 1) pause(); abort(); }\n",
		"mocks.c":   "#include <stdlib.h>\nint __wrap_sigaction(void) { exit(0); }\nint main(void) { abort(); }\n",
	}))
	outcome := j.run()
	for i, step := range steps {
		assert.Contains(t, notes(outcome), step.want)
		assert.Regexp(t, `::error .*file=\w+\.cc?,`, j.logs[i])
	}
	assert.NotContains(t, j.logs[len(steps)], "#0", "a step that passes shows no stack")
	assert.NotContains(t, j.logs[len(steps)+1], "file=zoo.c", "a death test is not blamed")
	assert.Contains(t, notes(outcome), "a crash has no stack: its program was not linked through")
}

func TestAGeneratorThatCrashesInTheBuildHasAStack(t *testing.T) {
	// The coverage records of so many functions reach past the addresses of main.
	source := "int main(int n, char **) { " + strings.Repeat("n += n / 3; ", 20) + "*(volatile int *)0 = n; }\n"
	for i := range 600 {
		source += fmt.Sprintf("inline void unused%d() {}\n", i)
	}
	files := map[string]string{
		"Makefile": "table.h:\n\t$(CXX) gen.cc -o gen && ./gen > table.h\n",
		"gen.cc":   source,
	}
	outcome := newJob(t, "project: make, matrix: {toolchain: clang}, coverage: true, steps: [build]", files).run()
	assert.Contains(t, outcome.Result.Reason.String(), "after SEGV at gen.cc:1 in main")
}

// cutOff ends the job's steps as GitHub does, once a test has made the file "spins".
func cutOff(t *testing.T, j *job) []result.TestFailure {
	ctx, cancel := context.WithCancelCause(t.Context())
	go func() {
		for ctx.Err() == nil && !disk.Exists(j.Root, "spins") {
			time.Sleep(10 * time.Millisecond)
		}
		cancel(errors.New("interrupted"))
	}()
	runner := j.runner()
	runner.Log = t.Output()
	for index, planned := range j.Job.Steps[:len(j.Job.Steps)-1] {
		if planned.Kind != plan.StepUses && !readiesMachine(planned) {
			_ = runner.Step(ctx, Invocation{Index: index, Env: j.envOf(planned), Dir: j.Root, Script: string(planned.Script)}) // the result tells
		}
	}
	outcome, _ := j.finish(t.Context(), "")
	require.Len(t, outcome.Result.Tests.Failures, 1)
	return outcome.Result.Tests.Failures
}

func TestAStepThatRunsOutOfTimeHasStacks(t *testing.T) {
	j := newJob(t, `steps: [{test: {run: "cc zoo.c lib.c -o z; ./z spin"}}]`, zooFiles(map[string]string{}))
	assert.Contains(t, cutOff(t, j)[0].Message, "hang at "+placeOf("spin")+" in spins")
}

func TestOneOfCargosTestsThatRunsOutOfTimeHasStacks(t *testing.T) {
	j := withHome(newJob(t, `project: cargo, steps: [{test: {args: -- --test-threads=1}}]`, map[string]string{
		"Cargo.toml": "[package]\nname = \"sample\"\nversion = \"0.1.0\"\n",
		"src/lib.rs": "#[test] fn fine() {}\n#[test] fn stuck() { std::fs::write(\"spins\", \"\").unwrap(); loop { std::thread::park() } }\n",
	}))
	assert.Contains(t, cutOff(t, j)[0].Message, "hang at src/lib.rs:2 in sample::stuck")
}

func TestABrokenSymbolizerIsNamed(t *testing.T) {
	j := newJob(t, `steps: [{test: {run: "cc zoo.c lib.c -o z; ./z segv"}}]`, zooFiles(map[string]string{"bin/llvm-symbolizer": "#!/bin/sh\necho broken >&2; exit 1\n"}))
	j.env.Prepend("PATH", filepath.Join(j.Root, "bin"))
	outcome := j.run()
	assert.Contains(t, notes(outcome), "a stack has no lines: llvm-symbolizer exited with status 1: broken")
	assert.Contains(t, outcome.Result.Tests.Failures[0].Message, "SEGV in main")
}

func TestAnArtifactWithTheRecorderIsPointedOut(t *testing.T) {
	j := newJob(t, `artifacts: {ours: z, plain: past}, steps: [{test: {run: "cc zoo.c lib.c -o z; /usr/bin/cc zoo.c lib.c -o past; ./z default"}}]`, zooFiles(map[string]string{}))
	said := notes(j.run())
	assert.Contains(t, said, "z in the artifact ours has specc's recorder")
	assert.NotContains(t, said, "plain has specc's recorder")
}

func TestMeasuredProgramsAreLeftAlone(t *testing.T) {
	const unchanged = `{run: "cc zoo.c lib.c -o ours; /usr/bin/cc zoo.c lib.c -o plain; cmp ours plain"}`
	for name, more := range map[string]string{"off": "", "bench": `, {bench: {run: "false"}}`} {
		t.Run(name, func(t *testing.T) {
			j := newJob(t, "steps: ["+unchanged+more+"]", zooFiles(map[string]string{}))
			if more == "" {
				j.env["SPECC_STACKS"] = "0"
			}
			j.runSteps()
			assert.Zero(t, j.statuses[0], j.logs[0])
		})
	}
}

// withHome lets a job find the machine's Rust, and Go's cache.
func withHome(j *job) *job {
	for _, name := range []string{"HOME", "CARGO_HOME", "RUSTUP_HOME", "GOCACHE"} {
		if value := os.Getenv(name); value != "" {
			j.env[name] = value
		}
	}
	return j
}

func TestRustKeepsItsHandlersAndGainsStacks(t *testing.T) {
	j := withHome(newJob(t, `project: cargo, steps: [test]`, map[string]string{
		"Cargo.toml": "[package]\nname = \"sample\"\nversion = \"0.1.0\"\nedition = \"2021\"\n[lib]\ndoctest = false\n",
		"src/lib.rs": "pub fn half(n: u32) { assert!(n % 2 == 0, \"odd\") }\n#[test] fn panics() { half(3) }\n#[test] #[should_panic] fn expects() { half(5) }\n",
		"tests/a.rs": "#[test]\nfn writes() { unsafe { (8 as *mut u32).write_volatile(1) } }\n",
		"tests/b.rs": "fn deeper(n: u64) -> u64 { if n == 1 { 0 } else { deeper(n + 2) + 1 } }\n#[test] fn overflows() { deeper(0); }\n",
	}))
	var all string
	for _, failure := range j.run().Result.Tests.Failures {
		all += failure.Message + "\n" + failure.Report + "\n"
	}
	assert.Regexp(t, `odd\n(?s:.*)sample::half src/lib.rs:1\n.*sample::panics src/lib.rs:2\n`, all)
	assert.Contains(t, all, "SEGV at tests/a.rs:2 in a::writes")
	assert.Contains(t, all, "ABRT at tests/b.rs:1 in b::deeper")
	assert.Contains(t, j.logs[0], "has overflowed its stack")
	assert.NotContains(t, j.logs[0], "stack backtrace")
}

func TestGoTracebacksGoOnInC(t *testing.T) {
	j := withHome(newJob(t, `project: go, steps: [{test: {args: -timeout=2s -vet=off}}]`, map[string]string{
		"go.mod":      "module example.com/sample\ngo 1.22\n",
		"a/a_test.go": "package a\nimport (\"sync\"; \"testing\")\nfunc TestHang(t *testing.T) {\n\tvar m sync.Mutex\n\tm.Lock()\n\tm.Lock()\n}\n",
		"c/c.go":      "package c\n// void poke(int *p);\nimport \"C\"\nfunc Poke() { C.poke(nil) }\n",
		"c/poke.c":    "void poke(int *p) { *p = 1; }\n",
		"c/c_test.go": "package c\nimport \"testing\"\nfunc TestRecovers(t *testing.T) { defer func() { recover() }(); var p *int; *p = 1 }\nfunc TestC(t *testing.T) { Poke() }\n",
	}))
	outcome := j.run()
	failed := failures(outcome)
	assert.Equal(t, 1, outcome.Result.Tests.Passed)
	assert.Contains(t, failed["example.com/sample/a: TestHang"].Message, "hang at a/a_test.go:6 in example.com/sample/a.TestHang")
	assert.Regexp(t, `(?s)#0 poke c/poke.c:1\n.*c.Poke c/c.go:4\n.*TestC`, failed["example.com/sample/c: TestC"].Report)
}
