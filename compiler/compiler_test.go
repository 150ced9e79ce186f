package compiler_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/specc/compiler"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/runner/plan"
	"example.com/specc/spec"
)

// source makes a spec of one job named test, whose first key is on line 4.
func source(job, top string) string {
	indented := "    " + strings.ReplaceAll(strings.TrimSpace(job), "\n", "\n    ")
	return "on: [push, pull_request]\njobs:\n  test:\n" + indented + "\n" + top
}

// compileSource lets a test have an axis that nothing reads.
func compileSource(text string) ([]*compiler.Workflow, diag.List) {
	workflows, faults := compileWhole(text)
	return workflows, slices.DeleteFunc(faults, func(fault *diag.Diagnostic) bool { return fault.Code == "unread-axis" })
}

func compileWhole(text string) ([]*compiler.Workflow, diag.List) {
	set, faults := spec.Load(map[string][]byte{".github/specs/ci.yaml": []byte(text)})
	workflows, more := compiler.Compile(set)
	return workflows, append(faults, more...).Sorted()
}

func describe(faults diag.List) (lines []string) {
	for _, fault := range faults {
		lines = append(lines, fmt.Sprintf("%d:%d %s: %s (%s)", fault.Pos.Line, fault.Pos.Column, fault.Code, fault.Message, fault.Hint))
	}
	return lines
}

func compile(t *testing.T, job string, top ...string) *plan.Job {
	t.Helper()
	workflows, faults := compileSource(source(job, strings.Join(top, "\n")))
	require.Empty(t, describe(faults))
	return &workflows[0].Plan.Jobs[0]
}

func ids(job *plan.Job) (all []string) {
	for _, cell := range job.Cells {
		all = append(all, strings.TrimPrefix(cell.ID, "ci/test/"))
	}
	return all
}
