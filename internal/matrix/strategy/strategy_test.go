package strategy

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/syntax/tree"
)

func TestRows(t *testing.T) {
	for matrix, want := range map[string][]string{
		"{os: [a, b], cc: [{name: x}, {name: y}], exclude: [{os: b, cc: {name: y}}]}": {"a x ", "a y ", "b x "},
		"{os: [a, b], include: [{extra: 1.10}, {os: b, extra: 2}, {os: c}]}":          {"a  1.1", "b  2", "c  "},
		"{include: [{os: a}, {extra: '${{ github.sha }}'}]}":                          {"a  ", "  ?"},
		"{os: '${{ fromJSON(inputs.os) }}'}":                                          nil,
		"{os: [a], include: '${{ fromJSON(inputs.rows) }}'}":                          nil,
	} {
		node, faults := tree.Parse("a.yaml", []byte(matrix))
		require.Empty(t, faults)
		rows, known := Rows(node)
		var got []string
		for _, row := range rows {
			got = append(got, Fill("${{ matrix.OS }} ${{matrix.cc.name}} ${{ matrix.extra }}", row, func(string) string { return "?" }))
		}
		assert.Equal(t, want, got, matrix)
		assert.Equal(t, want != nil, known, matrix)
	}
}
