package compiler_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/syntax/diag"
)

// marked compiles a spec, and demands one diagnostic with the code at each », and no other.
func marked(t *testing.T, job, top, code string) diag.List {
	t.Helper()
	text := source("project: make\n"+job, top)
	var want, got []string
	for strings.Contains(text, "»") {
		before, after, _ := strings.Cut(text, "»")
		want = append(want, fmt.Sprintf("%d:%d %s", strings.Count(before, "\n")+1, len(before)-strings.LastIndex(before, "\n"), code))
		text = before + after
	}
	_, faults := compileWhole(text)
	for _, fault := range faults {
		got = append(got, fmt.Sprintf("%d:%d %s", fault.Pos.Line, fault.Pos.Column, fault.Code))
	}
	require.Equal(t, want, got, describe(faults))
	return faults
}

const typedSquare = "matrix:\n  toolchain: [gcc, clang]\n  sanitizer: [asan, tsan]\n"

func TestTwoIDsForOneCell(t *testing.T) {
	for name, job := range map[string]string{
		"the same cell":    "matrix: {toolchain: [gcc, clang], include: [{id: a, toolchain: gcc}, {id: »b, toolchain: gcc}]}",
		"some cells":       typedSquare + "  include: [{id: a, toolchain: gcc}, {id: »b, sanitizer: tsan}]",
		"a part of a":      typedSquare + "  include: [{id: a, toolchain: gcc}, {id: »b, toolchain: gcc, sanitizer: tsan}]",
		"two spellings":    "matrix: {sanitizer: [asan], include: [{id: a, sanitizer: asan}, {id: »b, sanitizer: address}]}",
		"on some events":   typedSquare + "  include: [{id: a, toolchain: gcc}, {id: »b, sanitizer: tsan}]\ncombine: {push: pairwise}",
		"with no axis set": "matrix: {toolchain: gcc, include: [{id: a}, {id: a}, {id: »b}]}",
	} {
		t.Run(name, func(t *testing.T) {
			fault := marked(t, job, "", "conflicting-ids")[0]
			assert.Equal(t, diag.Error, fault.Severity)
			assert.Contains(t, fault.Message, `"a" and "b"`)
			assert.Contains(t, fault.Hint, "`exclude`")
			require.Len(t, fault.Notes, 1)
			line := strings.Split(source("project: make\n"+job, ""), "\n")[fault.Notes[0].Pos.Line-1]
			assert.Equal(t, strings.Index(line, "id: a")+len("id: a"), fault.Notes[0].Pos.Column)
		})
	}
}

func TestTwoIDsForACellThatPairwisePassedOver(t *testing.T) {
	const cube = "path: ${{ toJSON(matrix) }}\ncombine: pairwise\nmatrix:\n  x: [0, 1]\n  y: [0, 1]\n  z: [0, 1]\n"
	require.Len(t, compile(t, "project: make\n"+cube).Cells, 4, "so half of the combinations below are not chosen")
	for n := range 8 {
		x, y, z := n&1, n>>1&1, n>>2
		include := fmt.Sprintf("  include: [{id: @a, x: %d, y: %d}, {id: »b, y: %[2]d, z: %d}]\n", x, y, z)
		cell := fmt.Sprintf("{x: %d, y: %d, z: %d}", x, y, z)
		assert.Contains(t, marked(t, cube+strings.Replace(include, "@", "", 1), "", "conflicting-ids")[0].Message, cell)
		marked(t, cube+strings.Replace(include, "@", "»", 1)+"  exclude: ["+cell+"]", "", "renamed-cell")
	}
}

func TestTheHintForTwoIDsGivesTwoCells(t *testing.T) {
	hint := marked(t, typedSquare+"  include: [{id: a, toolchain: gcc}, {id: »b, sanitizer: tsan}]", "", "conflicting-ids")[0].Hint
	values := hint[strings.Index(hint, "{")+1 : strings.Index(hint, "}")]
	job := compile(t, fmt.Sprintf("project: make\n%s  exclude: [{%s}]\n  include: [{id: a, %[2]s}, {id: b, %[2]s}]", typedSquare, values))
	assert.Equal(t, []string{"gcc/asan", "clang/asan", "clang/tsan", "a", "b"}, ids(job))
}

