package emit_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// runOf is the `run` of the step of the job "test" that has the name.
func runOf(t *testing.T, workflow []byte, name string) string {
	for _, step := range parsed(t, workflow).Jobs["test"]["steps"].([]any) {
		if keys := step.(map[string]any); keys["name"] == name {
			return keys["run"].(string)
		}
	}
	require.Fail(t, "no step", name)
	return ""
}

func TestRemarks(t *testing.T) {
	spec, err := os.ReadFile("testdata/remarks.yaml")
	require.NoError(t, err)
	jobs, got := parsed(t, emitted(t, string(spec))).Jobs, []byte(nil)
	for _, id := range []string{"systems", "settings", "speed"} {
		for _, step := range jobs[id]["steps"].([]any) {
			keys := step.(map[string]any)
			if name := fmt.Sprint(keys["name"]); slices.Contains([]string{"Build", "Test", "Benchmark", "Run ./no-settings", "Judge the cell"}, name) {
				got = fmt.Appendf(got, "-- %s: %s --\n%s\n", id, name, strings.TrimSpace(keys["run"].(string)))
			}
		}
	}
	const golden = "testdata/remarks.txt"
	if *updateWorkflows {
		require.NoError(t, os.WriteFile(golden, got, 0o644))
	}
	want, err := os.ReadFile(golden)
	require.NoError(t, err)
	assert.Equal(t, string(want), string(got))
}

func TestRemarksKeepAUsersTextInert(t *testing.T) {
	run := runOf(t, emitted(t, `on: push
jobs:
  test:
    project: {system: cmake, defines: {A: "x\nrm -r y\r\u2028\u202e"}, args: ["${{ format('${{{0}', \n github.sha) }}", "$", "{{ 1 }}"]}
`), "Build")
	assert.Regexp(t, `\A(#[ -~]*\n)+\z`, run)
	assert.NotContains(t, run, "${{")
	assert.Contains(t, run, `"-DA=x\nrm -r y\r\u2028\u202e" <format('$ {{{0}', github.sha)>`)
}

func TestALongScriptKeepsItsRoom(t *testing.T) {
	script := "echo ${{ github.sha }} " + strings.Repeat("x", 20_950)
	workflow := emitted(t, "on: push\njobs:\n  test:\n    project: make\n    steps:\n      - name: long\n        retry: 3\n        run: "+script+"\n")
	assert.Equal(t, script, runOf(t, workflow, "long"))
	assert.Regexp(t, `# +retry: 3\n +run: echo`, string(workflow))
}

func TestCommandsFollowTheStepsAndTheMatrix(t *testing.T) {
	const configure, build = "cmake -S . -B $SPECC_BUILD -DCMAKE_BUILD_TYPE=Debug", "cmake --build $SPECC_BUILD --config <type> --parallel <cores>"
	for keys, want := range map[string][]string{
		"project: cmake, steps: [build, {name: it, build: {}}]":                                      {build},
		"project: cmake, steps: [build: {run: b}, {name: it, build: {}}]":                            {configure, build},
		"project: cmake, steps: [{build: {}, if: github.ref}, {name: it, build: {}}]":                {"[" + configure + "]", build},
		"project: cmake, matrix: {b: ['', b]}, steps: [{name: it, build: {run: '${{ matrix.b }}'}}]": {"[" + configure + "]", "[" + build + "]"},
		"project: {system: make, defines: '${{ matrix.d }}'}, matrix: {d: [{A: a}, {B: b}]}, steps: [{name: it, build: {}}]": {
			"cd $SPECC_BUILD && make <matrix.d> -j <cores>",
		},
		"project: '${{ matrix.p }}', matrix: {p: [{system: make, dir: a, args: -s}, {system: make, dir: b, args: -s}]}, steps: [{name: it, build: {}}]": {
			"cd $SPECC_BUILD/<matrix.p.dir> && make -s -j <cores>",
		},
	} {
		var got []string
		for line := range strings.SplitSeq(runOf(t, emitted(t, "on: push\njobs:\n  test: {"+keys+"}\n"), "it"), "\n") {
			if command, ok := strings.CutPrefix(line, "# $ "); ok {
				got = append(got, command)
			}
		}
		assert.Equal(t, want, got, keys)
	}
}
