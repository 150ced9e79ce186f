package lint

import (
	"regexp"
	"slices"
	"strings"

	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/spec"
)

const (
	targetEvent = "pull_request_target"
	// pullsCode is how a ref or a repository names a pull request's own code.
	pullsCode = `pull_request\.(head\.(sha|ref|repo\.(full_name|clone_url))|merge_commit_sha)|github\.head_ref|\bGITHUB_HEAD_REF|\bpull/[^/\n]+/(merge|head)\b`
	// unknownRef is one that only the run can tell.
	unknownRef = `\b(needs|steps|inputs|vars|matrix)\.`
)

// checkPullRequestTarget finds the two ways to go wrong on that event: to test
// the base and report on the pull request, and to run a stranger's code with the base's rights.
func checkPullRequestTarget(s *spec.Spec, faults *diag.List) {
	on := s.Root.Get("on")
	if !triggers(on, targetEvent) {
		return
	}
	testsBase := false
	for _, job := range s.Jobs {
		if job.Broken || !anyPull.mayRun(job.Node) {
			continue
		}
		places, choosesCode := headCheckouts(job, s.Root.Get("env"))
		for _, place := range places {
			faults.Warnf(place, "unsafe-checkout", "on %s, this runs a fork's code with the repository's secrets, token and cache", targetEvent).
				Hint = "build and test on pull_request, which gives a fork none of them"
		}
		testsBase = testsBase || job.Managed && !choosesCode && job.Node.Get("checkout").Str() != "false"
	}
	if !testsBase {
		return
	}
	at := on.Search(targetEvent)
	if on.IsMap() {
		at = on.Entry(targetEvent).Key
	}
	faults.Warnf(at.Pos, "tests-the-base", "%s checks out the base, so the cells do not test the pull request", targetEvent).Hint = "use pull_request"
}

// headCheckouts lists where a job takes a stranger's code. found also counts what is guarded, and a ref that is not known.
func headCheckouts(job spec.Job, topEnv *tree.Node) (places []diag.Pos, found bool) {
	add := func(step *tree.Node, place diag.Pos) {
		if found = true; strangersPull.mayRun(job.Node) && strangersPull.mayRun(step) {
			places = append(places, place)
		}
	}
	code := func(step *tree.Node) string {
		return orVariables(tree.Merge(tree.Merge(topEnv, job.Node.Get("env")), step.Get("env")))
	}
	inputs := func(step, with *tree.Node) {
		found = found || regexp.MustCompile(unknownRef).MatchString(with.Get("ref").Str())
		names := regexp.MustCompile(`(?i)` + code(step))
		for _, input := range []*tree.Node{with.Get("ref"), with.Get("repository")} {
			if names.MatchString(input.Str()) {
				add(step, input.Pos)
				return
			}
		}
		if allowed := with.Get("allow-unsafe-pr-checkout"); allowed.Str() == "true" {
			add(step, allowed.Pos)
		}
	}
	inputs(nil, job.Node.Get("checkout"))
	for _, step := range slices.Concat(job.Node.Get("setup").Each(), job.Node.Get("steps").Each()) {
		if ir.ChecksOut(step) {
			inputs(step, step.Get("with"))
		}
		if run := step.Get("run"); run != nil {
			if start, end, takes := takesCode(run.Str(), code(step)); takes {
				add(step, run.At(start, end))
			}
		}
	}
	return places, found
}

// orVariables is pullsCode, with the variables that hold such a name.
func orVariables(env *tree.Node) string {
	pattern, names := pullsCode, regexp.MustCompile(`(?i)`+pullsCode)
	for _, pair := range env.Entries() {
		if names.MatchString(pair.Value.Str()) {
			pattern += `|(\$\{?|\benv[.:])` + regexp.QuoteMeta(pair.Key.Text) + `\b`
		}
	}
	return pattern
}

// takesCode finds the command of a script that puts such code into a folder.
func takesCode(script, code string) (start, end int, found bool) {
	const git = `git (?:-[Cc] \S+ )*`
	naming := ` [^\n;&|]*(?:` + code + `)`
	script = regexp.MustCompile(`#.*|\b(echo|printf) [^;&|\n]*`).ReplaceAllStringFunc(script, func(said string) string { return strings.Repeat(" ", len(said)) })
	for _, pattern := range []string{
		`(gh pr checkout|` + git + `(?:checkout|switch|merge|pull|reset|clone|worktree add)` + naming + `)`,
		`(` + git + `fetch` + naming + `)(?s:.*)\b` + git + `(?:checkout|switch|merge|reset|worktree add) `,
	} {
		if match := regexp.MustCompile(`\b` + pattern).FindStringSubmatchIndex(script); match != nil {
			return match[2], match[3], true
		}
	}
	return 0, 0, false
}
