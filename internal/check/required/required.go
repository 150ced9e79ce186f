// Package required finds the required checks that can block a pull request for
// ever: no workflow reports them, or one does only for some pull requests.
package required

import (
	"fmt"
	"slices"

	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/stamp"
)

// Demands are what a branch's settings ask of a pull request.
type Demands struct {
	Branch     string
	Checks     []Check
	MergeQueue bool
}

// Check is a required check.
type Check struct {
	Name   string
	By     string // the setting that requires it
	AnyApp bool   // something other than a workflow may report it
}

// Workflow is a workflow of the branch, generated or not.
type Workflow struct {
	Path     string
	Text     []byte
	Disabled bool
}

// Fault is a check that can stay pending.
type Fault struct {
	Check   Check
	File    string
	Unknown bool // no job has its name
	Details []string
	Advice  string
}

// A reporter is a workflow, read.
type reporter struct {
	Workflow
	on    triggers
	names []jobName
}

// Check judges each required check.
func (d Demands) Check(workflows []Workflow) (faults []Fault) {
	if d.Checks == nil {
		return nil
	}
	var all []reporter
	for _, workflow := range workflows {
		root, _ := tree.Parse(workflow.Path, workflow.Text) // a broken workflow reports nothing
		all = append(all, reporter{workflow, triggersOf(root.Get("on")), jobNames(root.Get("jobs"))})
	}
	for _, check := range d.Checks {
		reporters := slices.DeleteFunc(slices.Clone(all), func(r reporter) bool {
			return !slices.ContainsFunc(r.names, func(name jobName) bool { return name.matches(check.Name) })
		})
		fault := Fault{Check: check, Details: []string{fmt.Sprintf("%s requires %q on %s", check.By, check.Name, d.Branch)}}
		if len(reporters) == 0 {
			faults = append(faults, fault.unknown(all))
		} else if file, reason, advice := d.obstacle(reporters); reason != "" {
			fault.File, fault.Details, fault.Advice = file, append(fault.Details, reason), advice
			faults = append(faults, fault)
		}
	}
	return faults
}

func (f Fault) unknown(all []reporter) Fault {
	f.File, f.Unknown = stamp.WorkflowDir, true
	f.Details = append(f.Details, "no workflow has a job of that name")
	var names []string
	for _, r := range all {
		for _, name := range r.names {
			if len(name) == 1 {
				names = append(names, name[0])
			}
		}
	}
	f.Advice = `remove it from the setting; a spec's one check to require is "WORKFLOW result"`
	if nearest, ok := diag.Nearest(f.Check.Name, names); ok {
		f.Advice = fmt.Sprintf("require %q in its place", nearest)
	}
	if f.Check.AnyApp {
		f.Advice += "; if another app reports it, name that app in the setting"
	}
	return f
}

// obstacle finds why some pull request gets the check from none of the workflows that have the job.
func (d Demands) obstacle(reporters []reporter) (file, reason, advice string) {
	enabled := slices.DeleteFunc(slices.Clone(reporters), func(r reporter) bool { return r.Disabled })
	if len(enabled) == 0 {
		return reporters[0].Path, "the workflow that has that job is disabled", "enable the workflow"
	}
	var (
		filters []*tree.Node
		queued  bool
	)
	file = enabled[0].Path
	for _, r := range enabled {
		if found := r.on.forPullRequests(d.Branch); found != nil {
			file, filters = r.Path, append(filters, found...)
		}
		queued = queued || r.on["merge_group"] != nil
	}
	switch {
	case filters == nil:
		return file, "the workflow that has that job does not run for pull requests into " + d.Branch,
			"give it a `pull_request` trigger that takes in the branch"
	case !coverAllPaths(filters):
		return file, "a path filter skips the workflow for some pull requests, which leaves the check pending",
			"in a spec, set `report: {required: true}` and require its result check; or drop the filter"
	case d.MergeQueue && !queued:
		return file, "the branch has a merge queue, and the workflow does not run for it", "add `merge_group` to its triggers"
	}
	return "", "", ""
}
