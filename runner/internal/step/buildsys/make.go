package buildsys

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/specc/internal/base/buildargs"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
)

type makefile struct{ *project }

func newMake(p *project) system { return makefile{p} }

func (m makefile) needs() []string { return words("make") }

// outdatedBy: few Makefiles list themselves, or every header, as a prerequisite.
func (m makefile) outdatedBy(file string) bool { return isMakefile(file) || isHeader(file) }

// overlooks: nor do they list any other file that is included, or that one is made from.
func (m makefile) overlooks(file string) bool {
	return m.includes().mayHave(file) || !isCode(file) && lookUp(m.includes().inRules, file) != nil
}

func isMakefile(file string) bool {
	return strings.Contains(strings.ToLower(path.Base(file)), "makefile") || hasExtension(file, ".mk", ".mak", ".make")
}

// typeFlags gives the build type as CFLAGS and CXXFLAGS, where the user has set none.
func (p *project) typeFlags(env proc.Env) (proc.Env, error) {
	flags := p.ownType()
	if !strings.HasPrefix(flags, "-") {
		return env, say.Errorf("project.type: %s has no build type %q; use debug, release, relwithdebinfo or minsizerel", p.Name, flags)
	}
	env = env.With()
	for _, name := range words("CFLAGS", "CXXFLAGS") {
		if _, set := env[name]; !set {
			env[name] = flags
		}
	}
	return env, nil
}

var defaultFlags = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*(?:export\s+)?(C|CXX)FLAGS\s*\?=`) })

// make leaves the flags to the Makefile unless the job asks for a type, and
// even then keeps a default of its own, which may hold more than -O.
func (m makefile) make(args ...[]string) (proc.Command, error) {
	command := m.command(words("make"), m.defines, m.args, slices.Concat(args...))
	if m.buildType == "" && !m.w.Cell.Project.Optimize {
		return command, nil
	}
	env, err := m.typeFlags(command.Env)
	for _, name := range words("GNUmakefile", "makefile", "Makefile") {
		_ = readLines(filepath.Join(m.source, name), func(line []byte) { // make takes whichever is there
			if match := defaultFlags().FindSubmatch(line); match != nil && m.w.Env.Get(string(match[1])+"FLAGS") == "" {
				delete(env, string(match[1])+"FLAGS")
			}
		})
	}
	command.Env = env
	return command, err
}

func (m makefile) buildCommands(step buildStep) []proc.Command {
	command, _ := m.make(words("-j", m.jobs()), step.args, step.targets) // build reports a wrong type
	return []proc.Command{command}
}

func (m makefile) configure(context.Context) error {
	m.noteFixedCompilers()
	return nil
}

func (m makefile) build(ctx context.Context, step buildStep) error {
	if _, err := m.make(); err != nil {
		return err
	}
	if err := m.run(ctx, m.buildCommands(step)[0]); err != nil {
		return err
	}
	return m.exposeProducts()
}

// exposeProducts links what a project in a subfolder built to the top of
// $SPECC_BUILD, where a project at the root has it.
func (p *project) exposeProducts() error {
	if p.dir == p.w.Build.Path() {
		return nil
	}
	entries, err := os.ReadDir(p.dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".git") {
			// This fails where the name is taken, or links need a privilege. The product is in its own folder still.
			_ = p.w.Build.Symlink(filepath.Join(p.dir, entry.Name()), entry.Name())
		}
	}
	return err
}

// testCommand has no -j: test recipes often share files.
func (m makefile) testCommand(step testStep) proc.Command {
	command, _ := m.make(step.args) // build reports a wrong type
	if !buildargs.NamesGoal(step.args) {
		command.Args = append(command.Args, "check")
	}
	return command
}

func (m makefile) test(ctx context.Context, r *testRun) error {
	if r.cannotList() {
		return nil
	}
	command := m.testCommand(r.testStep)
	if !buildargs.NamesGoal(r.testStep.args) {
		goal, err := m.testGoal(ctx, command)
		if err != nil {
			return err
		}
		command.Args[len(command.Args)-1] = goal
	}
	if r.leftToFirstShard() {
		return nil
	}
	return r.driveMake(ctx, command)
}
