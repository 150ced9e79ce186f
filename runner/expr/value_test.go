package expr_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/expr"
)

type (
	list   = []any
	object = map[string]any
)

// apply makes a tree. An operand that is no tree is a literal.
func apply(op string, operands ...any) *expr.Node {
	node := &expr.Node{Op: op}
	for _, operand := range operands {
		arg, isTree := operand.(*expr.Node)
		if !isTree {
			arg = &expr.Node{Op: "literal", Value: operand}
		}
		node.Args = append(node.Args, arg)
	}
	return node
}

func call(name string, args ...any) *expr.Node {
	node := apply("call", args...)
	node.Name = name
	return node
}

// broken cannot be evaluated, so it shows what is never evaluated.
func broken() *expr.Node { return call("fromjson", "") }

func value(t *testing.T, node *expr.Node) any {
	t.Helper()
	got, err := node.Eval(expr.Scope{})
	require.NoError(t, err)
	return got
}

func TestTruth(t *testing.T) {
	for want, values := range map[bool]list{
		false: {nil, false, 0.0, math.Copysign(0, -1), math.NaN(), ""},
		true:  {true, -0.5, math.Inf(1), "false", "0", " ", list{}, object{}},
	} {
		for _, v := range values {
			assert.Equal(t, want, expr.Truthy(v), "%#v", v)
			assert.Equal(t, !want, value(t, apply("!", v)), "!%#v", v)
		}
	}
}

func TestAValueAsText(t *testing.T) {
	for want, v := range map[string]any{
		"": nil, "true": true, "false": false, " as is ": " as is ", "Array": list{"a"}, "Object": object{},
		"0": math.Copysign(0, -1), "-42": -42.0, "2.5": 2.5, "0.333333333333333": 1.0 / 3,
		"999999999999999": 1e15 - 1, "1E+15": 1e15, "0.0001": 1e-4, "1E-05": 1e-5,
		"NaN": math.NaN(), "Infinity": math.Inf(1), "-Infinity": math.Inf(-1),
	} {
		assert.Equal(t, want, expr.String(v))
	}
}

// relations lists the operators that hold between two values.
func relations(t *testing.T, left, right any) (holding []string) {
	for _, op := range []string{"<", "<=", "==", "!=", ">=", ">"} {
		if value(t, apply(op, left, right)) == true {
			holding = append(holding, op)
		}
	}
	return holding
}

func TestEqualValues(t *testing.T) {
	items, fields := list{1.0}, object{}
	for _, pair := range [][2]any{
		{nil, nil}, {nil, 0.0}, {nil, false}, {nil, ""}, {true, 1.0}, {true, "1"}, {false, " "},
		{"Clang", "cLANG"}, {"é", "É"}, {items, items}, {fields, fields},
		{" 7\n", 7.0}, {"+7", 7.0}, {"007", 7.0}, {"7.", 7.0}, {"-.5", -0.5}, {"2E3", 2000.0}, {"0xfF", 255.0}, {"0o17", 15.0},
		{"Infinity", math.Inf(1)}, {"-Infinity", math.Inf(-1)}, {"1e999", math.Inf(1)},
	} {
		assert.Equal(t, []string{"<=", "==", ">="}, relations(t, pair[0], pair[1]), "%#v", pair)
		assert.Equal(t, []string{"<=", "==", ">="}, relations(t, pair[1], pair[0]), "%#v", pair)
	}
}

func TestOrderedValues(t *testing.T) {
	for _, pair := range [][2]any{
		{9.0, 10.0}, {"9", 10.0}, {false, true}, {nil, true}, {-1.0, nil}, {true, "2"}, {1e308, "Infinity"},
		// Two texts are never numbers, and are compared in upper case.
		{"10", "9"}, {"1", "1.0"}, {"", "0"}, {"a", "B"}, {"z", "_"}, {"I", "ı"}, {"S", "ſ"},
	} {
		assert.Equal(t, []string{"<", "<=", "!="}, relations(t, pair[0], pair[1]), "%#v", pair)
		assert.Equal(t, []string{"!=", ">=", ">"}, relations(t, pair[1], pair[0]), "%#v", pair)
	}
}

func TestValuesWithoutAnOrder(t *testing.T) {
	for _, pair := range [][2]any{
		{"true", true}, {"false", false}, {"null", nil}, {math.NaN(), math.NaN()},
		{"1,000", 1000.0}, {"1_0", 10.0}, {"0x1_0", 16.0}, {"0X10", 16.0}, {"-0x1", -1.0}, {"0b1", 1.0}, {"0o8", 8.0}, {"0x1p4", 16.0},
		{"inf", 1.0}, {"1e", 1.0}, {"3 cells", 3.0},
		{list{1.0}, list{1.0}}, {list{}, list{}}, {object{}, object{}}, {list{}, object{}}, {list{}, nil}, {list{}, "Array"}, {object{}, true},
	} {
		assert.Equal(t, []string{"!="}, relations(t, pair[0], pair[1]), "%#v", pair)
		assert.Equal(t, []string{"!="}, relations(t, pair[1], pair[0]), "%#v", pair)
	}
}
