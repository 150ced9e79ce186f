package coverage

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/toolchain/wrapper"
)

// noteGap names a few of the files that the figures say too little of.
func (c *collection) noteGap(gap say.Own, names map[string]bool) {
	const most = 5
	switch sorted := slices.Sorted(maps.Keys(names)); {
	case len(sorted) > most:
		c.Note("%s: %s and %d more", gap, strings.Join(sorted[:most], ", "), len(sorted)-most)
	case len(sorted) > 0:
		c.Note("%s: %s", gap, strings.Join(sorted, ", "))
	}
}

func (c *collection) noteUnplaced() {
	c.noteGap("coverage lacks the lines that the compiler puts in files which cannot be found", c.sources.lost)
	c.noteGap("coverage lacks the files whose objects were removed, replaced or left as bitcode", c.vanished)
	c.noteGap("coverage may lack unused inline functions and lines under #line, since these did not compile a second time", c.unrepeated)
}

func (c *collection) notRepeated(one notes) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	name, _ := c.SourcePath(one.source)
	c.unrepeated[cmp.Or(name, one.source)] = true
}

// noteSpared names what the wrapper had to build with less than the cell's flags.
func (c *collection) noteSpared() {
	sources, links := map[string]bool{}, map[string]bool{}
	for _, compile := range c.compiles {
		if compile.Modest && len(c.Extras().LinkFlags) > 0 {
			links[filepath.Base(compile.Output)] = true
		}
		for _, source := range compile.Sources {
			if compile.Spared == wrapper.Uncompilable && c.measures(source) {
				sources[c.sources.own(source)] = true
			}
		}
	}
	c.noteGap("coverage lacks the files that compile only without the cell's flags", sources)
	c.noteGap("coverage lacks what these run before an _exit or exec, since they link only without specc's object", links)
}

// noteSystemHeaders names the project's headers that clang leaves out, since it takes them for the system's.
func (c *collection) noteSystemHeaders(ctx context.Context) error {
	var suspects []notes
	for _, compile := range c.compiles {
		if len(compile.Sources) == 1 && slices.Contains(compile.Args, "-fcoverage-mapping") && c.mayHideHeaders(compile) {
			suspects = append(suspects, notes{path: compile.Output, compile: compile, source: compile.Sources[0]})
		}
	}
	err := c.inParallel(suspects, 1, func(one []notes) (err error) {
		one[0].survey, err = c.survey(ctx, one[0])
		return err
	})
	hidden := map[string]bool{}
	for _, one := range suspects {
		for name := range one.Heads {
			if file := c.sources.own(name); one.System[name] && file != "" && c.profile[file] == nil {
				hidden[file] = true
			}
		}
	}
	c.noteGap("coverage lacks the headers that -isystem or a precompiled header makes clang take for the system's", hidden)
	return err
}

func (c *collection) mayHideHeaders(compile wrapper.Compile) bool {
	for i, arg := range compile.Args {
		dir, system := strings.CutPrefix(arg, "-isystem")
		if system && dir == "" && i+1 < len(compile.Args) {
			dir = compile.Args[i+1]
		}
		// Some build systems work in a copy of the checkout.
		dir = strings.Replace(disk.Abs(compile.Dir, dir), c.Build.Path(), c.Root, 1)
		if arg == "-include-pch" || system && (dir == c.Root || disk.Within(c.Root, dir) && disk.Exists(dir)) {
			return true
		}
	}
	return false
}
