package profile

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/step/perf"
	"example.com/specc/runner/internal/step/sweep"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

// workload computes, asks for its parent 77 times, and sleeps in the run whose number is its argument.
const workload = `#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
static void spin(void) { for (volatile long i = 0; i < 20000000; i++) {} }
__attribute__((noinline)) void hot(void) { spin(); }
int main(int argc, char **argv) {
	int runs = open("runs", O_CREAT | O_WRONLY | O_APPEND, 0644);
	if (write(runs, "x", 1) == 1 && argc > 1 && lseek(runs, 0, SEEK_END) == atoi(argv[1])) usleep(1500000);
	for (int i = 0; i < 77; i++) getppid();
	hot();
	return 0;
}`

func newSide(t *testing.T, script string) sweep.Side {
	w := worktest.New(t, plan.Cell{}, map[string]string{"work.c": workload})
	if strings.HasPrefix(script, "./work") {
		require.NoError(t, w.Command("cc", "-O2", "-g1", "work.c", "-o", "work").Run(t.Context()))
	}
	return sweep.Side{Workspace: w, Script: proc.Script{Text: script, Dir: w.Root}}
}

func output(t *testing.T, side sweep.Side, file string) []byte {
	data, err := os.ReadFile(side.Workspace.Out.Path(file))
	require.NoError(t, err)
	return data
}

func TestStacksAndSyscallsOnBothSides(t *testing.T) {
	t.Parallel()
	head, base := newSide(t, "./work"), newSide(t, "./work")
	step := plan.Profile{Tools: []plan.Text{"stacks", "syscalls"}, Sweep: []plan.Axis{{Name: "in", Values: []plan.Text{`<a/"b">`}}}}
	require.NoError(t, Run(t.Context(), step, "", head, &base))

	rows := head.Workspace.Result.Profiles
	require.Len(t, rows, 4, say.Strings(head.Workspace.Result.Notes))
	assert.Regexp(t, `^\d+% hot, `, rows[0].Summary)
	assert.Regexp(t, `(?m)^work;main;hot;spin_\[i\] \d+$`, string(output(t, head, "profile/work-in-a-b/stacks.folded")), "no frame pointers are needed")
	var graph struct {
		Title string `xml:"title"`
	}
	require.NoError(t, xml.Unmarshal(output(t, head, rows[2].Files[0]), &graph))
	assert.Equal(t, `work in=<a/"b"> (baseline)`, graph.Title)
	assert.Regexp(t, `^\d+ calls; of their time, [\d.]+% \w+`, rows[3].Summary)
	assert.Regexp(t, ` 77 +getppid`, string(output(t, head, "profile/work-in-a-b-baseline/syscalls.txt")))
	assert.Empty(t, head.Workspace.Result.Bench)
}

func TestTimelineExplainsTheTail(t *testing.T) {
	t.Parallel()
	head := newSide(t, "./work 4")
	require.NoError(t, Run(t.Context(), plan.Profile{Tools: []plan.Text{"timeline"}, Samples: "5"}, "", head, nil))
	assert.Regexp(t, `the slowest of 5 samples \(number 3\) .* s more in \w*nanosleep$`, head.Workspace.Result.Profiles[0].Summary)

	var events []struct {
		Name     string
		Pid, Dur int
	}
	require.NoError(t, json.Unmarshal(output(t, head, "profile/work/timeline.json"), &events))
	var long []string
	for _, event := range events {
		if event.Dur > 1_400_000 {
			long = append(long, fmt.Sprint(event.Pid, " ", event.Name))
		}
	}
	assert.Equal(t, []string{"3 clock_nanosleep", "3 blocked"}, long)
}

func TestUnavailableCounterIsNotZero(t *testing.T) {
	t.Parallel()
	head := newSide(t, "./work")
	require.NoError(t, Run(t.Context(), plan.Profile{Events: []plan.Text{"task-clock,no-such-event", "page-faults"}}, "", head, nil))
	assert.Regexp(t, `^[\d.]+ ms task-clock, \d+ page-faults; unavailable: no-such-event$`, head.Workspace.Result.Profiles[0].Summary)
	assert.Contains(t, string(output(t, head, "profile/work/counters.json")), `"no-such-event": null`)
	assert.Contains(t, head.Workspace.Result.Notes[0].String(), "unavailable on this machine: no-such-event")
}

// withoutPerf puts a perf on PATH that is refused, as in a container.
func withoutPerf(t *testing.T, side *sweep.Side) {
	w := side.Workspace
	worktest.Write(t, w.Keep.Path(), map[string]string{"perf": "#!/bin/sh\ntest $1 = --version"})
	worktest.Setenv(&side.Workspace, "PATH", w.Keep.Path()+":"+w.Env.Get("PATH"))
}

