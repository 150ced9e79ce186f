package coverage

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/format/lcov"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

func TestMain(m *testing.M) {
	if status, handled := wrapper.Run(os.Args); handled {
		os.Exit(status)
	}
	os.Exit(m.Run())
}

// rig runs a cell's steps as the engine does, each with a workspace of its own.
type rig struct {
	t testing.TB
	workspace.Workspace
}

func newRig(t testing.TB, cell plan.Cell, files map[string]string) rig {
	t.Helper()
	cell.ID = "ci/test"
	if cell.Coverage == nil {
		cell.Coverage = &plan.Coverage{}
	}
	w := worktest.New(t, cell, files)
	if cell.Toolchain.CC != "" {
		worktest.Setenv(&w, "CC", string(cell.Toolchain.CC), "CXX", string(cell.Toolchain.CXX))
	}
	worktest.Setenv(&w, "CARGO_TARGET_DIR", w.Build.Path())
	return rig{t, w}
}

var (
	gcc     = plan.Toolchain{Name: "gcc", Family: "gcc", CC: "gcc", CXX: "g++"}
	gcc11   = plan.Toolchain{Name: "gcc-11", Family: "gcc", CC: "gcc-11"}
	clang   = plan.Toolchain{Name: "clang", Family: "clang", CC: "clang", CXX: "clang++"}
	clang16 = plan.Toolchain{Name: "clang-16", Family: "clang", CC: "clang-16", CXX: "clang++-16"}
)

func (r rig) step() workspace.Workspace {
	r.t.Helper()
	return worktest.Add(r.t, r.Workspace, Configure, wrapper.Install)
}

func (r rig) run(script string) {
	r.t.Helper()
	require.NoError(r.t, r.step().Command("sh", "-ec", script).Run(r.t.Context()))
}

func (r rig) test(suite, script string) {
	r.t.Helper()
	w := r.step()
	require.NoError(r.t, Begin(r.t.Context(), w))
	require.NoError(r.t, w.Command("sh", "-ec", script).Run(r.t.Context()))
	require.NoError(r.t, End(r.t.Context(), w, suite))
}

func (r rig) finish(base string) error { return Finish(r.t.Context(), r.step(), Ending{Base: base}) }

// again starts the next local run, which finds the build as this one left it.
func (r rig) again() {
	for _, dir := range []string{r.Scratch.Path(), r.Out.Path()} {
		require.NoError(r.t, os.RemoveAll(dir))
		require.NoError(r.t, os.Mkdir(dir, 0o755))
	}
	*r.Result = result.Cell{}
}

// output runs a program with no instrumentation.
func (r rig) output(args ...string) string {
	r.t.Helper()
	text, err := r.Command(args...).Output(r.t.Context())
	require.NoError(r.t, err)
	return text
}

func (r rig) profile(suite string) lcov.Profile {
	r.t.Helper()
	profile, err := lcov.ReadFile(r.Out.Path("coverage", suite+".lcov"))
	require.NoError(r.t, err)
	return profile
}

func (r rig) lines(suite string) result.Ratio { return r.Result.Coverage[suite].Lines }

func missed(file *lcov.File) (lines []int) {
	for line, count := range file.Lines {
		if count == 0 {
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return lines
}

const library = `int twice(int x) {
  return 2 * x;
}
int half(int x) {
  return x / 2;
}
int never(int x) {
  return x;
}
`

var sample = map[string]string{
	"src/lib.c": library,
	"t.c":       "int twice(int), half(int);\nint main(int argc, char **argv) { return argc > 1 ? half(0) : twice(0); }\n",
}

const buildSample = `cd "$SPECC_BUILD"; $CC -Werror -c "$OLDPWD/t.c" "$OLDPWD/src/lib.c"; $CC -Werror t.o lib.o -o t`

func onlySrc() *plan.Coverage { return &plan.Coverage{Include: []plan.Text{"src/**"}} }

// ran lists the functions of a file that ran, and how often.
func (r rig) ran(file string) map[string]uint64 {
	calls := map[string]uint64{}
	for _, function := range r.profile("total")[file].Functions {
		if function.Calls > 0 {
			calls[function.Name] = function.Calls
		}
	}
	return calls
}

func functions(names ...string) (source string) {
	for _, name := range names {
		source += "void " + name + "(void) {\n}\n"
	}
	return source
}

func once(names ...string) map[string]uint64 {
	calls := map[string]uint64{}
	for _, name := range names {
		calls[name] = 1
	}
	return calls
}
