package sanitizer

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

func TestValgrind(t *testing.T) {
	withEachCompiler(t, func(t *testing.T, toolchain string) {
		c := newCell(t, toolchain, "valgrind", files{"t.c": overflow, "leak.c": leak})
		c.build(`$CC t.c -o $B/t; $CC leak.c -o $B/leak; $B/leak`)
		c.test(`$LAUNCH /bin/sh -c true`)
		assert.ErrorContains(t, c.verify(), "valgrind gave no verdict", "a clean shell proves nothing")

		c.test(`$LAUNCH $B/t; env -i $B/leak 2>/dev/null || true`)
		c.assertFindings("invalid-write t.c:3 x1", "memory-leak leak.c:3 x1")
		require.NoError(t, c.verify())
		assert.Contains(t, c.notes(), "valgrind gave its verdict on 2 runs")
	})
}

func TestValgrindsSettings(t *testing.T) {
	t.Parallel()
	c := newCell(t, "gcc", "valgrind", files{"leak.c": leak, "supp/valgrind.supp": "{\nknown\nMemcheck:Leak\nfun:malloc\nfun:main\n}\n"})
	c.Cell.Sanitize.Suppressions = "supp"
	c.Cell.Sanitize.Tuning = map[string]plan.Tuning{"valgrind": {
		Flags: []plan.Text{"-O1", "--fair-sched=yes"}, Options: []plan.Variable{{Name: "track-origins", Value: "true"}},
	}}
	extras := c.open(workspace.Testing).Extras()
	assert.Subset(t, extras.Launcher, []string{"--fair-sched=yes", "--track-origins=yes"})
	assert.Equal(t, []string{"-gdwarf-4", "-O1"}, extras.CompilerFlags)
	c.build(`$CC leak.c -o $B/leak`)
	c.test(`$B/leak`)
	c.assertFindings()
	assert.NoError(t, c.verify())
}

// The two tests below use stand-ins that print what the tools' manuals show.

func TestComputeSanitizer(t *testing.T) {
	t.Parallel()
	c := newCell(t, "gcc", "cuda-memcheck", files{"src/kernel.cu": ""})
	c.fake("compute-sanitizer", `while test "$1" != --log-file; do shift; done; printf "$REPORT" > "${2%\%p}$$"`)
	assert.Equal(t, []string{"compute-sanitizer"}, Needs(c.Workspace))
	assert.Contains(t, c.open(workspace.Building).Env.Get("NVCC_APPEND_FLAGS"), "-lineinfo")

	c.test(`REPORT='========= COMPUTE-SANITIZER\n' $LAUNCH ./t`)
	assert.ErrorContains(t, c.verify(), "compute-sanitizer gave no verdict")
	c.test(`REPORT='========= ERROR SUMMARY: 0 errors\n' $LAUNCH ./t`)
	assert.NoError(t, c.verify())
	c.assertFindings()
	c.test(`REPORT='========= Invalid __global__ write of size 4 bytes\n=========     at fill(int *)+0x70 in kernel.cu:6\n' $LAUNCH ./t`)
	c.assertFindings("invalid-write src/kernel.cu:6 x1")
}

func TestMiri(t *testing.T) {
	t.Parallel()
	c := newCell(t, "rust-nightly", "miri", files{"src/lib.rs": ""})
	c.Cell.Sanitize.Tuning = map[string]plan.Tuning{"miri": {Options: []plan.Variable{{Name: "strict-provenance", Value: "true"}}}}
	w := c.open(workspace.Testing)
	assert.True(t, w.Extras().Miri)
	assert.Equal(t, "-Zmiri-strict-provenance", w.Env.Get("MIRIFLAGS"))

	c.test(`echo "  Running unittests src/lib.rs (target/debug/deps/s-1)"; echo "test result: ok. 1 passed"`)
	assert.ErrorContains(t, c.verify(), "no test ran to its end under miri")
	c.test(`echo "  Running unittests src/lib.rs (target/miri/x/debug/deps/s-1)"; echo "test result: ok. 1 passed"`)
	assert.NoError(t, c.verify())
	c.test(`echo "test reads ... error: Undefined Behavior: out of bounds"; echo " --> src/lib.rs:4:26"`)
	c.assertFindings("undefined-behavior src/lib.rs:4 x1")
}
