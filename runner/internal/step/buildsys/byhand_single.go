package buildsys

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/format/testlog"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// Single is one test, with the command on which its driver runs it alone.
type Single struct {
	// Title is what specc shows, and Name is that without the suite.
	Title, Name string
	// Whole marks a program or a package with all its tests.
	Whole bool
	// Obstacle is why the test has no program to debug, if so.
	Obstacle string

	run     *testRun
	command proc.Command
	// prepare builds what the test needs.
	prepare func(context.Context) error
	role    func(program string, args []string) Role
}

// Role is what a program that starts during a test is to that test.
type Role int

// The roles.
const (
	Used    Role = iota // a script has started it, perhaps among others
	Own                 // it is the test
	Fixture             // it prepares for the test, or cleans up
	Foreign             // it holds other tests
)

// ErrUnnamed is for a make goal, whose tests only run all together.
var ErrUnnamed = errors.New("the tests have no names")

// lister is a system whose tests can run alone. wanted helps it with those that no listing shows.
type lister interface {
	singles(ctx context.Context, r *testRun, wanted string) ([]Single, error)
}

// WithLauncher makes sure that cargo and go start their tests through a launcher, for Divert to replace.
func WithLauncher(ctx context.Context, w workspace.Workspace) (workspace.Workspace, error) {
	if len(w.Extras().Launcher) == 0 {
		w = w.With(workspace.Additions{Extras: workspace.Extras{Launcher: words("/bin/sh", "-c", `exec "$@"`, "sh")}})
	}
	added, err := Environ(ctx, w)
	return w.With(added), err
}

// Singles lists the tests of a built-in test step, in all shards. It may return some beside an error.
func Singles(ctx context.Context, w workspace.Workspace, spec plan.Test, wanted string) (tests []Single, err error) {
	p := open(w)
	system, lists := p.system.(lister)
	if !lists {
		return nil, ErrUnnamed
	}
	r := &testRun{project: p, testStep: p.testStep(spec), env: w.Env.Copy(), log: &testlog.Log{}}
	if r.only, err = newSelection(w); err != nil {
		return nil, err
	}
	err = r.harmless(ctx, func() (err error) {
		tests, err = system.singles(ctx, r, wanted)
		return err
	})
	namesakes := map[string][]Single{}
	for _, test := range tests {
		namesakes[test.Title] = append(namesakes[test.Title], test)
	}
	for i, test := range tests {
		if tests[i].run = r; len(namesakes[test.Title]) > 1 {
			tests[i].role = anyOf(namesakes[test.Title])
		}
	}
	return tests, err
}

// anyOf is the role for tests with one title, which run together. As in a script, the one that goes wrong must be found.
func anyOf(namesakes []Single) func(string, []string) Role {
	return func(program string, args []string) Role {
		if slices.ContainsFunc(namesakes, func(test Single) bool { return test.role(program, args) == Own }) {
			return Used
		}
		return namesakes[0].role(program, args)
	}
}

// Custom makes a test of any command.
func Custom(w workspace.Workspace, command proc.Command) Single {
	program := command.Args[0]
	if !filepath.IsAbs(program) {
		program = filepath.Join(command.Dir, program)
	}
	return Single{Title: command.String(), run: &testRun{project: open(w), env: w.Env.Copy()}, command: command, role: ownIf(program)}
}

// Prepare builds what the test needs beyond the cell's build.
func (s Single) Prepare(ctx context.Context) error {
	if s.prepare == nil {
		return nil
	}
	return s.prepare(ctx)
}

// Role tells what a program is to the test.
func (s Single) Role(program string, args []string) Role { return s.role(program, args) }

// ownIf takes a program for the test if it is the given one, or the one behind that wrapper of libtool's.
func ownIf(path string) func(string, []string) Role {
	return func(program string, _ []string) Role {
		if isProgramOf(path, program) {
			return Own
		}
		return Used
	}
}

func isProgramOf(path, program string) bool {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	folder, name := filepath.Split(path)
	return slices.Contains(words(path, filepath.Join(folder, ".libs", name), filepath.Join(folder, ".libs", "lt-"+name)), program)
}

// harmless keeps a driver from changing the user's files, as in a test step.
func (r *testRun) harmless(ctx context.Context, work func() error) error {
	if c, isCargo := r.system.(cargo); isCargo {
		return c.keepingLock(ctx, c.testCommand(r.testStep).Args, work)
	}
	return work()
}

// Divert has drive run the test's command, while each of the project's programs starts
// as the given lines of sh. restore puts the programs back, sooner than Divert would.
func (s Single) Divert(ctx context.Context, lines string, drive func(command proc.Command, restore func() error) error) (err error) {
	r, launcher := s.run, s.run.launcher()
	defer func() {
		_, resetErr := Environ(ctx, r.w)
		err = errors.Join(err, launcher.Restore(), resetErr)
	}()
	command := r.launched(s.command)
	// cargo and go apply the launcher themselves, and would build a program again that had a stand-in.
	if !r.launches || s.Name == "" {
		env, err := launcher.Intercept(r.w.Build.Path(), command.Env)
		if err = errors.Join(err, r.interceptInCheckout()); err != nil {
			return err
		}
		maps.Copy(command.Env, env)
	}
	if err := launcher.Replace(lines); err != nil {
		return err
	}
	return r.harmless(ctx, func() error { return drive(command, launcher.Restore) })
}

// interceptInCheckout covers the programs that a project has linked into a folder such as bin.
func (p *project) interceptInCheckout() error {
	compiles, err := wrapper.Compiles(p.w)
	for _, compile := range compiles {
		if compile.IsProgram() && compile.Intact() && disk.Within(p.w.Root, compile.Output) && !disk.Within(p.w.Tree.Path(), compile.Output) {
			err = errors.Join(err, p.launcher().Add(compile.Output))
		}
	}
	return err
}
