package local

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/specc/internal/base/argv"
	"example.com/specc/internal/base/near"
	"example.com/specc/runner/internal/driver/debugger"
	"example.com/specc/runner/internal/step/buildsys"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// Debug builds one cell, and runs a test's program under a debugger. A command stands in the test's place.
func Debug(ctx context.Context, r Request, dir, test string, command []string) (status int, err error) {
	return r.visit(ctx, func(v *visit) (int, error) {
		if len(command) == 0 && !slices.ContainsFunc(v.stops(), v.namesTests) {
			return exitUnable, v.unnamed()
		}
		machine, err := v.cell.Machine(ctx, v.player.cellEnv())
		// A setup step may be what installs the debugger.
		if err == nil && !v.Setup {
			err = debugger.Check(ctx, machine)
		}
		if err != nil {
			return exitUnable, err
		}
		session := debugger.Session{Env: r.Env, Stdout: r.Stdout, Stderr: r.Stderr, Wait: v.wait}
		if len(command) > 0 {
			err = v.takeCommand(ctx, &session, dir, command)
		} else {
			err = v.findTest(ctx, &session, test)
		}
		if err != nil {
			return exitUnable, err
		}
		from := size(v.log)
		if err := v.wait(ctx, session.Test.Prepare); err != nil {
			return exitUnable, v.unbuilt(from, err)
		}
		status, err := session.Run(ctx)
		if errors.Is(err, debugger.ErrNoProgram) {
			err = v.withLog(from, fmt.Errorf("%w; start the debugger yourself in `specc shell %s`", err, v.words()))
		}
		return status, err
	})
}

// words is the cell and the flags that repeat this visit.
func (v *visit) words() string { return strings.TrimPrefix(v.player.runner.Again, "specc run ") }

func (v *visit) namesTests(index int) bool {
	step := v.steps()[index]
	return step.Kind == plan.StepTest && step.Script == "" && v.player.runner.Cell.Project.System != "make"
}

func (v *visit) unnamed() error {
	const advice = `the tests of %s have no names, since a make goal or a script runs them. Start gdb in the cell's shell:
  specc shell %[2]s
  gdb -ex run --args ./PROGRAM ARGUMENT...
or have specc find the program that fails in a command:
  specc debug %[2]s -- COMMAND`
	return fmt.Errorf(advice, v.id(), v.words())
}

// enterFor moves a session to a step.
func (v *visit) enterFor(ctx context.Context, session *debugger.Session, index int) (w workspace.Workspace, err error) {
	if w, err = v.enter(ctx, index); err != nil {
		return w, err
	}
	session.Launcher = w.Extras().Launcher
	session.Workspace, err = buildsys.WithLauncher(ctx, w)
	return session.Workspace, err
}

func (v *visit) takeCommand(ctx context.Context, session *debugger.Session, dir string, args []string) error {
	w, err := v.enterFor(ctx, session, v.stops()[0])
	if err != nil {
		return err
	}
	command := w.Command(args...)
	command.Dir = buildsys.CellsFolder(w, dir)
	session.Test, session.Again = buildsys.Custom(w, command), "specc shell "+v.words()+" -- "+command.String()
	return findCommand(w, command.Dir, args[0])
}

// findTest takes the first step that has a test of that very name, or else the one test whose name holds it.
func (v *visit) findTest(ctx context.Context, session *debugger.Session, wanted string) error {
	var all []buildsys.Single
	var failure error
	stepOf, from := map[string]int{}, size(v.log)
	for _, index := range slices.DeleteFunc(v.stops(), func(index int) bool { return !v.namesTests(index) }) {
		w, err := v.enterFor(ctx, session, index)
		if err != nil {
			return err
		}
		var tests []buildsys.Single
		from = size(v.log)
		err = v.wait(ctx, func(ctx context.Context) (err error) {
			w.Progress("listing the tests")
			tests, err = buildsys.Singles(ctx, w, *w.Cell.Actions[index].Test, wanted)
			return err
		})
		if failure = errors.Join(failure, err); v.stopped != nil {
			return err
		}
		for _, test := range tests {
			if _, known := stepOf[test.Title]; !known {
				stepOf[test.Title], all = index, append(all, test)
			}
		}
		if slices.ContainsFunc(tests, func(test buildsys.Single) bool { return test.Title == wanted }) {
			break
		}
	}
	test, err := chooseTest(all, wanted)
	switch {
	case errors.Is(failure, buildsys.ErrUnnamed) && len(all) == 0:
		return v.unnamed()
	case err != nil && failure != nil:
		return v.withLog(from, fmt.Errorf("listing the tests of %s: %w", v.id(), failure))
	case err != nil:
		return err
	case test.Obstacle != "":
		return fmt.Errorf("%q cannot be debugged: %s", test.Title, test.Obstacle)
	}
	session.Test, session.Again = test, "specc run "+v.words()+" --test "+argv.Quote("^"+regexp.QuoteMeta(test.Title)+"$")
	_, err = v.enterFor(ctx, session, stepOf[test.Title])
	return err
}

func chooseTest(tests []buildsys.Single, wanted string) (buildsys.Single, error) {
	pattern, notPattern := regexp.Compile(wanted)
	for _, matches := range []func(buildsys.Single) bool{
		func(test buildsys.Single) bool { return test.Title == wanted },
		func(test buildsys.Single) bool { return test.Name == wanted },
		func(test buildsys.Single) bool { return !test.Whole && strings.Contains(test.Title, wanted) },
		// A script's results have titles of their own.
		func(test buildsys.Single) bool { return !test.Whole && strings.HasPrefix(wanted, test.Title+": ") },
		// An `again` line has a pattern.
		func(test buildsys.Single) bool {
			return notPattern == nil && (pattern.MatchString(test.Title) || pattern.MatchString(test.Name))
		},
	} {
		found := slices.DeleteFunc(slices.Clone(tests), func(test buildsys.Single) bool { return !matches(test) })
		// Go's subtests run with their test.
		if len(found) > 0 && !slices.ContainsFunc(found[1:], func(other buildsys.Single) bool {
			return other.Name == other.Title || !strings.HasPrefix(other.Title, found[0].Title+"/")
		}) {
			return found[0], nil
		} else if len(found) > 0 {
			return buildsys.Single{}, fmt.Errorf("%q matches %d tests; name one of them:%s", wanted, len(found), listed(titles(found)))
		}
	}
	all := titles(slices.DeleteFunc(slices.Clone(tests), func(test buildsys.Single) bool { return test.Whole }))
	if nearest := near.Names(strings.Trim(wanted, "^$*"), all); len(nearest) > 0 {
		return buildsys.Single{}, fmt.Errorf("the cell runs no test %q; did you mean %s?", wanted, quoted(nearest, " or "))
	}
	if len(all) == 0 {
		return buildsys.Single{}, errors.New("the cell runs no tests")
	}
	return buildsys.Single{}, fmt.Errorf("the cell runs no test %q; its tests are:%s", wanted, listed(all))
}

func titles(tests []buildsys.Single) (all []string) {
	for _, test := range tests {
		all = append(all, test.Title)
	}
	return all
}
