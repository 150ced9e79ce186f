package emit_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/specc/internal/syntax/tree"
)

func TestAContainersStepIsToldOnlyWhatTheRunnerCannotKnow(t *testing.T) {
	t.Parallel()
	const head = "on: push\njobs:\n  a:\n    project: make\n"
	for job, want := range map[string][]string{
		"    container: gcc\n    steps: [run: a, run: b, test]":                                      nil,
		"    container: 'gcc:${{ vars.V }}'\n    steps: [run: a, test]":                              nil,
		"    container: ${{ vars.IMAGE }}\n    steps: [run: a, test]":                                {"Load the plan: SPECC_ON_HOST"},
		"    container: gcc\n    env: {PATH: /bin}\n    steps: [run: a, test]":                       {"Load the plan: SPECC_PATH"},
		"    container: gcc\n    steps: [{run: a, env: {PATH: /bin}}, run: b, test]":                 {"Run a: SPECC_PATH"},
		"    container: gcc\n    steps: [run: a, uses: ./action, run: b, test]":                      {"Run b: SPECC_PATH", "Test: SPECC_PATH", "Judge the cell: SPECC_PATH"},
		"    container: gcc\n    steps: [uses: ./a, {run: b, env: '${{ fromJSON(vars.E) }}'}, test]": {"Keep the job's PATH: SPECC_PATH", "Test: SPECC_PATH", "Judge the cell: SPECC_PATH"},
	} {
		// Not through emitted: the JavaScript edition of GitHub's parser refuses a step's env that is an expression.
		root, _ := tree.Parse("", filesOf(t, head+job, "")[".github/workflows/ci.yaml"])
		var told []string
		for _, step := range root.Get("jobs", "a", "steps").Items {
			for _, name := range []string{"SPECC_PATH", "SPECC_ON_HOST"} {
				if step.Get("env", name) != nil {
					told = append(told, step.Get("name").Str()+": "+name)
				}
			}
		}
		assert.Equal(t, want, told, job)
	}
}
