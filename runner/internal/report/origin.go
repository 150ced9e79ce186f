package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"slices"
	"strings"

	"example.com/specc/runner/expr"
	"example.com/specc/runner/internal/format/markdown"
	"example.com/specc/runner/internal/report/comment"
)

// origin says which run a report is of. The zero origin links to nothing.
type origin struct {
	workflow string
	// call shows the inputs of a callable workflow.
	call string
	// tested names the commits that the cells ran on, as Markdown.
	tested string
	// runURL is the run's page, and treeURL the tested commit's files.
	runURL, treeURL string
}

func newOrigin(in Input, pull comment.PullRequest, cells []*cell) origin {
	tested, commit := testedCommits(in.Env, pull.Head.SHA, cells)
	repository := in.Env["GITHUB_SERVER_URL"] + "/" + in.Env["GITHUB_REPOSITORY"]
	from := origin{
		workflow: cmp.Or(in.Plan.Workflow, in.Plan.Spec),
		tested:   tested,
		runURL:   repository + "/actions/runs/" + in.Env["GITHUB_RUN_ID"],
		treeURL:  repository + "/blob/" + commit,
	}
	inputs := in.inputs()
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		if value := expr.String(inputs[name]); value != "" {
			pairs = append(pairs, name+"="+value)
		}
	}
	from.call = strings.Join(pairs, " ")
	return from
}

func (in Input) inputs() (inputs map[string]any) {
	_ = json.Unmarshal([]byte(in.Inputs), &inputs) // most workflows have none
	return inputs
}

// place shows a line of a file, as a link when the file is in the repository.
func (o origin) place(file string, line int) string {
	text, anchor := file, ""
	if line > 0 {
		text, anchor = fmt.Sprintf("%s:%d", file, line), fmt.Sprintf("#L%d", line)
	}
	shown := markdown.Code(text, longestName)
	if o.treeURL == "" || !fs.ValidPath(file) || len(file) > longestName {
		return shown
	}
	return fmt.Sprintf("[%s](%s/%s%s)", shown, o.treeURL, strings.ReplaceAll(url.PathEscape(file), "%2F", "/"), anchor)
}
