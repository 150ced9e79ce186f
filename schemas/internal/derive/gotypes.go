package main

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"example.com/specc/internal/syntax/shape"
)

// The options of @go, which specc.cue explains.
var (
	definitionOptions = []string{"kind", "as", "root", "short", "plan", "named"}
	fieldOptions      = []string{"as", "manual", "step", "does", "measures"}
	option            = regexp.MustCompile(`(\w+)(?:=(?:"([^"]*)"|([\w:]+)))?`)
)

type options map[string]string

func (o options) has(name string) bool {
	_, set := o[name]
	return set
}

// goType is how a value is typed: a scalar kind or a struct by its name, or else a List or Map of items.
type goType struct {
	name  string
	items *goType
	of    *goStruct
	// settled says that a Map has no other form, so an expression in its place is an error.
	settled bool
}

type goStruct struct {
	name    string
	options options
	fields  []goField
	rest    *goType // of the keys that are no fields
}

type goField struct {
	key, doc string
	github   bool // the key is not specc's
	options  options
	goType
}

var raw = goType{name: "Raw"}

// typer decides the Go type of each definition that a root reaches.
type typer struct {
	language shape.Language
	structs  map[string]*goStruct
	err      error
}

func typesOf(language shape.Language) ([]*goStruct, error) {
	t := &typer{language: language, structs: map[string]*goStruct{}}
	for _, name := range slices.Sorted(maps.Keys(language)) {
		if t.options("#"+name, language[name].Go, definitionOptions).has("root") {
			t.structOf(name)
		}
	}
	return slices.SortedFunc(maps.Values(t.structs), func(a, b *goStruct) int { return strings.Compare(a.name, b.name) }), t.err
}

func (t *typer) failf(format string, args ...any) {
	t.err = errors.Join(t.err, fmt.Errorf(format, args...))
}

func (t *typer) options(owner, body string, known []string) options {
	found := options{}
	for _, match := range option.FindAllStringSubmatch(body, -1) {
		if found[match[1]] = match[2] + match[3]; !slices.Contains(known, match[1]) {
			t.failf("%s: @go has no option %q; it has %s", owner, match[1], strings.Join(known, ", "))
		}
	}
	return found
}

func (t *typer) structOf(name string) *goStruct {
	if s := t.structs[name]; s != nil {
		return s
	}
	rule := t.language[name]
	s := &goStruct{name: name, options: t.options("#"+name, rule.Go, definitionOptions)}
	t.structs[name] = s
	has := func(key string) bool {
		return slices.ContainsFunc(s.fields, func(f goField) bool { return f.key == key })
	}
	// Several forms become one struct, with the keys of all.
	for _, form := range rule.Leaves() {
		for _, field := range form.AllFields() {
			if !has(field.Name) {
				s.fields = append(s.fields, t.field(name, field))
			}
		}
		if form.Rest != nil {
			s.rest = new(t.typeOf(form.Rest))
		}
	}
	if key, definition, declared := strings.Cut(s.options["short"], ":"); declared {
		s.fields = append(s.fields, goField{key: key, doc: "What stands in place of the mapping.", goType: t.named(definition)})
	} else if key != "" && !has(key) {
		t.failf("#%s: short names %q, which is none of its keys", name, key)
	}
	return s
}

func (t *typer) field(owner string, field shape.Field) goField {
	f := goField{key: field.Name, github: !field.Own, options: t.options("#"+owner+"."+field.Name, field.Go, fieldOptions), goType: raw}
	switch {
	case f.options.has("as"):
		f.goType = t.named(f.options["as"])
	case field.Own:
		f.goType, f.doc = t.typeOf(field.Rule), field.Doc
	}
	return f
}

func (t *typer) named(definition string) goType {
	if t.language[definition] == nil {
		t.failf("@go names #%s, which is not defined", definition)
		return raw
	}
	return t.typeOf(&shape.Rule{Ref: definition})
}

// typeOf takes the richest of a rule's alternatives, whose reader also reads the others.
func (t *typer) typeOf(rule *shape.Rule) goType {
	all := t.alternatives(rule)
	if len(all) == 0 {
		return raw
	}
	richest := slices.MaxFunc(all, func(a, b goType) int { return a.rank() - b.rank() })
	richest.settled = richest.name == "Map" && len(all) == 1
	return richest
}

func (g goType) rank() int {
	form := g.name
	if g.of != nil {
		form = "struct"
	} else if g.items != nil && g.items.of != nil {
		form = "structs"
	}
	return slices.Index([]string{"Text", "Words", "List", "Map", "Raw", "struct", "structs"}, form)
}

func (t *typer) alternatives(rule *shape.Rule) (all []goType) {
	for _, alternative := range rule.Any {
		all = append(all, t.alternatives(alternative)...)
	}
	switch {
	case rule.Any != nil, rule.Type == shape.Null, rule.Ref == "Expr", rule.Ref == "MatrixExpr":
		return all
	case rule.Ref != "":
		return t.definition(rule.Ref)
	case rule.Type == shape.Array:
		return []goType{{name: "List", items: new(t.typeOf(rule.Items))}}
	case rule.Type == shape.Object && rule.Rest != nil && rule.AllFields() == nil:
		return []goType{{name: "Map", items: new(t.typeOf(rule.Rest))}}
	case rule.Type == shape.Object:
		return []goType{raw}
	case rule.Type == shape.Boolean:
		return []goType{{name: "Switch"}}
	case rule.Type == shape.Number:
		return []goType{{name: "Number"}}
	}
	return []goType{{name: "Text"}}
}

func (t *typer) definition(name string) []goType {
	rule := t.language[name]
	o := t.options("#"+name, rule.Go, definitionOptions)
	fields := rule.AllFields()
	switch {
	case o.has("kind"):
		return []goType{{name: o["kind"]}}
	case o.has("as"):
		return []goType{t.named(o["as"])}
	case len(o) > 0, slices.ContainsFunc(fields, func(field shape.Field) bool { return field.Own }):
		return []goType{{name: name, of: t.structOf(name)}}
	}
	return t.alternatives(rule)
}
