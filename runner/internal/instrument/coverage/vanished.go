package coverage

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/toolchain/wrapper"
)

// absent lists the project's sources that were compiled in some way and have no lines so far.
func (c *collection) absent(how func(wrapper.Compile) bool) (all []notes) {
	seen := map[string]bool{}
	for _, compile := range c.compiles {
		if compile.Aside || !how(compile) {
			continue
		}
		for _, source := range compile.Sources {
			file, own := c.SourcePath(source)
			// A test that is not measured may hold all that a measured header has.
			way := file + "\x00" + strings.Join(compile.Args, "\x00")
			if own && c.profile[file] == nil && !seen[way] && (c.measures(source) || !disk.Exists(compile.Output)) {
				seen[way], all = true, append(all, notes{compile: compile, source: source})
			}
		}
	}
	return all
}

// unmapped lists the sources whose lines clang put in bitcode, or in a file that has since been removed or replaced.
func (c *collection) unmapped() []notes {
	return c.absent(func(compile wrapper.Compile) bool {
		isBitcode := !compile.Links && slices.ContainsFunc(compile.Args, func(arg string) bool { return strings.HasPrefix(arg, "-flto") })
		return slices.Contains(compile.Args, "-fcoverage-mapping") && (isBitcode || !compile.Intact())
	})
}

// readMapped reads the objects, and new ones for the sources that those lack. The counts go by the functions' names.
func (c *collection) readMapped(ctx context.Context, tools llvmTools, objects []string) error {
	if len(objects) > 0 {
		if err := c.readLLVM(ctx, tools, objects); err != nil {
			return err
		}
	}
	unmapped := c.unmapped()
	if len(unmapped) == 0 {
		return nil
	}
	dir, err := c.Scratch.Unique("mapped-")
	if err != nil {
		return err
	}
	defer func() { _ = dir.Discard() }()
	var remade []string
	for i := range unmapped {
		unmapped[i].path = dir.Path(fmt.Sprint(i, ".o"))
		remade = append(remade, unmapped[i].path)
	}
	err = c.inParallel(unmapped, 1, func(one []notes) error {
		if !one[0].repeatable() || c.again(one[0], one[0].path, "-fno-lto", "-fno-whole-program-vtables").Run(ctx) != nil {
			c.vanish(one[0])
		}
		return ctx.Err()
	})
	if remade = mapped(remade); err != nil || len(remade) == 0 {
		return err
	}
	clear(c.profile)
	return c.readLLVM(ctx, tools, slices.Concat(objects, remade))
}

// findVanishedNotes looks for the sources whose notes gcov could not be given. Their counts are gone too.
func (c *collection) findVanishedNotes(found []notes) {
	noted := map[string]bool{}
	for _, one := range found {
		noted[one.source] = true
	}
	changed := func(compile wrapper.Compile) bool {
		return slices.Contains(compile.Args, "--coverage") && !compile.Intact()
	}
	for _, one := range c.absent(changed) {
		if !noted[one.source] {
			c.vanish(one)
		}
	}
}

func (c *collection) vanish(one notes) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	file, _ := c.SourcePath(one.source)
	c.vanished[file] = true
}
