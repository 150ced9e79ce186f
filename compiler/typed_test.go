package compiler_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/plan"
)

func TestANumberMeansTheSameInEverySpelling(t *testing.T) {
	for _, two := range []string{"2", "2.0", "+2", "0x2", "0o2", "2e0", "02", "'2'"} {
		t.Run(two, func(t *testing.T) {
			job := compile(t, strings.ReplaceAll(`
project: cmake
shards: N
matrix: {target: box, n: N}
steps:
  - retry: {attempts: N, wait: N}
    bench: {run: b, baseline: base, gate: N, samples: '${{ matrix.n }}', sweep: {size: {from: N, to: 4}}}`, "N", two),
				"targets: {box: {gpu: {vendor: amd, count: "+two+"}}}")
			require.Len(t, job.Cells, 2)
			cell := job.Cells[0]
			assert.Equal(t, 2, cell.Target.GPU.Count)
			assert.Equal(t, plan.Retry{Attempts: "2", Wait: "2"}, cell.Actions[1].Retry)
			assert.Equal(t, &plan.Bench{Baseline: "base", GateEach: "2", Samples: "2", Sweep: []plan.Axis{{Name: "size", From: "2", To: "4"}}}, cell.Actions[1].Bench)
		})
	}
}

func TestCellsStoreWhatTheyShareOnce(t *testing.T) {
	job := compile(t, `
project: cmake
matrix: {a: [one, two], b: [x, y, z]}
steps:
  - build: {targets: common}
  - test: {filter: 'by-${{ matrix.a }}'}
  - test: {filter: 'own-${{ matrix.a }}-${{ matrix.b }}'}`)
	data, err := json.Marshal(job)
	require.NoError(t, err)
	for text, times := range map[string]int{`"common"`: 1, `"by-one"`: 1, `"by-two"`: 1, `"own-`: 6} {
		assert.Equal(t, times, strings.Count(string(data), text), text)
	}

	var read plan.Job
	require.NoError(t, json.Unmarshal(data, &read))
	for i, cell := range read.Cells {
		assert.Equal(t, job.Cells[i].Actions, cell.Actions)
		assert.EqualValues(t, fmt.Sprint("by-", cell.Matrix["a"]), cell.Actions[2].Test.Filter)
		assert.EqualValues(t, fmt.Sprint("own-", cell.Matrix["a"], "-", cell.Matrix["b"]), cell.Actions[3].Test.Filter)
	}
}

func TestCellsDifferWheneverTheirValuesDo(t *testing.T) {
	job := compile(t, `
project: cmake
matrix:
  include:
    - {id: a, v: 1.0, key: v}
    - {id: b, v: '1', key: id}
    - {id: c, v: 1.0, key: id}
steps:
  - test: {filter: '${{ matrix.v }}'}
  - test: {filter: '${{ matrix[matrix.key] }}'}`)
	var got []plan.Text
	for _, cell := range job.Cells {
		got = append(got, cell.Actions[1].Test.Filter, cell.Actions[2].Test.Filter)
	}
	assert.Equal(t, []plan.Text{"1.0", "1.0", "1", "b", "1.0", "c"}, got)
}

func TestAnEmptyValueOfTheMatrixTurnsASwitchOff(t *testing.T) {
	job := compile(t, `
project: cmake
matrix: {sanitizer: asan, kind: [plain, full]}
coverage: ${{ matrix.kind == 'full' || '' }}
cache: ${{ matrix.kind == 'full' || '' }}`)
	assert.Nil(t, job.Cells[0].Coverage)
	assert.EqualValues(t, "false", job.Cells[0].Cache.Enabled)
	assert.NotNil(t, job.Cells[1].Coverage)
}
