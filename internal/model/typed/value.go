// Package typed is a spec's keys as Go types. `go generate ./schemas` writes
// keys.gen.go from the CUE; the other files hold what those types are made of.
//
// Every value has a Place. A scalar is a literal, parsed here, or holds an
// expression, which only a run can evaluate. The zero value of each type is a
// key that was left out, so a chain such as job.Project.Defines is always safe.
package typed

import (
	"strings"
	"time"

	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/plan"
)

// Place is where a value stands, and the value as it was typed. An item of a list has the list's key.
type Place struct{ Key, Node *tree.Node }

// Of places a node that has no key, such as a file's root.
func Of(node *tree.Node) Place { return Place{Node: node} }

// At is the place of one of a mapping's keys.
func (p Place) At(key string) Place { return placeOf(p.Node.Entry(key)) }

// Given reports whether the key is there, with a value.
func (p Place) Given() bool { return !p.Node.IsNull() }

func placeOf(pair tree.Pair) Place { return Place{pair.Key, pair.Value} }

// Raw is a value that specc hands on, or takes apart elsewhere.
type Raw = Place

// Value is a scalar.
type Value[T any] struct {
	Place
	// Literal is zero for an expression.
	Literal    T
	Expression bool

	text string
}

// The scalars.
type (
	Text     = Value[string]
	Switch   = Value[bool]
	Count    = Value[int]
	Number   = Value[float64]
	Percent  = Value[float64]
	Size     = Value[int64] // in bytes
	Duration = Value[time.Duration]
)

// Known reports whether the value is a literal.
func (v Value[T]) Known() bool { return v.Node.IsScalar() && !v.Expression }

// Plan is the value as a plan holds it, with a number in plain decimal.
func (v Value[T]) Plan() plan.Text { return plan.Text(v.text) }

// Off reports whether a switch is written, and is false.
func Off(s Switch) bool { return s.Known() && !s.Literal }

// List is a list. One scalar stands for a list of one.
type List[T any] struct {
	Place
	Items []T
}

// Words is a list, or one scalar that is split as shell words.
type Words = List[Text]

// Map is a mapping whose keys the user chooses. Each item's Key is its name.
type Map[T any] struct {
	Place
	Items []T
}

// Literals lists the texts that are no expressions.
func Literals(list List[Text]) (all []string) {
	for _, item := range list.Items {
		if !item.Expression {
			all = append(all, item.Literal)
		}
	}
	return all
}

// Texts is a list as a plan holds it.
func Texts(list List[Text]) []plan.Text { return planned(list.Items, Text.Plan) }

// Variables is a mapping as a plan holds it. A null is left out.
func Variables(mapping Map[Text]) (all []plan.Variable) {
	for _, item := range mapping.Items {
		if !item.Given() {
			continue
		}
		var parts []string
		for _, part := range item.Node.Each() {
			parts = append(parts, part.Str())
		}
		all = append(all, plan.Variable{Name: item.Key.Text, Value: plan.Text(strings.Join(parts, ";"))}) // a list, as CMake writes one
	}
	return all
}

func planned[T, P any](items []T, convert func(T) P) (all []P) {
	for _, item := range items {
		all = append(all, convert(item))
	}
	return all
}

// StepKind is a built-in step.
type StepKind struct {
	Kind plan.StepKind
	// Title is the step's name where the spec gives none.
	Title string
	// Does tells a reviewer of the workflow what a step without a `run` does.
	Does string
	// Measures says that the step times its `run`, which may then read `sweep`.
	Measures bool
}
