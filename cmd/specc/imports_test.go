package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The groups of packages, each a folder. A package imports from its own group
// and from those before it. It belongs to the longest folder that holds it.
var (
	// These are copied to users, so they import nothing else but the standard library.
	runnerGroups = []string{
		"internal/base", "runner/expr", "runner/plan", "runner/stamp",
		"runner/internal/say", "runner/internal/proc", "runner/internal/files", "runner/internal/result",
		"runner/internal/format", "runner/internal/workspace", "runner/internal/checkout", "runner/internal/history", "runner/internal/toolchain",
		"runner/internal/machine", "runner/internal/instrument", "runner/internal/step", "runner/internal/cell",
		"runner/internal/report", "runner/internal/driver", "runner", "runner/cmd",
	}
	compilerGroups = []string{
		"schemas", "internal/syntax", "schemas/internal", "internal/model", "internal/matrix", "spec", "compiler", "internal/bundle",
		"emit", "internal/check", "internal/github", "internal/repo", ".", "internal/cli", "cmd", "internal/testing", "examples",
	}
	groups = slices.Concat(runnerGroups, compilerGroups)
)

// groupOf is an index into groups, or -1 for a package that has no place.
func groupOf(name string) int {
	found := -1
	for i, group := range groups {
		// A new folder right below these two is a new group, and must be given its place.
		holds := name == group || group != "runner" && group != "." && strings.HasPrefix(name, group+"/")
		if holds && (found < 0 || len(group) > len(groups[found])) {
			found = i
		}
	}
	return found
}

func TestImportsPointOneWay(t *testing.T) {
	const module = "example.com/specc"
	own := func(path string) (string, bool) {
		if path == module {
			return ".", true
		}
		return strings.CutPrefix(path, module+"/")
	}
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"/...").Output()
	require.NoError(t, err)
	require.NotEmpty(t, listing)
	for line := range strings.Lines(string(listing)) {
		words := strings.Fields(line)
		name, _ := own(words[0])
		group := groupOf(name)
		require.NotEqual(t, -1, group, "%s is in no group", name)
		for _, path := range words[1:] {
			if imported, ours := own(path); ours {
				assert.LessOrEqual(t, groupOf(imported), group, "%s imports %s, which comes after it", name, imported)
			} else if host, _, _ := strings.Cut(path, "/"); group < len(runnerGroups) {
				assert.NotContains(t, host, ".", "%s may import the standard library alone, not %s", name, path)
			}
		}
	}
}

func TestTheManualShowsTheWholeTree(t *testing.T) {
	var shown []string
	for _, block := range codeBlock.FindAllStringSubmatch(manualPages(t)["../../docs/architecture.md"], -1) {
		var above []string
		for line := range strings.Lines(block[2]) {
			if name := strings.Fields(line)[0]; block[1] == "text" && strings.HasSuffix(name, "/") {
				above = append(above[:strings.Index(line, name)/2], name)
				shown = append(shown, strings.TrimSuffix(strings.Join(above, ""), "/"))
			}
		}
	}
	for _, folder := range shown {
		assert.DirExists(t, "../../"+folder)
	}
	listing, err := exec.Command("go", "list", "example.com/specc/...").Output()
	require.NoError(t, err)
	for _, path := range strings.Fields(string(listing)) {
		if name, below := strings.CutPrefix(path, "example.com/specc/"); below && !strings.HasPrefix(name, "examples/") {
			assert.Contains(t, shown, name)
		}
	}
}
