// Package coverage measures which lines a cell's tests run, and judges its gates.
//
// Configure instruments every step. Begin and End bracket a test step: the
// counters start from zero, and are then added to the step's suite and to the
// total. Finish judges the total, unless it is only one shard's, or that
// of some tests. For max-drop it takes the base's lines from the history, or has
// the cell repeat its steps there.
package coverage

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/format/lcov"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
)

// language is how one kind of code is instrumented and read.
type language struct {
	instrument func(context.Context, *workspace.Draft) error
	read       func(context.Context, *collection) error
	// advice is what to check when nothing was instrumented.
	advice string
}

func languageOf(w workspace.Workspace) language {
	switch facts.MeasuredOf(w.Cell.Project.System, w.Family(), w.Cell.Toolchain.Rust, w.Cell.Toolchain.Go) {
	case facts.Rust:
		return language{instrumentRust, readRust, "the tests must be built by the cargo or rustc on PATH"}
	case facts.Go:
		return language{instrumentGo, readGo, "the tests must run by the go on PATH, with no -coverprofile of its own"}
	}
	return language{instrumentC, readC,
		"the build must call $CC, $CXX or a compiler on PATH, and a job for Rust or Go must name its project or toolchain"}
}

const stateName = "coverage"

// state is what a cell's steps hand to each other.
type state struct {
	record
	// Unselected names a few of the project's files that include and exclude left out.
	Unselected []string
}

// Configure returns the flags and variables that instrument a step, if coverage is on.
func Configure(ctx context.Context, w workspace.Workspace) (workspace.Additions, error) {
	if !w.On.Coverage {
		return workspace.Additions{}, nil
	}
	found, err := w.Load(stateName, &state{})
	if err == nil && !found {
		err = start(w)
	}
	d := w.Draft()
	if err == nil {
		err = languageOf(w).instrument(ctx, d)
	}
	return d.Additions(), explain(err)
}

// start reads the gates, so that a wrong one is refused before the build, and
// removes what an earlier local run counted.
func start(w workspace.Workspace) error {
	all, err := gatesOf(w)
	if err != nil {
		return err
	}
	if err := errors.Join(reset(w), removeRustPrograms(w)); err != nil {
		return err
	}
	return w.Save(stateName, state{record: record{Suites: map[string]string{}, gates: all}})
}

// Begin sets the counters to zero, before a test step.
func Begin(_ context.Context, w workspace.Workspace) error { return explain(reset(w)) }

// End adds what a test step counted to its suite, if it names one, and to the total.
func End(ctx context.Context, w workspace.Workspace, suite string) error {
	var s state
	if _, err := w.Load(stateName, &s); err != nil {
		return err
	}
	if err := s.collect(ctx, w, suite); err != nil {
		return explain(err)
	}
	return w.Save(stateName, s)
}

func (s *state) collect(ctx context.Context, w workspace.Workspace, suite string) error {
	w.Progress("reading coverage")
	found, err := collect(ctx, w)
	if err != nil {
		return err
	}
	s.Ran, s.Unselected = s.Ran || found.ran, found.sources.unselected()
	if w.Result.Coverage == nil {
		w.Result.Coverage = map[string]result.Coverage{}
	}
	if err := s.add(w, result.TotalSuite, found.profile); err != nil || suite == "" || suite == result.TotalSuite {
		return err
	}
	if !found.ran && w.Cell.Shard.Count == 0 {
		w.Note("the suite %s ran no instrumented code", suite)
	}
	return s.add(w, suite, found.profile)
}

// add sums counts into a suite's tracefile. Several steps may share a suite.
func (s *state) add(w workspace.Workspace, suite string, counts lcov.Profile) error {
	sum, err := s.read(w, suite)
	if err != nil {
		return err
	}
	if s.Suites[suite] == "" {
		s.Suites[suite] = tracefileName(suite, slices.Collect(maps.Values(s.Suites)))
	}
	sum.Add(counts)
	w.Result.Coverage[suite] = sum.Summary()
	return sum.WriteFile(w.Out.Sub(folder), s.Suites[suite])
}

