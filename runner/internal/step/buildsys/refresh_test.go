package buildsys

import (
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

// rebuild changes a file, builds in a later run, and reports whether that started afresh.
func rebuild(t *testing.T, w workspace.Workspace, file, content string) bool {
	t.Helper()
	worktest.Write(t, w.Root, map[string]string{file: content})
	var log strings.Builder
	w = nextRun(t, w)
	w.Log = &log
	require.NoError(t, Build(t.Context(), asStep(t, w), plan.Build{}), &log)
	return strings.Contains(log.String(), "Building afresh")
}

func TestIncludedFileChanges(t *testing.T) {
	t.Parallel()
	const rules = "t: t.c other.c\n\t$(CC) $(FLAGS) -o t t.c other.c\n"
	const program = "int printf(const char *, ...);\nint main(void) { printf(\"%d\",\n#include \"value\"\n); }\n"
	for changed, files := range map[string]map[string]string{
		"value":        {},
		"sub/a b.tpp":  {"value": "#include \"sub/a b.tpp\"\n"},
		"part.c":       {"value": "  # include \"part.c\" // and no other.c\n"},
		"by-macro.txt": {"value": "#define S(x) #x\n#define NAME(x) S(x.txt)\n#include NAME(by-macro)\n"},
		"template":     {"Makefile": "all: made t\nmade: template\n\tcp $< $@\n.NOTPARALLEL:\n" + rules, "value": "#include \"made\"\n"},
	} {
		all := map[string]string{"Makefile": rules, "t.c": program, "other.c": "int other;\n", changed: "1\n"}
		maps.Copy(all, files)
		w := newWorkspace(t, plan.Project{System: "make"}, all)
		require.NoError(t, Build(t.Context(), asStep(t, w), plan.Build{}))
		assert.False(t, rebuild(t, w, "other.c", "int another;\n"), changed)
		assert.Equal(t, changed == "by-macro.txt", rebuild(t, w, "README", "words"), changed)
		rebuild(t, w, changed, "22\n")
		assert.Equal(t, "22", output(t, w, w.Build.Path("t")), changed)
	}
}

func TestAssembledFileChanges(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, plan.Project{System: "cmake"}, map[string]string{
		"CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(sample NONE)\n" +
			"add_custom_command(OUTPUT t.o COMMAND as -I ${CMAKE_SOURCE_DIR} -o t.o ${CMAKE_SOURCE_DIR}/t.s)\nadd_custom_target(t ALL DEPENDS t.o)\n",
		"t.s": ".incbin \"blob\"\n", "blob": "first",
	})
	require.NoError(t, Build(t.Context(), asStep(t, w), plan.Build{}))
	rebuild(t, w, "blob", "the second")
	assert.Contains(t, read(t, w.Build.Path("t.o")), "the second")
}

func TestBuildScriptsInputChanges(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, plan.Project{System: "cargo", Dir: "rs"}, map[string]string{
		"rs/Cargo.toml": crate("sample"), "rs/src/lib.rs": "", "t.c": "#include \"value.tpp\"\n", "value.tpp": "first\n",
		"rs/build.rs": `fn main() {
			println!("cargo:rerun-if-changed=../t.c");
			std::process::Command::new("cc").args(["-E", "../t.c", "-o", &std::env::var("RAN").unwrap()]).status().unwrap();
		}`,
	})
	w.CI = true // spares the commands that guard Cargo.lock
	require.NoError(t, Build(t.Context(), asStep(t, w), plan.Build{}))
	assert.False(t, rebuild(t, w, "rs/src/lib.rs", "\n"))
	rebuild(t, w, "value.tpp", "second\n")
	assert.Contains(t, ran(w), "second")
}

func TestCgoIncludeChanges(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, plan.Project{System: "go", Dir: "go"}, map[string]string{
		"go/go.mod": goHeader, "include/value.h": "#define VALUE 1\n",
		"go/main.go": "package main\n// #include \"../include/value.h\"\nimport \"C\"\nimport \"os\"\nfunc main() { os.Stdout.Write([]byte{'0' + C.VALUE}) }\n",
	})
	require.NoError(t, Build(t.Context(), asStep(t, w), plan.Build{}))
	rebuild(t, w, "include/value.h", "#define VALUE (2)\n")
	assert.Equal(t, "2", output(t, w, w.Build.Path("sample")))
}

func TestPrefixCoversTheBuild(t *testing.T) {
	t.Parallel()
	const unrandomised = "grep -q 0040000 /proc/self/personality"
	w := newWorkspace(t, plan.Project{System: "make"}, map[string]string{"Makefile": "all:\n\t" + unrandomised + "\n"})
	assert.Error(t, Build(t.Context(), asStep(t, w), plan.Build{}))
	w = asStep(t, w.With(workspace.Additions{Extras: workspace.Extras{Prefix: []string{"setarch", "-R"}}}))
	assert.NoError(t, Build(t.Context(), w, plan.Build{}))
	assert.EqualError(t, BuildScript(t.Context(), w, w.Command("sh", "-c", unrandomised+" && exit 3")), "sh exited with status 3")
}
