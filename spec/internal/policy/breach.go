package policy

import (
	"cmp"
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/errors"
	"cuelang.org/go/cue/token"

	"example.com/specc/internal/syntax/cuetree"
	"example.com/specc/internal/syntax/diag"
)

// report words a breach, and points at the rule that it breaks.
func (s *Set) report(breach cuetree.Breach) *diag.Diagnostic {
	var rules []token.Pos
	for _, err := range breach.Errors {
		rules = append(rules, errors.Positions(err)...)
	}
	slices.SortFunc(rules, token.Pos.Compare)
	// CUE also names the conditions that led here, so a place that has a reason is the better guess.
	explained := slices.DeleteFunc(slices.Clone(rules), func(at token.Pos) bool { return s.files[at.Filename()] == nil || s.reason(at) == "" })

	fault := breach.Diagnostic("policy", "the policy")
	if rule := s.inPolicy(slices.Concat(explained, rules, breach.Rules)...); rule.IsValid() {
		fault.Hint, fault.Notes = cmp.Or(fault.Hint, s.reason(rule)), []diag.Note{{Pos: position(rule), Message: "the policy's rule"}}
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
