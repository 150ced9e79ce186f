package compiler_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/syntax/diag"
)

const bothSystems = "project: ${{ matrix.system }}\nmatrix: {system: [cmake, go]}\n"

// A job has one fault, which starts where » stands, or else none.
func TestWhatIsStaticIsFoundAtItsLine(t *testing.T) {
	const fails, warns = diag.Error, diag.Warning
	for _, c := range []struct {
		job      string
		severity diag.Severity
		says     string
	}{
		{"project: {system: cargo, »defines: {A: b}}", fails, `"defines" has no meaning for cargo`},
		{"project: {system: go, »defines: {A: '${{ vars.A }}'}}\nsteps: [test]", fails, "for go"},
		{"project: {system: cargo, »defines: {A: b}}\nsteps: [run: cargo test]", warns, "for cargo"},
		{"project: {system: '${{ matrix.s }}', defines: '${{ matrix.d }}'}\nmatrix: {include: [{s: cargo}, {s: cmake, d: {A: b}}]}", "", ""},
		{"project: go\nsteps: [test: {»labels: unit}]", fails, "test.args"},
		{"project: autotools\nsteps: [test: {filter: a, »exclude-labels: [slow]}]", fails, "for autotools"},
		{"project: make\nsteps: [test: {»filter: a}]", fails, "for make"},
		{"project: go\nsteps: [test: {»labels: '${{ vars.L }}'}]", warns, "for go"},
		{"project: go\nsteps: [test: {labels: []}]", "", ""},
		{bothSystems + "steps: [test: {»labels: unit}]", fails, "for go"},
		{bothSystems + "steps: [{if: matrix.system == 'cmake', test: {labels: unit}}]", "", ""},
		{bothSystems + "steps: [{if: matrix.system == 'go', test: {»labels: unit}}]", fails, "for go"},
		{bothSystems + "steps: [{if: env.SYSTEM == 'cmake', test: {labels: unit}}]", "", ""},
		{bothSystems + "steps: [test: {labels: \"${{ matrix.system == 'cmake' && 'unit' || '' }}\"}]", "", ""},
		{"project: go\nsteps: [{if: always(), test: {»labels: unit}}]", fails, "for go"},
		{"project: cmake\nmatrix: {script: [null, t]}\nsteps: [test: {run: '${{ matrix.script }}', »filter: a}]", fails, "beside"},
		{"project: cargo\nsteps: [test: {filter: »'*slow*'}]", fails, "no regular expression"},
		{"project: meson\nsteps: [test: {»preset: ci}]", fails, "no meaning for meson"},
		{"project: cmake\nsteps: [test: {run: t, »preset: ci}]", fails, "beside"},
		{"project: {system: make, type: »relase}", fails, `"release"`},
		{"project: {system: make, type: -O3}", "", ""},
		{"project: {system: cmake, type: Profiled, dir: ../other}", "", ""},
		{"project: {system: make, dir: »a/../../other}", warns, "leaves it"},
		{"project: make\nsteps: [{if: false, test: {filter: a}}, test]", "", ""},
		{bothSystems + "steps: [{if: '!cancelled() && inputs.all', test: {»labels: unit}}]", fails, "for go"},
		{bothSystems + "steps: [{if: always() && matrix.system == 'cmake', test: {labels: unit}}]", "", ""},
		{bothSystems + "steps: [{if: inputs.all || matrix.system == 'cmake', test: {labels: unit}}]", "", ""},
		{"project: cmake\nsteps: [test: {exclude: »'*slow*'}]", fails, "no regular expression"},
		{"project: cmake\nsteps: [test: {exclude: '{2}'}]", "", ""},
		{"matrix: {r: [a, null]}\nsteps: [test: {run: »'${{ matrix.r }}'}]", fails, "no project"},
		{"project: {system: cargo, »defines: {A: b}}\nmatrix: {r: [a, null]}\nsteps: [test: {run: '${{ matrix.r }}'}]", fails, "for cargo"},
		{"steps: [bench: {run: b, sweep: {n: {from: 1, to: '${{ vars.N }}', step: »0}}}]", fails, "above 0"},
		{"steps: [bench: {run: b, sweep: {n: {from: '${{ vars.N }}', to: 9, factor: 2}}}]", "", ""},
		{"project: cmake\nruns-on: macos-15\ncontainer: ${{ vars.IMAGE }}", "", ""},
		{"project: cmake\nruns-on: darwin-cross-builder\ncontainer: »gcc:14", warns, "Linux alone"},

		{"steps: [bench: {run: b, format: criterion, metric: »memory}]", fails, "criterion has no metric"},
		{"steps: [bench: {run: b, format: criterion, metric: MiB/s}]", "", ""},
		{"steps: [bench: {run: b, format: go, metric: »cpu}]", warns, "a unit of that name"},
		{"steps: [bench: {run: b, format: google, metric: »instructions}]", warns, "a counter"},
		{"steps: [bench: {run: b, format: google, metric: cpu}]", "", ""},
		{"steps: [bench: {run: b, format: '${{ vars.F }}', metric: B/op}]", "", ""},
		{"runs-on: windows-2025\nsteps: [bench: {run: b, metric: »memory}]", fails, "windows-2025"},
		{"matrix: {target: [ubuntu-24.04, windows-2025]}\nsteps: [{if: runner.os == 'Linux', bench: {run: b, metric: memory}}]", "", ""},

		{"project: cmake\nruns-on: macos-15\n»sysctl: {a.b: 1}", warns, "macos-15"},
		{"project: cmake\nruns-on: '${{ vars.R }}'\nsysctl: {a.b: 1}\npackages: a", "", ""},
		{"project: cmake\nsysctl: {»../b: 1}", fails, "kernel setting"},
		{"project: cmake\nruns-on: windows-2025\n»filesystems: {a: {type: tmpfs}}", fails, "mounted"},
		{"project: cmake\nfilesystems: {a: {type: xfs, size: »100M}}", fails, "300M"},
		{"project: cmake\nruns-on: macos-15\n»packages: [a]", warns, "brew"},
		{"project: cmake\nmatrix: {target: [ubuntu-24.04, macos-15]}\npackages: [a]", "", ""},
		{"project: cmake\nruns-on: macos-15\ncontainer: »debian:12", fails, "Linux alone"},
		{"project: cmake\nruns-on: windows-2025\n»coverage: true", fails, "MSVC"},
		{"project: cargo\nruns-on: windows-2025\ncoverage: true", "", ""},
		{"project: go\ncoverage: {»min-branch: 50}", warns, "no branches"},
		{"project: cargo\nmatrix: {toolchain: rust-nightly}\ncoverage: {min-branch: 50}", "", ""},
		{"project: cargo\nmatrix: {toolchain: rust-nightly, sanitizer: miri}\n»coverage: {min: 1}", fails, "miri"},
		{"project: cmake\ncontainer: alpine:3\n»packages: [a]", warns, "apk"},
		{"project: cmake\ncontainer: {image: 'golang:1.26-alpine3.22'}\npackages: {»apt: a, pip: b}", warns, "apk"},
		{"project: cmake\ncontainer: alpine:3\npackages: {pip: b}", "", ""},
		{"project: cmake\ncontainer: »alpine\nruns-on: ubuntu-24.04-arm", warns, "x64"},
		{"project: cmake\ncontainer: ${{ matrix.image }}\nmatrix: {image: ['debian:12', »'centos:7']}", warns, "glibc 2.28"},

		{"project: cmake\nshards: »1e30", fails, "out of range"},
		{"project: cmake\nsteps: [{test: {}, retry: {attempts: 2, wait: ».inf}}]", fails, "out of range"},
	} {
		t.Run(c.job, func(t *testing.T) {
			text := source(c.job, "")
			_, faults := compileSource(strings.Replace(text, "»", "", 1))
			lines := describe(faults)
			before, _, faulty := strings.Cut(text, "»")
			if !faulty {
				assert.Empty(t, lines)
				return
			}
			require.Len(t, lines, 1)
			assert.Regexp(t, fmt.Sprintf("^%d:%d ", strings.Count(before, "\n")+1, len(before)-strings.LastIndex(before, "\n")), lines[0])
			assert.Equal(t, c.severity, faults[0].Severity)
			assert.Contains(t, lines[0], c.says)
		})
	}
}
