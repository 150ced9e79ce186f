package ci

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/workspace/worktest"
)

func TestTheStateOfAnotherRunOrCellIsRefused(t *testing.T) {
	t.Parallel()
	m := newMachine(t, header+"      - run: echo ${{ matrix.n }}\n    matrix: {n: [1, 2]}")
	m.env["GITHUB_RUN_ID"], m.env["GITHUB_RUN_ATTEMPT"] = "7", "1"
	m.step(0)
	for name, value := range map[string]string{"GITHUB_RUN_ID": "8", "GITHUB_RUN_ATTEMPT": "2", "SPECC_CELL": "ci/test/2"} {
		other := machine{t, m.plan, m.env.With(name, value)}
		status, log := other.step(1)
		assert.Equal(t, 1, status)
		assert.Contains(t, log, "holds the state of ci/test/1 in run 7, attempt 1, and this is ")
	}
}

func TestAJobFindsNothingOfAnEarlierOne(t *testing.T) {
	t.Parallel()
	m := newMachine(t, header+`      - run: test ! -e "$SPECC_BUILD/made" && touch "$SPECC_BUILD/made"`)
	temp := m.env["RUNNER_TEMP"]
	worktest.Write(t, temp, map[string]string{"specc-run-1-results/a": "", "specc-job-a/specc-step": "", "specc-cache/a": "", "specc-of-the-user": ""})
	for _, m.env["GITHUB_RUN_ID"] = range []string{"12", "13"} {
		status, log := m.call("load", "script")
		require.Zero(t, status, log)
		m.step(0)
		status, log = m.step(1)
		assert.Zero(t, status, log)
	}
	left, _ := filepath.Glob(filepath.Join(temp, "specc-*"))
	assert.Equal(t, []string{filepath.Join(temp, "specc-cell"), filepath.Join(temp, "specc-of-the-user")}, left)
}

func TestAJobWhoseImageCameOutEmptyIsInNoContainer(t *testing.T) {
	t.Parallel()
	for onHost, shell := range map[string]string{"true": "bash", "false": "sh"} {
		m := newMachine(t, header+"      - run: echo \"in $(cat /proc/$$/comm).\"\n    container: ${{ vars.IMAGE }}")
		status, log := machine{t, m.plan, m.env.With("SPECC_ON_HOST", onHost)}.call("load", "script")
		require.Zero(t, status, log)
		m.step(0)
		_, log = m.step(1)
		assert.Contains(t, log, "in "+shell+".")
	}
}
