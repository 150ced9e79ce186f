package lint

import (
	"slices"
	"strings"

	"github.com/rhysd/actionlint"

	"example.com/specc/internal/syntax/diag"
)

type verdict struct {
	kind     string   // actionlint's rule
	parts    []string // of the message; any one will do, and none means every message
	severity diag.Severity
	code     string
}

// verdicts sorts actionlint's findings; the first that fits is taken. One with
// no severity is dropped, because loading the spec has already judged it.
var verdicts = []verdict{
	// GitHub takes these, though actionlint does not.
	{"expression", []string{`variable "insert"`, `variable "NaN"`, `variable "Infinity"`, "cannot be filtered by object filtering"}, "", ""},
	{"expression", []string{`function "success()`, `function "failure()`, `'\u00a0'`}, diag.Warning, "bad-expression"},

	{"expression", []string{"potentially untrusted"}, diag.Warning, "untrusted-input"},
	{"expression", []string{"is not defined in object type"}, diag.Warning, "undefined-property"},
	{"expression", []string{"is not allowed here", "undefined variable"}, diag.Error, "unavailable-context"},
	{"expression", []string{"while parsing", "while lexing", "did not reach end of input", "undefined function", "number of arguments is wrong", "case() requires"}, diag.Error, "bad-expression"},
	{"expression", nil, diag.Warning, "expression-type"},

	{"syntax-check", []string{"is duplicated in"}, diag.Error, "duplicate-key"},
	{"syntax-check", nil, diag.Warning, "doubtful-value"},

	{"events", []string{"unknown Webhook event", "invalid activity type", "is not available for", "cannot be specified for", "cannot be configured for"}, "", ""},
	{"events", []string{"invalid CRON", "invalid timezone", "filters cannot be used for the same event", "maximum number of inputs"}, diag.Error, "bad-trigger"},
	{"events", nil, diag.Warning, "doubtful-trigger"},

	{"id", []string{"duplicates"}, diag.Error, "duplicate-id"},
	{"id", nil, "", ""},

	{"action", []string{"in invalid format"}, diag.Error, "bad-uses"},
	{"action", []string{"too old"}, diag.Warning, "outdated-action"},
	{"action", nil, diag.Warning, "action-input"},
	{"workflow-call", nil, diag.Error, "bad-uses"},

	{"if-cond", []string{"constant expression"}, "", ""}, // `if: false` is how a job is parked
	{"if-cond", nil, diag.Warning, "always-true"},
	{"credentials", nil, diag.Warning, "plain-password"},
	{"deprecated-commands", nil, diag.Warning, "deprecated-command"},
	{"glob", nil, diag.Warning, "bad-pattern"},
}

func judge(finding *actionlint.Error) verdict {
	for _, v := range verdicts {
		said := func(part string) bool { return strings.Contains(finding.Message, part) }
		if v.kind == finding.Kind && (v.parts == nil || slices.ContainsFunc(v.parts, said)) {
			return v
		}
	}
	return verdict{severity: diag.Warning, code: "doubtful-value"}
}
