package main

import (
	"bytes"
	"fmt"
	"go/format"
	"slices"
	"strings"

	"example.com/specc/internal/syntax/shape"
)

const goHead = `// Code generated from schemas/*.cue by "go generate ./schemas". DO NOT EDIT.

package typed

import "example.com/specc/runner/plan"
`

// goSource writes the types of the package typed: for each a struct, its reader and its way into the plan.
func goSource(language shape.Language) ([]byte, error) {
	structs, err := typesOf(language)
	if err != nil {
		return nil, err
	}
	w := goWriter{bytes.NewBufferString(goHead)}
	for _, s := range structs {
		w.declaration(s)
		w.reader(s)
		if s.options.has("plan") {
			w.plan(s)
		}
		w.stepKinds(s)
	}
	return format.Source(w.Bytes())
}

type goWriter struct{ *bytes.Buffer }

func (w goWriter) linef(format string, args ...any) { fmt.Fprintf(w, format+"\n", args...) }

func (w goWriter) declaration(s *goStruct) {
	w.linef("\n// %s is #%[1]s.\ntype %[1]s struct {\nPlace", s.name)
	for _, f := range s.fields {
		if f.doc != "" {
			w.linef("// %s", f.doc)
		}
		w.linef("%s %s", goName(f.key), f.spelling())
	}
	if s.rest != nil {
		w.linef("// All other keys.\nRest Map[%s]", s.rest.spelling())
	}
	w.linef("}")
}

func (w goWriter) reader(s *goStruct) {
	w.linef("\n// %s reads #%[1]s.\nfunc (r Reader) %[1]s(at Place) (v %[1]s) {\nif v.Place = at; at.Node == nil {\nreturn v\n}", s.name)
	shortKey, _, _ := strings.Cut(s.options["short"], ":")
	var known []string
	for _, f := range s.fields {
		place := fmt.Sprintf("at.At(%q)", f.key)
		if f.key == shortKey {
			place = fmt.Sprintf("short(at, %q)", f.key)
		}
		w.linef("v.%s = %s", goName(f.key), f.read(place))
		known = append(known, fmt.Sprintf("%q", f.key))
	}
	if s.rest != nil {
		w.linef("v.Rest = mapping(r.settled(at), %s, %s)", s.rest.function(), strings.Join(known, ", "))
	}
	w.linef("return v\n}")
}

// plan gives each of specc's keys to the plan's field of the same name, which Go's compiler then demands.
func (w goWriter) plan(s *goStruct) {
	w.linef("\n// Plan holds the keys that go into the plan as they are.\nfunc (v %s) Plan() (p plan.%s) {", s.name, s.options["plan"])
	if s.options.has("named") {
		w.linef("p.Name = v.Key.Text")
	}
	for _, f := range s.fields {
		name := goName(f.key)
		switch value := f.planned("v." + name); {
		case f.options.has("manual"), f.github:
		case f.options.has("step"):
			w.linef("if v.%s.Given() {\np.%[1]s = new(%s)\n}", name, value)
		default:
			w.linef("p.%s = %s", name, value)
		}
	}
	w.linef("return p\n}")
}

func (w goWriter) stepKinds(s *goStruct) {
	steps := slices.DeleteFunc(slices.Clone(s.fields), func(f goField) bool { return !f.options.has("step") })
	if len(steps) == 0 {
		return
	}
	w.linef("\n// StepKinds lists the built-in steps.\nvar StepKinds = []StepKind{")
	for _, f := range steps {
		w.linef("{Kind: %q, Title: %q, Does: %q, Measures: %t},", f.key, f.options["step"], f.options["does"], f.options.has("measures"))
	}
	w.linef("}")
}

func (g goType) spelling() string {
	if g.items != nil {
		return g.name + "[" + g.items.spelling() + "]"
	}
	return g.name
}

// read is the Go that reads a value from a place.
func (g goType) read(place string) string {
	switch {
	case g.items == nil:
		return "r." + g.name + "(" + place + ")"
	case g.name == "List":
		return "list(" + place + ", " + g.items.function() + ")"
	case g.settled:
		place = "r.settled(" + place + ")"
	}
	return "mapping(" + place + ", " + g.items.function() + ")"
}

func (g goType) function() string {
	if g.items == nil {
		return "r." + g.name
	}
	return "func(at Place) " + g.spelling() + " { return " + g.read("at") + " }"
}

// planned is the Go that gives a value the plan's type for it.
func (g goType) planned(value string) string {
	switch {
	case g.items != nil && g.items.of != nil:
		return "planned(" + value + ".Items, " + g.items.name + ".Plan)"
	case g.name == "List", g.name == "Words":
		return "Texts(" + value + ")"
	case g.name == "Map":
		return "Variables(" + value + ")"
	}
	return value + ".Plan()"
}

func goName(key string) string {
	var name strings.Builder
	for word := range strings.SplitSeq(key, "-") {
		if slices.Contains([]string{"cc", "cpu", "cuda", "cxx", "gpu", "hip", "id", "os"}, word) {
			word = strings.ToUpper(word)
		}
		name.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return name.String()
}
