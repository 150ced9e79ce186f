// Package plan is the data that the compiler hands to the runner.
//
// A Plan is one spec. A Job holds what GitHub evaluates, which is the same
// for all of its cells. A Cell is one row of the job's matrix, with specc's
// own keys resolved for that row.
package plan

import "example.com/specc/runner/expr"

// Text is a value as the spec wrote it. It may hold ${{ }} expressions that
// only a run can evaluate. Numbers and switches are Text for that reason, and
// the empty Text means that the key was left out.
type Text string

// Variable is a named value. Lists of them keep the spec's order.
type Variable struct {
	Name  string `json:"name"`
	Value Text   `json:"value"`
}

// Source is a place in a spec.
type Source struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// Plan is one compiled spec.
type Plan struct {
	Spec     string `json:"spec"`
	Workflow string `json:"workflow,omitempty"` // the name that GitHub shows
	File     string `json:"file,omitempty"`     // the workflow's path
	// Digest changes whenever the plan does.
	Digest    string     `json:"digest,omitempty"`
	Events    []string   `json:"events,omitempty"`
	Inputs    []Input    `json:"inputs,omitempty"`
	Env       []Variable `json:"env,omitempty"`
	Platforms []string   `json:"platforms,omitempty"` // GOOS/GOARCH of each binary that CI needs
	Report    Report     `json:"report,omitzero"`
	Jobs      []Job      `json:"jobs"`
	// Known is the entries of .github/specc-known.yaml.
	Known []Known `json:"known,omitempty"`
	// Peers lists the sanitizers of each other spec, whose cells may be the ones to see a known finding.
	Peers map[string][]string `json:"peers,omitempty"`
	// Expressions holds each expression's tree by its source, for local runs.
	Expressions map[string]*expr.Node `json:"expressions,omitempty"`
}

// Input is an input of workflow_dispatch or workflow_call.
type Input struct {
	Event    string   `json:"event"`
	Name     string   `json:"name"`
	Type     string   `json:"type,omitempty"`
	Default  Text     `json:"default,omitempty"`
	Required bool     `json:"required,omitempty"`
	Options  []string `json:"options,omitempty"`
}

// Report configures the job that merges the results.
type Report struct {
	Comment bool `json:"comment,omitempty"`
	History bool `json:"history,omitempty"`
	// Paths and PathsIgnore are the pull request's filters, when the workflow
	// applies them itself.
	Paths       []string `json:"paths,omitempty"`
	PathsIgnore []string `json:"pathsIgnore,omitempty"`
	// Platforms is those of Plan.Platforms that the report itself may run on.
	Platforms []string `json:"platforms,omitempty"`
}

// Job is a job of the spec. A plain job has no steps and no cells here.
type Job struct {
	ID              string     `json:"id"`
	Source          Source     `json:"source,omitzero"`
	Needs           []string   `json:"needs,omitempty"`
	If              Text       `json:"if,omitempty"`
	Env             []Variable `json:"env,omitempty"`
	Outputs         []Variable `json:"outputs,omitempty"`
	TimeoutMinutes  Text       `json:"timeoutMinutes,omitempty"`
	ContinueOnError Text       `json:"continueOnError,omitempty"`
	// Secrets says that the job is given a secret, so its results must not quote what it ran.
	Secrets bool `json:"secrets,omitempty"`
	// Values names the variable that carries each run-time expression of
	// specc's keys, by the expression's source.
	Values map[string]string `json:"values,omitempty"`
	Axes   []string          `json:"axes,omitempty"`
	Steps  []Step            `json:"steps,omitempty"`
	Cells  []Cell            `json:"cells,omitempty"`
	// Product is the size of the full matrix in decimal, when the cells are
	// a pairwise choice from it. It can exceed any integer type.
	Product string    `json:"product,omitempty"`
	Dropped []Dropped `json:"dropped,omitempty"`
}

// Dropped is a combination that cannot work.
type Dropped struct {
	Matrix map[string]any `json:"matrix"`
	Reason string         `json:"reason"`
}

// StepKind says who carries a step out, and how.
type StepKind string

// The steps of a spec, and those that specc puts around them.
const (
	StepRun     StepKind = "run"
	StepUses    StepKind = "uses"
	StepBuild   StepKind = "build"
	StepTest    StepKind = "test"
	StepBench   StepKind = "bench"
	StepProfile StepKind = "profile"

	StepStart   StepKind = "start"   // exports the cell's variables
	StepPrepare StepKind = "prepare" // toolchain, packages, kernel settings, mounts
	StepFinish  StepKind = "finish"  // cleans up, judges the cell, writes the result
)

// Step is the part of a step that GitHub evaluates, or a local run in its place. The
// plan in a workflow has only the names of Env, and of Script only that there is one.
type Step struct {
	Kind             StepKind   `json:"kind"`
	Setup            bool       `json:"setup,omitempty"` // it changes the machine
	Source           Source     `json:"source"`
	Name             Text       `json:"name"`
	Label            string     `json:"label,omitempty"` // the name, if the spec gave one that holds no expression
	ID               string     `json:"id,omitempty"`
	If               Text       `json:"if,omitempty"`
	Env              []Variable `json:"env,omitempty"`
	Script           Text       `json:"script,omitempty"`
	Preface          int        `json:"preface,omitempty"` // how many comment lines the workflow puts before the script
	WorkingDirectory Text       `json:"workingDirectory,omitempty"`
	TimeoutMinutes   Text       `json:"timeoutMinutes,omitempty"`
	ContinueOnError  Text       `json:"continueOnError,omitempty"`
}
