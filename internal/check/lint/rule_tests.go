package lint

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/specc/internal/base/buildfiles"
	"example.com/specc/internal/matrix/strategy"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/runner/expr"
)

// auditTests tells a job that is sure to run no test from one that merely could.
func auditTests(j *auditedJob) {
	if !j.mentions("ctest", "meson") {
		return
	}
	empty := j.findEmptyRuns()
	// A mention of the option outside a call may reach one through a variable.
	elsewhere := strings.Count(j.text, "--no-tests")
	type call struct {
		at      diag.Pos
		literal bool
	}
	var bare []call
	for s, node := range search[*syntax.CallExpr](j, "ctest") {
		if c := s.command(node); c.name == "ctest" && c.has("--no-tests") {
			elsewhere--
		} else if c.name == "ctest" && j.passesEmpty(c) && !c.has("--preset") {
			bare = append(bare, call{s.at(c.word), !strings.Contains(s.text(node), "$")})
		}
	}
	for _, c := range bare {
		if !empty[c.at] && (c.literal || elsewhere <= 0) {
			j.Warnf(c.at, "ctest-no-tests", "ctest would pass if it found no test to run").Hint = "add --no-tests=error"
		}
	}
}

// passesEmpty holds for a call that runs the tests of a folder, and does not say what to do without any.
func (j *auditedJob) passesEmpty(c command) bool {
	// A script may say it, and the other modes run no tests by themselves.
	return !c.asksOnly() && !c.has("--no-tests", "-S", "--script", "--build-and-test", "--rerun-failed", "--benchmark") && (c.name != "ctest" || !j.mentions("CTEST_NO_TESTS_ACTION"))
}

// findEmptyRuns warns of the calls that find no test, and gives their places.
func (j *auditedJob) findEmptyRuns() map[diag.Pos]bool {
	// A job that names a build file may edit it.
	if j.repo == nil || slices.ContainsFunc(j.scripts, func(s *script) bool { return containsAny(s.source, "CMakeLists.txt", "meson.build", "CTestTestfile") }) {
		return nil
	}
	rows := j.rows[:min(len(j.rows), maxJobs)]
	if len(rows) == 0 {
		rows = []*strategy.Row{nil}
	}
	common, runs := &shared{scripts: map[filledScript]*script{}, expressions: map[string]*expr.Node{}}, map[diag.Pos][]testRun{}
	for _, row := range rows {
		p := &play{job: j, row: row, shared: common}
		if !p.steps() {
			return nil
		}
		for _, run := range p.runs {
			runs[run.at] = append(runs[run.at], run)
		}
	}
	places := map[diag.Pos]bool{}
	for at, all := range runs {
		empty := slices.DeleteFunc(slices.Clone(all), func(run testRun) bool { return !j.isEmpty(run) })
		// A condition that only the run can tell may be what keeps the call out of those rows.
		if len(empty) < len(all) {
			empty = slices.DeleteFunc(empty, func(run testRun) bool { return run.state.doubt })
		}
		places[at] = len(empty) > 0 && j.explain(empty[0], len(empty), len(rows))
	}
	return places
}

func (j *auditedJob) isEmpty(run testRun) bool {
	open := takeApart(run.args, "-j", "--parallel", "-C", "--build-config", "--timeout", "-R", "-E", "-LE", "-L").open
	if !j.passesEmpty(run.command) || !isKnown(run.folder) || open && j.mentions("--no-tests") {
		return false
	}
	b, configured := run.state.builds[run.folder]
	if !configured {
		return run.name == "ctest" && !run.state.unseen && run.builtElsewhere() != "" && j.repo.text(path.Join(run.source, "CTestTestfile.cmake")) == ""
	}
	// With CMake, ninja fails without tests, or has no such target.
	return b != nil && (run.name != "ninja" || b.system == "meson") && j.repo.projects.HasNoTest(b.system, b.source, b.defines)
}

// builtElsewhere is the folder of the build, for a call that stands among the sources of one.
func (run testRun) builtElsewhere() string {
	for _, folder := range slices.Sorted(maps.Keys(run.state.builds)) {
		if b := run.state.builds[folder]; b != nil && b.source == run.source {
			return folder
		}
	}
	return ""
}

// explain warns only if it can name the cause, since the build files may add tests in a way that is not seen.
func (j *auditedJob) explain(run testRun, empty, rows int) (warned bool) {
	subject := run.name + " runs no test here, and passes"
	if empty < rows {
		subject = fmt.Sprintf("in %d of the matrix's %d jobs, %s", empty, rows, subject)
	}
	b := run.state.builds[run.folder]
	if b == nil {
		folder, inside := strings.CutPrefix(run.builtElsewhere(), run.folder+"/")
		if !inside {
			folder = "the build's folder"
		}
		j.Warnf(run.at, "runs-no-test", "%s: it looks among the sources, not in the build", subject).Hint = "add --test-dir with " + folder + ", and --no-tests=error"
		return true
	}
	cause := j.repo.projects.WhyNoTest(b.system, b.source, b.defines)
	var fault *diag.Diagnostic
	switch {
	case cause.Settings != nil:
		var names, flags []string
		for _, setting := range cause.Settings {
			names, flags = append(names, setting.Name), append(flags, "-D"+setting.Name+"="+setting.Value)
		}
		fault = j.Warnf(run.at, "runs-no-test", "%s: %s keeps the tests out of the build", subject, strings.Join(names, " with "))
		fault.Hint = "configure with " + strings.Join(flags, " ")
		fault.Notes = []diag.Note{j.noteAt(cause.Settings[0], "the option is here")}
	case cause.EnabledBelow != nil:
		fault = j.Warnf(run.at, "runs-no-test", "%s: only a subfolder of the project enables testing", subject)
		fault.Hint = "call enable_testing() in " + path.Join(b.source, "CMakeLists.txt")
		fault.Notes = []diag.Note{j.noteAt(*cause.EnabledBelow, "it is called here")}
	default:
		return false
	}
	if run.name == "ctest" {
		fault.Hint += ", and give ctest --no-tests=error"
	}
	return true
}

func (j *auditedJob) noteAt(setting buildfiles.Setting, message string) diag.Note {
	return diag.Note{Pos: diag.Pos{File: path.Join(j.repo.home, setting.File), Line: setting.Line}, Message: message}
}
