package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/errors"
	"cuelang.org/go/cue/token"

	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
)

// place is a value of the spec, and what it unified into.
type place struct {
	tree.Pair // for an item, the key is the list's
	value     cue.Value
	rule      token.Pos // the nearest place in a policy
}

// judge walks down to the deepest values that a policy refuses. Asking CUE for
// all errors at once would hide missing fields behind conflicts.
type judge struct {
	*Set
	skip   []*tree.Node
	faults diag.List
}

// visit reports whether the place is in breach.
func (j *judge) visit(p place) bool {
	errs := errors.Errors(p.value.Validate(cue.Concrete(true), cue.All()))
	if len(errs) == 0 || slices.Contains(j.skip, p.Value) {
		return len(errs) > 0
	}
	p.rule = j.inPolicy(p.value.Pos(), p.rule)
	format, _ := errs[0].Msg()
	// Below a disjunction each alternative has faults of its own, and none of them is the point.
	choice := strings.Contains(format, "disjunction") && len(errs[0].Path()) == len(p.value.Path().Selectors())
	if choice || !j.visitChildren(p) {
		j.refuse(p, errs)
	}
	return true
}

func (j *judge) visitChildren(p place) (breached bool) {
	if p.Value.IsList() {
		for i, item := range p.Value.Items {
			if value := p.value.LookupPath(cue.MakePath(cue.Index(i))); value.Exists() {
				breached = j.visit(place{tree.Pair{Key: p.Key, Value: item}, value, p.rule}) || breached
			}
		}
		return breached
	}
	fields, err := p.value.Fields(cue.Optional(true))
	for err == nil && p.Value.IsMap() && fields.Next() {
		selector, value := fields.Selector(), fields.Value()
		switch pair := p.Value.Entry(selector.Unquoted()); {
		case pair.Key != nil:
			breached = j.visit(place{pair, value, p.rule}) || breached
		case selector.ConstraintType() == cue.OptionalConstraint:
		case selector.ConstraintType() == cue.RequiredConstraint || value.Validate(cue.Concrete(true)) != nil:
			at := p.Key.Pos
			if isItem(p.value) {
				at = p.Value.Pos
			}
			j.report(at, j.inPolicy(value.Pos(), p.rule), fmt.Sprintf("the policy requires the key %q in %q", selector.Unquoted(), p.Key.Text))
			breached = true
		}
	}
	return breached
}

func isItem(value cue.Value) bool {
	selectors := value.Path().Selectors()
	return len(selectors) > 0 && selectors[len(selectors)-1].Type() == cue.IndexLabel
}

func (j *judge) refuse(p place, errs []errors.Error) {
	var rules []token.Pos
	for _, err := range errs {
		rules = append(rules, errors.Positions(err)...)
	}
	slices.SortFunc(rules, token.Pos.Compare)
	// CUE also names the conditions that led here, so a place that has a reason is the better guess.
	explained := slices.DeleteFunc(slices.Clone(rules), func(at token.Pos) bool { return j.files[at.Filename()] == nil || j.reason(at) == "" })
	rule := j.inPolicy(slices.Concat(explained, rules, []token.Pos{p.rule})...)

	at, message := p.Key.Pos, fmt.Sprintf("the policy does not allow this %q", p.Key.Text)
	if p.Value.Kind == tree.Scalar {
		at, message = p.Value.Pos, fmt.Sprintf("the policy does not allow %.60q for %q", p.Value.Text, p.Key.Text)
	} else if isItem(p.value) {
		at, message = p.Value.Pos, fmt.Sprintf("the policy does not allow this item of %q", p.Key.Text)
	}
	format, args := errs[0].Msg()
	if strings.Contains(format, "_|_") || strings.Contains(format, "not allowed") {
		at, message = p.Key.Pos, fmt.Sprintf("the policy does not allow the key %q", p.Key.Text)
	}
	if fault := j.report(at, rule, message); format == "%s" { // from the policy's own error("…")
		fault.Hint = fmt.Sprint(args...)
	}
}

func (j *judge) report(at diag.Pos, rule token.Pos, message string) *diag.Diagnostic {
	fault := j.faults.Errorf(at, "policy", "%s", message)
	if rule.IsValid() {
		fault.Hint, fault.Notes = j.reason(rule), []diag.Note{{Pos: position(rule), Message: "the policy's rule"}}
	}
	return fault
}

// inPolicy picks the first position that lies in a policy file.
func (s *Set) inPolicy(positions ...token.Pos) token.Pos {
	for _, at := range positions {
		if s.files[at.Filename()] != nil {
			return at
		}
	}
	return token.NoPos
}

// reason is the comment above the innermost commented field around a rule.
func (s *Set) reason(rule token.Pos) (comment string) {
	ast.Walk(s.files[rule.Filename()], func(node ast.Node) bool {
		field, ok := node.(*ast.Field)
		if !ok {
			return true
		}
		if rule.Offset() < field.Pos().Offset() || rule.Offset() >= field.End().Offset() {
			return false
		}
		for _, group := range ast.Comments(field) {
			comment = cmp.Or(strings.Join(strings.Fields(group.Text()), " "), comment)
		}
		return true
	}, nil)
	return comment
}
