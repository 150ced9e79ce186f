package sarif

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func encoded(t *testing.T, value any) string {
	data, err := json.Marshal(value)
	require.NoError(t, err)
	return string(data)
}

func TestACleanRunHasItsLists(t *testing.T) {
	log, _ := New()
	assert.JSONEq(t, `{"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0",
		"runs": [{"tool": {"driver": {"name": "specc", "rules": []}}, "results": []}]}`, encoded(t, log))
}

func TestARuleIsListedOnce(t *testing.T) {
	_, run := New()
	var indexes []int
	for _, id := range []string{"a", "b", "a"} {
		indexes = append(indexes, run.Declare(Rule{ID: id}))
	}
	assert.Equal(t, []int{0, 1, 0}, indexes)
	assert.Len(t, run.Tool.Driver.Rules, 2)
}

func TestAPathBecomesAURI(t *testing.T) {
	assert.JSONEq(t, `{"physicalLocation": {"artifactLocation": {"uri": "src/a%20b%23.c"}, "region": {"startLine": 3}}}`,
		encoded(t, At("src/a b#.c", Region{StartLine: 3})))
}
