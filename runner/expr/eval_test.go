package expr_test

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/expr"
)

func TestLogicGivesAnOperandAndStopsEarly(t *testing.T) {
	assert.Equal(t, "b", value(t, apply("&&", "a", "b")))
	assert.Empty(t, value(t, apply("&&", "", broken())))
	assert.Equal(t, "a", value(t, apply("||", "a", broken())))
	assert.Equal(t, "else", value(t, apply("||", apply("&&", true, 0.0), "else")))
}

func TestAnErrorReachesTheTop(t *testing.T) {
	for _, node := range []*expr.Node{
		apply("&&", true, broken()), apply("||", broken(), true), apply("!", broken()), apply("==", 1.0, broken()),
		apply("index", broken(), "a"), apply("index", object{}, broken()), apply("filter", broken()), call("join", broken()),
	} {
		_, err := node.Eval(expr.Scope{})
		assert.ErrorContains(t, err, "fromJSON", node.Op)
	}
	_, err := apply("+", 1.0, 1.0).Eval(expr.Scope{})
	assert.EqualError(t, err, `unknown operator "+"`)
}

func TestIndex(t *testing.T) {
	items, fields := list{"a", "b"}, object{"CC": "upper", "cc": "lower", "Os": "linux", "1": "one", "": "empty", "Array": "no"}
	for _, c := range []struct{ of, key, want any }{
		{items, 1.0, "b"}, {items, 1.9, "b"}, {items, "1", "b"}, {items, true, "b"}, {items, nil, "a"},
		{items, 2.0, nil}, {items, -0.5, nil}, {items, 1e300, nil}, {items, "length", nil},
		{fields, "cc", "lower"}, {fields, "CC", "upper"}, {fields, "OS", "linux"}, {fields, 1.0, "one"}, {fields, nil, "empty"},
		{fields, "absent", nil}, {fields, list{}, nil},
		{"text", 0.0, nil}, {nil, "a", nil},
	} {
		assert.Equal(t, c.want, value(t, apply("index", c.of, c.key)), "%v[%#v]", c.of, c.key)
	}
}

func TestAFilterSpreadsWhatFollows(t *testing.T) {
	all := apply("filter", list{object{"tags": list{"a", "b"}}, object{"tags": nil}, object{}, "text", object{"Tags": list{"c"}}})
	tags := apply("index", all, "tags")
	assert.Equal(t, list{list{"a", "b"}, nil, list{"c"}}, value(t, tags), "null is kept, and what is absent is not")
	assert.Equal(t, list{"a", "b", "c"}, value(t, apply("filter", tags)))
	assert.Equal(t, list{"b"}, value(t, apply("index", tags, 1.0)))
	assert.Equal(t, list{1.0, 2.0}, value(t, apply("filter", object{"a": 1.0, "b": 2.0})))
	assert.Equal(t, list{}, value(t, apply("filter", "text")))
}

func TestTheNumbersThatHaveNames(t *testing.T) {
	assert.Equal(t, "NaN Infinity", value(t, parse(t, "format('{0} {1}', NaN, Infinity)")))
}

func TestAScopeBringsContextsAndFunctions(t *testing.T) {
	scope := expr.Scope{Contexts: object{"env": "of the scope"}, Functions: map[string]func([]any) (any, error){
		"hashfiles": func(args []any) (any, error) { return args, nil },
		"failure":   func([]any) (any, error) { return nil, errors.New("not known yet") },
	}}
	got, err := call("hashfiles", &expr.Node{Op: "context", Name: "env"}, &expr.Node{Op: "context", Name: "vars"}).Eval(scope)
	require.NoError(t, err)
	assert.Equal(t, list{"of the scope", nil}, got)
	_, err = call("failure").Eval(scope)
	assert.EqualError(t, err, "not known yet")
}

func TestChecksStatus(t *testing.T) {
	for _, name := range []string{"success", "failure", "cancelled", "always"} {
		assert.True(t, apply("&&", true, apply("!", call(name))).ChecksStatus(), name)
	}
	assert.False(t, call("contains", "always()", "failure").ChecksStatus())
}

func TestATreeSurvivesThePlan(t *testing.T) {
	data, err := json.Marshal(call("format", "{0}|{1}|{2}|{3}", false, 0.0, "", nil))
	require.NoError(t, err)
	var read expr.Node
	require.NoError(t, json.Unmarshal(data, &read))
	assert.Equal(t, "false|0||", value(t, &read))
}
