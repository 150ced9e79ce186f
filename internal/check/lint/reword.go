package lint

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/specc/internal/model/typed"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
)

var (
	// Places in the emitted text and links to manuals are of no use beside the spec's line.
	clutter = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\. (previously defined at|the same value is at) line:\d+,col:\d+|\. see https://.*|\. note: filter pattern.*`)
	})
	quoted     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"([^"]*)"`) })
	fallback   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*(\|\||&&|[!=]= *'')`) })
	innerBrace = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{[^{}]*\}`) })
)

// reword cuts one of actionlint's messages into what is wrong and what to do.
// It reports whether the finding is worth showing.
func reword(fault *diag.Diagnostic, message string, at origin) bool {
	fault.Message, fault.Hint, _ = strings.Cut(clutter().ReplaceAllString(message, ""), ". ")
	fault.Hint = strings.TrimPrefix(fault.Hint, "note: ")
	names := quotedIn(fault.Message)
	switch {
	case fault.Code == "bad-expression" && at.text == "":
		return false // an empty `if` is no condition
	case fault.Code == "bad-expression":
		rewordExpression(fault, message, names)
	case len(names) == 0:
	case fault.Code == "outdated-action":
		// Most of them still run, on a newer Node.js than they ask for.
		fault.Message, fault.Hint = names[0]+" was written for a version of Node.js that GitHub has retired", "update the action"
	case fault.Code == "untrusted-input":
		fault.Message = fmt.Sprintf("%s is text that an outsider chooses, and here it becomes part of the script", names[0])
		fault.Hint = `put it in the step's env, and use it as "$NAME"`
	case fault.Code == "undefined-property" && at.text != "":
		return rewordProperty(fault, message, names[0], at)
	case names[0] == "sweep":
		fault.Message, fault.Hint = "sweep has no value here", "${{ sweep.NAME }} stands alone in its braces, in the `run` of bench or profile"
		return !at.job.Managed || !isScript(at) // where the compiler says so
	case strings.HasPrefix(fault.Hint, "available"):
		fault.Suggest(names[0], quotedIn(fault.Hint))
	}
	return true
}

// isScript reports whether a finding is in one of the scripts that the compiler reads.
func isScript(at origin) bool {
	return slices.ContainsFunc(slices.Concat(at.job.Node.Get("setup").Each(), at.job.Node.Get("steps").Each()), func(step *tree.Node) bool {
		holders := []*tree.Node{step}
		for _, kind := range typed.StepKinds {
			holders = append(holders, step.Get(string(kind.Kind)))
		}
		for _, holder := range holders {
			if run := holder.Get("run"); run != nil && run.Find(at.word) == at.pos {
				return true
			}
		}
		return false
	})
}

// rewordExpression leaves out the list of all tokens that could have come next.
func rewordExpression(fault *diag.Diagnostic, message string, names []string) {
	switch {
	case strings.HasPrefix(message, "undefined function"):
		fault.Suggest(names[0], quotedIn(fault.Hint))
	case strings.Contains(message, `character '"'`):
		fault.Message, fault.Hint = "an expression takes no double quotes", "write its strings in single quotes"
	case strings.Contains(message, "unexpected EOF"):
		fault.Message, fault.Hint = "this expression is never closed", "check its quotes, and end it with }}"
	case strings.Contains(message, "while "):
		what, _, _ := strings.Cut(strings.TrimPrefix(message, "got "), " while ")
		fault.Message, fault.Hint = "the expression cannot be read: "+what, ""
	case strings.Contains(message, "did not reach end"):
		fault.Message, fault.Hint = "the expression goes on after its end", "an operator may be missing"
	}
}

func quotedIn(text string) (names []string) {
	for _, match := range quoted().FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}

// rewordProperty replaces a type such as {os: string; cc: {name: string}} by its keys.
func rewordProperty(fault *diag.Diagnostic, message, name string, at origin) bool {
	members := message[strings.Index(message, "{")+1 : max(strings.LastIndex(message, "}"), strings.Index(message, "{")+1)]
	for innerBrace().MatchString(members) {
		members = innerBrace().ReplaceAllString(members, "")
	}
	var keys []string
	for member := range strings.SplitSeq(members, "; ") {
		if key, _, ok := strings.Cut(member, ": "); ok && !strings.HasPrefix(key, "specc-") {
			keys = append(keys, key)
		}
	}
	owner, _, found := strings.Cut(strings.ToLower(at.word), "."+name)
	if !found {
		owner = "the object"
	}
	if strings.HasPrefix(owner, "matrix") {
		fault.Code = "undefined-matrix-key"
	}
	fault.Message, fault.Hint = fmt.Sprintf("%s has no %q here, so the value is always empty", owner, name), "define it, or remove the reference"
	if len(keys) > 0 && len(keys) <= 10 {
		fault.Hint += "; there is " + strings.Join(keys, ", ")
	}
	fault.Suggest(name, keys)
	// GitHub's own contexts have more than actionlint knows, and a value with a fallback is meant to be optional.
	_, near := diag.Nearest(name, keys)
	context, _, _ := strings.Cut(owner, ".")
	sure := near || !slices.Contains([]string{"github", "runner", "job", "strategy"}, context)
	return sure && !slices.ContainsFunc(strings.Split(at.text, at.word)[1:], fallback().MatchString)
}
