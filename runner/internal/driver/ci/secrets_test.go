package ci

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/format/actions"
)

func TestWhichJobsHaveSecrets(t *testing.T) {
	const job = "jobs:\n  test:\n    project: make\n    "
	for source, want := range map[string]bool{
		job + "env: {T: '${{ secrets.T }}'}":                                                          true,
		job + "env: {T: '${{ toJSON( SECRETS ) }}'}":                                                  true,
		job + `env: {T: "${{ github['token'] }}"}`:                                                    true,
		job + "env: {T: '${{ toJSON(github) }}'}":                                                     true,
		job + "steps: [{uses: o/login@v1, with: {key: '${{ secrets.T }}'}}, test]":                    true,
		job + "steps: [{test: {args: '${{ secrets.T }}'}}]":                                           true,
		job + `steps: [{run: 'echo "::add-mask::$T"'}, test]`:                                         true,
		job + "container: {image: debian, env: {T: '${{ secrets.T }}'}}":                              true,
		job + "permissions: {id-token: write}":                                                        true,
		job + "cache: false\nenv: {T: '${{ secrets.T }}'}":                                            true,
		job + "matrix: {target: x}\ntargets: {x: {like: ubuntu-24.04, env: {T: '${{ secrets.T }}'}}}": true,
		job + "env: {T: '${{ vars.secrets }} ${{ github.event.token }} secrets.T'}":                   false,
		job + "cache: false\n  other: {project: make, env: {T: '${{ secrets.T }}'}}":                  false,
	} {
		assert.Equal(t, want, newMachine(t, "on: push\n"+source).plan.Jobs[0].Secrets, source)
	}
}

func TestNoOutputLeavesAJobThatHasSecrets(t *testing.T) {
	for step, reason := range map[string]string{
		`bench: {run: 'echo $T; exit 1'}`:                                                                        `the benchmark […] exited with status 1: […]`,
		`bench: {run: 'echo "Benchmark$T 1 5 $T/op"', format: go, budget: 0.1s}`:                                 "",
		`profile: {run: 'true $T', tools: syscalls, sweep: {key: [$T]}}`:                                         "",
		`test: {run: 'echo 1..1; echo "not ok 1 - $T"', format: tap}`:                                            `in the step "Test": 1 test failed: […]`,
		`test: {run: 'echo "t.c:1: $T"; exit 3'}`:                                                                `in the step "Test": […] failed`,
		`test: {run: 'echo "ok 1 - $T" | tee $SPECC_OUT/t.tap >&2; echo 1..1 >> $SPECC_OUT/t.tap', format: tap}`: "",
		`build: {run: 'echo "t.c:1:2: error: $T"; exit 1'}`:                                                      "the build failed: […]",
		`{test: {run: 'echo 1..1; echo "Bail out! $T"', format: tap}, continue-on-error: true}`:                  "",
		`{bench: {run: 'echo $T; exit 1'}, retry: 2}`:                                                            "exited with status 1",
	} {
		t.Run(step, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t, "env: {T: '${{ secrets.T }}'}\n"+header+"      - run: echo kept > $SPECC_OUT/mine\n      - "+step)
			m.env["T"] = "Hunter2"
			require.NoError(t, os.WriteFile(filepath.Join(m.env["GITHUB_WORKSPACE"], "t.c"), nil, 0o644))
			var logs string
			for index := range len(m.plan.Jobs[0].Steps) - 1 {
				_, log := m.step(index)
				logs += log
			}
			_, cell := m.finish("success")
			assert.Contains(t, logs, "Hunter2", "the job's own log, which GitHub masks, has it all")
			assert.Contains(t, cell.Reason.String(), reason)
			assert.Equal(t, reason == "", cell.Reason.IsZero(), cell.Reason)

			outputs, err := actions.ReadPairs(m.env["GITHUB_OUTPUT"])
			require.NoError(t, err)
			assert.FileExists(t, filepath.Join(outputs["results"], "mine"))
			require.NoError(t, filepath.WalkDir(outputs["results"], func(path string, entry fs.DirEntry, err error) error {
				if err == nil && !entry.IsDir() {
					assert.NotRegexp(t, "(?i)hunter2", entry.Name()+m.read(path))
				}
				return err
			}))
		})
	}
}
