package pipeline

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARefusedMatrixIsTheOnlyFault(t *testing.T) {
	t.Parallel()
	var spec strings.Builder
	spec.WriteString("on: push\njobs:\n test:\n  steps: [run: 'test ${{ matrix.n }}']\n  matrix:\n   include:\n")
	for n := range 4000 {
		fmt.Fprintf(&spec, "   - {n: %0130d}\n", n)
	}
	assert.Equal(t, []string{"too-many-cells"}, codes(spec.String(), "ci.yaml"))
}

func TestAnAxisThatRepeatsTheCellsCanBeExcused(t *testing.T) {
	t.Parallel()
	const spec = "on: push\njobs:\n test:\n  project: make\n  matrix:\n   run: [1, 2, 3]"
	assert.Equal(t, []string{"unread-axis"}, codes(spec, "ci.yaml"))
	assert.Empty(t, codes(spec+" # specc: ignore unread-axis", "ci.yaml"))
}
