package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/cue/token"

	"example.com/specc/internal/syntax/shape"
)

// ownFile declares specc's keys; the other files declare GitHub's.
const ownFile = "specc.cue"

var languageFiles = []string{ownFile, "workflow.cue", "events.cue"}

var basicTypes = map[string]shape.Rule{
	"string": {Type: shape.String},
	"bool":   {Type: shape.Boolean},
	"number": {Type: shape.Number},
	"int":    {Type: shape.Number, Integer: true},
}

// readLanguage turns the CUE's syntax into rules. It refuses whatever the rules
// cannot say exactly, so no constraint is dropped unseen.
func readLanguage(dir string) (shape.Language, error) {
	t := &translator{language: shape.Language{}, places: map[*shape.Rule]token.Pos{}, patterns: map[*shape.Rule]*shape.Rule{}}
	for _, name := range languageFiles {
		source, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		file, err := parser.ParseFile(name, source, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		t.own = name == ownFile
		for _, declaration := range file.Decls {
			t.declaration(declaration)
		}
	}
	// Each stage relies on those before it.
	for _, stage := range []func(){t.checkReferences, t.checkCycles, t.language.Link, t.checkLinked} {
		if t.refusals == nil {
			stage()
		}
	}
	if t.refusals != nil {
		return nil, t.err()
	}
	return t.language, nil
}

type translator struct {
	language shape.Language
	own      bool
	places   map[*shape.Rule]token.Pos   // of every rule
	patterns map[*shape.Rule]*shape.Rule // what stands in an object's brackets
	embeds   []*shape.Rule
	defaults []*shape.Rule // the structs marked *
	refusals []refusal
}

type refusal struct {
	at     token.Pos
	reason string
}

// refuse returns a rule to go on with, so that all refusals are told at once.
func (t *translator) refuse(at token.Pos, format string, args ...any) *shape.Rule {
	t.refusals = append(t.refusals, refusal{at, fmt.Sprintf(format, args...)})
	return &shape.Rule{}
}

func (t *translator) unsupported(node ast.Node) *shape.Rule {
	return t.refuse(node.Pos(), "no rule can be derived from this")
}

func (t *translator) err() error {
	slices.SortFunc(t.refusals, func(a, b refusal) int { return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.reason, b.reason)) })
	var all []error
	for _, r := range t.refusals {
		all = append(all, fmt.Errorf("%s: %s", r.at, r.reason))
	}
	return errors.Join(all...)
}

func (t *translator) declaration(declaration ast.Decl) {
	switch declaration := declaration.(type) {
	case *ast.Package, *ast.CommentGroup:
		return
	case *ast.Field:
		label, ok := declaration.Label.(*ast.Ident)
		if !ok || !strings.HasPrefix(label.Name, "#") || declaration.Constraint != token.ILLEGAL || declaration.Alias != nil {
			break
		}
		name := label.Name[1:]
		if t.language[name] != nil {
			t.refuse(label.Pos(), "%s is defined twice", label.Name)
		}
		t.language[name] = t.definition(declaration)
		return
	}
	t.refuse(declaration.Pos(), "only definitions, as in `#Name: …`, can stand at the top")
}

func (t *translator) definition(field *ast.Field) *shape.Rule {
	rule := t.rule(field.Value)
	rule.Doc = doc(field)
	seen := map[string]bool{}
	for _, attribute := range field.Attrs {
		key, body := attribute.Split()
		if seen[key] {
			t.refuse(attribute.Pos(), "@%s is given twice", key)
		}
		seen[key] = true
		switch key {
		case "expect":
			rule.Expect = t.wording(attribute)
		case "in":
			rule.In = t.wording(attribute)
		case "growing":
			if rule.Growing = true; rule.Values == nil || body != "" {
				t.refuse(attribute.Pos(), "@growing() marks a set of words, and takes nothing")
			}
		case "go":
			rule.Go = body
		default:
			t.unsupported(attribute)
		}
	}
	return rule
}

func (t *translator) wording(attribute *ast.Attribute) string {
	key, body := attribute.Split()
	text, err := strconv.Unquote(body)
	if err != nil {
		t.refuse(attribute.Pos(), "@%s takes one quoted text", key)
	}
	return text
}

func doc(field *ast.Field) string {
	for _, group := range ast.Comments(field) {
		if group.Doc {
			return strings.Join(strings.Fields(group.Text()), " ")
		}
	}
	return ""
}

func (t *translator) rule(expr ast.Expr) *shape.Rule {
	rule := t.translate(expr)
	t.places[rule] = expr.Pos()
	return rule
}

