package buildsys

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/internal/base/buildargs"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/files/gowork"
	"example.com/specc/runner/internal/say"
)

// modules lists those of go.work that lie in the repository. Any other is a dependency.
// whole is false for a project that is a part of its workspace.
func (g golang) modules() (own []gowork.Module, whole bool) {
	found := gowork.Find(g.dir, g.w.Env.Get("GOWORK"))
	own = slices.DeleteFunc(found.Modules, func(module gowork.Module) bool { return !disk.Holds(g.w.Root, module.Dir) })
	return own, !disk.Within(found.Dir, g.dir)
}

// arguments takes every module where the spec names no packages, since ./... ends at the next go.mod.
// The pattern `work` would need Go 1.25.
func (g golang) arguments(stepArgs []string) buildargs.Go {
	args := buildargs.ForGo(g.args, stepArgs)
	if args.Chosen {
		return args
	}
	modules, whole := g.modules()
	var patterns []string
	for _, module := range modules {
		switch {
		case disk.Holds(module.Dir, g.dir):
			patterns = slices.Insert(patterns, 0, "./...")
			if whole && module.Dir != g.dir {
				patterns[0] = g.pattern(module)
			}
		case whole || disk.Holds(g.dir, module.Dir):
			patterns = append(patterns, g.pattern(module))
		}
	}
	if len(patterns) > 0 {
		args.Packages = slices.Compact(patterns)
	}
	return args
}

// pattern goes by the folder, since a module's path may be the start of a dependency's.
// Only the path reaches a module in a folder that go passes over.
func (g golang) pattern(module gowork.Module) string {
	if name := filepath.Base(module.Dir); name[0] == '.' || name[0] == '_' || name == "testdata" {
		return module.Path + "/..."
	}
	relative, _ := filepath.Rel(g.dir, module.Dir) // both lie in the repository
	if filepath.IsLocal(relative) {
		relative = "./" + relative
	}
	return filepath.ToSlash(relative) + "/..."
}

func (g golang) buildArguments(step buildStep) buildargs.Go {
	stepArgs := slices.Concat(step.targets, step.args)
	if disk.Nearest(g.dir, "go.mod") != "" && g.testsChoose(func(args []string) bool { return buildargs.ForGo(nil, args).Chosen }) {
		return buildargs.ForGo(g.args, stepArgs)
	}
	return g.arguments(stepArgs)
}

// noteModules tells of the modules of which a test command takes no package.
func (g golang) noteModules(ctx context.Context, args buildargs.Go) error {
	modules, whole := g.modules()
	if len(modules) < 2 {
		return nil
	}
	var members, taken []string
	for _, module := range modules {
		members = append(members, module.Path)
		if !args.Chosen && (whole || disk.Holds(g.dir, module.Dir)) {
			taken = append(taken, module.Path)
		}
	}
	cause := say.Own("`project.dir`")
	if args.Chosen {
		cause = "`args`"
	}
	if len(taken) < len(members) {
		// Of the flags only the tags matter here, and go list does not know those of tests.
		list := g.command(words("go", "list", "-e", "-find", "-f", "{{with .Module}}{{.Path}}{{end}}"))
		if tags := option(args.Flags, "-tags"); tags != "" {
			list.Args = append(list.Args, "-tags", tags)
		}
		list.Args = append(list.Args, args.Packages...)
		listed, _ := list.Output(ctx) // go test then fails too, and says why
		taken = append(taken, slices.Compact(strings.Fields(listed))...)
	}
	return g.noteUntested(members, taken, cause)
}
