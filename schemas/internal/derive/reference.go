package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/specc/internal/syntax/shape"
)

//go:embed reference_head.md
var referenceHead string

// reference lists specc's keys, with a section for each mapping that has some.
func reference(language shape.Language) []byte {
	r := &referenceWriter{paths: map[string]string{}}
	r.plan("", language["Spec"])
	r.plan("specc.yaml", language["Config"])
	r.plan("specc-known.yaml", language["Known"])

	out := bytes.NewBufferString(referenceHead)
	for _, s := range r.sections {
		fmt.Fprintf(out, "\n## %s\n\n| Key | Value | Expression | Meaning |\n|---|---|---|---|\n", heading(s.path))
		for _, field := range s.fields {
			fmt.Fprintf(out, "| `%s` | %s | %s | %s |\n", field.Name, r.value(field), expressions(field.Rule), strings.ReplaceAll(field.Doc, "|", `\|`))
		}
	}
	return out.Bytes()
}

type section struct {
	path   string
	fields []shape.Field
}

type referenceWriter struct {
	sections []section
	paths    map[string]string // of the sections, by their fingerprints
}

// plan adds the sections at and below a path, each once.
func (r *referenceWriter) plan(path string, rule *shape.Rule) {
	own := ownFields(rule)
	if _, listed := r.paths[fingerprint(own)]; !listed && own != nil {
		r.sections, r.paths[fingerprint(own)] = append(r.sections, section{path, own}), path
	}
	if strings.Count(path, ".") > maxReferenceDepth {
		return
	}
	for _, leaf := range rule.Leaves() {
		if leaf.Items != nil && !strings.HasSuffix(path, "[]") {
			r.plan(path+"[]", leaf.Items)
		}
		for _, field := range leaf.AllFields() {
			// Setup steps are a few of the steps, which have their own section.
			if field.Name != "setup" && field.Name != "parallel" {
				r.plan(strings.TrimPrefix(path+"."+field.Name, "."), field.Rule)
			}
		}
		if leaf.Rest != nil {
			r.plan(path+".NAME", leaf.Rest)
		}
	}
}

// maxReferenceDepth ends the walk through values that may nest for ever, as a matrix's do.
const maxReferenceDepth = 6

func ownFields(rule *shape.Rule) (own []shape.Field) {
	for _, leaf := range rule.Leaves() {
		for _, field := range leaf.AllFields() {
			if field.Own && !slices.ContainsFunc(own, func(other shape.Field) bool { return other.Name == field.Name }) {
				// Of several forms, each has a required key that the others lack.
				field.Required = field.Required && !slices.ContainsFunc(rule.Leaves(), func(other *shape.Rule) bool { return other != leaf && other.Type == shape.Object })
				own = append(own, field)
			}
		}
	}
	return own
}

func heading(path string) string {
	if path == "" {
		return "Top level"
	}
	return "`" + path + "`"
}

// value describes what a key takes, and links to the section on its own keys.
func (r *referenceWriter) value(field shape.Field) string {
	text := shape.Describe(field.Rule)
	inner := []*shape.Rule{field.Rule}
	for _, leaf := range field.Rule.Leaves() {
		inner = append(inner, leaf.Rest, leaf.Items)
	}
	for _, rule := range inner {
		if rule == nil {
			continue
		}
		if path, listed := r.paths[fingerprint(ownFields(rule))]; listed {
			text += fmt.Sprintf(" ([keys](#%s))", strings.ToLower(strings.NewReplacer(".", "", "[]", "").Replace(path)))
			break
		}
	}
	if field.Required {
		text += "; required"
	}
	return text
}

// fingerprint is the same for the same keys, in whatever order.
func fingerprint(fields []shape.Field) string {
	var docs []string
	for _, field := range fields {
		docs = append(docs, field.Doc)
	}
	slices.Sort(docs)
	return strings.Join(docs, "\n")
}

// expressions says which expressions may stand for a whole value.
func expressions(rule *shape.Rule) string {
	takes := func(text string) bool {
		return rule.Ref != "Verbatim" && slices.ContainsFunc(rule.Leaves(), func(leaf *shape.Rule) bool {
			return leaf.Type == shape.String && leaf.Values == nil && leaf.NotMatch == "" && regexp.MustCompile(leaf.Match).MatchString(text)
		})
	}
	switch {
	case takes("${{ inputs.x }}"):
		return "any"
	case takes("${{ matrix.x }}"):
		return "of `matrix`"
	}
	return "no"
}
