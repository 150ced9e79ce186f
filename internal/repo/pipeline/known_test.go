package pipeline_test

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/base/configfile"
	"example.com/specc/internal/model/untracked"
	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/runner/plan"
	"example.com/specc/runner/stamp"
)

func TestKnownFindingsReachTheJobsThatCanSeeThem(t *testing.T) {
	without := stamp.Files{
		".github/specs/ci.yaml": []byte("on: push\njobs:\n" +
			"  memory: {project: cmake, matrix: {toolchain: [gcc, clang], sanitizer: asan}}\n" +
			"  races: {project: cmake, matrix: {sanitizer: tsan}}\n"),
		".github/specs/nightly.yaml": []byte("on: push\njobs:\n  test: {project: cmake, matrix: {sanitizer: valgrind}}\n"),
	}
	with := maps.Clone(without)
	with[configfile.Known] = []byte("version: 1\nfindings:\n  - {tool: lsan, kind: memory-leak, file: a.c, function: old_cache}\n")
	rendering := pipeline.Render(with)
	require.Empty(t, rendering.Diagnostics)
	files := rendering.Files()

	assert.Equal(t, 2, strings.Count(string(files[".github/workflows/ci.yaml"]), "old_cache"), "once for the asan job, and once for the report")
	assert.NotEqual(t, without.InputsOf(".github/specs/ci.yaml"), with.InputsOf(".github/specs/ci.yaml"))
	assert.Equal(t, without.InputsOf(configfile.Usual), with.InputsOf(configfile.Usual))

	var read plan.Plan
	require.NoError(t, json.Unmarshal(files[untracked.Plan("ci")], &read))
	assert.Equal(t, []plan.Known{{Tool: "lsan", Kind: "memory-leak", File: "a.c", Function: "old_cache"}}, read.Jobs[0].Cells[1].Sanitize.Known)
	assert.Equal(t, map[string][]string{"nightly": {"valgrind"}}, read.Peers)
}

func TestAMergeConflictInTheKnownFindingsHasItsLine(t *testing.T) {
	_, faults := pipeline.Compile(stamp.Files{configfile.Known: []byte("version: 1\nfindings:\n<<<<<<< HEAD\n  - {tool: asan}\n=======\n  - {tool: tsan}\n>>>>>>> other\n")})
	require.Len(t, faults, 1)
	assert.Equal(t, "merge-conflict", faults[0].Code)
	assert.Equal(t, 3, faults[0].Pos.Line)
}