func (s *state) read(w workspace.Workspace, suite string) (lcov.Profile, error) {
	if s.Suites[suite] == "" {
		return lcov.Profile{}, nil
	}
	return lcov.ReadFile(w.Out.Path(folder, s.Suites[suite]))
}

// Ending is what Finish needs to know of the cell.
type Ending struct {
	// Base is a checkout of the commit that the change is compared with, or empty.
	Base string
	// Repeat runs the cell's steps in Base, and returns their workspace. It is nil if the cell has failed.
	Repeat func(context.Context) (Repeated, error)
	// Steps is plain data that describes the steps which ran. It is nil unless all of them passed.
	Steps any
}

// Finish writes the HTML view and judges the cell.
func Finish(ctx context.Context, w workspace.Workspace, end Ending) error {
	s, suites, err := counted(ctx, w)
	if err != nil {
		return explain(err)
	}
	total := suites[result.TotalSuite]
	if len(total) == 0 {
		s.Empty = s.whyEmpty(w)
	}
	compiles, err := wrapper.Compiles(w)
	if err != nil {
		return explain(err)
	}
	if s.MaxDrop != nil && end.Steps != nil && s.Ran && UsesHistory(w) {
		s.Setup = setupOf(ctx, w, compiles, end.Steps)
	}
	if end.Base != "" {
		edits, err := editsOf(ctx, w, end.Base, total.Paths())
		if err != nil {
			return explain(err)
		}
		tests := testCode(w, compiles, total.Paths())
		s.Changed = map[string][]int{}
		for path := range total {
			if lines := slices.DeleteFunc(edits[path].lines(), func(line int) bool { return tests[path][line] }); len(lines) > 0 {
				s.Changed[path] = lines
			}
		}
		if s.MaxDrop != nil {
			if s.Base, err = findBase(ctx, w, end, s.Setup, total, edits); err != nil {
				return err
			}
		}
	}
	var verdict error
	if w.Cell.Shard.Count == 0 && !w.Only.Partial() {
		verdict = s.judge(w.Result, total)
	}
	return errors.Join(verdict, explain(s.publish(ctx, w, total)))
}

// counted gives each suite's counts. In a cell with no test step, whatever its steps ran is the total.
func counted(ctx context.Context, w workspace.Workspace) (s state, suites map[string]lcov.Profile, err error) {
	if _, err = w.Load(stateName, &s); err == nil && len(s.Suites) == 0 {
		err = s.collect(ctx, w, "")
	}
	suites = map[string]lcov.Profile{}
	for name := range s.Suites {
		if err == nil {
			suites[name], err = s.read(w, name)
		}
	}
	return s, suites, err
}

func (s *state) publish(ctx context.Context, w workspace.Workspace, total lcov.Profile) error {
	data, err := json.Marshal(s.record)
	if err != nil {
		return err
	}
	if err := w.Out.Sub(folder).WriteFile(recordFile, data); err != nil {
		return err
	}
	return writeView(w, originOf(ctx, w), total, s.record)
}

func (s *state) whyEmpty(w workspace.Workspace) string {
	if len(s.Unselected) > 0 {
		return "include and exclude select none of the measured files, such as " + strings.Join(s.Unselected, ", ")
	}
	return "none of the repository's files was compiled with instrumentation; " + languageOf(w).advice
}

func explain(err error) error {
	if err != nil {
		return say.Errorf("coverage: %w", err)
	}
	return nil
}

// tracefileName makes a file name that any artifact can hold, and that differs
// from those taken also where case does not count.
func tracefileName(name string, taken []string) string {
	name = safeName(name)
	free := name + ".lcov"
	for n := 2; slices.ContainsFunc(taken, func(other string) bool { return strings.EqualFold(other, free) }); n++ {
		free = fmt.Sprintf("%s-%d.lcov", name, n)
	}
	return free
}

func safeName(name string) string {
	const longest = 100
	name = strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune(`"/:<>|*?\`, r) {
			return '-'
		}
		return r
	}, strings.ToValidUTF8(name[:min(len(name), longest)], ""))
	if strings.HasPrefix(name, ".") { // the upload drops hidden files
		return "_" + name[1:]
	}
	return name
}
