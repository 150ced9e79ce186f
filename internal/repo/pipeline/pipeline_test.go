package pipeline

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/stamp"
)

const (
	plainSpec   = "on: push\njobs:\n  test:\n    runs-on: ubuntu-24.04\n    steps:\n      - run: |\n          echo é\n"
	managedSpec = "on: push\njobs:\n  test:\n    project: cmake\n    steps:\n      - run: |\n          echo é\n"
)

func codes(spec string, names ...string) (found []string) {
	inputs := stamp.Files{}
	for _, name := range names {
		inputs[stamp.SpecDir+"/"+name] = []byte(spec)
	}
	for _, fault := range Render(inputs).Diagnostics {
		found = append(found, fault.Code)
	}
	return found
}

func TestNamesOfSpecs(t *testing.T) {
	t.Parallel()
	assert.Empty(t, codes(managedSpec, "ci.yaml", "Build_v1.2-x.yml", "internal.yml", "main.yml", "1.yml", "vendor.yaml", "x.go.yaml"))
	for _, name := range []string{"my ci.yaml", "é.yaml", "$(x).yaml", "aux.yaml", "x..yaml"} {
		assert.Equal(t, []string{"spec-name"}, codes(managedSpec, name), name)
		assert.Empty(t, codes(plainSpec, name), name)
	}
	for _, names := range [][]string{{"specc-check.yaml"}, {"ci.yaml", "CI.yaml"}, {"a\nb.yaml"}, {"ci.yaml", "ci.yml"}} {
		assert.Len(t, codes(plainSpec, names...), 1, names)
	}
}

func TestAFileGivesTheSameBytesHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	workflow := func(text string) string {
		rendering := Render(stamp.Files{stamp.SpecDir + "/ci.yaml": []byte(text)})
		require.Empty(t, rendering.Diagnostics)
		return string(rendering.Workflows[0].Text)
	}
	for _, spec := range []string{plainSpec, managedSpec} {
		for _, saved := range []string{strings.ReplaceAll(spec, "\n", "\r\n"), "\ufeff" + spec, strings.TrimSuffix(spec, "\n")} {
			assert.Equal(t, workflow(spec), workflow(saved), "%q", saved)
		}
	}
	assert.Equal(t, workflow(plainSpec), workflow("---\n"+plainSpec))
}

func TestAWorkflowPastGitHubsLimitIsRefused(t *testing.T) {
	t.Parallel()
	spec := "on: push\njobs:\n  test:\n    runs-on: ubuntu-24.04\n    steps:\n      - &long\n        run: echo " + strings.Repeat("x", 10_000) + "\n"
	assert.Equal(t, []string{"limit"}, codes(fmt.Sprint(spec, strings.Repeat("      - *long\n", 60)), "ci.yaml"))
}

// Specs are written side by side, and share the nodes of the configuration.
func TestAWorkflowDoesNotDependOnTheOtherSpecs(t *testing.T) {
	t.Parallel()
	config := []byte(`runs-on: [self-hosted, linux]
templates:
  base:
    project: cmake
    env: {A: b}
    strategy: {max-parallel: 2}
    matrix: {toolchain: [gcc, clang]}
    steps: [{uses: octo/tool@v1}, build]
`)
	spec := []byte("on: push\njobs: {test: {extends: base}}\n")
	all := stamp.Files{stamp.ConfigPath: config}
	for i := range 8 {
		all[fmt.Sprintf("%s/%d.yaml", stamp.SpecDir, i)] = spec
	}
	together := Render(all)
	require.False(t, together.Diagnostics.HasErrors())
	for i, workflow := range together.Workflows[:8] {
		alone := Render(stamp.Files{stamp.ConfigPath: config, fmt.Sprintf("%s/%d.yaml", stamp.SpecDir, i): spec})
		assert.Equal(t, string(alone.Workflows[0].Text), string(workflow.Text))
	}
}
