// Package pathfilter applies a pull request's paths and paths-ignore inside
// the workflow, by the rules that GitHub has for them in a trigger.
package pathfilter

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/plan"
)

// Relevant reports whether the pull request changes a file that the filters
// select. Any other event is relevant. root holds the merge commit and its parents.
func Relevant(ctx context.Context, env proc.Env, root string, report plan.Report) (bool, error) {
	if env["GITHUB_EVENT_NAME"] != "pull_request" || len(report.Paths)+len(report.PathsIgnore) == 0 {
		return true, nil
	}
	files, err := changedFiles(ctx, env, root)
	if err != nil {
		return false, err
	}
	return selects(report, files)
}

// changedFiles compares trees alone: a sparse checkout cannot fetch the
// contents that rename detection would read. A rename counts under both names.
func changedFiles(ctx context.Context, env proc.Env, root string) ([]string, error) {
	var names, complaint bytes.Buffer
	err := proc.Command{
		Args: []string{"git", "-c", "safe.directory=*", "diff-tree", "-r", "-z", "--name-only", "--no-renames", "HEAD^1", "HEAD", "--"},
		Dir:  root, Env: env, Stdout: &names, Stderr: &complaint,
	}.Run(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing the pull request's files: %w: %s", err, bytes.TrimSpace(complaint.Bytes()))
	}
	return strings.FieldsFunc(names.String(), func(r rune) bool { return r == 0 }), nil
}

func selects(report plan.Report, files []string) (bool, error) {
	patterns, wanted := report.Paths, true
	if len(patterns) == 0 {
		patterns, wanted = report.PathsIgnore, false
	}
	rules := make([]rule, len(patterns))
	for i, pattern := range patterns {
		positive, negated := strings.CutPrefix(pattern, "!")
		matcher, err := regexp.Compile(translate(positive))
		if err != nil {
			return false, fmt.Errorf("the path filter %q is not a valid pattern: %w", pattern, err)
		}
		rules[i] = rule{matcher, negated}
	}
	return slices.ContainsFunc(files, func(file string) bool { return matches(rules, file) == wanted }), nil
}

type rule struct {
	*regexp.Regexp
	negated bool
}

// matches lets the last rule that fits decide.
func matches(rules []rule, file string) bool {
	for _, rule := range slices.Backward(rules) {
		if rule.MatchString(file) {
			return !rule.negated
		}
	}
	return false
}

// translate makes a regular expression of a pattern. Unlike in a shell's
// globs, ? and + repeat the character before them.
func translate(pattern string) string {
	var out strings.Builder
	repeatable := false
	for rest := pattern; rest != ""; {
		piece, length, single := regexp.QuoteMeta(rest[:1]), 1, true
		switch {
		case strings.HasPrefix(rest, "**/") && (rest == pattern || strings.HasSuffix(pattern, "/"+rest)):
			piece, length, single = "(?:.*/)?", 3, false
		case strings.HasPrefix(rest, "**"):
			piece, length, single = ".*", 2, false
		case rest[0] == '*':
			piece, single = "[^/]*", false
		case repeatable && (rest[0] == '?' || rest[0] == '+'):
			piece, single = rest[:1], false
		case rest[0] == '[' && strings.Index(rest, "]") > 1:
			length = strings.Index(rest, "]") + 1
			piece = "[" + regexp.QuoteMeta(rest[1:length-1]) + "]"
		case rest[0] == '\\' && len(rest) > 1:
			piece, length = regexp.QuoteMeta(rest[1:2]), 2
		}
		out.WriteString(piece)
		rest, repeatable = rest[length:], single
	}
	return "(?s)^" + out.String() + "$"
}