func TestARowThatRenamesACell(t *testing.T) {
	fault := marked(t, "matrix: {toolchain: [gcc, clang], include: [{id: »a, toolchain: gcc}, {id: a, toolchain: gcc}]}", "", "renamed-cell")[0]
	assert.Equal(t, diag.Warning, fault.Severity)
	assert.Contains(t, fault.Message, "{toolchain: gcc}")

	marked(t, "matrix: {toolchain: [gcc, clang], include: [{id: »a, toolchain: gcc}, {id: »b, toolchain: clang}]}", "", "renamed-cell")
	marked(t, "matrix: {toolchain: [gcc], include: [{id: a, toolchain: clang}, {id: b, toolchain: clang}]}", "", "")
	marked(t, "path: ${{ matrix.id }}\nmatrix: {id: [a, b], include: [{id: a, toolchain: gcc}, {id: b, toolchain: clang}]}", "", "")
	assert.Contains(t, marked(t, typedSquare+"  include: [{id: »a, toolchain: gcc}]", "", "duplicate-cell")[0].Hint, "every cell that it matches")
}

func TestWhatReadsAnAxis(t *testing.T) {
	for _, c := range []struct{ job, top string }{
		{job: "path: ${{ matrix.std }}"},
		{job: "env: {A: '${{ MATRIX.Std }}'}"},
		{job: `env: {A: "${{ matrix['STD'] }}"}`},
		{job: "env: {A: '${{ matrix[inputs.key] }}'}"},
		{job: "env: {A: '${{ toJSON(matrix) }}'}"},
		{job: "env: {A: '${{ join(matrix.*) }}'}"},
		{job: "env: {A: '${{ vars[matrix.std] }}'}"},
		{job: "continue-on-error: ${{ matrix.std == 20 }}"},
		{job: "steps: [{run: a, if: matrix.std == 20}]"},
		{job: "steps: [{test: {}, if: '${{ matrix.std == 20 }}'}]"},
		{job: "steps: [parallel: [{run: a, if: matrix.std == 20}]]"},
		{job: "setup: [{run: a, if: matrix.std == 20}]"},
		{job: "steps: [{uses: a/b@v1, with: {name: '${{ matrix.std }}'}}]"},
		{job: "extends: base", top: "templates: {base: {env: {A: '${{ matrix.std }}'}}}"},
		{job: "  toolchain: b", top: "toolchains: {a: {env: {A: '${{ matrix.std }}'}}, b: {like: a}}"},
		{job: "  target: a", top: "targets: {a: {setup: [{run: a, if: matrix.std == 20}]}}"},
		{job: "  include: [{std: 20, flag: -x}]\npath: ${{ matrix.flag }}"},
		{job: "  include: [{std: 20, toolchain: clang}]"},
	} {
		t.Run(c.job+c.top, func(t *testing.T) { marked(t, "matrix:\n  std: [17, 20]\n"+c.job, c.top, "") })
	}
}

func TestWhatDoesNotReadAnAxis(t *testing.T) {
	for _, c := range []struct{ job, top string }{
		{},
		{job: "name: ${{ matrix.std }}"},
		{job: "name: ${{ toJSON(matrix) }}"},
		{job: "steps: [{name: 'C++${{ matrix.std }}', run: a}]"},
		{job: "steps: [{run: echo matrix.std}]"},
		{job: `env: {A: "${{ 'matrix.std' }} ${{ vars.matrix.std }}"}`},
		{job: "  stdlib: [a]\npath: ${{ matrix.stdlib }}"},
		{job: "  toolchain: gcc", top: "toolchains: {unused: {env: {A: '${{ matrix.std }}'}}}"},
		{job: "  toolchain: [gcc, clang]\n  exclude: [{std: 17, toolchain: gcc}]"},
		{job: "  include: [{std: 20, note: new}]"},
		{job: "  include: [{std: 23, toolchain: clang}]"},
		{job: "  toolchain: [gcc]\n  include: [{std: 20, toolchain: gcc}]"},
	} {
		t.Run(c.job+c.top, func(t *testing.T) {
			fault := marked(t, "matrix:\n  »std: [17, 20]\n"+c.job, c.top, "unread-axis")[0]
			assert.Equal(t, diag.Warning, fault.Severity)
			assert.Contains(t, fault.Hint, "# specc: ignore unread-axis")
		})
	}
}

