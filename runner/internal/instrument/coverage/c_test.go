package coverage

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/format/lcov"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/plan"
)

func eachCompiler(t *testing.T, test func(*testing.T, plan.Toolchain), toolchains ...plan.Toolchain) {
	t.Parallel()
	for _, toolchain := range toolchains {
		t.Run(toolchain.Name, func(t *testing.T) {
			t.Parallel()
			test(t, toolchain)
		})
	}
}

func TestSuitesStartFromZeroAndTheTotalIsTheirUnion(t *testing.T) {
	eachCompiler(t, func(t *testing.T, toolchain plan.Toolchain) {
		r := newRig(t, plan.Cell{Toolchain: toolchain, Coverage: onlySrc()}, sample)
		r.run(buildSample + "; ./t half")
		r.test("unit", `env -i "$SPECC_BUILD/t"`)
		r.test("e2e", `"$SPECC_BUILD/t" half`)
		r.test("unit", `"$SPECC_BUILD/t"`)
		r.test("idle", "true")
		require.NoError(t, r.finish(""))

		each := map[string]int{"gcc": 2, "clang": 3}[toolchain.Family] // clang counts the closing brace
		assert.Equal(t, result.Ratio{Covered: each, Total: 3 * each}, r.lines("unit"))
		assert.Equal(t, result.Ratio{Covered: each, Total: 3 * each}, r.lines("e2e"))
		assert.Equal(t, result.Ratio{Covered: 0, Total: 3 * each}, r.lines("idle"))
		assert.Equal(t, result.Ratio{Covered: 2 * each, Total: 3 * each}, r.lines("total"))
		assert.Equal(t, result.Ratio{Covered: 2, Total: 3}, r.Result.Coverage["total"].Functions)
		assert.Equal(t, uint64(2), r.profile("total")["src/lib.c"].Lines[2])
		assert.Equal(t, []string{"the suite idle ran no instrumented code"}, say.Strings(r.Result.Notes))
	}, gcc, gcc11, clang, clang16)
}

// mixed has a header, a template, a source that two tests include, and an object that nothing links.
var mixed = map[string]string{
	"src/clamp.h": `#include <stdexcept>
template <typename T> T clamp(T x) {
  if (x < 0) {
    return 0;
  }
  if (x > 100) {
    throw std::range_error("large");
  }
  return x;
}
`,
	"src/sign.cc": `static int sign(int x) {
  if (x < 0)
    return -1;
  if (x == 0)
    return 0;
  return 1;
}
`,
	"src/unused.cc": "void unused(int *x) {\n  *x = 1;\n}\n",
	"a.cc":          "#include \"src/clamp.h\"\n#include \"src/sign.cc\"\nint main() {\n  return clamp(-1) + sign(-1) + 1;\n}\n",
	"b.cc":          "#include \"src/clamp.h\"\n#include \"src/sign.cc\"\nint main() {\n  return clamp(1.0) + clamp(0L) - sign(1);\n}\n",
}

const buildMixed = `for name in a b src/unused; do $CXX -c $name.cc -o "$SPECC_BUILD/${name#src/}.o"; done
cd "$SPECC_BUILD"; $CXX a.o -o a; $CXX b.o -o b`

func TestAllObjectsAreMerged(t *testing.T) {
	eachCompiler(t, func(t *testing.T, toolchain plan.Toolchain) {
		r := newRig(t, plan.Cell{Toolchain: toolchain}, mixed)
		r.run(buildMixed)
		r.test("", `"$SPECC_BUILD/a"; "$SPECC_BUILD/b"`)
		total := r.profile("total")
		assert.Equal(t, []string{"a.cc", "b.cc", "src/clamp.h", "src/sign.cc", "src/unused.cc"}, total.Paths())
		assert.Equal(t, []int{5}, missed(total["src/sign.cc"]))
		assert.Equal(t, 7, missed(total["src/clamp.h"])[0])
		assert.Zero(t, total["src/unused.cc"].Summary().Lines.Covered)
		assert.Equal(t, result.Ratio{Covered: 3, Total: 4}, total["src/sign.cc"].Summary().Branches)
		assert.Len(t, r.Result.Coverage, 1, "a step with no suite adds to the total alone")

		html := filepath.Join(t.TempDir(), "html")
		assert.Contains(t, r.output("genhtml", "--branch-coverage", "-o", html, r.Out.Path("coverage", "total.lcov")), "Overall coverage rate")
		if toolchain.Family == "gcc" {
			assert.Equal(t, gcovrLines(r), linesByFile(total))
		}
	}, gcc, clang)
}

