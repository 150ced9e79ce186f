// Package compiler turns specs into plans: it resolves names, expands
// matrices and applies the rules of the catalog. It does no I/O.
//
// A row is one combination of a matrix, as the spec wrote it. A cell is a row
// with its toolchain, sanitizers and target resolved, and specc's keys filled in.
package compiler

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"example.com/specc/internal/model/catalog"
	"example.com/specc/internal/model/ir"
	"example.com/specc/internal/model/knownfile"
	"example.com/specc/internal/model/typed"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
	"example.com/specc/runner/plan"
	"example.com/specc/runner/stamp"
	"example.com/specc/spec"
)

// Workflow is a compiled spec.
type Workflow struct {
	Spec *spec.Spec
	// Plan is nil for a spec that needs no runner.
	Plan *plan.Plan
	// Managed holds the managed jobs by id.
	Managed map[string]*ir.Job
	// RunsOn is the machine of specc's own jobs.
	RunsOn *tree.Node
	// Config is the repository's configuration, and nil without one.
	Config *tree.Node
}

// Compile compiles every spec. Where it reports an error, the workflow is incomplete.
func Compile(set *spec.Set) ([]*Workflow, diag.List) {
	var workflows []*Workflow
	var problems diag.List
	for _, s := range set.Specs {
		c := &compiler{
			spec: s, top: typed.Reader{Faults: &problems}.Spec(typed.Of(s.Root)), problems: &problems,
			parsed: map[string]*expr.Node{}, used: map[string]*expr.Node{}, platforms: map[string]bool{},
		}
		workflows = append(workflows, c.workflow(set.Config))
	}
	addKnown(workflows, knownfile.Entries(set.Known))
	return workflows, problems.Sorted()
}

// compiler holds what the jobs of one spec share.
type compiler struct {
	spec *spec.Spec
	// top is the keys above the jobs, as written.
	top      typed.Spec
	problems *diag.List
	// parsed caches expressions by source, with nil for one that does not parse.
	parsed map[string]*expr.Node
	// used holds those that a local run must evaluate.
	used      map[string]*expr.Node
	platforms map[string]bool
	// defined indexes the toolchains and the targets, by axis and name.
	defined map[[2]string]*tree.Node
	// overlong says that a chain of `like` has been refused for its length.
	overlong bool
	// rowBytes is the least that the rows so far take in the workflow.
	rowBytes int
}

func (c *compiler) workflow(config *tree.Node) *Workflow {
	w := &Workflow{Spec: c.spec, Config: config, Managed: map[string]*ir.Job{}}
	managed := slices.ContainsFunc(c.spec.Jobs, func(job spec.Job) bool { return job.Managed })
	c.checkDefinitions()
	if !managed && !c.top.Report.Given() {
		return w
	}

	w.RunsOn = cmp.Or(typed.Reader{}.Config(typed.Of(config)).RunsOn.Node, tree.String(catalog.Get().DefaultTarget))
	w.Plan = &plan.Plan{
		Spec: c.spec.Name, Workflow: cmp.Or(c.top.Name.Node.Str(), c.spec.Name), File: stamp.WorkflowOf(c.spec.Path),
		Events: c.events(), Inputs: c.inputs(), Env: c.githubVariables(c.top.Env.Node), Report: c.report(),
		Jobs: make([]plan.Job, len(c.spec.Jobs)),
	}
	w.Plan.Report.Platforms = c.needPlatforms(machineOf(w.RunsOn))
	for i, job := range c.spec.Jobs {
		id := job.ID.Text
		if id == ir.RunnerJob || id == ir.ReportJob || id == ir.HistoryJob && w.Plan.Report.History {
			c.problems.Errorf(job.ID.Pos, "reserved-name", "specc adds a job named %q itself", id).Hint = "rename this job"
		}
		w.Plan.Jobs[i] = plan.Job{ID: id, Source: source(job.ID), Needs: strs(job.Node.Get("needs"))}
		if !job.Managed || c.rowBytes > ir.MaxWorkflowBytes {
			continue
		}
		if compiled := c.job(job, &w.Plan.Jobs[i]); compiled != nil {
			w.Managed[id] = compiled
		}
	}
	w.Plan.Platforms = slices.Sorted(maps.Keys(c.platforms))
	w.Plan.Expressions = c.used
	w.Plan.Digest = digest(w.Plan)
	return w
}

func (c *compiler) events() []string {
	on := c.top.On.Node
	if on.IsMap() {
		return keys(on)
	}
	return strs(on)
}

func (c *compiler) inputs() []plan.Input {
	var inputs []plan.Input
	for _, event := range []string{"workflow_dispatch", "workflow_call"} {
		for _, pair := range c.top.On.Node.Get(event, "inputs").Entries() {
			required, _ := pair.Value.Get("required").Bool()
			inputs = append(inputs, plan.Input{
				Event: event, Name: pair.Key.Text, Type: pair.Value.Get("type").Str(), Required: required,
				Default: c.githubText(pair.Value.Get("default")), Options: strs(pair.Value.Get("options")),
			})
		}
	}
	return inputs
}

func (c *compiler) report() plan.Report {
	report := plan.Report{Comment: c.top.Report.Comment.Literal, History: c.top.Report.History.Literal}
	if c.top.Report.Required.Literal {
		trigger := c.top.On.Node.Get("pull_request")
		report.Paths, report.PathsIgnore = strs(trigger.Get("paths")), strs(trigger.Get("paths-ignore"))
	}
	return report
}

// needPlatforms asks for a binary for whatever the machine may turn out to be.
func (c *compiler) needPlatforms(m machine) (platforms []string) {
	for _, os := range m.possibleOS() {
		for _, arch := range []string{"amd64", "arm64"} {
			if m.arch == "" || m.arch == arch {
				platforms = append(platforms, os+"/"+arch)
				c.platforms[os+"/"+arch] = true
			}
		}
	}
	return platforms
}

func digest(p *plan.Plan) string {
	data, _ := json.Marshal(p) // a plan holds nothing that JSON cannot
	return fmt.Sprintf("%.8x", sha256.Sum256(data))
}

func source(node *tree.Node) plan.Source {
	return plan.Source{File: node.Pos.File, Line: node.Pos.Line}
}
