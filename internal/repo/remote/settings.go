package remote

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/google/go-github/v62/github"

	"example.com/specc/internal/base/argv"
	"example.com/specc/internal/base/driftkind"
	"example.com/specc/internal/check/required"
	"example.com/specc/internal/github/githubapi"
	"example.com/specc/internal/repo/drift"
	"example.com/specc/runner/stamp"
)

// checkSettings compares the workflows with what is set on GitHub.
func (r *repository) checkSettings(ctx context.Context, have stamp.Files) {
	disabled, err := r.disabledWorkflows(ctx)
	r.cannot("whether its workflows are enabled", err)
	states := have.Inspect()
	var workflows []required.Workflow
	for _, file := range slices.DeleteFunc(have.Paths(), func(file string) bool { return !stamp.IsWorkflow(file) }) {
		workflows = append(workflows, required.Workflow{Path: file, Text: have[file], Disabled: disabled[file] != ""})
		if _, generated := states[file]; generated && disabled[file] != "" {
			r.add(drift.Drift{
				File: file, Kind: driftkind.Disabled, Details: []string{"GitHub does not run it: its state is " + disabled[file]},
				Fix: fmt.Sprintf("gh workflow enable %s --repo %s", argv.Quote(path.Base(file)), r.fullName()),
			})
		}
	}

	demands := required.Demands{Branch: r.branch}
	r.cannot("its branch protection", r.readProtection(ctx, &demands))
	r.cannot("its rulesets", r.readRules(ctx, &demands))
	for _, fault := range demands.Check(workflows) {
		if !fault.Unknown || !r.reportedElsewhere(ctx, fault.Check) {
			r.add(drift.Drift{File: fault.File, Kind: driftkind.RequiredCheck, Details: fault.Details, Advice: fault.Advice})
		}
	}
}

// disabledWorkflows gives their states by path.
func (r *repository) disabledWorkflows(ctx context.Context) (map[string]string, error) {
	var total *int
	workflows, err := githubapi.Pages(func(page github.ListOptions) ([]*github.Workflow, *github.Response, error) {
		list, reply, err := r.Client.Actions.ListWorkflows(ctx, r.owner, r.name, &page)
		if err != nil {
			return nil, nil, err
		}
		if total = list.TotalCount; list.Workflows == nil {
			total = nil
		}
		return list.Workflows, reply, nil
	})
	unknown := func(workflow *github.Workflow) bool {
		state := workflow.GetState()
		return workflow == nil || workflow.Path == nil || state != "active" && state != "deleted" && !strings.HasPrefix(state, "disabled")
	}
	if err == nil && (total == nil || len(workflows) < *total || slices.ContainsFunc(workflows, unknown)) {
		err = githubapi.Unexpected("whole list of workflows")
	}
	disabled := map[string]string{}
	for _, workflow := range workflows {
		if strings.HasPrefix(workflow.GetState(), "disabled") {
			disabled[workflow.GetPath()] = workflow.GetState()
		}
	}
	return disabled, err
}

// get is for the calls whose go-github methods lose the status or refuse the reply.
func (r *repository) get(ctx context.Context, resource string, into any) (*github.Response, error) {
	request, err := r.Client.NewRequest(http.MethodGet, "repos/"+r.fullName()+"/"+resource, nil)
	if err != nil {
		return nil, err
	}
	return r.Client.Do(ctx, request, into)
}

// readProtection asks for the branch first, because its protection alone takes an administrator's token.
func (r *repository) readProtection(ctx context.Context, demands *required.Demands) error {
	var branch github.Branch
	if _, err := r.get(ctx, "branches/"+escapeRef(r.branch), &branch); err != nil {
		return err
	}
	if branch.Protected == nil {
		return githubapi.Unexpected("word on whether the branch is protected")
	}
	checks := branch.GetProtection().GetRequiredStatusChecks()
	if checks == nil && branch.GetProtected() {
		_, err := r.get(ctx, "branches/"+escapeRef(r.branch)+"/protection/required_status_checks", &checks)
		if err != nil && !githubapi.Says(err, http.StatusNotFound, "Branch not protected") && !githubapi.Says(err, http.StatusNotFound, "not enabled") {
			return err
		}
	}
	nameless := func(check *github.RequiredStatusCheck) bool { return check == nil || check.Context == "" }
	if checks != nil && checks.Contexts == nil && checks.Checks == nil || slices.ContainsFunc(checks.GetChecks(), nameless) {
		return githubapi.Unexpected("list of required checks")
	}
	apps := map[string]int64{}
	names := checks.GetContexts()
	for _, check := range checks.GetChecks() {
		names, apps[check.Context] = append(names, check.Context), check.GetAppID()
	}
	var err error
	for _, name := range names {
		err = cmp.Or(err, r.demand(ctx, demands, required.Check{Name: name, By: "branch protection"}, apps[name]))
	}
	return err
}

