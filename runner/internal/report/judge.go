package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/specc/runner/expr"
	"example.com/specc/runner/internal/report/shard"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/plan"
)

// GitHub's results of a job.
const (
	jobSuccess   = "success"
	jobFailure   = "failure"
	jobCancelled = "cancelled"
	jobSkipped   = "skipped"
)

// state is what became of a cell, from best to worst.
type state int

const (
	notRun state = iota
	passed
	flaky
	tolerated // it failed under continue-on-error
	cancelled
	missing
	failed
)

func (s state) fails() bool { return s >= cancelled }

// run is a judged run of the workflow.
type run struct {
	jobs []*job
	origin
	unseen []plan.Known
	trends []benchTrend
}

type job struct {
	id, result string
	axes       []string
	cells      []*cell
	// fault is set when the job fails the run, and none of its cells shows why.
	fault string
}

// cell is a cell of the plan, with all of its shards.
type cell struct {
	result.Cell
	id     string
	job    *job
	matrix map[string]any
	state  state
	again  []string
	// merged holds the problems that showed only when the shards were merged.
	merged []result.Problem
	// planned is its first shard, and outs the artifacts of all, unless one is missing.
	planned plan.Cell
	outs    []string
}

// name is the cell's id without the spec, which all cells of a report share.
func (c *cell) name() string { return c.id[strings.Index(c.id, "/")+1:] }

func judge(in Input, artifacts map[string]artifact) *run {
	planned := slices.Clone(in.Plan.Jobs)
	for _, id := range slices.Sorted(maps.Keys(in.Jobs)) {
		own := !slices.ContainsFunc(planned, func(job plan.Job) bool { return job.ID == id })
		if own && in.Jobs[id] != jobSuccess {
			planned = slices.Insert(planned, 0, plan.Job{ID: id})
		}
	}
	judged := &run{unseen: unseen(in, artifacts)}
	for i := range planned {
		judged.jobs = append(judged.jobs, jobJudge{in, &planned[i], in.Jobs[planned[i].ID], artifacts}.judge())
	}
	return judged
}

// jobJudge weighs one job's artifacts against GitHub's result of the job.
// The result outranks them, since an artifact may be from an earlier attempt.
type jobJudge struct {
	in        Input
	job       *plan.Job
	result    string
	artifacts map[string]artifact
}

func (j jobJudge) judge() *job {
	judged := &job{id: j.job.ID, result: j.result, axes: j.job.Axes}
	for _, shards := range result.GroupBy(j.job.Cells, shard.WholeID) {
		reason, leftOut := j.in.NotRun[shards[0].ID]
		switch {
		case leftOut && reason != "":
			judged.cells = append(judged.cells, &cell{id: shard.WholeID(shards[0]), matrix: shards[0].Matrix, Cell: result.Cell{Reason: say.Foreign(reason)}})
		case !leftOut && j.result != jobSkipped:
			judged.cells = append(judged.cells, j.merge(shards))
		}
	}
	explained := false
	for _, cell := range judged.cells {
		cell.job, explained = judged, explained || cell.state.fails()
	}
	switch {
	case explained || j.result == jobSuccess || j.result == jobSkipped:
	case j.result == jobCancelled:
		judged.fault = "was cancelled"
	case j.result != jobFailure:
		judged.fault = "has no result"
	case len(judged.cells) > 0:
		judged.fault = "failed outside of its cells' steps; see its log"
	default:
		judged.fault = "failed"
	}
	return judged
}

// part judges one machine's part of a cell.
func (j jobJudge) part(planned plan.Cell) (result.Cell, state) {
	found, exists := j.artifacts[planned.ID]
	outcome := found.Cell
	outcome.Again = cmp.Or(outcome.Again, again(planned.ID))
	switch {
	case !exists && j.result == jobCancelled:
		outcome.Reason = say.Plain("it was cancelled, or ran out of time")
		return outcome, cancelled
	case !exists:
		outcome.Reason = say.Plain("it left no result; see its job's log")
		return outcome, j.unlessTolerated(planned, missing)
	case outcome.Status == result.Skipped:
		return outcome, notRun
	case outcome.Status == result.Passed && outcome.Tests.Flaky > 0:
		return outcome, flaky
	case outcome.Status == result.Passed:
		return outcome, passed
	case j.result != jobSuccess:
		return outcome, j.unlessTolerated(planned, failed)
	case j.job.ContinueOnError != "":
		return outcome, tolerated
	}
	return result.Cell{Again: outcome.Again, Tests: result.Tests{Unknown: true},
		Notes: []say.Text{say.Plain("the job passed, so a failed result from an earlier attempt is ignored")}}, passed
}

// unlessTolerated applies continue-on-error as far as the matrix and the inputs decide it.
func (j jobJudge) unlessTolerated(planned plan.Cell, verdict state) state {
	var value any = string(j.job.ContinueOnError)
	if source, ok := expr.Whole(string(j.job.ContinueOnError)); ok && j.in.Plan.Expressions[source] != nil {
		scope := expr.Scope{Contexts: map[string]any{"matrix": planned.Matrix, "inputs": j.in.inputs()}}
		value, _ = j.in.Plan.Expressions[source].Eval(scope) // what cannot be evaluated excuses nothing
	}
	if strings.EqualFold(expr.String(value), "true") {
		return tolerated
	}
	return verdict
}

func again(id string) string { return "specc run " + id }

func (r *run) cells() (cells []*cell) {
	for _, job := range r.jobs {
		cells = append(cells, job.cells...)
	}
	return cells
}

func (r *run) passed() bool {
	return !slices.ContainsFunc(r.jobs, func(j *job) bool { return j.fault != "" }) &&
		!slices.ContainsFunc(r.cells(), func(c *cell) bool { return c.state.fails() })
}
