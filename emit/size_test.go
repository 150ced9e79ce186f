package emit

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/compiler"
	"example.com/specc/internal/model/ir"
	"example.com/specc/runner/stamp"
	"example.com/specc/spec"
)

// Loading refuses a spec by an estimate of its workflow's size at its tersest, which spares compiling it.
func TestTheEstimatedSizeIsCloseAndNeverTooHigh(t *testing.T) {
	for _, step := range []string{
		"build", "{name: x, test: {}}", "test: {filter: '${{ matrix.n }}', args: [-V, '']}", "test: {run: 't ${{ matrix.n }}'}", "bench: {run: b}",
	} {
		t.Run(step, func(t *testing.T) {
			repeated := func(times int) stamp.Files {
				head := "on: push\njobs:\n  a:\n    project: cmake\n    env: {N: '${{ matrix.n }}'}\n    matrix: {n: a}\n    steps:\n"
				return stamp.Files{".github/specs/ci.yaml": []byte(head + strings.Repeat("      - "+step+"\n", times))}
			}
			size := func(times int) int {
				set, _ := spec.Load(repeated(times))
				compiled, faults := compiler.Compile(set)
				require.Empty(t, faults)
				return len(specWorkflow(compiled[0], nil, nil, true).Text)
			}
			fitting := 200 + (ir.MaxWorkflowBytes-size(200))*100/(size(200)-size(100))

			_, faults := spec.Load(repeated(fitting))
			assert.Empty(t, faults)
			_, faults = spec.Load(repeated(fitting * 13 / 10))
			require.Len(t, faults, 1)
			assert.Equal(t, "limit", faults[0].Code)
		})
	}
}
