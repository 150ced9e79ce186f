package required

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func judge(check string, queue bool, texts ...string) []Fault {
	var workflows []Workflow
	for _, text := range texts {
		workflows = append(workflows, Workflow{Path: "ci.yml", Text: []byte(text), Disabled: strings.Contains(text, "# disabled")})
	}
	return Demands{Branch: "main", Checks: []Check{{Name: check, By: "a ruleset"}}, MergeQueue: queue}.Check(workflows)
}

func TestNamesOfChecks(t *testing.T) {
	long := strings.Repeat("x", 120)
	workflow := `on: pull_request
jobs:
  plain: {}
  named: {name: Build it}
  long: {name: ` + long + `}
  call: {uses: ./.github/workflows/x.yml}
  grid:
    strategy:
      matrix:
        cc: [gcc, clang]
        go: [1.20, {v: a, w: b}]
        exclude: [{cc: clang, go: 1.20}]
        include: [{cc: icc}]
  templated:
    name: on ${{ matrix.os.name }} for ${{ github.ref }}!
    strategy: {matrix: {os: [{name: linux}]}}
  dynamic:
    strategy: {matrix: "${{ fromJSON(needs.a.outputs.m) }}"}
`
	for check, reported := range map[string]bool{
		"plain": true, "Build it": true, "named": false, long[:97] + "...": true,
		"call": false, "call / inner": true,
		"grid": false, "grid (gcc, 1.2)": true, "grid (clang, a, b)": true, "grid (clang, 1.2)": false, "grid (icc)": true, "grid (msvc, 1.2)": false,
		"on linux for main!": true, "on macos for main!": false, "on linux for main": false,
		"dynamic (any)": true, "dynamic": false,
	} {
		assert.Equal(t, reported, judge(check, false, workflow) == nil, check)
	}
}

func TestTriggersThatLeaveACheckPending(t *testing.T) {
	for on, reason := range map[string]string{
		"[push]":                                      "",
		"{pull_request: {branches: ['ma*']}}":         "",
		"{pull_request_target: }":                     "",
		"{pull_request: {paths: [a]}, push: }":        "",
		"{push: {branches-ignore: [gh-pages]}}":       "",
		"pull_request # disabled":                     "disabled",
		"{push: {branches: [main]}}":                  "does not run",
		"{push: {tags: ['v*']}}":                      "does not run",
		"{pull_request: {branches: ['**', '!main']}}": "does not run",
		"{pull_request: {branches-ignore: [main]}}":   "does not run",
		"workflow_call":                               "does not run",
		"{pull_request: {paths: ['src/**']}}":         "path filter",
		"{pull_request: {paths-ignore: ['*.md']}}":    "path filter",
	} {
		faults := judge("test", false, "on: "+on+"\njobs: {test: {}}\n")
		if reason == "" {
			assert.Empty(t, faults, on)
		} else if assert.Len(t, faults, 1, on) {
			assert.Contains(t, faults[0].Details[1], reason, on)
			assert.Equal(t, "ci.yml", faults[0].File)
		}
	}
}

func TestTwinWorkflowsCoverEachOthersPaths(t *testing.T) {
	assert.Empty(t, judge("test", false,
		"on: {pull_request: {paths: [a, b]}}\njobs: {test: {}}\n",
		"on: {pull_request: {paths-ignore: [b, a]}}\njobs: {test: {}}\n"))
}

func TestAMergeQueueNeedsItsTrigger(t *testing.T) {
	assert.Empty(t, judge("test", true, "on: [pull_request, merge_group]\njobs: {test: {}}\n"))
	faults := judge("test", true, "on: pull_request\njobs: {test: {}}\n")
	require.Len(t, faults, 1)
	assert.Contains(t, faults[0].Advice, "merge_group")
}

func TestARenamedJobIsSuggested(t *testing.T) {
	faults := judge("CI results", false, "not: [yaml", "on: pull_request\njobs: {report: {name: CI result}}\n")
	require.Len(t, faults, 1)
	assert.True(t, faults[0].Unknown)
	assert.Equal(t, `require "CI result" in its place`, faults[0].Advice)
}
