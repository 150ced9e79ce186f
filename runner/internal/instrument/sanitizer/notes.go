package sanitizer

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
)

// NoteChanges says where the build differs from the project's own, beyond the
// cell's flags, and what goes without those. A red cell needs that as much as a green one.
func NoteChanges(w workspace.Workspace) {
	compiles, _ := wrapper.Compiles(w) // Verify tells of the error
	var dropped, quieted, ownOptions []string
	spared, conceded := map[wrapper.Spared][]string{}, map[string][]string{}
	for _, compile := range compiles {
		name := nameOf(w, compile)
		dropped = append(dropped, compile.Dropped...)
		if compile.Quieted {
			quieted = append(quieted, name)
		}
		if compile.Concession != "" {
			conceded[compile.Concession] = append(conceded[compile.Concession], name)
		}
		if compile.OwnOptions {
			ownOptions = append(ownOptions, name)
		}
		if compile.Spared != "" {
			spared[compile.Spared] = append(spared[compile.Spared], name)
		}
	}
	note := func(text say.Own, names []string) {
		if len(names) > 0 {
			w.Note("%s: %s", text, list(names))
		}
	}
	note("left out of the project's flags, since they would hide bugs or their places", dropped)
	note("only the cell's flags cause warnings here, so they are no errors", quieted)
	note("the cell's options come before the default options of", ownOptions)
	for _, flag := range slices.Sorted(maps.Keys(conceded)) {
		note(say.Own("linked only with "+flag+", which turns a check off"), conceded[flag])
	}
	note("not checked, as sanitize.skip says", spared[wrapper.Skipped])
	note("not checked, since the cell's flags need the C library", spared[wrapper.Freestanding])
	note("not checked, since the cell's flags break the compile", spared[wrapper.Uncompilable])
}

// nameOf is what the user calls an entry: a program by its own name, and an object by its source's.
func nameOf(w workspace.Workspace, compile wrapper.Compile) string {
	if compile.Links || len(compile.Sources) == 0 {
		return shortPath(w, compile.Output)
	}
	return shortPath(w, compile.Sources[0])
}

// noteSkipped names what sanitize.skip exempts past the wrapper, and the globs that exempt nothing.
func noteSkipped(w workspace.Workspace, e *evidence) {
	var unlogged []string
	for _, u := range e.units {
		if u.spared != "" && !u.logged {
			unlogged = append(unlogged, u.name)
		}
	}
	if unlogged != nil {
		w.Note("not checked, as sanitize.skip says: %s", list(unlogged))
	}
	for _, glob := range w.Words(w.Cell.Sanitize.Skip) {
		matches := func(u unit) bool {
			source, _, _ := strings.Cut(u.name, " (in ")
			return wrapper.Skips([]string{glob}, source)
		}
		if compilesIn(w.Cell) && !slices.ContainsFunc(e.units, matches) {
			w.Note("sanitize.skip: %s matches no file that was compiled", glob)
		}
	}
}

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
	if toolchain := w.Cell.Toolchain.Name; toolchain != "" && len(e.units) == 0 && !w.Result.Tests.BuildOnly {
		w.Note("nothing was seen to be compiled, so the tests may say nothing of %s; build into $SPECC_BUILD, so that nothing is left over from another build", say.Own(toolchain))
	}
	if len(e.aside) > 0 {
		w.Note("built for another machine than the cell's, and not checked: %s", list(e.aside))
	}
	if len(e.prebuilt) > 0 && len(w.Cell.Sanitize.Tools) > 0 {
		w.Note("linked in but not built here, and perhaps not checked: %s", list(e.prebuilt))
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