func TestAnUnreadKeyIsToldWhichAxisItMeans(t *testing.T) {
	for matrix, typed := range map[string]string{
		"»compiler: [gcc, clang-18, icx]":                    "toolchain",
		"»cxx: [g++-13, clang++]":                            "toolchain",
		"»rust: [stable, nightly]":                           "toolchain",
		"»san: [none, asan+ubsan]":                           "sanitizer",
		"»san: [address, thread]":                            "sanitizer",
		"»os: [ubuntu-24.04, macos-latest]":                  "target",
		"»arch: [qemu-s390x]":                                "target",
		"include: [{»compiler: gcc}, {compiler: clang}]":     "toolchain",
		"include: [{id: a, toolchain: gcc, »san: tsan}]":     "sanitizer",
		"toolchain: [gcc], include: [{»os: ubuntu-24.04}]":   "target",
		"»store: [memory, disk]":                             "",
		"include: [{toolchain: gcc, »std: 17}]":              "",
		"include: [{»n: 1, id: ''}, {n: 2, toolchain: gcc}]": "",
	} {
		t.Run(matrix, func(t *testing.T) {
			hint := marked(t, "matrix: {"+matrix+"}", "", "unread-axis")[0].Hint
			for _, axis := range []string{"toolchain", "sanitizer", "target"} {
				assert.Equal(t, axis == typed, strings.Contains(hint, "`"+axis+"`"), hint)
			}
		})
	}
}

func TestALabelOfARowIsNoUnreadAxis(t *testing.T) {
	for _, job := range []string{
		"matrix: {include: [{name: gcc, toolchain: gcc-13}]}",
		"matrix: {include: [{compiler: gcc, toolchain: gcc-13}]}",
		"matrix: {include: [{compiler: gcc, cc: gcc-13}]}\nenv: {CC: '${{ matrix.cc }}'}",
		"matrix: {include: [{san: asan, flags: -fsanitize=address}]}\nenv: {CFLAGS: '${{ matrix.flags }}'}",
		"matrix: {include: [{kind: old, toolchain: gcc-9}]}\nname: ${{ matrix.kind }}",
		"matrix: {include: [{id: old, toolchain: gcc-9, why: distros}]}",
	} {
		marked(t, job, "", "")
	}
}

func TestAnAxisInDoubtGetsNoSecondDiagnostic(t *testing.T) {
	marked(t, "matrix: {»sanitizers: [asan]}", "", "unknown-key")
	marked(t, "matrix: {std: [17]}\n»pth: ${{ matrix.std }}", "", "unknown-key")
	marked(t, "matrix: {std: [17]}\npath: ${{ »matrix.sdt }}", "", "unknown-axis")
	marked(t, "matrix: {std: [17]}\npath: ${{ »matrix.std + }}", "", "bad-expression")
}