func linesByFile(profile lcov.Profile) map[string]result.Ratio {
	lines := map[string]result.Ratio{}
	for path, file := range profile {
		lines[path] = file.Summary().Lines
	}
	return lines
}

func gcovrLines(r rig) map[string]result.Ratio {
	var summary struct {
		Files []struct {
			Filename string
			Covered  int `json:"line_covered"`
			Total    int `json:"line_total"`
		}
	}
	require.NoError(r.t, json.Unmarshal([]byte(r.output("gcovr", "-j", strconv.Itoa(r.Parallel), "--root", r.Root, r.Build.Path(), "--json-summary")), &summary))
	lines := map[string]result.Ratio{}
	for _, file := range summary.Files {
		lines[file.Filename] = result.Ratio{Covered: file.Covered, Total: file.Total}
	}
	return lines
}

func TestCountersAreSafeUnderThreads(t *testing.T) {
	eachCompiler(t, func(t *testing.T, toolchain plan.Toolchain) {
		r := newRig(t, plan.Cell{Toolchain: toolchain}, map[string]string{"t.c": `#include <pthread.h>
static void tick(void) {}
static void *spin(void *arg) { for (int i = 0; i < 1000000; i++) tick(); return arg; }
int main(void) {
  pthread_t threads[4];
  for (int i = 0; i < 4; i++) pthread_create(&threads[i], 0, spin, 0);
  for (int i = 0; i < 4; i++) pthread_join(threads[i], 0);
}
`})
		r.test("", `$CC -pthread t.c -o "$SPECC_BUILD/t"; "$SPECC_BUILD/t"`)
		assert.Equal(t, uint64(4000000), r.profile("total")["t.c"].Lines[2])
	}, gcc, clang)
}

func TestAProjectThatInstrumentsItselfIsCountedOnce(t *testing.T) {
	t.Parallel()
	for name, build := range map[string]struct {
		toolchain plan.Toolchain
		command   string
	}{
		"gcc":                     {gcc, "$CC --coverage"},
		"clang as gcov":           {clang, "$CC --coverage"},
		"clang":                   {clang, "$CC -fprofile-instr-generate -fcoverage-mapping"},
		"gcc-11 past the shims":   {gcc, "/usr/bin/gcc-11 -fprofile-arcs -ftest-coverage"},
		"clang past the shims":    {clang, "/usr/bin/clang -fprofile-instr-generate -fcoverage-mapping"},
		"clang that nobody named": {plan.Toolchain{}, "clang"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, plan.Cell{Toolchain: build.toolchain, Coverage: onlySrc()}, sample)
			r.run(`CC="` + build.command + `"; ` + buildSample)
			r.test("", `"$SPECC_BUILD/t"`)
			require.NoError(t, r.finish(""))
			lines := r.profile("total")["src/lib.c"].Lines
			assert.Equal(t, uint64(1), lines[2])
			assert.Contains(t, missed(r.profile("total")["src/lib.c"]), 5)
		})
	}
}

func TestPlainStepsInTheCheckoutCountOncePerRun(t *testing.T) {
	eachCompiler(t, func(t *testing.T, toolchain plan.Toolchain) {
		r := newRig(t, plan.Cell{Toolchain: toolchain, Coverage: onlySrc()}, sample)
		r.run("$CC t.c src/lib.c -o t; ./t half")
		require.NoError(t, r.finish(""))
		assert.Contains(t, missed(r.profile("total")["src/lib.c"]), 2)

		r.again()
		r.run("./t")
		require.NoError(t, r.finish(""))
		assert.Contains(t, missed(r.profile("total")["src/lib.c"]), 5)
		assert.NotContains(t, missed(r.profile("total")["src/lib.c"]), 2)
	}, gcc, clang)
}

func TestACrossCompilerGetsItsOwnGcov(t *testing.T) {
	t.Parallel()
	cell := plan.Cell{Toolchain: plan.Toolchain{Family: "gcc", CC: "s390x-linux-gnu-gcc"}, Coverage: onlySrc()}
	cell.Target.Cross = &plan.Cross{Triple: "s390x-linux-gnu", Processor: "s390x"}
	r := newRig(t, cell, sample)
	r.run(buildSample)
	r.test("", `qemu-s390x -L /usr/s390x-linux-gnu "$SPECC_BUILD/t"`)
	assert.Equal(t, result.Ratio{Covered: 2, Total: 6}, r.lines("total"))
}

