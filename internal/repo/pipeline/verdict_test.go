package pipeline

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/check/verdict"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/runner/stamp"
	"example.com/specc/schemas"
)

func TestCUEHasTheLastWord(t *testing.T) {
	inputs := func(job string) stamp.Files {
		return stamp.Files{stamp.SpecDir + "/ci.yaml": []byte("on: push\njobs:\n  test:\n    project: cmake\n    " + job)}
	}
	require.Empty(t, Render(inputs("shards: 5")).Diagnostics)

	builtIn := judge
	t.Cleanup(func() { judge = builtIn })
	judge = verdict.New(func() []byte {
		return bytes.Replace(schemas.CUE(), []byte("shards?: #Positive"), []byte("shards?: #Positive & <=4"), 1)
	})
	for job, want := range map[string][]string{
		"shards: 4":                  nil,
		"shards: 5":                  {`specc's schema does not allow "5" for "shards"`},
		"shards: 5.5":                {`"shards" must be a whole number above 0, not "5.5"`},
		"shards: 5\n    needs: gone": {`there is no job "gone" to wait for`},
	} {
		_, compiled := Compile(inputs(job))
		for _, faults := range []diag.List{Render(inputs(job)).Diagnostics, compiled} {
			var got []string
			for _, fault := range faults {
				got = append(got, fault.Message)
			}
			assert.Equal(t, want, got, job)
		}
	}
}