func (t *translator) translate(expr ast.Expr) *shape.Rule {
	switch expr := expr.(type) {
	case *ast.Ident:
		if name, ok := strings.CutPrefix(expr.Name, "#"); ok && name != "" {
			return &shape.Rule{Ref: name}
		}
		if expr.Node != nil {
			return t.refuse(expr.Pos(), "%s names a field here; write the field's name in quotes", expr.Name)
		}
		if rule, ok := basicTypes[expr.Name]; ok {
			return &rule
		}
	case *ast.BasicLit:
		if expr.Kind == token.NULL {
			return &shape.Rule{Type: shape.Null}
		}
		if text, ok := stringOf(expr); ok {
			return &shape.Rule{Type: shape.String, Values: []string{text}}
		}
	case *ast.ParenExpr:
		return t.translate(expr.X)
	case *ast.UnaryExpr:
		return t.bound(nil, expr)
	case *ast.BinaryExpr:
		if expr.Op == token.OR {
			return disjunction(t.alternative(expr.X), t.alternative(expr.Y))
		}
		if bound, ok := expr.Y.(*ast.UnaryExpr); ok && expr.Op == token.AND {
			return t.bound(t.rule(expr.X), bound)
		}
	case *ast.ListLit:
		return t.list(expr)
	case *ast.StructLit:
		return t.object(expr)
	}
	return t.unsupported(expr)
}

// alternative takes a * on a struct, where it only tells CUE which form is meant.
func (t *translator) alternative(expr ast.Expr) *shape.Rule {
	if marked, ok := expr.(*ast.UnaryExpr); ok && marked.Op == token.MUL {
		if form, ok := marked.X.(*ast.StructLit); ok {
			rule := t.rule(form)
			t.defaults = append(t.defaults, rule)
			return rule
		}
	}
	return t.rule(expr)
}

// disjunction appends an alternative. Neighbouring words become one set.
func disjunction(left, right *shape.Rule) *shape.Rule {
	switch {
	case left.Values != nil && right.Values != nil:
		left.Values = append(left.Values, right.Values...)
	case left.Any != nil:
		left.Any = append(left.Any, right)
	default:
		return &shape.Rule{Any: []*shape.Rule{left, right}}
	}
	return left
}

func (t *translator) list(expr *ast.ListLit) *shape.Rule {
	if count := len(expr.Elts); count == 1 || count == 2 {
		if rest, ok := expr.Elts[count-1].(*ast.Ellipsis); ok && rest.Type != nil {
			items := t.rule(rest.Type)
			if count == 1 || reflect.DeepEqual(items, t.rule(expr.Elts[0])) {
				return &shape.Rule{Type: shape.Array, Items: items, NonEmpty: count == 2}
			}
		}
	}
	return t.refuse(expr.Pos(), "a list is [...X], or [X, ...X] for at least one")
}

func (t *translator) object(expr *ast.StructLit) *shape.Rule {
	rule := &shape.Rule{Type: shape.Object}
	for _, element := range expr.Elts {
		switch element := element.(type) {
		case *ast.EmbedDecl:
			embed := t.rule(element.Expr)
			if embed.Ref == "" {
				t.refuse(element.Pos(), "only a definition can be embedded")
			}
			rule.Embeds, t.embeds = append(rule.Embeds, embed.Ref), append(t.embeds, embed)
		case *ast.Field:
			t.field(rule, element)
		case *ast.CommentGroup:
		default:
			t.unsupported(element)
		}
	}
	return rule
}

func (t *translator) field(rule *shape.Rule, field *ast.Field) {
	known := shape.Field{Rule: t.rule(field.Value), Required: field.Constraint == token.NOT, Own: t.own, Doc: doc(field)}
	for _, attribute := range field.Attrs {
		key, body := attribute.Split()
		if known.Go = body; key != "go" {
			t.unsupported(attribute)
		}
	}
	name, named := keyOf(field.Label)
	switch pattern, isPattern := field.Label.(*ast.ListLit); {
	case field.Alias != nil:
		t.unsupported(field)
	case isPattern && rule.Rest != nil:
		t.refuse(field.Pos(), "a struct can have only one pattern")
	case isPattern:
		keys := t.rule(pattern.Elts[0])
		if rule.Rest, t.patterns[rule] = known.Rule, keys; keys.Ref != "" {
			rule.Keys = keys
		}
	case !named || field.Constraint == token.ILLEGAL:
		t.refuse(field.Pos(), "a field is a plain name with ? or ! after it")
	default:
		known.Name = name
		rule.Fields = append(rule.Fields, known)
	}
}

// keyOf reads a label that stands for a key of YAML, as a definition or a hidden field does not.
func keyOf(label ast.Label) (string, bool) {
	switch label := label.(type) {
	case *ast.Ident:
		return label.Name, !strings.ContainsAny(label.Name[:1], "#_")
	case *ast.BasicLit:
		return stringOf(label)
	}
	return "", false
}
