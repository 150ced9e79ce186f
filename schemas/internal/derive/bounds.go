package main

import (
	"regexp"
	"strconv"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/literal"
	"cuelang.org/go/cue/token"

	"example.com/specc/internal/syntax/shape"
)

// goOnlySyntax finds what Go's patterns have, and JSON Schema's lack or read otherwise. It expects no \\.
var goOnlySyntax = regexp.MustCompile(`\(\?[^:]|\[:\^?[a-z]+:\]|\\[AzQpPa]|\\x\{`)

// bound adds a bound to a rule, which is nil if the bound stands alone.
func (t *translator) bound(rule *shape.Rule, bound *ast.UnaryExpr) *shape.Rule {
	text, isText := stringOf(bound.X)
	number, isNumber := numberOf(bound.X)
	kind := shape.String
	if isNumber {
		kind = shape.Number
	}
	if rule == nil {
		rule = &shape.Rule{Type: kind}
	}
	var repeated bool
	switch {
	case bound.Op == token.MAT && isText:
		repeated, rule.Match = rule.Match != "", t.pattern(bound.X, text)
	case bound.Op == token.NMAT && isText:
		repeated, rule.NotMatch = rule.NotMatch != "", t.pattern(bound.X, text)
	case bound.Op == token.NEQ && isText && text == "":
		rule.NonEmpty = true
	case bound.Op == token.GEQ && isNumber:
		repeated, rule.Min = rule.Min != nil, &number
	case bound.Op == token.LEQ && isNumber:
		repeated, rule.Max = rule.Max != nil, &number
	case bound.Op == token.MUL:
		return t.refuse(bound.Pos(), "the rules have no defaults")
	default:
		return t.refuse(bound.Pos(), `a bound is =~ or !~ with a pattern, != with "", or >= or <= with a plain decimal`)
	}
	if repeated {
		t.refuse(bound.Pos(), "a value can have only one %s", bound.Op)
	}
	if rule.Type != kind || rule.Values != nil {
		t.refuse(bound.Pos(), "%s can bound only a plain %s", bound.Op, kind)
	}
	return rule
}

func (t *translator) pattern(at ast.Node, text string) string {
	if _, err := regexp.Compile(text); err != nil {
		t.refuse(at.Pos(), "%v", err)
	} else if text == "" {
		t.refuse(at.Pos(), "the pattern is empty")
	} else if found := goOnlySyntax.FindString(strings.ReplaceAll(text, `\\`, "-")); found != "" {
		t.refuse(at.Pos(), "a pattern of JSON Schema cannot say %s", found)
	}
	return text
}

// stringOf reads a string literal. One in single quotes is bytes, which no YAML value is.
func stringOf(expr ast.Expr) (string, bool) {
	quoted, ok := expr.(*ast.BasicLit)
	if !ok || quoted.Kind != token.STRING || strings.HasPrefix(strings.TrimLeft(quoted.Value, "#"), "'") {
		return "", false
	}
	text, err := literal.Unquote(quoted.Value)
	return text, err == nil
}

// numberOf reads a number that a float64 gives back as it was written.
func numberOf(expr ast.Expr) (float64, bool) {
	if negated, ok := expr.(*ast.UnaryExpr); ok && negated.Op == token.SUB {
		number, ok := numberOf(negated.X)
		return -number, ok
	}
	digits, ok := expr.(*ast.BasicLit)
	if !ok {
		return 0, false
	}
	number, _ := strconv.ParseFloat(digits.Value, 64)
	return number, strconv.FormatFloat(number, 'f', -1, 64) == digits.Value
}
