package sanitizer

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/runner/base/facts"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/toolchain/identity"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// Verify shows that the cell's code was built by its compiler with its
// sanitizers, and that a wrapping checker gave its verdict.
func Verify(ctx context.Context, w workspace.Workspace) error {
	if len(w.Cell.Sanitize.Tools) > 0 {
		// A job of `run` steps alone has not been probed yet.
		if err := Probe(ctx, w); err != nil {
			return err
		}
	}
	st, err := loadState(w)
	if err != nil {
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
		noteBuild(w, e)
		noteIdlePrograms(w, e)
		noteExpectations(w, st)
	}
	return err
}

func verifyCompilers(ctx context.Context, w workspace.Workspace, e *evidence) error {
	var stranger identity.Compiler
	var files []string
	isRight := rightCompiler(ctx, w)
	for _, u := range e.units {
		// A test may compile a scrap outside the checkout with whatever it likes.
		if len(u.compilers) == 0 || u.link || filepath.IsAbs(u.name) {
			continue
		}
		wrong := !slices.ContainsFunc(u.compilers, func(got identity.Compiler) bool { return isRight(u.language, got) })
		if wrong && (files == nil || u.compilers[0] == stranger) {
			stranger, files = u.compilers[0], append(files, u.name)
		}
	}
	if files != nil {
		return say.Errorf("wrong compiler: %s built %s, but the toolchain is %s; let the build use $CC and $CXX, or the toolchain's own cargo or go",
			stranger, list(files), say.Own(w.Cell.Toolchain.Name))
	}
	if cross := w.Cell.Target.Cross; cross != nil && len(e.aside) > 0 && len(e.units) == 0 {
		return say.Errorf("wrong compiler: this machine's own built %s, and nothing was built for %s; let the build use $CC and $CXX",
			list(e.aside), cross.Triple)
	}
	return nil
}

// rightCompiler returns a test for the toolchain's compilers. For C it takes
// the exact version of $CC, $CXX or $HIPCXX: gcc-11 is not the machine's gcc.
func rightCompiler(ctx context.Context, w workspace.Workspace) func(facts.Language, identity.Compiler) bool {
	toolchain, asked := w.Cell.Toolchain, map[string]identity.Compiler{}
	return func(language facts.Language, got identity.Compiler) bool {
		if language != facts.C || toolchain.Family == "" && toolchain.CC == "" {
			_, ok := identity.Promised(toolchain, language, got)
			return ok
		}
		return slices.ContainsFunc([]string{"CC", "CXX", "HIPCXX"}, func(variable string) bool {
			words := compilerIn(w, variable)
			if words == nil {
				return false
			}
			if _, done := asked[variable]; !done {
				asked[variable], _ = identify(ctx, w, facts.C, words[0], "") // one that is not installed built nothing
			}
			own := asked[variable]
			_, promised := identity.Promised(toolchain, facts.C, own)
			// An object of MSVC's does not give its version as text.
			return (promised || variable == "HIPCXX") && own.Family == got.Family && (got.Version == "" || own.Version == got.Version)
		})
	}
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
		case has(u):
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

func compilesIn(cell *plan.Cell) bool {
	return facts.AnySanitizer(cell.Sanitize.Has, facts.Sanitizer.Compiled)
}

func isLinkOnly(tool facts.Sanitizer) bool { return tool.Evidence.LinkOnly }

// noteBuild says how much was built, and by what.
func noteBuild(w workspace.Workspace, e *evidence) {
	nouns := map[facts.Language]string{facts.C: "object", facts.Rust: "crate", facts.Go: "go command"}
	type group struct {
		noun string
		how  say.Text
	}
	var order []group
	counts := map[group]int{}
	for _, u := range e.units {
		if u.link || len(u.compilers) == 0 {
			continue
		}
		key := group{nouns[u.language], say.Sprintf("built by %s", u.compilers[0])}
		tools := slices.DeleteFunc(toolNames(w.Cell), func(tool string) bool { return !slices.Contains(u.sanitizers, tool) })
		if len(tools) > 0 {
			key.how = say.Sprintf("instrumented with %s by %s", say.Own(strings.Join(tools, "+")), u.compilers[0])
		} else if compilesIn(w.Cell) && !facts.AnySanitizer(w.Cell.Sanitize.Has, isLinkOnly) {
			key.how = say.Sprintf("%s, unchecked", key.how)
		}
		if counts[key]++; counts[key] == 1 {
			order = append(order, key)
		}
	}
	for _, key := range order {
		w.Note("%s %s", say.Own(result.Count(counts[key], key.noun)), key.how)
	}
	if len(e.aside) > 0 {
		w.Note("built for another machine than the cell's, and not checked: %s", list(e.aside))
	}
	if len(e.prebuilt) > 0 && len(w.Cell.Sanitize.Tools) > 0 {
		w.Note("linked in but not built here, and perhaps not checked: %s", list(e.prebuilt))
	}
}

// noteIdlePrograms tells of tests that ran something else than what was built.
// It is no failure, since they may load a library into an interpreter.
func noteIdlePrograms(w workspace.Workspace, e *evidence) {
	hooked := hasHook && compilesIn(w.Cell) && slices.ContainsFunc(e.units, func(u unit) bool { return u.link && u.logged })
	if hooked && !w.Result.Tests.BuildOnly && !w.Result.Tests.EmptyShard && !disk.Exists(startedMarker(w)) {
		w.Note("the tests started no program that this cell linked: check that they run those in $SPECC_BUILD")
	}
}

func list(names []string) string {
	const most = 8
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
