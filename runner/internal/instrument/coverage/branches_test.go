package coverage

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/plan"
)

// A line that has branches says how many, after an equals sign.
const branching = `struct A { A(int); ~A(); };
A::A(int x) { if (x > 7) throw x; } // =2
A::~A() {}
int f(int n) {
  A a(n);
  try {
    static A *b =
        new A(n);
  } catch (int) {
    return 1;
  } catch (long) {
    return 2;
  }
  if (n == 1) n++; // LCOV_EXCL_BR_LINE
  if (n == 2) n++; // GCOVR_EXCL_BR_LINE
  // LCOV_EXCL_BR_START
  if (n == 3) n++;
  if (n == 4) n++; // =2 GCOV_EXCL_BR_STOP
  if (n == 5) A(n + 1); // =2 LCOV_EXCL_EXCEPTION_BR_LINE
  if (n == 6) n++; // =1 GCOVR_EXCL_BR_WITHOUT_HIT: 1/2
  if (n == 7) { // =1
    n++; // GCOVR_EXCL_BR_SOURCE
  }
  return n;
}
int g(const char *) { return 0; }
int h(int n) {
  A a(n);
  for (int i = 0;
       i < g(""); // =2
       i++) n++;
  n += g("http://x") ? g("") : 2; // =2
  new A(g("if not, OK?"));
  return n;
}
int main() { return f(0); }
`

func TestBranchesOfExceptionsAndMarkedOnesDoNotCount(t *testing.T) {
	t.Parallel()
	want := map[int]int{}
	for i, line := range strings.Split(branching, "\n") {
		if match := regexp.MustCompile(`// =(\d)`).FindStringSubmatch(line); match != nil {
			want[i+1], _ = strconv.Atoi(match[1])
		}
	}
	for _, toolchain := range []plan.Toolchain{gcc, clang} {
		t.Run(toolchain.Name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, plan.Cell{Toolchain: toolchain, Coverage: &plan.Coverage{MinBranch: "63"}}, map[string]string{"t.cc": branching})
			r.test("", `cd "$SPECC_BUILD"; $CXX "$OLDPWD/t.cc" -o t; ./t`)
			file, got := r.profile("total")["t.cc"], map[int]int{}
			for branch := range file.Branches {
				got[branch.Line]++
			}
			assert.Equal(t, want, got)
			assert.Contains(t, file.Lines, 17, "its line still counts")
			require.EqualError(t, r.finish(""), "branch coverage is 41.6% (5 of 12), under the minimum of 63%")
		})
	}
}