func TestValgrindStandsInForPerf(t *testing.T) {
	t.Parallel()
	// Each of the 262,144 lines of 16 MB misses the last cache, and the child must not count them again.
	w := worktest.New(t, plan.Cell{}, map[string]string{"walk.cc": `#include <sys/wait.h>
#include <unistd.h>
template <class T, int N> struct Grid { T cells[N]; __attribute__((noinline)) void operator()(T step) { for (T i = 0; i < N; i += step) cells[i]++; } };
Grid<long, 1 << 21> grid;
int main() { grid(8); return fork() ? wait(0) < 0 : 0; }`})
	require.NoError(t, w.Command("c++", "-O1", "-fno-exceptions", "-Wl,--as-needed", "walk.cc", "-o", "walk").Run(t.Context()))
	head := sweep.Side{Workspace: w, Script: proc.Script{Text: "./walk", Dir: w.Root}, Commit: "0123456789abcdef"}
	withoutPerf(t, &head)
	require.NoError(t, Run(t.Context(), plan.Profile{Tools: []plan.Text{"counters", "stacks"}}, "", head, nil))

	rows := w.Result.Profiles
	require.Len(t, rows, 2, say.Strings(w.Result.Notes))
	assert.Regexp(t, `^simulated by valgrind: [\d.]+M instructions, 26\dk cache-misses, .*; unavailable: cycles, task-clock`, rows[0].Summary)
	assert.Regexp(t, `(?s)"instructions": null.*"simulated instructions": \d`, string(output(t, head, rows[0].Files[0])))
	assert.Regexp(t, `^\d+% Grid<long, 2097152>::operator\(\)\(long\), .* simulated by callgrind$`, rows[1].Summary)
	assert.Regexp(t, `Commit 0123456789ab · .* CPUs, .* · 20\d\d-`, string(output(t, head, rows[1].Files[0])))
	assert.Contains(t, fmt.Sprint(w.Result.Notes), "valgrind stands in for perf: the kernel does not let perf")
}

func TestGoRunKeepsItsNames(t *testing.T) {
	t.Parallel()
	w := worktest.New(t, plan.Cell{}, map[string]string{"main.go": `package main

var sum int

//go:noinline
func spin() { for i := range 30_000_000 { sum += i } }

func main() { spin() }`})
	head := sweep.Side{Workspace: w, Script: proc.Script{Text: "go run main.go", Dir: w.Root}}
	withoutPerf(t, &head)
	require.NoError(t, Run(t.Context(), plan.Profile{Tools: []plan.Text{"stacks"}}, "", head, nil))
	require.Len(t, w.Result.Profiles, 1, say.Strings(w.Result.Notes))
	assert.Regexp(t, `^\d+% main.spin, `, w.Result.Profiles[0].Summary)
}

func TestRates(t *testing.T) {
	_, summary := describeCounters(defaultEvents, []perf.Counter{
		{Event: "cycles:u", Value: 2e9, Counted: true}, {Event: "instructions:u", Value: 3e9, Counted: true},
		{Event: "branches:u", Value: 400, Counted: true}, {Event: "branch-misses:u", Value: 5, Counted: true},
		{Event: "cache-references:u", Value: 400, Counted: true}, {Event: "cache-misses:u"},
		{Event: "task-clock:u", Value: 1e9, Unit: "ns", Counted: true}, {Event: "page-faults:u", Counted: true},
	}, nil)
	assert.Equal(t, "2G cycles, 3G instructions, 1.00 s task-clock, 0 page-faults, IPC 1.50, branch-miss rate 1.25%; "+
		"unavailable: context-switches, cache-miss rate", summary)
}

func TestMissingToolIsANoteWithTheRemedy(t *testing.T) {
	t.Parallel()
	head := newSide(t, ":")
	w := head.Workspace
	worktest.Write(t, w.Keep.Path(), map[string]string{"apt-get": "#!/bin/sh\nexit 1"})
	worktest.Setenv(&head.Workspace, "PATH", w.Keep.Path())
	head.Script.Shell = "/bin/sh {0}"
	require.NoError(t, Run(t.Context(), plan.Profile{Tools: []plan.Text{"counters", "syscalls"}}, "", head, nil))
	assert.Empty(t, w.Result.Profiles)
	assert.Regexp(t, `no profile of counters: perf .*valgrind.* no profile of syscalls: strace .*apt-get install.* strace`, fmt.Sprint(w.Result.Notes))
}

func TestFailures(t *testing.T) {
	t.Parallel()
	head := newSide(t, "kill -SEGV $$")
	assert.ErrorContains(t, Run(t.Context(), plan.Profile{}, "crash", head, nil), "crash was ended by a signal: segmentation fault")
	assert.ErrorContains(t, Run(t.Context(), plan.Profile{Tools: []plan.Text{"gprof"}}, "", head, nil), `not "gprof"`)
	assert.Empty(t, head.Workspace.Result.Profiles)
}

func TestOneFailedRunUnderAToolFailsTheStep(t *testing.T) {
	t.Parallel()
	for _, tool := range tools {
		for failure, want := range map[string]string{"exit 3": "exited with status 3", "kill -KILL $$": "(exited with status 137|was ended by a signal: killed)"} {
			// The first run is the warm-up. In a batch of stacks, runs that pass follow the second.
			head := newSide(t, `echo >>runs; if [ "$(wc -l <runs)" = 2 ]; then echo last words >&2; `+failure+"; fi")
			err := Run(t.Context(), plan.Profile{Tools: []plan.Text{plan.Text(tool.name)}}, "second", head, nil)
			assert.Regexp(t, "^second under the tool "+tool.name+" "+want+": last words$", err)
			left, _ := filepath.Glob(head.Workspace.Scratch.Path(tool.name + ".*"))
			assert.Empty(t, left)
		}
	}
}

func TestManyThreadsMakeNoLargerRecording(t *testing.T) {
	assert.Equal(t, 3001, Usage{time.Second, 4 * time.Second}.frequency(1))
	assert.Equal(t, 187, Usage{time.Second, 64 * time.Second}.frequency(1))
	assert.Equal(t, 1, Usage{time.Hour, 0}.frequency(1))
}