// A rule is decoded here, since go-github fails on types of rule that it does not know.
type rule struct {
	Type       string
	Source     string `json:"ruleset_source"`
	Parameters struct {
		Checks []struct {
			Context string
			App     int64 `json:"integration_id"`
		} `json:"required_status_checks"`
	}
}

func (r *repository) readRules(ctx context.Context, demands *required.Demands) error {
	rules, err := githubapi.Pages(func(page github.ListOptions) (rules []rule, reply *github.Response, err error) {
		reply, err = r.get(ctx, fmt.Sprintf("rules/branches/%s?per_page=%d&page=%d", escapeRef(r.branch), page.PerPage, max(page.Page, 1)), &rules)
		return rules, reply, err
	})
	if githubapi.Says(err, http.StatusForbidden, "Upgrade to GitHub") {
		return nil // its plan has no rulesets
	}
	for _, rule := range rules {
		if rule.Type == "" || rule.Type == "required_status_checks" && rule.Parameters.Checks == nil {
			return githubapi.Unexpected("whole list of rules")
		}
		demands.MergeQueue = demands.MergeQueue || rule.Type == "merge_queue"
		for _, check := range rule.Parameters.Checks {
			if check.Context == "" {
				return githubapi.Unexpected("name of a required check")
			}
			by := strings.TrimSuffix("a ruleset of "+rule.Source, " of ")
			err = cmp.Or(err, r.demand(ctx, demands, required.Check{Name: check.Context, By: by}, check.App))
		}
	}
	return err
}

// demand adds a check, unless it must come from another app than GitHub Actions.
func (r *repository) demand(ctx context.Context, demands *required.Demands, check required.Check, app int64) error {
	if slices.ContainsFunc(demands.Checks, func(other required.Check) bool { return other.Name == check.Name }) {
		return nil
	}
	if check.AnyApp = app <= 0; !check.AnyApp && app != actionsOnGitHub {
		actions, err := r.actionsID(ctx)
		if err != nil {
			return fmt.Errorf("cannot tell whether %q is a check of GitHub Actions: %s", check.Name, githubapi.Explain(err))
		}
		if app != actions {
			return nil
		}
	}
	demands.Checks = append(demands.Checks, check)
	return nil
}

// actionsOnGitHub is the id of GitHub Actions on github.com. Each Enterprise Server gives it another.
const actionsOnGitHub = 15368

// actionsID asks once for a whole scan. A failure is not kept, since it may pass.
func (s *Scanner) actionsID(ctx context.Context) (int64, error) {
	s.actionsApp.Lock()
	defer s.actionsApp.Unlock()
	if s.actionsApp.id == 0 {
		found, _, err := s.Client.Apps.Get(ctx, "github-actions")
		if s.actionsApp.id = found.GetID(); s.actionsApp.id == 0 {
			return 0, cmp.Or(err, githubapi.Unexpected("id of the app"))
		}
	}
	return s.actionsApp.id, nil
}

// reportedElsewhere looks for a service that reports a check on the default
// branch. When it cannot look the check is reported, with that doubt.
func (r *repository) reportedElsewhere(ctx context.Context, check required.Check) bool {
	if !check.AnyApp {
		return false
	}
	combined, _, err := r.Client.Repositories.GetCombinedStatus(ctx, r.owner, r.name, r.branch, &github.ListOptions{PerPage: 100})
	if err == nil && slices.ContainsFunc(combined.Statuses, func(status *github.RepoStatus) bool { return status.GetContext() == check.Name }) {
		return true
	}
	runs, _, err := r.Client.Checks.ListCheckRunsForRef(ctx, r.owner, r.name, r.branch, &github.ListCheckRunsOptions{CheckName: &check.Name})
	return err == nil && slices.ContainsFunc(runs.CheckRuns, func(run *github.CheckRun) bool {
		return run.GetName() == check.Name && !slices.Contains([]string{"", "github-actions"}, run.GetApp().GetSlug())
	})
}
