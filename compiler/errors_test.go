package compiler_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/syntax/diag"
)

// Each spec has one fault, which starts where » stands.
func TestErrorsPointAtTheirCause(t *testing.T) {
	for _, c := range []struct{ job, top, code, says string }{
		{job: `matrix: {sanitizer: [tsan, »asna]}`, code: "unknown-sanitizer", says: `did you mean "asan"`},
		{job: `matrix: {sanitizer: »asan+tsan}`, code: "exclusive-sanitizers", says: "asan and tsan"},
		{job: `matrix: {toolchain: clang, sanitizer: »safestack+asan}`, code: "exclusive-sanitizers", says: "asan and safestack"},
		{job: "matrix: {toolchain: clang, sanitizer: safestack}\nsanitize: {safestack: {»options: {a: 1}}}", code: "unknown-key", says: "safestack writes no reports"},
		{job: `matrix: {toolchain: »calng-18}`, code: "unknown-toolchain", says: `"clang-18"`},
		{job: `matrix: {target: »qemu-arch64}`, code: "unknown-target", says: `"qemu-aarch64"`},
		{job: `matrix: {toolchain: [gcc-13, gcc-14], sanitizer: [asan, »msan]}`, code: "value-without-cell", says: "gcc has no msan"},
		{job: `matrix: {toolchain: [»gcc, clang], sanitizer: msan}`, code: "value-without-cell", says: "gcc is left"},
		{job: `matrix: {toolchain: [gcc, clang], sanitizer: [asan, msan], include: [»{toolchain: gcc, sanitizer: msan}]}`, code: "impossible-cell", says: "gcc has no msan"},
		{job: `matrix: {toolchain: gcc, exclude: [{»compiler: gcc}]}`, code: "unknown-axis", says: "compiler"},
		{job: `matrix: {flags: [a b, »a/b]}`, code: "duplicate-cell", says: "ci/test/a-b"},
		{job: `»matrix: {a: 1, exclude: [{a: 1}]}`, code: "empty-matrix", says: "no cell"},
		{job: "matrix: {a: [1, 2]}\nshards: »200", code: "too-many-cells", says: "256"},
		{job: "matrix: {std: 17}\npath: ${{ »matrix.sdt }}", code: "unknown-axis", says: `"std"`},
		{job: `path: ${{ »input.dir }}`, code: "bad-expression", says: `"inputs"`},
		{job: `path: ${{ »1 + }}`, code: "bad-expression", says: "cannot read"},
		{job: `path: ${{ »sweep.size }}`, code: "misplaced-sweep", says: "bench or profile"},
		{job: `steps: [build: {run: make, »targets: a}]`, code: "conflicting-keys", says: "beside"},
		{job: `steps: [test: {»format: tap}]`, code: "conflicting-keys", says: "has none"},
		{job: `steps: [{build: {}, »working-directory: sub}]`, code: "unused-run-key", says: "dir: FOLDER"},
		{job: `steps: [{run: serve, background: true, »retry: 2}]`, code: "conflicting-keys", says: "background"},
		{job: `steps: [{env: {A: a}, test: {run: "t ${{ »env.A || 'b' }}"}}]`, code: "bad-expression", says: "own env"},
		{job: `artifacts: {»a/b: x}`, code: "bad-name", says: "artifact"},
		{job: `»sanitize: {instrument: false}`, code: "no-sanitizer", says: "no effect"},
		{job: `coverage: ${{ »matrix.cov }}`, code: "unknown-axis", says: "is empty"},
		{job: `packages: »a "b`, code: "unclosed-quote", says: "never closed"},
		{job: "matrix: {sanitizer: tsan}\nsanitize: {»tsna: {flags: -O1}}", code: "unknown-key", says: `"tsan"`},
		{job: "matrix: {cov: [true, »maybe]}\ncoverage: ${{ matrix.cov }}", says: "maybe"},
		{job: `matrix: {toolchain: a}`, top: `toolchains: {a: {like: »a}}`, code: "like-cycle", says: "itself"},
		{top: `targets: {a: {like: b}, b: {like: »a}}`, code: "like-cycle", says: "a -> b -> a"},
		{top: `targets: {a: {os: »linx}}`, code: "bad-value", says: `"linux"`},
		{top: `targets: {a: {arch: »riscv64}}`, code: "bad-value", says: "triple"},
		{top: `targets: {a: {gpu: {vendor: nvidia, arch: »gfx942}}}`, code: "conflicting-keys", says: "sm_90"},
		{job: `matrix: {toolchain: [gcc, clang], exclude: [{toolchain: »clnag}]}`, code: "unknown-toolchain", says: `"clang"`},
		{job: `steps: [test: {suite: »total}]`, code: "reserved-name", says: "all suites"},
		{job: `steps: [»bench]`, code: "bad-value", says: "run"},
		{job: `steps: [{build: {}, »run: make}]`, code: "conflicting-keys", says: "beside"},
		{job: `path: a/»${{ inputs.dir`, code: "bad-expression", says: "never closed"},
		{job: "»toolchain: clang\nmatrix: {sanitizer: msan}", code: "unknown-key", says: "matrix"},
		{job: `matrix: {»toolchains: clang, sanitizer: msan}`, code: "unknown-key", says: "toolchain"},
		{job: `steps: [bench: {run: "b ${{ sweep.n }}", »params: {n: 1}}]`, code: "unknown-key", says: "params"},
		{job: `matrix: {toolchain: »nightly}`, code: "unknown-toolchain", says: `"rust-nightly"`},
		{job: `matrix: {toolchain: a}`, top: `toolchains: »[a]`, code: "bad-value", says: "mapping"},
		{job: `extends: a`, top: `»template: {a: {}}`, code: "unknown-key", says: `"templates"`},
		{job: `»report: {comment: true}`, code: "unknown-key", says: "top of a spec"},
		{top: `»matrix: {toolchain: gcc}`, code: "unknown-key", says: "in a job"},
		{job: `matrix: {toolchain: gcc, »combine: pairwise}`, code: "unknown-key", says: "one level up"},
		{top: `targets: {unused: {like: »ubunto-24.04}}`, code: "unknown-target", says: `"ubuntu-24.04"`},
	} {
		t.Run(c.job+c.top, func(t *testing.T) {
			text := source("project: cmake\n"+c.job, c.top)
			before, _, _ := strings.Cut(text, "»")
			place := fmt.Sprintf("%d:%d ", strings.Count(before, "\n")+1, len(before)-strings.LastIndex(before, "\n"))
			_, faults := compileSource(strings.Replace(text, "»", "", 1))
			lines := describe(faults)
			require.Len(t, lines, 1)
			assert.True(t, strings.HasPrefix(lines[0], place+c.code), "%s, want it at %s", lines[0], place+c.code)
			assert.Contains(t, lines[0], c.says)
		})
	}
}