func TestAValueThatIsMeantAsFalse(t *testing.T) {
	for _, job := range []string{
		"matrix: {n: [0, 4]}\nsteps: [{run: a, if: »matrix.n}]",
		"matrix: {n: [OFF, ON]}\nsteps: [{test: {}, if: \"always() && !»matrix.n\"}]",
		"matrix: {n: ['false', 'true']}\nsetup: [{run: a, if: '${{ vars.A || »matrix.n }}'}]",
		"matrix: {n: [{id: a, on: 0}, {id: b, on: 1}]}\nsteps: [{run: a, if: »matrix.n.on}]",
		"matrix: {n: [0, 1]}\nenv: {A: \"${{ »matrix.n && 'a' || 'b' }}\"}",
		// These mean what they say.
		"matrix: {n: [0, 4]}\nsteps: [{run: a, if: matrix.n != '0'}]",
		"matrix: {n: [0, 4]}\nsteps: [{run: a, if: fromJSON(matrix.n)}]",
		"matrix: {n: [false, true]}\nsteps: [{run: a, if: matrix.n}]",
		"matrix: {n: [2, 4]}\nsteps: [{run: a, if: matrix.n}]",
		"matrix: {n: ['', 0, 2]}\nsteps: [{run: a, if: matrix.n}]",
		"matrix: {toolchain: [gcc, clang], include: [{toolchain: gcc, n: 0}]}\nsteps: [{run: a, if: matrix.n}]",
		"matrix: {n: [0, 1]}\nenv: {A: \"${{ matrix.n || '2' }} ${{ vars.A && matrix.n }}\"}",
	} {
		t.Run(job, func(t *testing.T) { marked(t, job, "", "always-true") })
	}
	hint := marked(t, "matrix: {n: [0, 4]}\nsteps: [{run: a, if: »matrix.n}]", "", "always-true")[0].Hint
	assert.Contains(t, hint, "`matrix.n != '0'`")
}

func TestANameThatTwoCellsShare(t *testing.T) {
	fault := marked(t, typedSquare+"name: »Linux ${{ matrix.toolchain }}", "", "same-check-name")[0]
	assert.Equal(t, `the cells gcc/asan and gcc/tsan both get the check name "Linux gcc"`, fault.Message)
	marked(t, typedSquare+"name: »${{ matrix.toolchain }} on ${{ github.event_name }}", "", "same-check-name")
	marked(t, "matrix: {toolchain: [gcc, clang]}\nshards: 2\nname: »${{ matrix.toolchain }}", "", "same-check-name")
	for _, name := range []string{
		"Linux", "${{ github.event_name }}", "${{ matrix.toolchain }} ${{ matrix.sanitizer }}", "${{ join(matrix.*, ' ') }}",
		"${{ matrix.toolchain }} ${{ strategy.job-index }}", "${{ matrix.toolchain }} ${{ vars[matrix.sanitizer] }}",
		"${{ fromJSON(matrix.toolchain) }}",
	} {
		marked(t, typedSquare+"name: "+name, "", "")
	}
}

func TestRowsThatTheWorkflowCannotHoldAreRefused(t *testing.T) {
	job := func(keys int) string {
		var rows strings.Builder
		for i := range keys {
			fmt.Fprintf(&rows, "    - {k%d: %s}\n", i, strings.Repeat("x", 100))
		}
		return "path: ${{ matrix[inputs.key] }}\n»matrix:\n  a: [0, 1, 2, 3, 4, 5, 6, 7]\n  b: [0, 1, 2, 3]\n  c: [0, 1, 2, 3, 4, 5, 6, 7]\n  include:\n" + rows.String()
	}
	marked(t, strings.Replace(job(10), "»", "", 1), "", "")
	assert.Contains(t, marked(t, job(20), "", "limit")[0].Message, "500 KB")
	// Here the runner has the rows.
	marked(t, strings.Replace(job(20), "»", "", 1)+"combine: {push: pairwise}", "", "")
	marked(t, strings.Replace(job(20), "»", "", 1)+"runs-on: self-hosted", "", "")
	assert.Contains(t, marked(t, job(4000)+"runs-on: self-hosted", "", "limit")[0].Message, "1,000,000")
}

func TestTheRowsOfAllJobsCountTogether(t *testing.T) {
	text := "on: push\njobs:\n"
	for i := range 100 {
		text += fmt.Sprintf("  j%d: {project: cmake, shards: 256}\n", i)
	}
	_, faults := compileSource(text)
	require.Len(t, faults, 1)
	assert.Equal(t, "limit", faults[0].Code)
}

func TestARowSetsNoKeyOfTheJob(t *testing.T) {
	const rows = "matrix: {include: [{id: a, toolchain: gcc, %scoverage: true}]}"
	assert.Contains(t, marked(t, fmt.Sprintf(rows, "»"), "", "unread-axis")[0].Hint, "coverage: ${{ matrix.coverage }}")
	marked(t, "coverage: ${{ matrix.coverage }}\n"+fmt.Sprintf(rows, ""), "", "")
}
