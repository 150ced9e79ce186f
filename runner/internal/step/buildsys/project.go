package buildsys

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/specc/internal/base/buildargs"
	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/checkout/worktree"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
)

// project is the cell's `project`, with its values filled in.
type project struct {
	facts.System
	implementation
	w      workspace.Workspace
	system system // nil in a job without a project

	source    string // the project's folder in the checkout
	dir       string // where commands run: source, or its copy
	preset    string
	buildType string   // as written; empty when the spec leaves it out
	defines   []string // NAME=VALUE
	args      []string

	changed []string // the files that differ from the last local run
	sources []string // for resolve, which fills it
	// listed is the files that the build depends on, in the step that has refreshed it.
	listed   map[string]worktree.File
	included *includes // for includes, which fills it
	// only is the tests that the run asks for, in a test step.
	only *selection
}

func open(w workspace.Workspace) *project {
	spec := w.Cell.Project
	p := &project{
		w: w, System: w.System(), implementation: systems()[spec.System],
		source: w.Abs(w.Expand(spec.Dir)), preset: w.Text(spec.Preset), buildType: w.Text(spec.Type), args: w.Words(spec.Args),
	}
	for _, define := range spec.Defines {
		p.defines = append(p.defines, define.Name+"="+w.Expand(define.Value))
	}
	p.dir = p.source
	if relative, err := filepath.Rel(w.Root, p.source); p.InTree && err == nil {
		p.dir = w.Build.Path(relative)
	}
	if p.open != nil {
		p.system = p.open(p)
	}
	return p
}

func (p *project) outdatedBy(string) bool          { return false }
func (p *project) configure(context.Context) error { return nil }

// check refuses a project that the system cannot build as the spec asks.
func (p *project) check() error {
	relative, _ := filepath.Rel(p.w.Root, p.source) // on another drive it is empty, and so not local
	switch {
	case p.system == nil:
		return say.Error("the job has no project: add one, such as `project: cmake`, or give the step a `run`")
	case !disk.Exists(p.source):
		return say.Errorf("project.dir: there is no folder %s", relative)
	case p.InTree && !filepath.IsLocal(relative):
		return say.Errorf("project.dir: %s builds in a copy of the repository, and %s is outside it", p.Name, p.source)
	}
	return p.refuse("project", map[string]bool{"preset": p.preset != "", "defines": len(p.defines) > 0})
}

// refuse is for a key that only an expression fills. The compiler has refused the others.
func (p *project) refuse(parent string, used map[string]bool) error {
	for _, key := range []string{"preset", "defines", "filter", "exclude", "labels", "exclude-labels"} {
		if used[key] && p.Lacks(parent+"."+key) {
			return say.Errorf("%s.%s has no meaning for %s: remove it, and use %[1]s.args for %[3]s's own options", parent, key, p.Name)
		}
	}
	return nil
}

// ownType is the build type by the system's own name for it.
func (p *project) ownType() string {
	return buildargs.Type(p.Name, p.buildType, p.w.Cell.Project.Optimize)
}

func (p *project) jobs() string { return strconv.Itoa(max(1, p.w.Parallel)) }

// command is the words of each list in turn, to run in the project's folder.
func (p *project) command(words ...[]string) proc.Command {
	command := p.w.Command(slices.Concat(words...)...)
	command.Dir = p.dir
	return command
}

// prefixed puts in front of a command what instrumented programs need, such as setarch -R.
// A build needs it too, since it may run what it has just linked.
func (p *project) prefixed(command proc.Command) proc.Command {
	if prefix := p.w.Extras().Prefix; len(command.Args) < len(prefix) || !slices.Equal(command.Args[:len(prefix)], prefix) {
		command.Args = slices.Concat(prefix, command.Args)
	}
	return command
}

// execute runs a command behind the prefix, and names the command itself if it fails.
func (p *project) execute(ctx context.Context, command proc.Command) error {
	command = p.prefixed(command)
	err := command.Run(ctx)
	if exit, failed := errors.AsType[*proc.ExitError](err); failed {
		exit.Program = say.Foreign(filepath.Base(command.Args[len(p.w.Extras().Prefix)]))
	}
	return err
}

// run runs a command that configures or builds, and explains a failure by its first error.
func (p *project) run(ctx context.Context, command proc.Command) error {
	fmt.Fprintln(p.w.Log, "$", command)
	return p.watch(ctx, command)
}

func (p *project) watch(ctx context.Context, command proc.Command) error {
	var found diagnostics
	var missing missingProgram
	lines := proc.NewLines(func(line []byte) {
		found.line(line)
		missing.line(line)
	})
	command.Stdout = io.MultiWriter(p.w.Log, lines)
	command.Stderr = command.Stdout
	err := p.execute(ctx, command)
	lines.Flush()
	if err == nil || ctx.Err() != nil {
		return err
	}
	p.noteEmptySubmodules(ctx)
	if len(found.list) > 0 && missing.fatal == "" {
		return p.report(found.list)
	}
	return missing.explain(err)
}

// query hands each line of a command's output to a function, and shows it only on failure.
func (p *project) query(ctx context.Context, command proc.Command, each func(line string)) error {
	var found diagnostics
	tail := proc.NewTail(4000)
	lines := proc.NewLines(func(line []byte) {
		found.line(line)
		each(string(line))
	})
	command.Stdout = io.MultiWriter(tail, lines)
	command.Stderr = command.Stdout
	err := p.execute(ctx, command)
	lines.Flush()
	if err == nil || ctx.Err() != nil {
		return err
	}
	fmt.Fprintf(p.w.Log, "$ %s\n%s", command, tail)
	if len(found.list) > 0 {
		return p.report(found.list)
	}
	return err
}

// words is a list, for the lists that command joins.
func words(list ...string) []string { return list }

// each puts a prefix in front of every word.
func each(prefix string, list []string) []string {
	var prefixed []string
	for _, word := range list {
		prefixed = append(prefixed, prefix+word)
	}
	return prefixed
}

// option finds the last value of "name value" or "name=value".
func option(list []string, name string) (value string) {
	for i, word := range list {
		if joined, ok := strings.CutPrefix(word, name+"="); ok {
			value = joined
		} else if word == name && i+1 < len(list) {
			value = list[i+1]
		}
	}
	return value
}

// readLines hands each line of a file to a function, in bounded memory.
func readLines(path string, each func(line []byte)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := proc.NewLines(each)
	_, err = io.Copy(lines, file)
	lines.Flush()
	return err
}
