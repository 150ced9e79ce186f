package drift

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/base/archive"
	"example.com/specc/internal/base/driftkind"
	"example.com/specc/internal/bundle"
	"example.com/specc/internal/model/version"
	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/runner/stamp"
)

const (
	specPath     = ".github/specs/ci.yaml"
	workflowPath = ".github/workflows/ci.yaml"
	runtimePath  = ".specc/runner/plan/plan.go"
	ciSpec       = `on: [push, pull_request]
jobs:
  test:
    project: cmake
    matrix:
      toolchain: [gcc, clang]
      sanitizer: [asan, tsan]
  style:
    runs-on: ubuntu-24.04
    steps:
      - uses: octo/tool@v1
      - run: |
          echo one
          echo uses: octo/text@v1
`
)

func generate(t *testing.T, files stamp.Files) stamp.Files {
	inputs := maps.Clone(files)
	maps.DeleteFunc(inputs, func(file string, _ []byte) bool { return !stamp.IsInput(file) })
	rendering := pipeline.Render(inputs)
	require.Empty(t, Invalid(rendering.Diagnostics, nil))
	return rendering.Files()
}

type alteration func(stamp.Files)

func replace(file, from, to string) alteration {
	return func(files stamp.Files) { files[file] = bytes.ReplaceAll(files[file], []byte(from), []byte(to)) }
}

func everywhere(from, to string) alteration {
	return func(files stamp.Files) {
		for file := range files {
			if file != archive.Path { // git knows it for binary
				replace(file, from, to)(files)
			}
		}
	}
}

func remove(prefix string) alteration {
	return func(files stamp.Files) {
		maps.DeleteFunc(files, func(file string, _ []byte) bool { return strings.HasPrefix(file, prefix) })
	}
}

func create(file, text string) alteration {
	return func(files stamp.Files) { files[file] = []byte(text) }
}

// after lists the drift of a generated repository that was then altered.
func after(t *testing.T, alterations ...alteration) []Drift {
	files := stamp.Files{specPath: []byte(ciSpec)}
	maps.Copy(files, generate(t, files))
	for _, alter := range alterations {
		alter(files)
	}
	return List(Compare(files, generate(t, files)), false)
}

