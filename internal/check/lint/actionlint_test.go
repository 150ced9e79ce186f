package lint

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rhysd/actionlint"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/check/actionast"
	"example.com/specc/internal/syntax/tree"
)

// requireSameFindings runs the rules on specc's syntax tree and on the one of actionlint's own parser.
func requireSameFindings(t *testing.T, root *tree.Node) (count int) {
	messages := func(workflow *actionlint.Workflow) (said []string) {
		for _, finding := range visit(workflow, allRules()...) {
			said = append(said, regexp.MustCompile(`line:\d+,col:\d+`).ReplaceAllString(finding.Message, ""))
		}
		slices.Sort(said)
		return said
	}
	text := tree.Marshal(root)
	theirs, _ := actionlint.Parse(text)
	want := messages(theirs)
	require.Equal(t, want, messages(actionast.Build(root).Syntax), "%s", text)
	return len(want)
}

// The finding about matrix.missing spells out the whole type of the matrix.
func TestAMatrixKeepsItsTypeAndItsExpressions(t *testing.T) {
	t.Parallel()
	for seed := range uint64(500) {
		root, _ := tree.Parse("a.yaml", randomMatrixJob(seed))
		require.NotZero(t, requireSameFindings(t, root))
	}
}

func TestTheRulesSeeEveryValueOfAWorkflow(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("testdata/syntax/every-key.yaml")
	require.NoError(t, err)
	root, faults := tree.Parse("a.yaml", text)
	require.Empty(t, faults)
	require.Zero(t, requireSameFindings(t, root))
	found := 0
	var spoil func(n *tree.Node)
	spoil = func(n *tree.Node) {
		for _, item := range n.Items {
			spoil(item)
		}
		for _, pair := range n.Pairs {
			spoil(pair.Value)
		}
		if n.Kind != tree.Scalar {
			return
		}
		written := *n
		for _, bad := range []string{"${{ nothing }}", "${{ steps.a.outputs.b }}", "${{ github }}", "[ ::set-env name=a::b"} {
			n.Text, n.Plain = bad, false
			count := requireSameFindings(t, root)
			found += count
			if syntax := actionast.Build(root); count > 0 && bad == "${{ nothing }}" {
				findings := slices.DeleteFunc(visit(syntax.Syntax, expressionRule()), func(e *actionlint.Error) bool { return !strings.Contains(e.Message, `variable "nothing"`) })
				for _, finding := range findings {
					at, offset, _ := syntax.Locate(finding)
					require.Same(t, n, at)
					require.Equal(t, len("${{ "), offset)
				}
			}
		}
		*n = written
	}
	spoil(root)
	require.Greater(t, found, 200)
}
