package buildsys

import (
	"context"
	"slices"
	"strings"

	"example.com/specc/runner/internal/format/testlog"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/toolchain/launch"
	"example.com/specc/runner/internal/workspace"
)

// fedoraRoot is where Fedora has MinGW's libraries, below the triple's folder.
const fedoraRoot = "/sys-root/mingw"

// startable lets a build for Windows start its programs, such as generators and the probes of
// configure, until restore is called. It changes the project's variables for that.
func (p *project) startable() (restore func() error, err error) {
	if !p.w.ForWindows() || len(p.w.Extras().Launcher) == 0 {
		return func() error { return nil }, nil
	}
	before := p.w.Env
	env, err := p.launcher().Intercept(p.w.Build.Path(), before.Copy())
	p.w.Env = workspace.Freeze(env)
	return func() error {
		p.w.Env = before
		return p.launcher().Restore()
	}, err
}

func installs(target string) bool {
	return slices.Contains(words("install", "install/strip", "install-strip", "package"), target)
}

// failHiddenCrashes returns what to do after ctest. On Windows ctest fails a crash even in a test
// whose exit code it inverts or ignores. Wine turns a crash into an exit code like any other.
func (c cmake) failHiddenCrashes(ctx context.Context, r *testRun, command proc.Command) func() {
	lenient := map[string]*testlog.Excerpt{}
	if c.w.ForWindows() {
		tests, _ := c.list(ctx, r, command) // the run itself will say what is wrong
		for _, test := range tests {
			for _, property := range test.Properties {
				// A crash below a script is the script's to judge.
				if (property.Name == "WILL_FAIL" || property.Name == "PASS_REGULAR_EXPRESSION") && len(test.Command) > 0 && containsAny(test.Command[0], launch.Command, ".exe") {
					lenient[test.Name] = &testlog.Excerpt{}
				}
			}
		}
	}
	return func() {
		if len(lenient) == 0 || ctx.Err() != nil {
			return
		}
		var output *testlog.Excerpt
		_ = readLines(c.w.Build.Path("Testing/Temporary/LastTest.log"), func(line []byte) { // ctest may not have got so far
			if name, _, starts := strings.Cut(string(line), `" start time: `); starts {
				output = lenient[strings.TrimPrefix(name, `"`)]
			} else if output != nil {
				output.Add(line)
			}
		})
		for test := range r.log.With(testlog.Passed) {
			if output := lenient[test.Name]; output != nil && containsAny(output.String(), "wine: Unhandled", "NtRaiseException Unhandled", "err:module:import_dll") {
				test.Status, test.Details = testlog.Failed, &testlog.Details{Message: "it crashed, which ctest cannot see under Wine"}
				r.log.Explain(test, output.String())
			}
		}
	}
}

// addPrintedCrashes gives the failed tests the crashes in their output. That may be a death test's, so a failed check wins.
func (r *testRun) addPrintedCrashes(ctx context.Context, a attribution) {
	const most = 50
	for c := range r.log.With(testlog.Failed) {
		if len(a.causes) >= most {
			return
		}
		if crash, found := r.watch.Printed(ctx, c.Output); found {
			a.causes[c] = append(a.causes[c], cause{crash, !containsAny(c.Output, ": Failure", ": error: ")})
		} else if r.w.ForWindows() && strings.Contains(c.Output, "wine: Unhandled") {
			r.watch.ExplainNoCrash()
		} else if r.w.ForWindows() && strings.Contains(c.Output, "Exec format error") {
			r.w.Note("a test could not start a program for Windows; it must put $SPECC_LAUNCHER in front")
		}
	}
}

// findRoots keeps the headers and libraries of Linux out of a build for Windows. A mode of ONLY
// would also hide the project's own folders and CMAKE_PREFIX_PATH, so those are roots too.
func (c cmake) findRoots() []string {
	if !c.w.ForWindows() {
		return nil
	}
	top := "/usr/" + c.w.Cell.Target.Cross.Triple
	roots := append(words(top, top+fedoraRoot, c.w.Root, c.w.Build.Path()), strings.FieldsFunc(c.w.Env.Get("CMAKE_PREFIX_PATH"), func(r rune) bool { return r == ':' })...)
	for _, define := range append(each("-D", c.defines), c.args...) {
		if name, value, _ := strings.Cut(define, "="); strings.HasPrefix(name, "-DCMAKE_PREFIX_PATH") || strings.Contains(name+":", "_ROOT:") {
			roots = append(roots, value)
		}
	}
	return append(each("CMAKE_FIND_ROOT_PATH_MODE_", words("PROGRAM=NEVER", "LIBRARY=ONLY", "INCLUDE=ONLY", "PACKAGE=ONLY")), "CMAKE_FIND_ROOT_PATH="+strings.Join(roots, ";"))
}
