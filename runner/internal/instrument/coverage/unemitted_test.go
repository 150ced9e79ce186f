package coverage

import (
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

var inlines = map[string]string{
	"src/c.h": `int undefined(void);
static inline int used(int x) {
  return 2 * x;
}
static inline int unused(void) {
  return undefined();
}
inline int plain(void) {
  return 1;
}
static inline __attribute__((always_inline)) int forced(void) {
  return 2;
}
#if 0
static inline int absent(void) { return 3; }
#endif
`,
	"src/cxx.h": `struct Counter {
  int n = 0;
  int next() {
    return ++n;
  }
  bool operator==(const Counter &other) const {
    return n == other.n;
  }
};
template <typename T> T pattern(T x) {
  return x;
}
`,
	"a.c":  "#include \"src/c.h\"\nint a(void) { return used(0); }\n",
	"b.c":  "#include \"src/c.h\"\nint b(void) { return 0; }\n",
	"t.cc": "#include \"src/cxx.h\"\nextern \"C\" int a();\nint main() { return a() + Counter().next() - 1; }\n",
}

func (r rig) missedReturns(file string) (lines []int) {
	for _, line := range missed(r.profile("total")[file]) {
		if code := sourceLines(r.Root, file).code(line); strings.HasPrefix(code, "return") {
			lines = append(lines, line)
		}
	}
	return lines
}

func TestFunctionsThatNothingCallsCount(t *testing.T) {
	t.Parallel()
	for name, build := range map[string]struct {
		toolchain plan.Toolchain
		flags     string
		want      []int
	}{"gcc": {gcc, "", []int{6, 9, 12}}, "gcc optimising": {gcc, "-O2", []int{6, 9}}, "clang": {clang, "", []int{6, 9, 12}}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, plan.Cell{Toolchain: build.toolchain, Coverage: onlySrc()}, inlines)
			r.test("", `$CC -Werror `+build.flags+` -MD -c a.c b.c; $CXX `+build.flags+` t.cc a.o b.o -o t; ./t`)
			assert.Equal(t, build.want, r.missedReturns("src/c.h"))
			assert.Equal(t, []int{7}, r.missedReturns("src/cxx.h"))
			assert.Equal(t, uint64(1), r.profile("total")["src/c.h"].Lines[3])
			assert.Empty(t, r.Result.Notes)
		})
	}
}

func TestOneSourceIsCompiledAgainForEachHeaderUntilItChanges(t *testing.T) {
	t.Parallel()
	r := newRig(t, plan.Cell{Toolchain: gcc, Coverage: onlySrc()}, inlines)
	r.test("", "$CC -c a.c b.c")
	sides := filesIn(r.Keep.Path("surveys"), withExtension(secondCompile))
	require.Len(t, sides, 1)
	made := disk.Modified(sides[0])
	r.test("", "true")
	assert.Equal(t, made, disk.Modified(sides[0]))

	r.again()
	header, err := os.ReadFile(r.Abs("src/c.h"))
	require.NoError(t, err)
	worktest.Write(t, r.Root, map[string]string{"src/c.h": "\n" + string(header)})
	r.test("", "$CC -c a.c b.c")
	assert.Equal(t, []int{4, 7, 10, 13}, r.missedReturns("src/c.h"))
}

func TestHeadsAreToldFromOtherBraces(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]int{
		"int f(int x = 1) const { return 1'000; } void g() {}": 2,
		"auto operator=(T) -> T { }":                           1,
		"for (int i = 0; i < f(1); i++) { } if (x) { }":        0,
		`struct s { int (*f)(void); } x = (struct s){ 0 };`:    0,
		`f("() {", '('); struct t { };`:                        0,
	} {
		assert.Len(t, new(headScanner).line(1, []byte(text)), want, text)
	}
}

// CMake's precompiled header says that it is the system's.
func TestAPrecompiledHeaderHidesNothingInSilence(t *testing.T) {
	eachCompiler(t, func(t *testing.T, toolchain plan.Toolchain) {
		files := maps.Clone(inlines)
		files["pch.h"], files["u.c"] = "#pragma GCC system_header\n#include \"src/c.h\"\n", "int main(void) { return used(0); }\n"
		r := newRig(t, plan.Cell{Toolchain: toolchain, Coverage: onlySrc()}, files)
		if toolchain.Family == "gcc" {
			r.test("", "$CC -x c-header pch.h -o pch.h.gch; $CC -Winvalid-pch -include pch.h -c u.c")
			assert.Equal(t, []int{3, 6, 9, 12}, r.missedReturns("src/c.h"))
			return
		}
		r.test("", `touch pch.c; $CC -x c-header -Xclang -include -Xclang "$PWD/pch.h" pch.c -o x.pch
			$CC -Xclang -include-pch -Xclang x.pch -Xclang -include -Xclang "$PWD/pch.h" -c u.c
			echo '#include <cxx.h>' >v.cc; $CXX -isystem src -c v.cc`)
		require.Len(t, r.Result.Notes, 1)
		assert.Contains(t, r.Result.Notes[0].String(), "take for the system's: src/c.h, src/cxx.h")
	}, gcc, clang)
}
