package wrapper

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

func TestMain(m *testing.M) {
	if status, handled := Run(os.Args); handled {
		os.Exit(status)
	}
	os.Exit(m.Run())
}

func withFlags(w workspace.Workspace, flags ...string) workspace.Workspace {
	return w.With(workspace.Additions{Extras: workspace.Extras{CompilerFlags: flags}})
}

func TestShimBehavesAsTheCompiler(t *testing.T) {
	t.Parallel()
	w := worktest.New(t, plan.Cell{}, map[string]string{
		"a.c": "#if !defined(OURS) || !defined(THEIRS)\n#error\n#endif\nint main(void) { return 0; }",
	})
	w = withFlags(w, "-DOURS")
	worktest.Setenv(&w, "CC", "ccache gcc -DTHEIRS")
	before := w.Env.Copy()
	w = worktest.Add(t, w, Install, Install)
	assert.Equal(t, before, Unwrapped(w.Env.Copy()))

	output, err := w.Command("sh", "-c", `$CC -c a.c && $CC a.o -o t && { $CC -c missing.c 2>/dev/null; echo $?; }`).Output(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "1", output)

	compiles, err := Compiles(w)
	require.NoError(t, err)
	require.Len(t, compiles, 2)
	assert.Equal(t, []string{w.Abs("a.c")}, compiles[0].Sources)
	assert.Equal(t, []string{w.Abs("a.o")}, compiles[1].Inputs)
	assert.True(t, compiles[1].Intact())
}

func TestShortcutDoesWhatTheLongWayDoes(t *testing.T) {
	t.Parallel()
	const source = "#if !defined(__SANITIZE_ADDRESS__)\n#error\n#endif\nconst char *name = NAME;\n"
	w := worktest.New(t, plan.Cell{}, map[string]string{"a.c": source, "b é.c": source + "#warning heard", "broken.c": "#error heard too"})
	worktest.Setenv(&w, "CC", "gcc")
	w = worktest.Add(t, withFlags(w, "-fsanitize=address"), Install)
	// compile tells the long way by the start of Go's packages.
	compile := func(args ...string) (output string, long bool, err error) {
		var said strings.Builder
		command := w.Command(append([]string{"cc", "-D_FORTIFY_SOURCE=2", "-c"}, args...)...)
		command.Env["GODEBUG"], command.Stderr = "inittrace=1", &said
		err = command.Run(t.Context())
		return said.String(), strings.Contains(said.String(), "init os "), err
	}
	_, long, err := compile(`-DNAME="a"`, "a.c", "-o", "a.o")
	require.NoError(t, err)
	assert.True(t, long)
	output, long, err := compile(`-DNAME="\\"`, "b é.c", "-o", "b.o")
	require.NoError(t, err)
	assert.False(t, long)
	assert.Contains(t, output, "heard")
	output, _, err = compile("broken.c", "-o", "c.o")
	assert.Error(t, err)
	assert.Equal(t, 1, strings.Count(output, "error: #error heard too"))

	// The next step starts without shortcuts.
	w = worktest.Add(t, w, Install)
	_, long, err = compile(`-DNAME="\\"`, "b é.c", "-o", "b.o")
	require.NoError(t, err)
	assert.True(t, long)
	compiles, err := Compiles(w)
	require.NoError(t, err)
	require.Len(t, compiles, 3)
	assert.NotZero(t, compiles[1].Modified)
	compiles[1].Modified = compiles[2].Modified
	assert.Equal(t, compiles[2], compiles[1])
}

func TestShimNeverCallsItself(t *testing.T) {
	t.Parallel()
	w := worktest.New(t, plan.Cell{}, map[string]string{"a.c": "", "bin/.keep": ""})
	worktest.Setenv(&w, "CC", "gcc")
	next := w.Env.Copy()
	w = worktest.Add(t, w, Install)

	// One step hands on $CC, and a link to it on PATH.
	require.NoError(t, os.Symlink(w.Env.Get("CC"), w.Abs("bin/cc")))
	next.Prepend("PATH", w.Abs("bin"))
	w.Env = workspace.Freeze(next.With("CC", w.Env.Get("CC")))
	w = worktest.Add(t, w, Install)
	require.NoError(t, w.Command("sh", "-ec", `$CC -c a.c; cc -c a.c; bin/cc -c a.c`).Run(t.Context()))
	compiles, err := Compiles(w)
	require.NoError(t, err)
	assert.Len(t, compiles, 3)
}

func TestCheckoutWithABlankInItsPath(t *testing.T) {
	t.Parallel()
	w := worktest.New(t, plan.Cell{}, map[string]string{"a.c": "", "my keep/.keep": ""})
	w.Keep = owned.At(w.Root).Sub("my keep")
	worktest.Setenv(&w, "CC", "gcc")
	w = worktest.Add(t, w, Install)
	require.NoError(t, w.Command("make", "a.o").Run(t.Context()))
	compiles, err := Compiles(w)
	require.NoError(t, err)
	assert.Len(t, compiles, 1)
}

func TestCompilersThatReadTheirFlagsFromVariables(t *testing.T) {
	t.Parallel()
	w := worktest.New(t, plan.Cell{Toolchain: plan.Toolchain{Family: "msvc"}}, nil)
	w = withFlags(w, "/fsanitize=address")
	worktest.Setenv(&w, "_CL_", "/W4")
	w = worktest.Add(t, w, Install, Install)
	assert.Equal(t, "/W4 /fsanitize=address /GL-", w.Env.Get("_CL_"))
	assert.Contains(t, w.Env.Get("_LINK_"), "/INCREMENTAL:NO")

	w = worktest.New(t, plan.Cell{Toolchain: plan.Toolchain{Family: "clang", HIP: "hipcc"}}, nil)
	w = withFlags(w, "-fsanitize=undefined")
	w = worktest.Add(t, w, Install)
	assert.Equal(t, "-Xarch_host -fsanitize=undefined", w.Env.Get("HIPCC_COMPILE_FLAGS_APPEND"))
	assert.Equal(t, "-fsanitize=undefined", w.Env.Get("HIPCC_LINK_FLAGS_APPEND"))
}
