package compiler_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFaultsOfMeasuringSteps(t *testing.T) {
	for _, c := range []struct{ job, step, code, says string }{
		{step: `bench: {run: './b ${{ »sweep.sise }}', sweep: {size: 1}}`, code: "unknown-sweep", says: `"size"`},
		{step: `bench: {run: b, sweep: {impl: a}, reference: {»imp: a}}`, code: "unknown-sweep", says: `"impl"`},
		{step: `bench: {run: b, sweep: {impl: [scalar, b]}, reference: {impl: »scaler}}`, code: "unknown-reference", says: `"scalar"`},
		{step: `bench: {run: b, sweep: {n: {from: 1, to: 8, factor: 2}}, reference: {n: »3}}`, code: "unknown-reference", says: "1, 2, 4, 8"},
		{step: `bench: {run: b, sweep: {n: {from: 1, to: 8, factor: »1}}}`, code: "bad-range", says: "above 1"},
		{step: `profile: {run: b, sweep: {n: »{from: 1, to: 1000000000}}}`, code: "bad-range", says: "10,000"},
		{step: `bench: {run: b, sweep: {a: {from: 1, to: 200}, »b: {from: 1, to: 200}, c: [1, 2]}}`, code: "too-many-points", says: "10,000"},
		{step: `bench: {run: b, sweep: {a-b: 1, »a_b: 2}}`, code: "duplicate-sweep", says: "SPECC_SWEEP_A_B"},
		{step: `bench: {run: b, metric: »instrucions}`, code: "unknown-metric", says: `"instructions"`},
		{step: `bench: {run: '${{ »env.SPECC_BUILD }}/b', baseline: base}`, code: "same-on-both-sides", says: "$SPECC_BUILD"},
		{step: `profile: {run: '${{ »github.workspace }}/b', baseline: main}`, code: "same-on-both-sides", says: "$GITHUB_WORKSPACE"},
		{step: `bench: {run: b, »gate: 3%}`, code: "gate-without-baseline", says: "baseline: base"},
		{job: `matrix: {sanitizer: [none, asan, tsan]}`, step: `»bench: {run: b}`, code: "instrumented-bench", says: "sanitizer"},
		{job: `coverage: true`, step: `»bench: {run: b}`, code: "instrumented-bench", says: "coverage"},
		{step: `bench: {run: b, baseline: base, »gate: {strict: true}}`, code: "gate-without-limit", says: "each: 5%"},
		{step: `bench: {run: b, metric: [time, »cpus]}`, code: "unknown-metric", says: `"cpu"`},
		{step: `bench: {run: b, format: go, metric: [hits], better: {»hit: higher}}`, code: "unknown-metric", says: `"hits"`},
		{step: `bench: {run: b, format: go, metric: [time, hits], better: »[higher]}`, code: "unknown-direction", says: "each item"},
		{step: `bench: {run: b, format: google, metric: [time, »bytes], baseline: base}`, code: "unknown-direction", says: "better: higher"},
		{step: `bench: {run: b, prepare: '${{ »github.workspace }}/p', baseline: {tag: v*}}`, code: "same-on-both-sides", says: "$GITHUB_WORKSPACE"},
		{step: "run: »make -j\n- bench: {run: ./b, baseline: base, gate: 5%}", code: "not-repeated", says: "build: {run"},
		{step: "build\n- run: »$CC b.c -o $SPECC_BUILD/b\n- bench: {run: $SPECC_BUILD/b, baseline: base, gate: 5%}", code: "not-repeated", says: "build: {run"},
		{step: "build\n- run: »cmake --build $SPECC_BUILD --target b\n- bench: {run: $SPECC_BUILD/b, baseline: base, gate: 5%}", code: "not-repeated", says: "build: {run"},

		{step: "build\n- run: make -C data\n- bench: {run: $SPECC_BUILD/b, baseline: base, gate: 5%}"},
		{step: "run: go install example.org/tool@v1\n- bench: {run: go test -bench ., format: go, baseline: base, gate: 5%}"},
		{step: `bench: {run: b, format: go, metric: [allocs/op, MB/s, hits], better: [lower, higher, higher], baseline: base, gate: {by-name: {'A*': 1}}}`},
		{job: `matrix: {sanitizer: [none, asan]}`, step: `{if: matrix.sanitizer == 'none', bench: {run: b}}`},
		{step: `bench: {run: '${{ github.workspace }}/b', format: go, metric: B/op}`},
		{step: `bench: {run: b, sweep: {n: {from: 1, to: '${{ vars.N }}'}, dir: [$A, $B]}, reference: {n: 3, dir: $A}}`},
	} {
		t.Run(c.step, func(t *testing.T) {
			text := source("project: cmake\n"+c.job+"\nsteps:\n- "+c.step, "")
			_, faults := compileSource(strings.Replace(text, "»", "", 1))
			lines := describe(faults)
			if c.code == "" {
				assert.Empty(t, lines)
				return
			}
			before, _, _ := strings.Cut(text, "»")
			require.Len(t, lines, 1)
			assert.Regexp(t, fmt.Sprintf("^%d:%d %s", strings.Count(before, "\n")+1, len(before)-strings.LastIndex(before, "\n"), c.code), lines[0])
			assert.Contains(t, lines[0], c.says)
		})
	}
}
