package expr_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/specc/runner/expr"
)

func TestWhereAnExpressionEnds(t *testing.T) {
	// Expressions are shown in angle brackets.
	for text, want := range map[string]string{
		"":                         "",
		"$HOME ${X} {{ y }} }}":    "$HOME ${X} {{ y }} }}",
		"${{a}}${{\n  b\n}}":       "<a><b>",
		"$${{ a }}}":               "$<a>}",
		"it's ${{ a }}, isn't it":  "it's <a>, isn't it",
		"${{ 'it''s }} ${{' }} on": "<'it''s }} ${{'> on",
		"${{ 'open }}":             "${{ 'open }}",
	} {
		shown := ""
		for _, part := range expr.Split(text) {
			assert.NotEmpty(t, part.Text, text)
			if part.Expression {
				part.Text = "<" + part.Text + ">"
			}
			shown += part.Text
		}
		assert.Equal(t, want, shown)
	}
}

func TestWhole(t *testing.T) {
	source, ok := expr.Whole(" ${{ a.b }}\n")
	assert.True(t, ok)
	assert.Equal(t, "a.b", source)
	for _, text := range []string{"", "a.b", "${{ a }}${{ b }}", "${{ a }}.", "${{ a"} {
		_, ok := expr.Whole(text)
		assert.False(t, ok, text)
	}
}

func TestTextAndConditionsAsExpressions(t *testing.T) {
	for _, c := range []struct{ text, source, condition string }{
		{" a == 'b' ", "' a == ''b'' '", "a == 'b'"},
		{"{a}", "'{a}'", "{a}"},
		{"${{ a }}", "a", "a"},
		// As a condition this is a text that is never empty, on GitHub too.
		{"${{ a }} == {${{ b }}}", "format('{0} == {{{1}}}', a, b)", "format('{0} == {{{1}}}', a, b)"},
	} {
		assert.Equal(t, c.source, expr.Source(c.text))
		assert.Equal(t, c.condition, expr.Condition(c.text))
	}
}

func TestAndKeepsEachConditionWhole(t *testing.T) {
	assert.Empty(t, expr.And("", ""))
	assert.Equal(t, "a || b", expr.And("", "a || b"))
	conditions := []string{"", "a || b", "c && d"}
	assert.Equal(t, "(a || b) && c && d", expr.And(conditions...))
	assert.Equal(t, []string{"", "a || b", "c && d"}, conditions)
}
