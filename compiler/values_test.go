package compiler_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/specc/runner/plan"
)

func TestMatrixValuesAreResolvedWhenCompiling(t *testing.T) {
	job := compile(t, `
matrix:
  include:
    - {id: a, v: 1.10, cov: {min: 80}, extra: [-x, -y], flags: -a "b c"}
    - {id: b, v: ON, extra: ''}
coverage: ${{ matrix.cov }}
project:
  system: cmake
  args: ${{ matrix.flags }}
  defines:
    V: v${{ matrix.v }}
    NEW: ${{ matrix.id == 'a' }}
    GONE: ${{ matrix.flags && 'set' }}
steps:
  - build: {args: [first, '${{ matrix.extra }}']}`)
	a, b := job.Cells[0], job.Cells[1]
	assert.Equal(t, []plan.Variable{{Name: "V", Value: "v1.10"}, {Name: "NEW", Value: "true"}, {Name: "GONE", Value: "set"}}, a.Project.Defines)
	assert.Equal(t, []plan.Variable{{Name: "V", Value: "vON"}, {Name: "NEW", Value: "false"}}, b.Project.Defines)
	assert.Equal(t, &plan.Coverage{Min: "80"}, a.Coverage)
	assert.Nil(t, b.Coverage)
	assert.Equal(t, []plan.Text{"-a", "b c"}, a.Project.Args)
	assert.Equal(t, []plan.Text{"first", "-x", "-y"}, a.Actions[1].Build.Args)
	assert.Equal(t, []plan.Text{"first"}, b.Actions[1].Build.Args)
	assert.Empty(t, job.Values)
}

func TestAScalarIsSplitAsShellWords(t *testing.T) {
	job := compile(t, `
project:
  system: make
  args: |
    A='x y' B="\"q\" \d" a\ b '' L=a;b \
      $ORIGIN R=${{ format('{0} {1}', github.sha, 'z') }}`)
	assert.Equal(t, []plan.Text{
		"A=x y", `B="q" \d`, "a b", "", "L=a;b", "$ORIGIN", "R=${{ format('{0} {1}', github.sha, 'z') }}",
	}, job.Cells[0].Project.Args)
}

func TestRunTimeValuesReachAScriptAsVariables(t *testing.T) {
	job := compile(t, `
matrix: {n: 1}
steps:
  - test:
      run: |
        t ${{ github.ref }} "a ${{ github.ref }}" 'b ${{ github.sha }}' "$(c ${{ github.ref }})" $((${{ github.run_id }} + 1)) ${{ matrix.n }}`)
	step := job.Steps[1]
	assert.Equal(t,
		`t "${SPECC_VALUE_1}" "a ${SPECC_VALUE_1}" 'b '"${SPECC_VALUE_2}"'' "$(c "${SPECC_VALUE_1}")" $((${SPECC_VALUE_3} + 1)) ${{ matrix.n }}`+"\n",
		string(step.Script))
	assert.Equal(t, plan.Variable{Name: "SPECC_VALUE_1", Value: "${{ github.ref }}"}, step.Env[0])
}

func TestDefinitionsLayer(t *testing.T) {
	job := compile(t, `
project: cargo
matrix: {toolchain: mixed, target: box}
env: {MINE: job}
packages: c
path: job/bin
setup: [{run: echo job}]`, `
toolchains:
  clang: {like: clang, env: {MINE: toolchain, T: 1}, packages: [b], path: llvm/bin, setup: [{run: echo toolchain}]}
  mixed: {like: [rust-nightly, clang]}
targets:
  box: {runs-on: [self-hosted, linux, arm64], setup: [{run: echo target}]}`)
	cell := job.Cells[0]
	assert.Equal(t, "nightly clang", cell.Toolchain.Rust+" "+string(cell.Toolchain.CC))
	assert.Equal(t, []plan.Variable{{Name: "T", Value: "1"}}, cell.Env)
	assert.Equal(t, []plan.Text{"b", "c"}, cell.Packages.Apt)
	assert.Equal(t, []plan.Text{"job/bin", "llvm/bin"}, cell.Path)
	assert.Equal(t, plan.Target{Name: "box", OS: "linux", Arch: "arm64", NoForks: true}, cell.Target)

	var order []string
	for _, step := range job.Steps {
		order = append(order, string(step.Kind)+" "+string(step.Script))
	}
	assert.Equal(t, []string{"start ", "run echo target", "run echo toolchain", "run echo job", "prepare ", "build ", "test ", "finish "}, order)
}

func TestTheCodeUnderTestIsTheCheckoutWithoutARef(t *testing.T) {
	job := compile(t, `
project: make
steps:
  - {uses: actions/checkout@v6, with: {ref: gh-pages, path: pages}}
  - {uses: actions/checkout@v6, with: {path: code}}
  - build`)
	assert.Equal(t, plan.Text("code"), job.Cells[0].Checkout)
}

func TestABackgroundStepIsLeftToGitHub(t *testing.T) {
	job := compile(t, "project: make\nsteps: [{run: serve, background: true}, test]")
	assert.Equal(t, plan.StepUses, job.Steps[1].Kind)
}

func TestAnEmptyRowHasAnID(t *testing.T) {
	assert.Equal(t, []string{"-", "1"}, ids(compile(t, "project: make\nmatrix: {include: [{}, {a: 1}]}")))
}

func TestSanitizerOptionsInAStringTakeQuotesAndEscapes(t *testing.T) {
	job := compile(t, "project: cmake\nmatrix: {sanitizer: asan}\nsanitize:\n  asan:\n    options: a=x\\ y:b='p:q',c=1")
	assert.Equal(t, []plan.Variable{{Name: "a", Value: "x y"}, {Name: "b", Value: "p:q"}, {Name: "c", Value: "1"}}, job.Cells[0].Sanitize.Tuning["asan"].Options)
}
