package buildsys

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

func emulate(w *workspace.Workspace, processor, goArch string) {
	triple := processor + "-linux-gnu"
	w.Cell.Target.Cross = &plan.Cross{
		Triple: triple, Processor: processor, BigEndian: processor == "s390x", GoArch: goArch,
		Emulator: []plan.Text{plan.Text("qemu-" + processor), "-L", plan.Text("/usr/" + triple)},
	}
	worktest.Setenv(w, "CC", triple+"-gcc", "CXX", triple+"-g++")
}

func TestBigEndianUnderQemu(t *testing.T) {
	t.Parallel()
	for _, system := range []string{"cmake", "meson", "autotools", "make"} {
		t.Run(system, func(t *testing.T) {
			t.Parallel()
			files, code := sample(system)
			files[code] = "#ifndef __s390x__\n#error\n#endif\n" + files[code]
			w := newWorkspace(t, plan.Project{System: system}, files)
			emulate(&w, "s390x", "s390x")
			require.NoError(t, Test(t.Context(), asStep(t, w), plan.Test{}, Retry{}))
			assert.Equal(t, fourTests, ran(w))
		})
	}
}

func TestEmulatorReachesProgramsHoweverStarted(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, plan.Project{System: "cmake"}, map[string]string{
		"CMakeLists.txt": `cmake_minimum_required(VERSION 3.16)
project(sample CXX)
enable_testing()
try_run(ran built ${CMAKE_BINARY_DIR} ${CMAKE_SOURCE_DIR}/t.cc)
add_executable(t t.cc)
add_test(NAME target COMMAND t)
add_test(NAME path COMMAND ${CMAKE_BINARY_DIR}/t)
add_test(NAME shell COMMAND sh -c "ln -sf t link && ./link ./link && $SPECC_LAUNCHER ./link ./link")
add_test(NAME own-emulator COMMAND qemu-aarch64 -L /usr/aarch64-linux-gnu ./t)
`,
		"t.cc": "#ifndef __aarch64__\n#error\n#endif\nint main(int argc, char **argv) { try { throw argc > 1 ? __builtin_strcmp(argv[0], argv[1]) : 0; } catch (int code) { return code; } }\n",
	})
	emulate(&w, "aarch64", "arm64")
	require.NoError(t, Test(t.Context(), asStep(t, w), plan.Test{}, Retry{}))
	assert.Equal(t, 4, w.Result.Tests.Passed)
	require.NoError(t, TestScript(t.Context(), asStep(t, w), plan.Test{}, Retry{}, w.Command("sh", "-c", `"$SPECC_BUILD/t"`)))
	assert.Equal(t, "\x7fELF", read(t, w.Build.Path(), "t")[:4], "the program is back in its place")
}

func TestGoUnderQemu(t *testing.T) {
	t.Parallel()
	files := map[string]string{"go.mod": goHeader, "t_s390x_test.go": "package sample\nimport \"testing\"\nfunc TestOnS390x(t *testing.T) {}\n"}
	w := newWorkspace(t, plan.Project{System: "go"}, files)
	emulate(&w, "s390x", "s390x") // as the tests of whole commands do, which saves a build of the standard library
	require.NoError(t, Test(t.Context(), asStep(t, w), plan.Test{}, Retry{}))
	assert.Equal(t, 1, w.Result.Tests.Passed)
}
