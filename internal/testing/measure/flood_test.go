package measure

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// flood prints $FLOOD bytes of a line, and fails: drivers hide what a test that passes has printed.
const flood = "#!/bin/sh\nyes \"${1:-a line of the kind that a test prints when it logs all that it does, as some will}\" | head -c \"$FLOOD\"\necho\nexit 1\n"

type floodProject struct {
	job   string
	files map[string]string
}

func floodProjects() map[string]floodProject {
	script := func(format, run string) floodProject {
		return floodProject{job: fmt.Sprintf("steps: [{test: {format: %s, run: %q}}]", format, run)}
	}
	return map[string]floodProject{
		"cmake": {"project: cmake", map[string]string{
			"CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(p NONE)\nenable_testing()\nadd_test(NAME t COMMAND ${CMAKE_SOURCE_DIR}/flood)\n",
		}},
		"meson": {"project: meson\n    steps: [{test: {args: --verbose -t 0}}]", map[string]string{"meson.build": "project('p')\ntest('t', find_program('flood'))\n"}},
		"make":  {"project: make", map[string]string{"Makefile": "all:\ncheck:\n\t./flood\n"}},
		"autotools": {"project: autotools", map[string]string{
			"configure.ac": "AC_INIT([p], [1])\nAM_INIT_AUTOMAKE([foreign])\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n", "Makefile.am": "TESTS = flood\n",
		}},
		"cargo": {"project: cargo", map[string]string{
			"Cargo.toml": "[package]\nname = \"p\"\nversion = \"0.1.0\"\n",
			"src/lib.rs": `#[test] fn t() { assert!(std::process::Command::new("./flood").status().unwrap().success()) }`,
		}},
		"go": {"project: go", map[string]string{
			"go.mod":    "module p\ngo 1.22\n",
			"p_test.go": "package p\nimport (\"os\"; \"os/exec\"; \"testing\")\nfunc TestT(t *testing.T) { c := exec.Command(\"./flood\"); c.Stdout = os.Stdout; t.Fatal(c.Run()) }\n",
		}},
		"one-line":    script("tap", `echo ok; head -c "$FLOOD" /dev/zero; exit 1`),
		"tap":         script("tap", "./flood 'not ok - one of the millions of test points that this program has, none of which holds'"),
		"junit-cases": script("junit", `./flood '<testcase classname="one of the millions of suites" name="one of the millions of tests"/>'`),
		"junit-text":  script("junit", `{ echo '<testcase name="t"><failure>'; ./flood || echo '</failure></testcase>'; } >"$SPECC_JUNIT"`),
	}
}

// BenchmarkFlood reports the peak memory of specc's own process while a test
// prints 1 GB (with -short, 64 MB), and that as a share of the 50 MB allowed.
func BenchmarkFlood(b *testing.B) {
	specc, projects := buildSpecc(b), floodProjects()
	size := 1 << 30
	if testing.Short() {
		size = 64 << 20
	}
	for _, name := range slices.Sorted(maps.Keys(projects)) {
		b.Run(name, func(b *testing.B) {
			files := map[string]string{"flood": flood, ".github/specs/ci.yaml": "on: push\njobs:\n  test:\n    " + projects[name].job + "\n"}
			maps.Copy(files, projects[name].files)
			root, peak := repository(b, files), 0.0
			for b.Loop() {
				var stdout strings.Builder
				command := exec.CommandContext(b.Context(), specc, "run")
				command.Dir, command.Env, command.Stdout = root, append(os.Environ(), "FLOOD="+strconv.Itoa(size)), &stdout
				peak = max(peak, peakMegabytes(b, command))
				require.Regexp(b, `passed, \d+ failed|not counted|unknown`, stdout.String(), "the test must have run")
				require.NoError(b, os.RemoveAll(filepath.Join(root, ".specc")))
			}
			b.ReportMetric(peak, "peak-MB")
			b.ReportMetric(peak/50, "of-limit")
		})
	}
}

// peakMegabytes polls Linux's high-water mark. The one that wait4 gives takes in the children, such as ctest.
func peakMegabytes(b *testing.B, command *exec.Cmd) (peak float64) {
	require.NoError(b, command.Start())
	ended := make(chan error)
	go func() { ended <- command.Wait() }()
	for {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", command.Process.Pid)) // it may just have ended
		if _, rest, ok := strings.Cut(string(status), "VmHWM:"); ok {
			kibibytes, err := strconv.ParseFloat(strings.Fields(rest)[0], 64)
			require.NoError(b, err)
			peak = kibibytes * 1024 / 1e6
		}
		select {
		case <-ended:
			require.Positive(b, peak)
			return peak
		case <-time.After(2 * time.Millisecond):
		}
	}
}
