package lint

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/spec"
)

const (
	targetEvent = "pull_request_target"
	// pullsCode is how a ref or a repository names a pull request's own code.
	pullsCode = `pull_request\.(head\.(sha|ref|repo\.(full_name|clone_url))|merge_commit_sha)|github\.head_ref|\bGITHUB_HEAD_REF|\bpull/[^/\n]+/(merge|head)\b`
)

var (
	namesPullsCode   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + pullsCode) })
	fetchesPullsCode = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^[^#\n]*?\b(gh pr checkout|git (?:checkout|switch|merge|pull|reset|clone) [^#\n;&|]*(?:` + pullsCode + `))`)
	})
	fetchesPullsRef = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^[^#\n]*?\b(git fetch [^#\n;&|]*(?:` + pullsCode + `))(?s:.*)\bgit (?:checkout|switch|merge|reset) `)
	})
	// keepsForksOut matches a condition that leaves out that event, or its runs for forks.
	keepsForksOut = sync.OnceValue(func() *regexp.Regexp {
		const head = `github\.event\.pull_request\.head\.repo\.`
		return regexp.MustCompile(`event_name != '` + targetEvent + `'|event_name == '(push|pull_request|schedule|workflow_dispatch|merge_group)'|` +
			head + `full_name == github\.|github\.repository == ` + head + `full_name|! ?` + head + `fork|` + head + `fork == false`)
	})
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
		if job.Broken || guarded(job.Node) {
			continue
		}
		places, checksOut := headCheckouts(job)
		for _, place := range places {
			faults.Warnf(place, "unsafe-checkout", "on %s, this runs a fork's code with the repository's secrets, token and cache", targetEvent).
				Hint = "build and test on pull_request, which gives a fork none of them"
		}
		testsBase = testsBase || job.Managed && !checksOut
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

func guarded(node *tree.Node) bool {
	condition := strings.Join(strings.Fields(node.Get("if").Str()), " ")
	return !strings.Contains(condition, "||") && keepsForksOut().MatchString(condition)
}

// headCheckouts lists where a job takes the pull request's code with no guard. found counts the guarded steps too.
func headCheckouts(job spec.Job) (places []diag.Pos, found bool) {
	add := func(step *tree.Node, place diag.Pos) {
		if found = true; !guarded(step) {
			places = append(places, place)
		}
	}
	inputs := func(step, with *tree.Node) {
		for _, input := range []*tree.Node{with.Get("ref"), with.Get("repository")} {
			if namesPullsCode().MatchString(input.Str()) {
				add(step, input.Pos)
				return
			}
		}
	}
	inputs(nil, job.Node.Get("checkout"))
	for _, step := range slices.Concat(job.Node.Get("setup").Each(), job.Node.Get("steps").Each()) {
		if action, _, _ := strings.Cut(step.Get("uses").Str(), "@"); strings.EqualFold(action, "actions/checkout") {
			inputs(step, step.Get("with"))
		}
		run := step.Get("run")
		for _, pattern := range []*regexp.Regexp{fetchesPullsCode(), fetchesPullsRef()} {
			if match := pattern.FindStringSubmatchIndex(run.Str()); match != nil {
				add(step, run.At(match[2], match[3]))
				break
			}
		}
	}
	return places, found
}
