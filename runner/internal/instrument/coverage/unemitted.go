package coverage

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"

	"example.com/specc/runner/internal/format/lcov"
	"example.com/specc/runner/internal/toolchain/wrapper"
)

// secondCompile ends the name of the file that keeps its result.
const secondCompile = ".second"

// unemitted lists, as not run, the inline and static functions that nothing
// calls, and that gcc therefore leaves out. The flags that keep them can break
// a link, so their lines come from a second compile of a few sources.
func (c *collection) unemitted(ctx context.Context, gcov string, group []notes) (lcov.Profile, error) {
	added := lcov.Profile{}
	err := c.inParallel(c.worthKeeping(group), 1, func(batch []notes) error {
		object, err := c.keptObject(ctx, gcov, batch[0])
		if err != nil {
			return err
		}
		return c.addAbsent(added, object, c.placer(batch[0], object.Dir))
	})
	return added, err
}

// keptObject is what gcov says of the second compile, less the files that do not count.
func (c *collection) keptObject(ctx context.Context, gcov string, one notes) (object gcovObject, err error) {
	if data, err := os.ReadFile(c.kept(one, secondCompile)); err == nil && json.Unmarshal(data, &object) == nil {
		return object, nil
	}
	dir, err := c.Scratch.Unique("second-")
	if err != nil {
		return object, err
	}
	defer func() { _ = dir.Discard() }()
	if !c.compileKeeping(ctx, one, dir.Path("second.s")) {
		c.notRepeated(one)
		return object, ctx.Err()
	}
	command := c.tool(gcov, "--json-format", "--stdout", "--branch-probabilities", dir.Path("second.gcno"))
	if err := stream(ctx, command, func(output io.Reader) error { return json.NewDecoder(output).Decode(&object) }); err != nil {
		c.notRepeated(one)
		return gcovObject{}, ctx.Err()
	}
	p := c.placer(one, object.Dir)
	object.Files = slices.DeleteFunc(object.Files, func(file gcovFile) bool { return !c.wants(p, file.File) })
	data, err := json.Marshal(object)
	if err != nil {
		return object, err
	}
	return object, c.Keep.WriteFile(c.kept(one, secondCompile), data)
}

// worthKeeping picks a few sources that between them define each function with
// no measured line. The largest comes first, so that the others run beside it.
func (c *collection) worthKeeping(group []notes) []notes {
	absent, definers := map[string][]place{}, map[place]int{}
	for _, one := range group {
		p, own := c.placer(one, ""), map[place]bool{}
		for name, heads := range one.Heads {
			at := p.of(name)
			for _, head := range heads {
				if first := at(head[0]); first.file != "" && !own[first] && !c.measuresAny(at, head[0], head[1]) {
					own[first], absent[one.path] = true, append(absent[one.path], first)
					definers[first]++
				}
			}
		}
	}
	var picked []notes
	for _, one := range slices.SortedStableFunc(slices.Values(group), func(a, b notes) int { return cmp.Compare(b.Size, a.Size) }) {
		if slices.ContainsFunc(absent[one.path], func(function place) bool { return definers[function] == 1 }) {
			picked = append(picked, one)
			continue
		}
		for _, function := range absent[one.path] {
			definers[function]--
		}
	}
	return picked
}

func (c *collection) measuresAny(at func(int) place, first, last int) bool {
	for line := first; line <= last; line++ {
		if found := at(line); c.profile[found.file] != nil {
			if _, measured := c.profile[found.file].Lines[found.line]; measured {
				return true
			}
		}
	}
	return false
}

func (c *collection) compileKeeping(ctx context.Context, one notes, output string) bool {
	flags := []string{"-S", "-g0", "-fno-profile-arcs", "-ftest-coverage", "-fkeep-inline-functions", "-fkeep-static-functions"}
	if slices.ContainsFunc(one.compile.Args, func(arg string) bool { return arg == "-Winvalid-pch" || strings.HasPrefix(arg, "-include") }) {
		flags = append(flags, "-no-integrated-cpp") // a precompiled header has already lost its functions
	}
	if !one.isCXX() {
		flags = append(flags, "-fgnu89-inline") // C99's plain inline defines nothing
	}
	if !one.compile.Optimises() {
		// gcc keeps no such function. An optimiser may have folded one away that did run.
		flags = append(flags, "-Dalways_inline=unused", "-D__always_inline__=__unused__")
	}
	// With -flto, gcc stops before it generates code. Not every gcc has it.
	return c.again(one, output, slices.Concat(flags, []string{"-flto", "-fno-fat-lto-objects"})...).Run(ctx) == nil ||
		c.again(one, output, flags...).Run(ctx) == nil
}

func (n notes) isCXX() bool {
	return wrapper.IsCXX(n.source) || strings.Contains(n.compile.Compiler, "++") ||
		slices.Contains(n.compile.Args, "c++") || slices.Contains(n.compile.Args, "-xc++")
}

// addAbsent takes the functions of which the real objects have no line. The
// others may have come out differently.
func (c *collection) addAbsent(to lcov.Profile, object gcovObject, p placer) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	counts := lcov.Profile{}
	for _, source := range object.Files {
		lines, functions, err := source.decode()
		if err != nil {
			return err
		}
		at, absent := p.of(source.File), map[int]bool{}
		functions = slices.DeleteFunc(functions, func(f gcovFunction) bool { return c.measuresAny(at, f.Line, max(f.Line, f.End)) })
		for _, function := range functions {
			for line := function.Line; line <= max(function.Line, function.End); line++ {
				absent[line] = true
			}
		}
		addGcovCounts(counts.File(source.File), slices.DeleteFunc(lines, func(line gcovLine) bool { return !absent[line.Number] }), functions)
	}
	p.add(to, counts)
	return nil
}
