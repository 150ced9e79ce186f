package lint

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rhysd/actionlint"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/spec"
)

func randomMatrixJob(seed uint64) []byte {
	r := rand.New(rand.NewPCG(seed, 0))
	some := func(least, most int, write func(i int) string) string {
		var parts []string
		for _, i := range r.Perm(4)[:least+r.IntN(most-least+1)] {
			parts = append(parts, write(i))
		}
		return strings.Join(parts, ", ")
	}
	var value func(depth int) string
	value = func(depth int) string {
		switch kind := r.IntN(2 + 2*depth); {
		case kind < 2:
			return []string{"x", "X", "y", "1", "'1'", "1.0", "true", "'${{ vars.V }}'", "'${{ nothing }}'"}[r.IntN(9)]
		case kind == 2:
			return "[" + some(0, 2, func(int) string { return value(depth - 1) }) + "]"
		}
		return "{" + some(0, 2, func(i int) string { return fmt.Sprintf("%c%d: %s", "kK"[r.IntN(2)], i, value(depth-1)) }) + "}"
	}
	depth := r.IntN(3)
	entry := func(int) string {
		return "{" + some(1, 2, func(i int) string { return fmt.Sprintf("%c%d: %s", "aA"[r.IntN(2)], i, value(depth)) }) + "}"
	}
	axes := some(1, 3, func(i int) string {
		return fmt.Sprintf("a%d: [%s]", i, some(1, 4, func(int) string { return value(depth) }))
	})
	return fmt.Appendf(nil, `on: push
jobs:
  test:
    runs-on: any
    strategy: {matrix: {%s, include: [%s], exclude: [%s]}}
    steps: [run: '${{ matrix.missing }}']
`, axes, some(1, 3, entry), some(1, 3, entry))
}

func matrixFindings(t *testing.T, text []byte) (found []string) {
	workflow, faults := actionlint.Parse(text)
	require.Empty(t, faults, "%s", text)
	for _, finding := range visit(workflow, actionlint.NewRuleMatrix()) {
		found = append(found, fmt.Sprint(finding.Column, " ", strings.Split(finding.Message, ". ")[0]))
	}
	slices.Sort(found)
	return found
}

func TestTheAuditOfAMatrixFindsWhatActionlintDoes(t *testing.T) {
	t.Parallel()
	for seed := range uint64(500) {
		text := randomMatrixJob(seed)
		root, faults := tree.Parse("a.yaml", text)
		require.Empty(t, faults)
		j := newAuditedJob(root, spec.Job{Node: root.Get("jobs", "test")}, &diag.List{})
		auditRepeatedValues(j)
		auditExcludes(j)
		var found []string
		for _, fault := range *j.List {
			found = append(found, fmt.Sprint(fault.Pos.Column, " ", fault.Message))
		}
		slices.Sort(found)
		require.Equal(t, matrixFindings(t, text), found, "%s", text)
	}
}
