// Package verdict lets CUE itself judge what specc's keys say, once the rules
// that are derived from it have passed them.
//
// CUE needs some 25 µs and 8 KB for each value, and more where disjunctions
// nest. So it is not asked about whole files. A claim is the keys of one mapping
// that one definition of specc's declares, and only that definition is compiled.
package verdict

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"example.com/specc/internal/syntax/cuetree"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/spec"
)

// Judge holds specs to a schema. It is safe for concurrent use.
type Judge struct {
	mutex  sync.Mutex // for the schema, since CUE's values are not
	schema func() *schema
}

// New makes a judge. It asks for the schema's source only when it meets one of specc's keys.
func New(source func() []byte) *Judge {
	return &Judge{schema: sync.OnceValue(func() *schema { return parseSchema(source()) })}
}

// Check judges the configuration and the specs of a set that was loaded without errors.
func (j *Judge) Check(set *spec.Set) diag.List { return j.check(set, newCutter(partValues)) }

func (j *Judge) check(set *spec.Set, cutter *cutter) (faults diag.List) {
	var claims claims
	claims.gatherFile("Config", set.Config)
	claims.gatherFile("Known", set.Known)
	for _, s := range set.Specs {
		claims.gatherFile("Spec", searched(s))
	}
	passed := map[string]bool{}
	for _, claim := range claims {
		for _, part := range cutter.cut(claim.form, claim.Value) {
			if id := claim.definition + fingerprint(part); !passed[id] {
				refusals := j.ask(claim.definition, tree.Pair{Key: claim.Key, Value: part})
				passed[id], faults = refusals == nil, append(faults, refusals...)
			}
		}
	}
	return faults.Sorted()
}

func (j *Judge) ask(name string, keys tree.Pair) (faults diag.List) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	definition := j.schema().ownPart(name)
	search := cuetree.Search{IntoChoices: true, Unify: func(root *tree.Node) cue.Value {
		return definition.Unify(j.schema().context.BuildExpr(cuetree.Expr(root, number)))
	}}
	for _, breach := range search.Breaches(keys) {
		fault := breach.Diagnostic("bad-value", "specc's schema")
		fault.Hint = cmp.Or(fault.Hint, bound(breach), fmt.Sprintf("see #%s in `specc schema --format cue`", name))
		faults = append(faults, fault)
	}
	return faults
}

// bound words the bound that a value is out of, if CUE names just one.
func bound(breach cuetree.Breach) string {
	var bounds []string
	for _, err := range breach.Errors {
		if format, args := err.Msg(); strings.Contains(format, "out of bound") && len(args) == 2 {
			bounds = append(bounds, fmt.Sprint(args[1]))
		}
	}
	if bounds = slices.Compact(bounds); len(bounds) != 1 {
		return "" // of several, some belong to alternatives that were not meant
	}
	for _, operator := range [][2]string{{">=", "be at least"}, {"<=", "be at most"}, {">", "be above"}, {"<", "be below"}, {"=~", "match"}, {"!~", "not match"}} {
		if operand, ok := strings.CutPrefix(bounds[0], operator[0]); ok {
			return fmt.Sprintf("it must %s %s", operator[1], operand)
		}
	}
	return ""
}

// number writes a number by its value, as the rules and the compiler read it: 2.0 and 0x2 are the integer 2.
func number(_ *tree.Node, value float64) ast.Expr {
	size := ast.NewLit(token.FLOAT, strconv.FormatFloat(math.Abs(value), 'f', -1, 64))
	switch {
	case math.IsInf(value, 0) || math.IsNaN(value):
		size.Value = "1e999" // CUE has neither; this too is past every bound, and no integer
	case value == math.Trunc(value):
		size.Kind = token.INT
	}
	if value >= 0 {
		return size
	}
	return &ast.UnaryExpr{Op: token.SUB, X: size}
}
