package expr_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/specc/runner/expr"
)

func TestFunctions(t *testing.T) {
	for _, c := range []struct {
		name string
		args list
		want any
	}{
		{"contains", list{"ASan+UBSan", "ubsan"}, true},
		{"contains", list{"asan", ""}, true},
		{"contains", list{2024.0, 2.0}, true},
		{"contains", list{nil, "a"}, false},
		{"contains", list{list{"asan+ubsan"}, "asan"}, false},
		{"contains", list{list{"gcc", "12"}, 12.0}, true},
		{"contains", list{list{}, nil}, false},
		{"contains", list{object{"key": "key"}, "key"}, false},
		{"contains", list{"an Array", list{}}, false},
		{"startswith", list{"refs/tags/v1", "REFS/tags/"}, true},
		{"startswith", list{"refs/tags/v1", "tags"}, false},
		{"startswith", list{true, "tr"}, true},
		{"startswith", list{"ılık", "I"}, false},
		{"endswith", list{"ring.C", ".c"}, true},
		{"endswith", list{"ring.c", nil}, true},
		{"endswith", list{"c", "ring.c"}, false},
		{"endswith", list{list{"y"}, "y"}, false},

		{"format", list{"{1}-{0}-{1}", "a", "b", "unused"}, "b-a-b"},
		{"format", list{"{{0}} {{{0}}} }}{{", "é"}, "{0} {é} }{"},
		{"format", list{"{0}{1}", "{1}", "{"}, "{1}{"},
		{"format", list{"{0} {1} {2}", list{}, object{}, true}, "Array Object true"},
		{"format", list{1.5}, "1.5"},

		{"join", list{list{"a", nil, 2.0, list{"b"}}}, "a,,2,Array"},
		{"join", list{list{"a", "b"}, nil}, "ab"},
		{"join", list{list{"a", "b"}, object{}}, "a,b"},
		{"join", list{list{}, "-"}, ""},
		{"join", list{"ab", "-"}, "ab"},
		{"join", list{object{"a": "b"}}, ""},

		{"tojson", list{nil}, "null"},
		{"tojson", list{"<\"a\"&\n"}, `"<\"a\"&\n"`},
		{"tojson", list{object{"a": list{1.0, true}, "b": list{}}}, "{\n  \"a\": [\n    1,\n    true\n  ],\n  \"b\": []\n}"},
		{"fromjson", list{` {"a": [null, "1", 1e2]} `}, object{"a": list{nil, "1", 100.0}}},
		{"fromjson", list{"false"}, false},
		{"fromjson", list{3.0}, 3.0},

		{"case", list{false, "a", true, "b", true, "c", "d"}, "b"},
		{"case", list{false, "a", "otherwise"}, "otherwise"},
		{"case", list{false, broken(), "otherwise"}, "otherwise"},
		{"case", list{true, "a", broken(), broken(), broken()}, "a"},
	} {
		got, err := call(c.name, c.args...).Eval(expr.Scope{})
		assert.NoError(t, err, "%s%v", c.name, c.args)
		assert.Equal(t, c.want, got, "%s%v", c.name, c.args)
	}
}

func TestWrongCallsAreErrors(t *testing.T) {
	for want, nodes := range map[string][]*expr.Node{
		"success() is not available here": {call("success")},
		"arguments or more":               {call("startswith", "a"), call("join"), call("case", true)},
		"does not fit": {
			call("format", "{0}"), call("format", "{", 1.0), call("format", "{0", 1.0), call("format", "{}", 1.0), call("format", "0}", 1.0),
			call("format", "{+0}", 1.0), call("format", "{ 0}", 1.0), call("format", "{0:x}", 1.0), call("format", "{256}", 1.0),
		},
		"fromJSON":              {call("fromjson", nil), call("fromjson", "gcc"), call("fromjson", "[1"), call("case", true, broken(), "b")},
		"then a default":        {call("case", true, "a", true, "b")},
		"must be true or false": {call("case", "true", "a", "b")},
	} {
		for i, node := range nodes {
			_, err := node.Eval(expr.Scope{})
			assert.ErrorContains(t, err, want, "call %d", i)
		}
	}
}
