package scaffold

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/runner/stamp"
)

// repository holds the named files, each of which would do as the top of a project.
func repository(names string) fstest.MapFS {
	repo := fstest.MapFS{}
	for name := range strings.FieldsSeq(names) {
		repo[name] = &fstest.MapFile{Data: []byte("project(p)\n")}
	}
	return repo
}

func TestDetect(t *testing.T) {
	t.Parallel()
	for files, want := range map[string][]Project{
		"CMakeLists.txt Makefile meson.build a.c":            {{"cmake", "."}},
		"meson.build lib/CMakeLists.txt":                     {{"meson", "."}},
		"configure.ac Makefile a.c":                          {{"autotools", "."}},
		"Makefile src/a.c build/cmake/CMakeLists.txt":        {{"make", "."}},
		"Makefile go.mod":                                    {{"go", "."}},
		"Makefile server/go.mod":                             {{"go", "server"}},
		"docs/Makefile vendor/z/go.mod crates/a/Cargo.toml":  {{"cargo", "crates/a"}},
		"cli/Cargo.toml core/CMakeLists.txt core/x/go.mod":   {{"cargo", "cli"}, {"cmake", "core"}},
		"out/CMakeCache.txt out/Makefile out/id.c README.md": nil,
		"a/b/c/d/go.mod .hidden/go.mod":                      nil,
	} {
		assert.Equal(t, want, Detect(repository(files), ".", ""), files)
	}
}

func TestDetectAsTold(t *testing.T) {
	t.Parallel()
	repo := repository("Makefile a.c build/meson/meson.build examples/go/go.mod")
	assert.Equal(t, []Project{{"meson", "build/meson"}}, Detect(repo, ".", "meson"))
	assert.Equal(t, []Project{{"go", "examples/go"}}, Detect(repo, "examples", ""))

	repo["src/CMakeLists.txt"] = &fstest.MapFile{Data: []byte("add_library(part a.c)\n")}
	assert.Empty(t, Detect(repo, "src", ""), "a subfolder's list is no project")
}

func TestAround(t *testing.T) {
	t.Parallel()
	repo := repository("cli/Cargo.toml cli/part/Cargo.toml core/meson.build docs/index.md")
	assert.Equal(t, []Project{{"cargo", "cli"}}, Around(repo, "cli/part", ""))
	assert.Equal(t, []Project{{"cargo", "cli"}, {"meson", "core"}}, Around(repo, "docs", ""))
}

func TestNameAvoidsWorkflows(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "sanitizers", Name(repository(".github/workflows/ci.yml")))
	assert.Equal(t, "sanitizers-2", Name(repository(".github/workflows/sanitizers.yml")))
}

func TestEverySpecCompilesCleanly(t *testing.T) {
	t.Parallel()
	dirs := []string{".", "lib", "a b", "a-b", "1.10", "#x: {y}, é", "null"}
	var projects []Project
	for i, dir := range dirs {
		projects = append(projects, Project{Systems()[i%len(Systems())], dir})
	}
	for _, goos := range []string{"linux", "darwin", "windows"} {
		rendering := pipeline.Render(stamp.Files{
			Path("first"):        Spec(repository(".gitmodules"), Jobs(repository(""), projects, Machine{}, false), Machine{goos, []string{"gcc", "clang"}}, "main"),
			".github/specc.yaml": Config("example.com/specc/cmd/specc@v1.0.0"),
		})
		require.Empty(t, rendering.Diagnostics, goos)
		workflows, _ := pipeline.Compile(rendering.Inputs)
		for i, job := range workflows[0].Plan.Jobs {
			assert.Empty(t, job.Dropped)
			if i > 0 {
				assert.EqualValues(t, dirs[i], job.Cells[0].Project.Dir)
			}
		}
	}
}
