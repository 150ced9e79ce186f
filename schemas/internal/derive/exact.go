package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/specc/internal/syntax/shape"
)

// The checks in this file need all the definitions. They refuse CUE whose parts
// each have a rule, but which the checker would read otherwise than CUE does.

func (t *translator) checkReferences() {
	for rule, at := range t.places {
		if rule.Ref != "" && t.language[rule.Ref] == nil {
			t.refuse(at, "#%s is not defined", rule.Ref)
		}
	}
	for _, embed := range t.embeds {
		switch target := t.language[embed.Ref]; {
		case target == nil:
		case target.Type != shape.Object:
			t.refuse(t.places[embed], "#%s cannot be embedded, since it is not written as one struct", embed.Ref)
		case target.Rest != nil:
			t.refuse(t.places[embed], "#%s cannot be embedded, since it has a pattern", embed.Ref)
		}
	}
}

// checkCycles refuses a definition that stands for itself. One that holds itself, in a list or a field, is fine.
func (t *translator) checkCycles() {
	for name, rule := range t.language {
		reached := map[string]bool{}
		if t.reach(rule, reached); reached[name] {
			t.refuse(t.places[rule], "#%s stands for itself", name)
		}
	}
}

func (t *translator) reach(rule *shape.Rule, reached map[string]bool) {
	for _, name := range append([]string{rule.Ref}, rule.Embeds...) {
		if name != "" && !reached[name] {
			reached[name] = true
			t.reach(t.language[name], reached)
		}
	}
	for _, alternative := range rule.Any {
		t.reach(alternative, reached)
	}
}

func (t *translator) checkLinked() {
	for _, form := range t.defaults {
		if slices.ContainsFunc(form.AllFields(), func(field shape.Field) bool { return field.Required }) {
			t.refuse(t.places[form], "only a struct that requires no key can be marked *")
		}
	}
	for rule := range t.places {
		switch {
		case rule.Any != nil:
			t.checkAlternatives(rule)
		case rule.Type == shape.Object:
			t.checkKeys(rule)
		}
	}
}

// checkAlternatives refuses a disjunction that the checker, which tries one list and one struct, could get wrong.
func (t *translator) checkAlternatives(rule *shape.Rule) {
	for i, first := range rule.Leaves() {
		for _, second := range rule.Leaves()[i+1:] {
			switch {
			case first == second || first.Type != second.Type:
			case first.Type == shape.Array:
				t.refuse(t.places[rule], "a disjunction can have only one list")
				return
			case first.Type == shape.Object && (!t.recognisable(first, second) || !t.recognisable(second, first) || t.isDefault(first) && t.isDefault(second)):
				t.refuse(t.places[rule], "the structs at %s and %s must each require a key that the other lacks, or one be marked *", t.places[first], t.places[second])
				return
			}
		}
	}
}

// recognisable reports whether both CUE and the checker choose a form for its own values, and not another.
// A key that is missing rules out no form in CUE; only one that is not allowed does.
func (t *translator) recognisable(form, other *shape.Rule) bool {
	return t.isDefault(form) || other.Rest == nil && slices.ContainsFunc(form.AllFields(), func(field shape.Field) bool {
		return field.Required && other.Field(field.Name) == nil
	})
}

func (t *translator) isDefault(form *shape.Rule) bool { return slices.Contains(t.defaults, form) }

// checkKeys sees that each key has one rule. CUE holds a named field to a pattern that matches it, too.
func (t *translator) checkKeys(rule *shape.Rule) {
	var names []string
	for _, field := range rule.AllFields() {
		name := regexp.QuoteMeta(field.Name)
		if slices.Contains(names, name) {
			t.refuse(t.places[field.Rule], "the struct at %s has the field %q twice", t.places[rule], field.Name)
		}
		names = append(names, name)
	}
	switch pattern := t.patterns[rule]; {
	case pattern == nil:
	case names != nil && !excludesJust(pattern, names):
		t.refuse(t.places[pattern], "beside named fields, the pattern must be [!~%q]", "^("+strings.Join(names, "|")+")$")
	case names == nil && pattern.Ref == "" && !saysOnly(pattern, shape.Rule{Type: shape.String}):
		t.refuse(t.places[pattern], "a pattern of keys is string, or a definition, whose @expect words the message")
	}
}

// excludesJust reports whether a pattern is !~"^(a|b)$" for these names, in any order.
func excludesJust(pattern *shape.Rule, names []string) bool {
	list, opened := strings.CutPrefix(pattern.NotMatch, "^(")
	list, closed := strings.CutSuffix(list, ")$")
	return opened && closed && saysOnly(pattern, shape.Rule{Type: shape.String, NotMatch: pattern.NotMatch}) &&
		slices.Equal(slices.Sorted(strings.SplitSeq(list, "|")), slices.Sorted(slices.Values(names)))
}

func saysOnly(rule *shape.Rule, want shape.Rule) bool {
	return bytes.Equal(encode(rule, ""), encode(want, ""))
}

// checkSystems sees that the language and the catalog name the same build systems.
func checkSystems(language shape.Language, catalog []byte) error {
	var facts struct{ Systems []struct{ Name string } }
	if err := json.Unmarshal(catalog, &facts); err != nil {
		return fmt.Errorf("catalog.cue: %w", err)
	}
	var named, described []string
	if system := language["System"]; system != nil {
		for _, leaf := range system.Leaves() {
			named = append(named, leaf.Values...)
		}
	}
	for _, system := range facts.Systems {
		described = append(described, system.Name)
	}
	slices.Sort(named)
	slices.Sort(described)
	if !slices.Equal(named, described) {
		return fmt.Errorf("#System in %s names %v, but systems in catalog.cue has %v", ownFile, named, described)
	}
	return nil
}