func TestKindsOfDrift(t *testing.T) {
	t.Parallel()
	var (
		newRow   = replace(specPath, "[asan, tsan]", "[asan]")
		newStep  = replace(specPath, "echo one", "echo two")
		edit     = replace(workflowPath, "contents: read", "contents: write")
		bump     = replace(workflowPath, "tool@v1", "tool@v2")
		specBump = replace(specPath, "tool@v1", "tool@v2")
		release  = "version=" + version.Release
		unpacked = func(files stamp.Files) {
			files[stamp.ConfigPath] = []byte("runner: source")
			delete(files, archive.Path)
			maps.Copy(files, generate(t, files))
		}
		repack = func(change alteration) alteration {
			return func(files stamp.Files) {
				members, err := archive.Read(files[archive.Path])
				require.NoError(t, err)
				change(members)
				files[archive.Path] = bundle.Pack(members)
			}
		}
	)
	// A ! marks what `generate` must not destroy.
	for _, test := range []struct {
		name        string
		alterations []alteration
		want, says  string
	}{
		{"nothing", nil, "", ""},
		{"line ends", []alteration{everywhere("\n", "\r\n")}, "", ""},
		{"a workflow of one's own", []alteration{create(".github/workflows/mine.yml", "on: push")}, "", ""},
		{"a changed matrix", []alteration{newRow}, "ci.yaml stale", "job test: cell gcc/tsan removed"},
		{"a comment in the spec", []alteration{replace(specPath, "cmake", "cmake # why")}, "ci.yaml stale", specPath},
		{"an edit", []alteration{edit}, "ci.yaml edited!", "permissions: contents read → write"},
		{"an edit and a change", []alteration{edit, newStep}, "ci.yaml stale, ci.yaml edited!", "contents write → read"},
		{"an edit that the spec has too", []alteration{replace(workflowPath, "echo one", "echo two"), newStep}, "ci.yaml stale", ""},
		{"a ref in a script", []alteration{replace(workflowPath, "text@v1", "text@v2")}, "ci.yaml edited!", "run line 2"},
		{"a workflow in the way", []alteration{create(workflowPath, "on: push")}, "ci.yaml edited!", "written by hand"},
		{"one in the way on macOS", []alteration{remove(workflowPath), create(".github/workflows/CI.yaml", "")}, "ci.yaml missing!", "CI.yaml"},
		{"a bump", []alteration{bump}, "ci.yaml pin!", "octo/tool: v1 → v2, in the workflow alone"},
		{"a bump in the spec", []alteration{specBump}, "ci.yaml pin", "in the spec or the lock"},
		{"a bump in both", []alteration{bump, specBump}, "ci.yaml pin", "header"},
		{"a bump and a change", []alteration{bump, newStep}, "ci.yaml stale, ci.yaml pin!", "v1 → v2"},
		{"a bump of a step that went", []alteration{bump, replace(specPath, "uses: octo/tool@v1", "run: tool")}, "ci.yaml stale", "removed"},
		{"a deleted workflow", []alteration{remove(workflowPath)}, "ci.yaml missing", ""},
		{"a clone, without what git ignores", []alteration{remove(".specc/schema"), remove(".specc/config"), remove(".specc/ci.plan")}, "", ""},
		{"a deleted archive", []alteration{remove(archive.Path)}, "runner.tar.gz missing", ""},
		{"a file more in the archive", []alteration{repack(create("plan/init.go", ""))}, "runner.tar.gz edited!", "plan/init.go added"},
		{"an archive without the licence", []alteration{repack(remove("LICENSE"))}, "runner.tar.gz edited!", "LICENSE removed"},
		{"a pointer in place of the archive", []alteration{create(archive.Path, "version https://git-lfs")}, "runner.tar.gz edited!", "no archive"},
		{"a changed archive that the manifest vouches for", []alteration{repack(create("main.go", "")), func(files stamp.Files) {
			files[stamp.ManifestPath], _ = stamp.Stamp{Version: version.Release}.Apply(stamp.ManifestPath, "", stamp.Manifest(stamp.Files{archive.Path: files[archive.Path]}))
		}}, "runner.tar.gz stale", "main.go: the text differs"},
		{"a deleted module", []alteration{unpacked, remove(stamp.RunnerDir)}, "runner missing", "more files"},
		{"a module that is now packed", []alteration{unpacked, remove(stamp.ConfigPath)}, "ci.yaml stale, specc-check.yml stale, runner.tar.gz missing, runner orphaned", "no workflow needs it"},
		{"a deleted spec", []alteration{unpacked, remove(specPath)}, "ci.yaml orphaned, runner orphaned", specPath + " is gone"},
		{"an edited orphan", []alteration{edit, remove(specPath)}, "ci.yaml orphaned!, runner.tar.gz stale", "by hand"},
		{"the check turned off", []alteration{create(stamp.ConfigPath, "check: false")}, "ci.yaml stale, specc-check.yml orphaned, runner.tar.gz stale", "turned off"},
		{"an edited runtime", []alteration{unpacked, replace(runtimePath, "package plan", "package mine")}, "plan.go edited!", "from line"},
		{"an edited plan", []alteration{replace(workflowPath, `"-fsanitize=thread",`, "")}, "ci.yaml edited!", "job test: 2 cells: sanitize: tools: tsan: flags: -fsanitize=thread removed"},
		{"a change that only the plan shows", []alteration{replace(specPath, "project: cmake", "project: cmake\n    cache: {size: 1G}")}, "ci.yaml stale", "job test: 4 cells: cache added: {size: 1G}"},
		{"a stranger in the module", []alteration{create(".specc/runner/mine.go", "")}, "mine.go orphaned!", "did not write"},
		{"a conflict", []alteration{replace(workflowPath, "      - uses: octo/tool@v1\n",
			"<<<<<<< a\n      - uses: octo/tool@v1\n=======\n      - uses: octo/tool@v2\n>>>>>>> b\n")}, "ci.yaml edited", "octo/tool: v2 gives way to v1"},
		{"an older specc's", []alteration{replace(workflowPath, release, "version=0.0.1")}, "ci.yaml stale", "generated by specc 0.0.1"},
		{"a newer specc's", []alteration{replace(workflowPath, release, "version=99.0.0")}, "ci.yaml stale!", "99.0.0, which is newer"},
		{"a newer format", []alteration{replace(workflowPath, "format=1", "format=2 more=x")}, "ci.yaml stale!", "newer"},
	} {
		list := after(t, test.alterations...)
		var found []string
		for _, d := range list {
			found = append(found, fmt.Sprint(path.Base(d.File), " ", d.Kind, map[bool]string{true: "!"}[d.Guarded]))
		}
		assert.Equal(t, test.want, strings.Join(found, ", "), test.name)
		assert.Contains(t, Report{Drift: list}.text(), test.says, test.name)
	}
}

func TestACopyOfAWorkflowIsNotSpeccs(t *testing.T) {
	t.Parallel()
	want := generate(t, stamp.Files{specPath: []byte(ciSpec)})
	have := maps.Clone(want)
	have[".github/workflows/copy.yaml"] = have[workflowPath]
	changes := Compare(have, want)
	require.Len(t, changes, 1)
	assert.True(t, changes[0].Foreign && changes[0].Guarded())
}

func TestReportsKeepTextAsText(t *testing.T) {
	t.Parallel()
	report := Report{Drift: []Drift{{File: "a,b.yml", Kind: driftkind.Pin, Details: []string{"x\n::error::y\x1b[2J"}, Fix: fixAdopt}}}
	for format, want := range map[string]string{
		"text":   "    x\ufffd::error::y\ufffd[2J\n",
		"github": "::warning file=a%2Cb.yml,",
		"json":   `"unchecked": []`,
		"sarif":  `"level": "warning"`,
	} {
		var out strings.Builder
		require.NoError(t, report.Write(&out, format))
		assert.Contains(t, out.String(), want)
		assert.False(t, slices.ContainsFunc(strings.Split(out.String(), "\n"), func(line string) bool { return strings.HasPrefix(line, "::error") }))
	}
}

func TestASpecTooNewToCompileIsSaidToBeSo(t *testing.T) {
	t.Parallel()
	have := generate(t, stamp.Files{specPath: []byte(ciSpec)})
	faults := pipeline.Render(stamp.Files{specPath: []byte(strings.Replace(ciSpec, "cmake", "bazel", 1))}).Diagnostics
	assert.Contains(t, Invalid(faults, have)[0].Advice, "mend it")
	everywhere("version="+version.Release, "version=99.0.0")(have)
	assert.Contains(t, Invalid(faults, have)[0].Advice, "specc 99.0.0")
}
