// Package report judges a run of a workflow, and tells a reviewer about it.
//
// It merges the cells' results with what GitHub says of each job, and renders
// them as Markdown for the run's summary and the pull request's comment.
package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"example.com/specc/internal/base/annotation"
	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/format/actions"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/report/comment"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/plan"
)

// GitHub drops a step's summary that is any larger.
const longestSummary = 1 << 20

// Input is what the report's job knows.
type Input struct {
	Plan *plan.Plan
	Env  proc.Env
	// Dir holds each cell's $SPECC_OUT as a folder, or is that folder when there is only one.
	Dir string
	// Jobs is GitHub's result of every job that the report needs, by id.
	Jobs map[string]string
	// NotRun says why each cell was left out that was left out on purpose.
	// A cell whose reason is empty is not mentioned.
	NotRun map[string]string
	// Inputs is the inputs context as JSON. It tells two calls of a callable workflow apart.
	Inputs string
	// Record is where a push's record is left for the history.
	Record owned.Folder
	Log    io.Writer
}

// Run judges the run, writes the summary, and keeps the comment. A comment
// that cannot be written is no error, and does not change the verdict.
func Run(ctx context.Context, in Input) (passed bool, err error) {
	artifacts, err := readArtifacts(in.Dir, in.Log)
	if err != nil {
		return false, err
	}
	pull, err := comment.ReadEvent(in.Env)
	if err != nil {
		return false, fmt.Errorf("reading the event: %w", err)
	}
	run := judge(in, artifacts)
	run.origin = newOrigin(in, pull, run.cells())
	run.print(in.Log)
	if in.Plan.Report.History {
		run.useHistory(ctx, in)
	}

	footnote := ""
	if in.Plan.Report.Comment && pull.Number > 0 {
		footnote = keepComment(ctx, in, pull, run)
	}
	summary := run.render(longestSummary-len(footnote), "The cells' own summaries and artifacts have the rest.")
	return run.passed(), actions.Append(in.Env["GITHUB_STEP_SUMMARY"], summary+footnote)
}

// keepComment returns what the summary must say about the comment.
func keepComment(ctx context.Context, in Input, pull comment.PullRequest, run *run) (footnote string) {
	report := comment.Report{File: in.Plan.File, Render: func(limit int) string {
		return run.render(limit, "The run's summary has more.")
	}}
	report.Quiet = !slices.ContainsFunc(run.jobs, func(j *job) bool { return j.result != jobSkipped })
	if slices.Contains(in.Plan.Events, "workflow_call") {
		report.Call = cmp.Or(in.Inputs, "{}")
	}
	err := comment.Keep(ctx, in.Env, pull, report)
	if err == nil {
		return ""
	}
	level, message := annotation.Warning, "The pull request's comment was not written: "+err.Error()
	if errors.Is(err, comment.ErrReadOnly) || errors.Is(err, comment.ErrSuperseded) {
		level = annotation.Notice
	}
	actions.Remark(in.Log, level, message)
	if errors.Is(err, comment.ErrSuperseded) {
		return "" // no reader misses it: the newer run writes one
	}
	return "\n> " + prose(message) + "\n"
}

// print gives the verdict in the log, and annotates what no cell could.
func (r *run) print(log io.Writer) {
	end := actions.Fence(log)
	for _, job := range r.jobs {
		if job.fault != "" {
			fmt.Fprintf(log, "FAIL  %s   %s\n", job.id, job.fault)
		}
		for _, cell := range job.cells {
			if cell.state.fails() {
				fmt.Fprintf(log, "FAIL  %s   %s\n      again: %s\n", cell.id, cell.Reason, cell.again[0])
			}
		}
	}
	fmt.Fprint(log, r.unseenLines(), r.verdict())
	end()
	var shown []result.Problem
	for _, cell := range r.cells() {
		for _, problem := range cell.merged {
			if !slices.Contains(shown, problem) {
				actions.Annotate(log, "coverage", problem)
				shown = append(shown, problem)
			}
		}
	}
}
