package buildsys

import (
	"encoding/xml"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/instrument/emulator"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

// Every system gets the same four tests. Each notes in $RAN that it ran, and
// then does what $FAIL, $FLAKY, $CRASH, $HANG or $SKIP asks of it by name.
var fourTests = []string{"alpha", "beta", "delta", "gamma"}

const cTest = `#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
static int asked(const char *what) { return getenv(what) && strstr(getenv(what), NAME); }
int main(void) {
  FILE *ran = fopen(getenv("RAN"), "a");
  fprintf(ran, "%s\n", NAME);
  fclose(ran);
  if (asked("FAIL")) return printf("%s:%d: expected 4\n", __FILE__, __LINE__), 1;
  if (asked("FLAKY") && unlink(getenv("ONCE")) == 0) return 1;
  if (asked("CRASH") && unlink(getenv("ONCE")) == 0) abort();
  if (asked("HANG")) pause();
  return asked("SKIP") ? 77 : 0;
}
`

const rustTest = `use std::io::Write;
pub fn act(name: &str) {
    let var = |what| std::env::var(what).unwrap_or_default();
    let mut ran = std::fs::OpenOptions::new().append(true).create(true).open(var("RAN")).unwrap();
    ran.write_all(format!("{name}\n").as_bytes()).unwrap();
    let once = |what| var(what).contains(name) && std::fs::remove_file(var("ONCE")).is_ok();
    if once("FLAKY") { panic!() }
    if once("CRASH") { std::process::abort() }
    while var("HANG").contains(name) { std::thread::park() }
    assert!(!var("FAIL").contains(name), "expected 4");
}
#[test] fn alpha() { act("alpha") }
#[test] fn beta() { act("beta") }
#[test] fn delta() { act("delta") }
#[test] fn gamma() { act("gamma") }
`

const goTest = `package sample
import ("os"; "strings"; "testing"; "time")
func act(t *testing.T, name string) {
	asked := func(what string) bool { return strings.Contains(os.Getenv(what), name) }
	ran, _ := os.OpenFile(os.Getenv("RAN"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	ran.WriteString(name + "\n")
	if asked("FLAKY") && os.Remove(os.Getenv("ONCE")) == nil { t.FailNow() }
	if asked("CRASH") && os.Remove(os.Getenv("ONCE")) == nil { os.Exit(3) }
	if asked("HANG") { time.Sleep(time.Hour) }
	if asked("FAIL") { t.Fatal("expected 4") }
	if asked("SKIP") { t.Skip() }
}
func Test_alpha(t *testing.T) { act(t, "alpha") }
func Test_beta(t *testing.T) { act(t, "beta") }
func Test_delta(t *testing.T) { act(t, "delta") }
func Test_gamma(t *testing.T) { act(t, "gamma") }
`

const (
	cmakeHeader = "cmake_minimum_required(VERSION 3.16)\nproject(sample C)\nenable_testing()\n"
	cargoHeader = "[package]\nname = \"sample\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"
	goHeader    = "module example.com/sample\ngo 1.22\n"
	emptyMain   = "int main(void) { return 0; }\n"
)

// sample returns the files of a project with the four tests, and the one that holds their code.
func sample(system string) (files map[string]string, code string) {
	switch system {
	case "cargo":
		return map[string]string{"Cargo.toml": cargoHeader + "[lib]\ndoctest = false\n", "src/lib.rs": rustTest}, "src/lib.rs"
	case "go":
		return map[string]string{"go.mod": goHeader, "inner/sample_test.go": goTest}, "inner/sample_test.go"
	}
	files = map[string]string{"sub/act.h": cTest}
	for _, name := range fourTests {
		files["sub/"+name+".c"] = fmt.Sprintf("#define NAME %q\n#include \"act.h\"\n", name)
	}
	maps.Copy(files, map[string]map[string]string{
		"cmake": {"CMakeLists.txt": cmakeHeader + `foreach(name alpha beta delta gamma)
  add_executable(${name} sub/${name}.c)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS ${name}-label)
endforeach()
`},
		"meson": {"meson.build": `project('sample', 'c')
foreach name : ['alpha', 'beta', 'delta', 'gamma']
  test(name, executable(name, 'sub' / name + '.c'), suite: name + '-label')
endforeach
`},
		"autotools": {
			"configure.ac":    "AC_INIT([sample], [1])\nAM_INIT_AUTOMAKE([foreign no-dependencies])\nAC_PROG_CC\nAC_CONFIG_FILES([Makefile sub/Makefile])\nAC_OUTPUT\n",
			"Makefile.am":     "SUBDIRS = sub\n",
			"sub/Makefile.am": "noinst_PROGRAMS = alpha beta delta gamma\nTESTS = $(noinst_PROGRAMS)\n",
		},
		"make": {"Makefile": "T = sub/alpha sub/beta sub/delta sub/gamma\nall: $(T)\ntest: all\n\tfor t in $(T); do $$t || exit; done\n"},
	}[system])
	return files, "sub/act.h"
}

func newWorkspace(t *testing.T, project plan.Project, files map[string]string) workspace.Workspace {
	t.Helper()
	w := worktest.New(t, plan.Cell{ID: "ci/test", Project: project}, files)
	worktest.Setenv(&w, "RAN", w.Keep.Path("ran"), "ONCE", w.Keep.Path("once"))
	return w
}

// asStep adds what a cell gives each step before it builds or tests.
func asStep(t testing.TB, w workspace.Workspace) workspace.Workspace {
	t.Helper()
	if len(w.Extras().Launcher) == 0 {
		w = worktest.Add(t, w, emulator.Configure)
	}
	return worktest.Add(t, w, Environ)
}

// nextStep is a later step of the cell, with more variables, and with the tests so far forgotten.
func nextStep(t *testing.T, w workspace.Workspace, variables ...string) workspace.Workspace {
	t.Helper()
	step, cell := w, *w.Cell
	step.Cell, step.Env, step.Result, step.Log = &cell, workspace.Freeze(w.Env.With(variables...)), &result.Cell{}, t.Output()
	for _, file := range []string{w.Env.Get("RAN"), w.Scratch.Path("junit-suites.xml"), w.Scratch.Path("junit-totals.json"), w.Scratch.Path(accountRecord + ".json")} {
		require.NoError(t, os.RemoveAll(file))
	}
	require.NoError(t, os.WriteFile(w.Env.Get("ONCE"), nil, 0o644))
	return step
}

// nextRun is the same cell in a later local run.
func nextRun(t *testing.T, w workspace.Workspace) workspace.Workspace {
	t.Helper()
	require.NoError(t, os.RemoveAll(w.Scratch.Path()))
	require.NoError(t, os.Mkdir(w.Scratch.Path(), 0o755))
	return nextStep(t, w)
}

// ran lists the tests that have run in the step, sorted.
func ran(w workspace.Workspace) []string {
	text, _ := os.ReadFile(w.Env.Get("RAN"))
	return slices.Sorted(strings.FieldsSeq(string(text)))
}

func counts(w workspace.Workspace) string {
	tests := w.Result.Tests
	return fmt.Sprintf("%d passed, %d failed, %d skipped, %d flaky", tests.Passed, tests.Failed, tests.Skipped, tests.Flaky)
}

// workTree lists the checkout's files, but for specc's and git's own.
func workTree(t *testing.T, w workspace.Workspace) (names []string) {
	t.Helper()
	require.NoError(t, fs.WalkDir(os.DirFS(w.Root), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == ".specc" || name == ".git" {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}

type junitFile struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Suites   []struct {
		Name  string `xml:"name,attr"`
		Cases []struct {
			Name    string `xml:"name,attr"`
			Failure string `xml:"failure"`
		} `xml:"testcase"`
	} `xml:"testsuite"`
}

func readJUnitFile(t *testing.T, w workspace.Workspace) (file junitFile) {
	t.Helper()
	require.NoError(t, xml.Unmarshal([]byte(read(t, w.Out.Path(), "junit.xml")), &file))
	return file
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(data)
}

func output(t *testing.T, w workspace.Workspace, args ...string) string {
	t.Helper()
	text, err := w.Command(args...).Output(t.Context())
	require.NoError(t, err)
	return text
}