func TestARefusedKeyHidesNoOtherError(t *testing.T) {
	_, faults := compileSource(source(`project: {system: meson, preset: ci}
shards: many
matrix: {toolchain: gcc, sanitizer: [asan, msan], std: 17}
path: ${{ matrix.sdt }}
steps: [bench: {run: "b ${{ sweep.m }}", sweep: {n: {from: 2, to: 1}}, gate: fast}]`, ""))
	var codes []string
	for _, fault := range faults {
		if fault.Severity == diag.Error {
			codes = append(codes, fault.Code)
		}
	}
	assert.ElementsMatch(t, []string{"conflicting-keys", "bad-value", "value-without-cell", "unknown-axis", "unknown-sweep", "bad-range", "bad-value"}, codes)
}

func TestLikeIsBounded(t *testing.T) {
	for section, like := range map[string]string{"toolchains": "[d%d, d%[1]d]", "targets": "d%d"} {
		top := section + ":\n  d0: {}\n"
		for i := range 99 {
			top += fmt.Sprintf("  d%d: {like: %s}\n", i+1, fmt.Sprintf(like, i))
		}
		_, faults := compileSource(source("project: cmake", top))
		require.Len(t, faults, 1)
		assert.Equal(t, "limit", faults[0].Code)
	}
}

func TestIncludeCountsTowardsTheLimitOfCells(t *testing.T) {
	job := "project: cmake\nmatrix:\n  include:"
	for i := range 257 {
		job += fmt.Sprintf("\n    - {n: %d}", i)
	}
	_, faults := compileSource(source(job, ""))
	require.Len(t, faults, 1)
	assert.Equal(t, "too-many-cells", faults[0].Code)
}

func TestATemplateMayReadAKeyThatAJobLacks(t *testing.T) {
	_, faults := compileSource("on: push\ntemplates:\n  base: {project: make, coverage: '${{ matrix.cov }}'}\njobs:\n  a: {extends: base}\n")
	assert.Empty(t, describe(faults))
}

func TestABuiltInStepNeedsAProject(t *testing.T) {
	_, faults := compileSource(source("matrix: {toolchain: [gcc, clang]}", ""))
	require.Len(t, faults, 1)
	assert.Equal(t, "no-project", faults[0].Code)
}
