package main

import (
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"example.com/specc/internal/github/githubtest"
	"example.com/specc/internal/model/version"
	"example.com/specc/runner/stamp"
)

// serveGitHub points a script at a loopback GitHub. There octo/here is the
// script's folder as it is now, and the tag v1 of octo/tool is at the given digit, 40 times,
// as is this release's runner in octo/runner.
func serveGitHub(t *testing.T) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, args []string) {
		folder := os.DirFS(ts.MkAbs("."))
		files, err := stamp.ReadInputs(folder)
		ts.Check(err)
		outputs, err := stamp.ReadOutputs(folder)
		ts.Check(err)
		maps.Copy(files, outputs)
		server := githubtest.Start(t,
			&githubtest.Repo{Name: "here", Files: files, Protection: ts.Getenv("PROTECTION"), HideProtection: ts.Getenv("PROTECTION") == "hidden"},
			&githubtest.Repo{Name: "runner", Refs: map[string]string{"tags/runner-v" + version.Release: strings.Repeat(args[0], 40)}},
			&githubtest.Repo{Name: "tool", Refs: map[string]string{"tags/v1": strings.Repeat(args[0], 40)}})
		ts.Setenv("GITHUB_API_URL", server.URL)
	}
}
