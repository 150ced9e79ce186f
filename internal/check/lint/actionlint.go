package lint

import (
	"slices"

	"github.com/rhysd/actionlint"

	"example.com/specc/internal/check/actionast"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/spec"
)

// maxRounds bounds how many faulty expressions are found in one scalar.
const maxRounds = 8

// checkEmitted runs actionlint's rules on the workflow, and moves their findings to the spec.
func checkEmitted(s *spec.Spec, emitted *tree.Node) (faults diag.List) {
	syntax := actionast.Build(emitted)
	places := &sourceMap{spec: s, emitted: emitted, syntax: syntax}
	findings := append(visit(syntax.Syntax, allRules()...), syntax.Faults...)
	for round := 1; ; round++ {
		more := false
		for _, finding := range findings {
			if fault := translate(finding, places); fault != nil {
				faults = append(faults, fault)
			}
			// actionlint leaves a scalar at its first finding, so a warning could hide an error after it.
			more = finding.Kind == "expression" && syntax.Hide(finding) || more
		}
		if !more || round == maxRounds {
			return withoutEchoes(faults)
		}
		findings = visit(syntax.Syntax, expressionRule())
	}
}

// translate returns nil for a finding that is not worth showing.
func translate(finding *actionlint.Error, places *sourceMap) *diag.Diagnostic {
	verdict := judge(finding)
	if verdict.severity == "" {
		return nil
	}
	at := places.find(finding)
	// A broken job lacks the parts that were refused, and specc's own text is no news to a user.
	if verdict.severity == diag.Warning && (at.job.Broken || at.ours) || at.job.Broken && finding.Kind != "expression" {
		return nil
	}
	fault := &diag.Diagnostic{Pos: at.pos, Severity: verdict.severity, Code: verdict.code}
	if !reword(fault, finding.Message, at) {
		return nil
	}
	return fault
}

// withoutEchoes drops a warning about the very word that an error is about.
func withoutEchoes(faults diag.List) diag.List {
	return slices.CompactFunc(faults.Sorted(), func(next, first *diag.Diagnostic) bool {
		return next.Pos == first.Pos && first.Severity == diag.Error
	})
}

// allRules need no file, program or network. Left out are those that the
// schema covers, the list of runner labels, which ages, and the rule for a
// matrix, which compares all values with one another; the audit has that one.
func allRules() []actionlint.Rule {
	return []actionlint.Rule{
		actionlint.NewRuleAction(actionlint.NewLocalActionsCache(nil, nil)),
		actionlint.NewRuleCredentials(),
		actionlint.NewRuleDeprecatedCommands(),
		actionlint.NewRuleEnvVar(),
		actionlint.NewRuleEvents(),
		actionlint.NewRuleGlob(),
		actionlint.NewRuleID(),
		actionlint.NewRuleIfCond(),
		actionlint.NewRuleShellName(),
		actionlint.NewRuleWorkflowCall("", actionlint.NewLocalReusableWorkflowCache(nil, "", nil)),
		expressionRule(),
	}
}

func expressionRule() actionlint.Rule {
	return actionlint.NewRuleExpression(actionlint.NewLocalActionsCache(nil, nil), actionlint.NewLocalReusableWorkflowCache(nil, "", nil))
}

func visit(workflow *actionlint.Workflow, rules ...actionlint.Rule) (findings []*actionlint.Error) {
	visitor := actionlint.NewVisitor()
	for _, rule := range rules {
		visitor.AddPass(rule)
	}
	_ = visitor.Visit(workflow) // only rules that start programs can fail
	for _, rule := range rules {
		findings = append(findings, rule.Errs()...)
	}
	return findings
}
