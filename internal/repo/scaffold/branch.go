package scaffold

import (
	"context"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
)

// usualBranches are the names that a default branch most often has.
var usualBranches = []string{"main", "master"}

// DefaultBranch names the branch that pull requests are merged into, from what
// the clone at root knows. It is "" when git cannot tell.
func DefaultBranch(ctx context.Context, root string) string {
	git := func(args ...string) string {
		// Git prints nothing when it fails, and then the next guess is tried.
		out, _ := exec.CommandContext(ctx, "git", append([]string{"-C", root}, args...)...).Output()
		return strings.TrimRight(string(out), "\r\n")
	}
	const local, origin = "refs/heads/", "refs/remotes/origin/"
	if name, ok := strings.CutPrefix(git("symbolic-ref", "--quiet", origin+"HEAD"), origin); ok {
		return name
	}
	for _, place := range []string{origin, local} {
		for _, name := range usualBranches {
			if git("show-ref", "--verify", place+name) != "" {
				return name
			}
		}
	}
	return strings.TrimPrefix(git("symbolic-ref", "--quiet", "HEAD"), local)
}

var (
	// patternSign is what a branch's name may hold, and GitHub reads as part of a pattern.
	patternSign = regexp.MustCompile(`^!|\+`)
	plainBranch = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_./-]*$`)
	yamlWord    = regexp.MustCompile(`^(?i:null|true|false)$`)
)

// branchFilter is the items of a YAML list that matches this branch alone, or the usual ones for "".
func branchFilter(branch string) string {
	switch {
	case branch == "":
		return strings.Join(usualBranches, ", ")
	case plainBranch.MatchString(branch) && !yamlWord.MatchString(branch):
		return branch
	}
	return strconv.Quote(patternSign.ReplaceAllString(branch, `\$0`))
}
