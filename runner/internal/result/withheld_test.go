package result

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/say"
)

// fill puts a text in every string, so that a field which is added later is tested too.
func fill(value reflect.Value, text string) {
	switch value.Kind() {
	case reflect.String:
		value.SetString(text)
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		fill(value.Index(0), text)
	case reflect.Map:
		item := reflect.New(value.Type().Elem()).Elem()
		fill(item, text)
		value.Set(reflect.MakeMap(value.Type()))
		value.SetMapIndex(reflect.ValueOf(text), item)
	case reflect.Struct:
		if value.Type() == reflect.TypeFor[say.Text]() {
			value.Set(reflect.ValueOf(say.Sprintf("said %s", text)))
			return
		}
		for _, field := range value.Fields() {
			fill(field, text)
		}
	}
}

func TestNoForeignTextIsLeft(t *testing.T) {
	for _, secret := range []string{"hunter2", uncovered + "hunter2"} {
		var c Cell
		fill(reflect.ValueOf(&c).Elem(), secret)
		// These are set from the plan or from constants, and never from output.
		c.ID, c.Again, c.Status, c.Findings[0].Tool, c.Profiles[0].Tool, c.Bench[0].Verdict = "ci/test", "specc run", Failed, "asan", "stacks", Slower
		c.Known[0].Tool, c.Matched, c.Machine, c.Bench[0].Against, c.Bench[0].Tag = "asan", nil, "", "", ""
		c.Coverage = map[string]Coverage{"unit": c.Coverage[secret]}
		c.Problems = append(c.Problems, Problem{Level: "error", File: "ring.c", Message: secret})
		c.Tests.Failures = append(c.Tests.Failures, TestFailure{Name: secret, Message: secret, File: "ring.c", Line: 7})
		c.Findings = append(c.Findings, Finding{Tool: "asan", Kind: "double-free", File: "ring.c", Line: 41, Function: secret, Report: secret})

		withheld := c.Withheld(func(path string) bool { return path == "ring.c" })
		data, err := json.Marshal(withheld)
		require.NoError(t, err)
		assert.NotContains(t, string(data), "hunter2")
		assert.Equal(t, "said […]", withheld.Reason.String())
		assert.Equal(t, Finding{Tool: "asan", Kind: "double-free", File: "ring.c", Line: 41}, withheld.Findings[1])
		assert.Equal(t, []TestFailure{{Name: "failure 2 of ci/test", File: "ring.c", Line: 7}}, withheld.Tests.Failures)
		assert.Len(t, withheld.Problems, 1)
	}
}
