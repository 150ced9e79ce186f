package tree

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMerge(t *testing.T) {
	for layers, want := range map[string]string{
		"[{a: 1, b: {c: 1}}, {b: {d: 2}, e: 2}, {b: {c: 3}, a: 3}]": "{a: 3, b: {c: 3, d: 2}, e: 2}",
		"[{a: {b: 1}}, {a: 2}, {a: {c: 3}}, {a: {d: 4}}]":           "{a: {c: 3, d: 4}}",
		"[{a: [1]}, {a: [2]}, {}]":                                  "{a: [2]}",
		"[{a: {b: 1}}, {a: null}]":                                  "{a: null}",
	} {
		list, faults := Parse("test.yaml", []byte(layers))
		require.Empty(t, faults)
		merged := Merge(append(append([]*Node{nil}, list.Items...), nil)...)
		assert.YAMLEq(t, want, string(Marshal(merged)))
		assert.Equal(t, list.Items[len(list.Items)-1].Pos, merged.Pos)
		assert.YAMLEq(t, layers, string(Marshal(list)), "a layer was changed")
	}
	assert.Nil(t, Merge(nil, nil))
}
