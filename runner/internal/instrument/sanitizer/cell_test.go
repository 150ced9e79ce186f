package sanitizer

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/base/argv"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

// The test binary is the compiler wrapper, as the runner is in a real cell.
func TestMain(m *testing.M) {
	if status, handled := wrapper.Run(os.Args); handled {
		os.Exit(status)
	}
	os.Exit(m.Run())
}

var catalog = map[string]plan.Sanitizer{
	"asan":     {Flags: []string{"-fsanitize=address", "-g"}, RustFlags: []string{"-Zsanitizer=address"}, GoFlags: []string{"-asan"}},
	"tsan":     {Flags: []string{"-fsanitize=thread", "-g"}, RustFlags: []string{"-Zsanitizer=thread"}, GoFlags: []string{"-race"}},
	"lsan":     {Flags: []string{"-fsanitize=leak", "-g"}},
	"msan":     {Flags: []string{"-fsanitize=memory", "-g"}, RustFlags: []string{"-Zsanitizer=memory"}},
	"valgrind": {Flags: []string{"-gdwarf-4"}},
	"ubsan": {
		Flags:   []string{"-fsanitize=undefined", "-g"},
		Options: []plan.Variable{{Name: "halt_on_error", Value: "1"}, {Name: "print_stacktrace", Value: "1"}},
	},
}

var toolchains = map[string]plan.Toolchain{
	"gcc":          {Family: "gcc", CC: "gcc", CXX: "g++"},
	"gcc-11":       {Family: "gcc", Version: "11", CC: "gcc-11", CXX: "g++-11"},
	"clang":        {Family: "clang", CC: "clang", CXX: "clang++"},
	"rust-nightly": {Rust: "nightly"},
	"go":           {Go: plan.Installed},
}

type files = map[string]string

// cell plays the engine's part: a fresh workspace a step, and the calls in their order.
type cell struct {
	*workspace.Draft
	t   testing.TB
	log bytes.Buffer
}

func newCell(t testing.TB, toolchain, sanitizers string, sources files) *cell {
	spec := plan.Cell{ID: "ci/test", Toolchain: toolchains[toolchain]}
	spec.Toolchain.Name = toolchain
	for name := range strings.SplitSeq(sanitizers, "+") {
		if tool := catalog[name]; name != "none" {
			tool.Name = name
			spec.Sanitize.Tools = append(spec.Sanitize.Tools, tool)
		}
	}
	c := &cell{Draft: worktest.New(t, spec, sources).Draft(), t: t}
	c.Log, c.Result.Tests.BuildOnly = &c.log, true
	maps.DeleteFunc(c.Env, func(name, _ string) bool {
		return strings.HasSuffix(name, "SAN_OPTIONS") || name == "CC" || name == "CXX"
	})
	if spec.Toolchain.Rust != "" {
		c.Env["RUSTUP_TOOLCHAIN"], c.Env["CARGO_TARGET_DIR"] = spec.Toolchain.Rust, c.Build.Path()
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(c.log.String())
		}
	})
	return c
}

func (c *cell) open(purpose workspace.Purpose) workspace.Workspace {
	c.t.Helper()
	w := c.Workspace
	w.Purpose = purpose
	if toolchain := c.Cell.Toolchain; toolchain.CC != "" {
		worktest.Setenv(&w, "CC", string(toolchain.CC), "CXX", string(toolchain.CXX))
	}
	return worktest.Add(c.t, w, Configure, wrapper.Install)
}

// try runs a script as a step, in which $B is the build folder and $LAUNCH the launcher.
func (c *cell) try(purpose workspace.Purpose, script string) error {
	c.t.Helper()
	w := c.open(purpose)
	w.Result.Tests.BuildOnly = w.Result.Tests.BuildOnly && purpose != workspace.Testing
	worktest.Setenv(&w, "B", w.Build.Path(), "LAUNCH", argv.Quote(w.Extras().Launcher...))
	err := w.Command(append(w.Extras().Prefix, "sh", "-ec", script)...).Run(c.t.Context())
	_, collectErr := Collect(w)
	require.NoError(c.t, collectErr)
	return err
}

func (c *cell) build(script string) {
	c.t.Helper()
	require.NoError(c.t, c.try(workspace.Building, script))
}

func (c *cell) test(script string) {
	c.t.Helper()
	require.NoError(c.t, c.try(workspace.Testing, script))
}

func (c *cell) probe() error { return Probe(c.t.Context(), c.open(workspace.Running)) }

// verify leaves out the probe, which has tests of its own.
func (c *cell) verify() error {
	w := c.open(workspace.Judging)
	st, err := loadState(w)
	require.NoError(c.t, err)
	st.Probed = true
	require.NoError(c.t, w.Save(stateName, st))
	return Verify(c.t.Context(), w)
}

// again starts the next local run, which keeps the build.
func (c *cell) again() {
	require.NoError(c.t, os.RemoveAll(c.Scratch.Path()))
	require.NoError(c.t, os.Mkdir(c.Scratch.Path(), 0o755))
	c.Result.Notes, c.Result.Findings = nil, nil
}

func (c *cell) notes() string { return strings.Join(say.Strings(c.Result.Notes), "\n") }

func (c *cell) assertFindings(want ...string) {
	c.t.Helper()
	var got []string
	for _, found := range c.Result.Findings {
		got = append(got, fmt.Sprintf("%s %s:%d x%d", found.Kind, cmp.Or(found.File, "?"), found.Line, found.Count))
	}
	assert.ElementsMatch(c.t, want, got)
}

func withEachCompiler(t *testing.T, test func(t *testing.T, toolchain string)) {
	t.Parallel()
	for _, toolchain := range []string{"gcc", "clang"} {
		t.Run(toolchain, func(t *testing.T) {
			t.Parallel()
			test(t, toolchain)
		})
	}
}

// Each has its bug on line 3.
const (
	overflow = `#include <stdlib.h>
int main(int argc, char **argv) { volatile char *p = (char *)calloc(argc, 4);
  p[argc * 4] = 1;
  free((void *)p); return 0; }`
	undefined = `#include <limits.h>
int main(int argc, char **argv) { volatile int big = INT_MAX;
  big = big + argc;
  return 0; }`
	leak = `#include <stdlib.h>
void *volatile last; int main(void) {
  for (int i = 0; i < 8; i++) last = malloc(32);
  return 0; }`
	race = `#include <pthread.h>
volatile long long shared; int done; static void touch(void) {
  shared = 1;
}
static void *work(void *p) { touch(); __atomic_store_n(&done, 1, __ATOMIC_RELAXED); return p; }
int main(void) { pthread_t t; pthread_create(&t, 0, work, 0);
  while (!__atomic_load_n(&done, __ATOMIC_RELAXED)) {}
  touch(); return pthread_join(t, 0); }`
	uninitialized = `#include <stdlib.h>
int main(int argc, char **argv) { volatile int *p = malloc(8);
  if (p[argc]) return 3;
  return 0; }`
	clean = `int main(int argc, char **argv) { return argv[argc - 1][0] + argc == 0; }`
)
