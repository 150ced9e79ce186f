package sanitizer

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
)

// planSpecimens chooses the fewest specimens that show each way in which the project
// compiles, each way in which it links a program that a test started, and each way of starting those.
func planSpecimens(w workspace.Workspace, compiles []wrapper.Compile) []*specimen {
	recipes, byOutput := distinctRecipes(w, compiles)
	if recipes == nil {
		return nil
	}
	starts := readLaunches(w)
	all := programSpecimens(w, compiles, starts)
	for _, s := range all {
		for _, file := range slices.Concat([]string{s.link.Output}, s.link.Inputs) {
			if r, ok := byOutput[file]; ok && r.machine == machineOf(s.link) {
				s.recipes = []recipe{r}
				break
			}
		}
	}
	for _, r := range recipes {
		has := func(s *specimen) bool {
			return slices.ContainsFunc(s.recipes, func(other recipe) bool { return other.key() == r.key() })
		}
		fits := func(s *specimen) bool { return s.machine() == r.machine }
		if !slices.ContainsFunc(all, fits) {
			all = append(all, &specimen{name: "a program of its own", recipes: []recipe{r}, starts: []start{plainStart(w)}})
		}
		for _, s := range all {
			if fits(s) && (s.recipes == nil || !slices.ContainsFunc(all, has)) {
				s.recipes = append(s.recipes, r)
			}
		}
	}
	for _, s := range all {
		if s.recipes == nil {
			s.recipes = recipes[:1]
		}
	}
	python := &specimen{name: "a library that Python loads", recipes: recipes[:1], python: true}
	for _, started := range starts {
		if isPython(started.program) && !slices.ContainsFunc(compiles, func(c wrapper.Compile) bool { return c.Output == started.program }) {
			python.addStart(started)
		}
	}
	if python.starts != nil {
		all = append(all, python)
	}
	return all
}

// distinctRecipes also gives the recipe of each object and program.
func distinctRecipes(w workspace.Workspace, compiles []wrapper.Compile) (distinct []recipe, byOutput map[string]recipe) {
	byKey, byOutput := map[string]recipe{}, map[string]recipe{}
	for _, compile := range compiles {
		if r, ok := recipeOf(w, compile); ok {
			if _, seen := byKey[r.key()]; !seen || r.source < byKey[r.key()].source {
				byKey[r.key()] = r
			}
			byOutput[compile.Output] = r
		}
	}
	for _, r := range byKey {
		distinct = append(distinct, r)
	}
	// The journal's order is that in which parallel compiles happened to end.
	slices.SortFunc(distinct, func(a, b recipe) int { return cmp.Or(cmp.Compare(a.source, b.source), cmp.Compare(a.key(), b.key())) })
	return distinct, byOutput
}

// programSpecimens has one for each kind of program, which copies the smallest of that kind.
func programSpecimens(w workspace.Workspace, compiles []wrapper.Compile, starts []start) (all []*specimen) {
	programs, skipped := map[string]wrapper.Compile{}, map[string]bool{}
	for _, compile := range compiles {
		skipped[compile.Output] = compile.Spared == wrapper.Skipped
		if compile.IsProgram() && compile.Spared == "" && provesAny(w, compile) {
			// A build may copy or rename a program before it is tested.
			programs[compile.Output], programs[plainName(compile.Output)] = compile, compile
		}
	}
	byKind, kinds := map[string]*specimen{}, map[string]*specimen{}
	for _, started := range starts {
		link, known := programs[started.program]
		if !known {
			link, known = programs[plainName(started.program)]
		}
		if !known {
			link, known = originalOf(started.program, programs)
		}
		if !known {
			continue
		}
		if kinds[link.Output] == nil {
			s := &specimen{name: "a copy of " + shortPath(w, link.Output), link: link, replaced: replacedFunctions(link, started.program)}
			// What sanitize.skip exempts may replace what it likes.
			s.whole = !slices.ContainsFunc(link.Inputs, func(input string) bool { return skipped[input] }) &&
				(s.replaced != nil || len(link.Sources) == 0 && !optimizesAtLink(link))
			kind := s.kind(w)
			if first := byKind[kind]; first == nil {
				byKind[kind], all = s, append(all, s)
			} else if size(link.Output) < size(first.link.Output) {
				first.name, first.link = s.name, link
			}
			kinds[link.Output] = byKind[kind]
		}
		kinds[link.Output].addStart(started)
	}
	return all
}

// plainName is a program's name without its folder, and without what libtool puts before it.
func plainName(path string) string {
	name := filepath.Base(path)
	if _, rest, relinked := strings.Cut(name, "lt-"); relinked && strings.Contains(path, ".libs") {
		return rest
	}
	return name
}

// originalOf finds the link of a program that has another name now: a copy by its build ID, and one that was moved by its date.
func originalOf(program string, links map[string]wrapper.Compile) (wrapper.Compile, bool) {
	id, date := disk.BuildID(program), disk.Modified(program).UnixNano()
	for _, name := range slices.Sorted(maps.Keys(links)) {
		link := links[name]
		if name == link.Output && (id != "" && disk.BuildID(name) == id || link.Modified == date && !link.Intact()) {
			return link, true
		}
	}
	return wrapper.Compile{}, false
}

func size(path string) int64 {
	if info, err := os.Stat(path); err == nil {
		return info.Size()
	}
	return 1 << 62
}

// kind is the same for programs whose links differ in nothing that can matter to a sanitizer.
func (s *specimen) kind(w workspace.Workspace) string {
	var options []string
	for _, a := range s.link.Arguments() {
		if shapesProgram(w, a) {
			options = append(options, strings.Join(a.Words, " "))
		}
	}
	// Two programs may define the same function in two ways.
	var definers []string
	for _, file := range slices.Concat(s.link.Sources, s.link.Inputs) {
		if s.link.OwnOptions && mentions(file, "san_default_") {
			definers = append(definers, file)
		}
	}
	return fmt.Sprint(machineOf(s.link), slices.Compact(slices.Sorted(slices.Values(options))), s.replaced, s.whole, definers)
}

// shapesProgram picks the options of a link that do more than name its libraries.
func shapesProgram(w workspace.Workspace, a wrapper.Argument) bool {
	text := strings.Join(a.Words, " ")
	ordinary := slices.ContainsFunc([]string{"rpath", "-wrap", "-group", "-whole-archive", "-as-needed", "-state", "-Bstatic", "-Bdynamic", "-export-dynamic"},
		func(part string) bool { return strings.Contains(text, part) })
	return shapesCode(w, a) && !a.Is("-O", "-isystem") || a.Is("-Wl,", "-Xlinker", "-z", "-T", "-static", "-shared-lib", "-no", "-fuse-ld") && !ordinary
}

// replacedFunctions lists those of a runtime's that the program defines for itself.
func replacedFunctions(link wrapper.Compile, program string) (names []string) {
	if link.OwnOptions {
		names = append(names, "default options")
	}
	for _, name := range disk.OwnFunctions(program) {
		if slices.Contains([]string{"malloc", "calloc", "free", "__lsan_is_turned_off"}, name) || strings.HasSuffix(name, "san_default_suppressions") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
