package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/literal"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/cue/token"

	"example.com/specc/internal/syntax/shape"
)

// ownFile declares specc's keys; the other files declare GitHub's.
const ownFile = "specc.cue"

var basicTypes = map[string]shape.Rule{
	"string": {Type: shape.String},
	"bool":   {Type: shape.Boolean},
	"number": {Type: shape.Number},
	"int":    {Type: shape.Number, Integer: true},
}

// readLanguage turns the CUE's syntax into rules. It refuses any construct
// that it does not know, so no constraint is dropped unseen.
func readLanguage(dir string) (shape.Language, error) {
	language := shape.Language{}
	var t translator
	for _, name := range []string{ownFile, "workflow.cue", "events.cue"} {
		file, err := parser.ParseFile(filepath.Join(dir, name), nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		t.own = name == ownFile
		for _, declaration := range file.Decls {
			if field, ok := declaration.(*ast.Field); ok {
				label, _, _ := ast.LabelName(field.Label)
				language[strings.TrimPrefix(label, "#")] = t.definition(field)
			}
		}
	}
	if t.err != nil {
		return nil, t.err
	}
	language.Link()
	return language, nil
}

type translator struct {
	own bool
	err error
}

func (t *translator) unsupported(node ast.Node) *shape.Rule {
	t.err = errors.Join(t.err, fmt.Errorf("%s: no rule can be derived from this", node.Pos()))
	return &shape.Rule{}
}

func (t *translator) definition(field *ast.Field) *shape.Rule {
	rule := t.rule(field.Value)
	rule.Doc = doc(field)
	for _, attribute := range field.Attrs {
		key, body := attribute.Split()
		text, _ := strconv.Unquote(body)
		switch key {
		case "expect":
			rule.Expect = text
		case "in":
			rule.In = text
		case "growing":
			rule.Growing = true
		case "go":
			rule.Go = body
		default:
			t.unsupported(attribute)
		}
	}
	return rule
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
	switch expr := expr.(type) {
	case *ast.Ident:
		if name, ok := strings.CutPrefix(expr.Name, "#"); ok {
			return &shape.Rule{Ref: name}
		}
		if rule, ok := basicTypes[expr.Name]; ok {
			return &rule
		}
	case *ast.BasicLit:
		if expr.Kind == token.NULL {
			return &shape.Rule{Type: shape.Null}
		}
		if text, err := literal.Unquote(expr.Value); err == nil {
			return &shape.Rule{Type: shape.String, Values: []string{text}}
		}
	case *ast.UnaryExpr:
		return t.bound(&shape.Rule{}, expr)
	case *ast.BinaryExpr:
		if expr.Op == token.OR {
			return disjunction(t.rule(expr.X), t.rule(expr.Y))
		}
		if bound, ok := expr.Y.(*ast.UnaryExpr); ok && expr.Op == token.AND {
			return t.bound(t.rule(expr.X), bound)
		}
	case *ast.ListLit:
		// [...X], or [X, ...X] for at least one.
		if rest, ok := expr.Elts[len(expr.Elts)-1].(*ast.Ellipsis); ok && len(expr.Elts) <= 2 {
			return &shape.Rule{Type: shape.Array, Items: t.rule(rest.Type), NonEmpty: len(expr.Elts) == 2}
		}
	case *ast.StructLit:
		return t.object(expr)
	}
	return t.unsupported(expr)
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

func (t *translator) bound(rule *shape.Rule, bound *ast.UnaryExpr) *shape.Rule {
	operand, ok := bound.X.(*ast.BasicLit)
	if !ok {
		return t.unsupported(bound)
	}
	text, _ := literal.Unquote(operand.Value)
	number, _ := strconv.ParseFloat(operand.Value, 64)
	switch {
	case bound.Op == token.MAT:
		rule.Type, rule.Match = shape.String, text
	case bound.Op == token.NMAT:
		rule.Type, rule.NotMatch = shape.String, text
	case bound.Op == token.NEQ && operand.Value == `""`:
		rule.Type, rule.NonEmpty = shape.String, true
	case bound.Op == token.GEQ:
		rule.Type, rule.Min = shape.Number, &number
	case bound.Op == token.LEQ:
		rule.Type, rule.Max = shape.Number, &number
	default:
		return t.unsupported(bound)
	}
	return rule
}

func (t *translator) object(expr *ast.StructLit) *shape.Rule {
	rule := &shape.Rule{Type: shape.Object}
	for _, element := range expr.Elts {
		switch element := element.(type) {
		case *ast.EmbedDecl:
			rule.Embeds = append(rule.Embeds, t.rule(element.Expr).Ref)
		case *ast.Field:
			t.field(rule, element)
		default:
			t.unsupported(element)
		}
	}
	return rule
}

func (t *translator) field(rule *shape.Rule, field *ast.Field) {
	if pattern, ok := field.Label.(*ast.ListLit); ok {
		// The pattern is string, or all but the named fields, or else a definition.
		if keys := t.rule(pattern.Elts[0]); keys.Ref != "" {
			rule.Keys = keys
		}
		rule.Rest = t.rule(field.Value)
		return
	}
	name, _, err := ast.LabelName(field.Label)
	if err != nil || field.Constraint == token.ILLEGAL {
		t.unsupported(field)
	}
	known := shape.Field{Name: name, Rule: t.rule(field.Value), Required: field.Constraint == token.NOT, Own: t.own, Doc: doc(field)}
	for _, attribute := range field.Attrs {
		key, body := attribute.Split()
		if known.Go = body; key != "go" {
			t.unsupported(attribute)
		}
	}
	rule.Fields = append(rule.Fields, known)
}