func TestAnEmptyReportFailsAndSaysWhy(t *testing.T) {
	t.Parallel()
	for why, c := range map[string]struct {
		coverage    *plan.Coverage
		build, test string
	}{
		"select none of the measured files, such as src/lib.c, t.c": {&plan.Coverage{Include: []plan.Text{"source/**"}}, buildSample, "$SPECC_BUILD/t"},
		"was compiled with instrumentation":                         {nil, "CC=/usr/bin/gcc; " + buildSample, "$SPECC_BUILD/t"},
		"no instrumented program wrote its counters":                {nil, buildSample, "true"},
	} {
		r := newRig(t, plan.Cell{Toolchain: gcc, Coverage: c.coverage}, sample)
		r.run(c.build)
		r.test("", c.test)
		err := r.finish("")
		require.ErrorContains(t, err, "coverage is empty")
		assert.ErrorContains(t, err, why)
	}
}

func TestDamagedCountersAreNoted(t *testing.T) {
	eachCompiler(t, func(t *testing.T, toolchain plan.Toolchain) {
		r := newRig(t, plan.Cell{Toolchain: toolchain, Coverage: onlySrc()}, sample)
		r.run(buildSample)
		r.test("", `cd "$SPECC_BUILD"; ./t; echo rubbish | tee t.gcda > "${LLVM_PROFILE_FILE%/*}/half.profraw"`)
		assert.Equal(t, uint64(1), r.profile("total")["src/lib.c"].Lines[2])
		require.Len(t, r.Result.Notes, 1)
		assert.Contains(t, r.Result.Notes[0].String(), "coverage lacks")
	}, gcc, clang)
}

func TestExclusionMarks(t *testing.T) {
	t.Parallel()
	files := maps.Clone(sample)
	files["src/lib.c"] = `int twice(int x) {
  if (x)
    return 1; // LCOV_EXCL_LINE
  return 0;
}
/* GCOVR_EXCL_START */
int half(int x) { return x / 2; }
/* GCOVR_EXCL_STOP */
int never(void) { return 0; }
`
	r := newRig(t, plan.Cell{Toolchain: gcc, Coverage: onlySrc()}, files)
	r.run(buildSample)
	r.test("", "$SPECC_BUILD/t")
	assert.Equal(t, map[int]uint64{1: 1, 2: 1, 4: 1, 9: 0}, r.profile("total")["src/lib.c"].Lines)
}

func TestWhatCannotBeMeasuredIsRefusedAtOnce(t *testing.T) {
	t.Parallel()
	for message, cell := range map[string]plan.Cell{
		"MSVC":                           {Toolchain: plan.Toolchain{Family: "msvc"}},
		"miri":                           {Project: plan.Project{System: "cargo"}, Sanitize: plan.Sanitize{Tools: []plan.Sanitizer{{Name: "miri"}}}},
		"min must be a percentage":       {Coverage: &plan.Coverage{Min: "most"}},
		"min-patch must be at most 100,": {Coverage: &plan.Coverage{MinPatch: "101"}},
	} {
		_, err := Configure(t.Context(), newRig(t, cell, nil).Workspace)
		assert.ErrorContains(t, err, "coverage: "+message)
	}
}

func TestAMissingGcovIsNamed(t *testing.T) {
	t.Parallel()
	r := newRig(t, plan.Cell{Toolchain: gcc}, nil)
	require.NoError(t, os.WriteFile(r.Build.Path("x.gcno"), []byte("oncg*19F"), 0o644))
	assert.ErrorContains(t, End(t.Context(), r.step(), ""), "gcov-59 is not installed")
}

func TestTheTextOfOldGcovs(t *testing.T) {
	t.Parallel()
	file := parseGcovText("version:8.5.0\nfile:a.c\nfunction:1,4,3,f\nlcount:1,3,0\nlcount:2,3,1\nbranch:2,taken\nbranch:2,nottaken\nlcount:3,0,1\n")["a.c"]
	assert.Equal(t, map[int]uint64{1: 3, 2: 3, 3: 0}, file.Lines)
	assert.Equal(t, map[int]lcov.Function{1: {Name: "f", Calls: 3}}, file.Functions)
	assert.Equal(t, result.Ratio{Covered: 1, Total: 2}, file.Summary().Branches)
}
