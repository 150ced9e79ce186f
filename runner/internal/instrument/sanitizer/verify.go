package sanitizer

import (
	"context"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// Verify shows that the cell's code was built by its compiler with its
// sanitizers, and that a wrapping checker gave its verdict.
func Verify(ctx context.Context, w workspace.Workspace) error {
	if len(w.Cell.Sanitize.Tools) > 0 {
		defer func() { _ = copied.folder(w).Discard() }() // those of the planted bugs are no findings
		// A job of `run` steps alone has not been probed yet.
		if err := Probe(ctx, w); err != nil {
			return err
		}
	}
	st, err := loadState(w)
	if err != nil {
		return err
	}
	if err := verifyReportsWritten(w); err != nil {
		return err
	}
	if err := probeSteps(ctx, w, st); err != nil {
		return err
	}
	e, err := gather(ctx, w)
	if err != nil {
		return err
	}
	if err := verifyCompilers(ctx, w, e); err != nil {
		return err
	}
	if checker, wraps := wrappingChecker(w.Cell); wraps {
		err = verifyChecker(w, st, checker)
	} else {
		err = verifyInstrumented(w, e)
	}
	if err == nil {
		err = verifyStarted(w, e)
	}
	if err == nil {
		err = proveProject(ctx, w, st, e.compiles)
	}
	if err == nil {
		noteBuild(w, e)
		noteSkipped(w, e)
		noteExpectations(w, st)
	}
	return err
}

func verifyInstrumented(w workspace.Workspace, e *evidence) error {
	for _, tool := range toolNames(w.Cell) {
		units := slices.DeleteFunc(slices.Clone(e.units), func(u unit) bool {
			return !slices.Contains(checkedBy(w, u.language), tool) || u.language == facts.C && u.link != facts.SanitizerNamed(tool).Evidence.LinkOnly
		})
		if err := verifyTool(w, tool, units); err != nil {
			return err
		}
	}
	links := slices.DeleteFunc(slices.Clone(e.compiles), func(c wrapper.Compile) bool { return !c.Links || c.Aside })
	if compilesIn(w.Cell) && len(links) > 0 && !slices.ContainsFunc(links, func(c wrapper.Compile) bool { return c.Spared == "" }) {
		return say.Errorf("no program is instrumented with %s: every one goes without", say.Own(strings.Join(toolNames(w.Cell), "+")))
	}
	return nil
}

func verifyTool(w workspace.Workspace, tool string, units []unit) error {
	has := func(u unit) bool { return provide(u.sanitizers, tool) }
	// Of go's commands, it is the tests that count if there are any.
	if slices.ContainsFunc(units, func(u unit) bool { return u.tests }) {
		units = slices.DeleteFunc(units, func(u unit) bool { return u.language == facts.Go && !u.tests })
	}
	checked := map[string]bool{}
	for _, u := range units {
		checked[u.name] = checked[u.name] || has(u)
	}
	anyChecked := slices.ContainsFunc(units, has)
	var missing, tolerated []string
	bypassed := false
	for _, u := range units {
		switch {
		case has(u), u.spared != "":
		case anyChecked && !w.On.Instrument && (!u.own || checked[u.name] || u.language == facts.Go):
			// A project's own switch may pass over dependencies, or build a file both ways.
			tolerated = append(tolerated, u.name)
		default:
			missing, bypassed = append(missing, u.name), bypassed || !u.logged
		}
	}
	switch {
	case len(units) == 0:
		return say.Errorf("no evidence of a build instrumented with %s: nothing was compiled in this cell; "+
			"build with $CC and $CXX (or cargo, or go) into $SPECC_BUILD, so that nothing is left over from another build", say.Own(tool))
	case len(missing) > 0:
		return say.Errorf("not instrumented with %s: %s; %w", say.Own(tool), list(missing), whyNot(w, bypassed))
	case !anyChecked:
		return say.Errorf("nothing is instrumented with %s: every file goes without", say.Own(tool))
	case len(tolerated) > 0:
		w.Note("built without %s, at least once: %s", say.Own(tool), list(tolerated))
	}
	return nil
}

func whyNot(w workspace.Workspace, bypassed bool) error {
	switch {
	case !w.On.Instrument:
		return say.Error("with `instrument: false` the project's own switch must pass the flag to the compiler, not only to the linker")
	case bypassed:
		return say.Error("the build names a compiler by its path, or reuses old objects: let it use $CC and $CXX")
	}
	return say.Error("a flag turns the sanitizer off again")
}

// verifyStarted tells of tests that ran something else than what was built. That is only
// a note if they were counted, or if there is a library that another program may have loaded.
func verifyStarted(w workspace.Workspace, e *evidence) error {
	tests := w.Result.Tests
	hooked := hasHook && compilesIn(w.Cell) && slices.ContainsFunc(e.units, func(u unit) bool { return u.link && u.logged })
	if !hooked || tests.BuildOnly || tests.EmptyShard || len(readLaunches(w)) > 0 {
		return nil
	}
	idle := say.Error("the tests started no program that this cell linked: check that they run those in $SPECC_BUILD, and do not only build them")
	mayHaveRun := slices.ContainsFunc(e.compiles, func(c wrapper.Compile) bool { return c.Library || c.Language != facts.C }) ||
		slices.ContainsFunc(e.units, func(u unit) bool { return u.link && (!u.logged || u.spared != "") })
	if tests.Unknown && !mayHaveRun {
		return idle
	}
	w.Note("%v", idle)
	return nil
}

func compilesIn(cell *plan.Cell) bool {
	return facts.AnySanitizer(cell.Sanitize.Has, facts.Sanitizer.Compiled)
}

func isLinkOnly(tool facts.Sanitizer) bool { return tool.Evidence.LinkOnly }
