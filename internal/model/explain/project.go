package explain

import (
	"path"
	"slices"
	"strings"

	"example.com/specc/internal/base/buildargs"
	"example.com/specc/internal/base/facts"
	"example.com/specc/internal/model/typed"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
	"example.com/specc/runner/plan"
)

// project is what the cells that share a build system have in common.
type project struct {
	facts.System
	miri bool

	dir, preset, buildType string
	optimize               bool
	defines, args          []string

	cross, sanitized, sharded Frequency
	// ownDefines is how often the cell's toolchain or target may add to CMake's.
	ownDefines Frequency
}

// projects sorts the cells by their build system, and leaves out those without one.
func projects(written typed.Project, cells []plan.Cell) (all []*project) {
	groups := map[*project][]*plan.Cell{}
	for i := range cells {
		c := &cells[i]
		if c.Project.System == "" {
			continue
		}
		miri := c.Project.System == "cargo" && facts.AnySanitizer(c.Sanitize.Has, facts.Interpreter.Is)
		at := slices.IndexFunc(all, func(p *project) bool { return p.Name == c.Project.System && p.miri == miri })
		if at < 0 {
			at, all = len(all), append(all, &project{System: facts.SystemNamed(c.Project.System), miri: miri})
		}
		groups[all[at]] = append(groups[all[at]], c)
	}
	for _, p := range all {
		p.readSettings(written, groups[p])
		p.readCells(groups[p])
	}
	return all
}

func (p *project) readSettings(written typed.Project, cells []*plan.Cell) {
	// read takes a key as written. Where the matrix gives the whole project, the cells tell.
	read := func(key string, of func(plan.Project) []string) []string {
		first := of(cells[0].Project)
		source, whole := expr.Whole(written.Node.Str())
		switch {
		case !whole && open(written.At(key).Node.Str()):
			return []string{written.At(key).Node.Text}
		case !whole:
			return of(written.Plan())
		case slices.ContainsFunc(cells, func(c *plan.Cell) bool { return !slices.Equal(of(c.Project), first) }):
			return []string{tree.Braces(source + "." + key)}
		}
		return first
	}
	p.dir = read("dir", func(p plan.Project) []string { return []string{string(p.Dir)} })[0]
	p.preset = read("preset", func(p plan.Project) []string { return []string{string(p.Preset)} })[0]
	p.buildType = read("type", func(p plan.Project) []string { return []string{string(p.Type)} })[0]
	p.args = read("args", func(p plan.Project) []string { return strs(p.Args) })
	p.defines = read("defines", func(p plan.Project) (defines []string) {
		for _, define := range p.Defines {
			defines = append(defines, define.Name+"="+string(define.Value))
		}
		return defines
	})
	p.optimize = cells[0].Project.Optimize
}

func (p *project) readCells(cells []*plan.Cell) {
	often := func(holds func(*plan.Cell) bool) Frequency {
		if !slices.ContainsFunc(cells, holds) {
			return Never
		}
		return max(Sometimes, whether(!slices.ContainsFunc(cells, func(c *plan.Cell) bool { return !holds(c) })))
	}
	p.cross = often(func(c *plan.Cell) bool { return c.Target.Cross != nil })
	p.sanitized = often(func(c *plan.Cell) bool { return len(c.Sanitize.Tools) > 0 })
	p.sharded = often(func(c *plan.Cell) bool { return c.Shard.Count > 1 })
	p.ownDefines = max(p.cross, min(Sometimes, often(func(c *plan.Cell) bool {
		return c.Target.GPU != nil || c.Project.Preset != "" && c.Toolchain.Name != "" || c.Target.OS == "windows" && c.Sanitize.Has("asan")
	})))
}

func (p *project) title() string {
	if p.miri {
		return p.Name + " under miri"
	}
	return p.Name
}

func (p *project) ownType() string { return buildargs.Type(p.Name, p.buildType, p.optimize) }

// command is one that runs in the project's folder, or in the cell's copy of that.
func (p *project) command(often Frequency, words ...string) command {
	dir := p.dir
	if p.InTree {
		dir = strings.TrimSuffix(buildDir+"/"+dir, "/")
	}
	if path.Clean(dir) != "." {
		words = append([]string{"cd", quoted("", dir), "&&"}, words...)
	}
	return command{often, join(words...)}
}

// chooses is how often the runner lists the tests, and hands the driver the names that are left.
func (p *project) chooses(step plan.Test) Frequency {
	return max(p.sharded, given(string(step.Filter)), given(string(step.Exclude)))
}
