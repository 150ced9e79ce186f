package buildsys

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/internal/base/buildfiles"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
)

// rules holds the targets of a Makefile that are named like tests, by name.
type rules map[string]*rule

type rule struct {
	phony bool
	// starts says that its recipe starts a program by a relative path.
	starts bool
	// recipe says that it has one, and writes that a line of it seems to write the target.
	recipe, writes bool
}

// isTask holds for a rule that makes no file, whether or not it is declared so.
func (r *rule) isTask() bool { return r.phony || r.recipe && !r.writes }

// testRules reads make's database, which -p prints and -q keeps from running anything.
func (m makefile) testRules(ctx context.Context, command proc.Command) (rules, error) {
	found := rules{}
	current, previous := &rule{}, ""
	lines := proc.NewLines(func(raw []byte) {
		line := string(raw)
		switch name, rest, isRule := strings.Cut(line, ":"); {
		case line == "":
			current = &rule{}
		case strings.HasPrefix(line, "\t"):
			current.starts = current.starts || startsProgram(line)
			current.recipe, current.writes = true, current.writes || strings.Contains(line, "$@") || strings.Contains(line, " -o")
		case strings.HasPrefix(line, "#  Phony target"):
			current.phony = true
		case isRule && !strings.ContainsAny(name, "#%= ") && !strings.Contains(rest, "=") && !strings.HasPrefix(previous, "# Not a target") && buildfiles.NamesTests(name):
			found[name] = current
		}
		previous = line
	})
	command = withoutGoals(command)
	command.Args = append(command.Args, "-npq", ".DEFAULT")
	command.Env, command.Stdout, command.Stderr = command.Env.With("LANGUAGE", "en"), lines, nil
	var exit *proc.ExitError
	if err := m.execute(ctx, command); err != nil && !errors.As(err, &exit) { // there is seldom a rule for .DEFAULT
		return nil, err
	}
	return found, nil
}

func startsProgram(command string) bool {
	return strings.HasPrefix(strings.TrimLeft(command, "\t @-"), "./") || strings.Contains(command, "&& ./")
}

// testGoal is the first of the usual goals that the Makefile has. Without one it names the likely tests.
func (m makefile) testGoal(ctx context.Context, command proc.Command) (string, error) {
	found, err := m.testRules(ctx, command)
	if err != nil {
		return "", err
	}
	for _, goal := range words("check", "test", "tests") {
		if found[goal] != nil {
			return goal, nil
		}
	}
	var starting, tasks, programs []string
	for _, name := range slices.Sorted(maps.Keys(found)) {
		switch {
		case found[name].starts:
			starting = append(starting, name)
		case m.isProgram(name):
			programs = append(programs, name)
		case found[name].isTask():
			tasks = append(tasks, name)
		}
	}
	if starting == nil && tasks != nil {
		// Longer names are mostly variants, such as run_tests_mingw.
		starting = []string{slices.MinFunc(tasks, func(a, b string) int { return len(a) - len(b) })}
	}
	remedy := say.Plain("name another in test.args, or give the step a `run`")
	if starting != nil {
		remedy = say.Sprintf("its tests are likely those of `steps: [build, test: {args: %s}]`", strings.Join(starting, " "))
	} else if programs != nil {
		remedy = say.Sprintf("its tests are likely those of `steps: [build, test: {run: %s}]`", m.starter(programs...))
	}
	return "", say.Errorf("%w: the Makefile has no check or test target; %s", ErrNoTests, remedy)
}

// isProgram reports whether a target of the Makefile is a file that can be started.
func (p *project) isProgram(target string) bool { return isExecutable(filepath.Join(p.dir, target)) }

// starter is a script that starts targets in the Makefile's folder.
func (p *project) starter(targets ...string) string {
	folder, _ := filepath.Rel(p.w.Build.Path(), p.dir) // the copy holds it
	return startScript(folder, targets)
}
