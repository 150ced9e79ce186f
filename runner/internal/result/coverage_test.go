package result

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAGapIsKnownByItsKindAndNotItsWords(t *testing.T) {
	reworded := Gap("a.c", 3, 0)
	reworded.Message = "never ran"
	data, err := json.Marshal(Cell{Problems: []Problem{reworded, {Level: "error", File: "a.c", Message: "no test runs without a server"}}})
	require.NoError(t, err)
	var read Cell
	require.NoError(t, json.Unmarshal(data, &read))
	assert.Equal(t, []Problem{reworded}, read.Gaps())
}

func TestTheGapsOfTheFirstReleaseAreRead(t *testing.T) {
	var read Cell
	require.NoError(t, json.Unmarshal([]byte(`{"problems": [
		{"level": "warning", "file": "a.c", "line": 3, "message": "no test runs this changed line"},
		{"level": "warning", "file": "a.c", "line": 7, "endLine": 8, "message": "no test runs the changed lines 7 to 8"},
		{"level": "warning", "file": "a.c", "line": 9, "message": "unused variable"}]}`), &read))
	assert.Equal(t, []Problem{Gap("a.c", 3, 0), Gap("a.c", 7, 8)}, read.Gaps())
}
