package buildsys

import (
	"cmp"
	"context"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"example.com/specc/internal/base/buildargs"
	"example.com/specc/runner/internal/format/testlog"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
)

// cargoTest puts cargo's own options before the "--" in the step's arguments, and the harness's after them.
func (c cargo) cargoTest(step testStep, own []string, harness ...string) proc.Command {
	before, after := step.args, []string(nil)
	if i := slices.Index(step.args, "--"); i >= 0 {
		before, after = step.args[:i], step.args[i+1:]
	}
	own = slices.DeleteFunc(append(words("--no-fail-fast"), own...), func(flag string) bool { return slices.Contains(before, flag) })
	if after = slices.Concat(after, harness); len(after) > 0 {
		after = append(words("--"), after...)
	}
	return c.cargo("test", own, c.everyMember(before), before, after)
}

// testCommand hands libtest a plain word itself. It knows no patterns, so for those test lists the names first.
func (c cargo) testCommand(step testStep) proc.Command {
	var harness []string
	if step.filter != "" {
		harness = append(harness, step.filter)
	}
	if step.exclude != "" {
		harness = append(harness, "--skip", step.exclude)
	}
	return c.cargoTest(step, nil, harness...)
}

func (c cargo) test(ctx context.Context, r *testRun) error {
	r.whyNone = say.Plain("cargo found no #[test] and no doctest")
	command := c.testCommand(r.testStep)
	if err := c.noteMembers(command.Args); err != nil {
		return err
	}
	return c.keepingLock(ctx, command.Args, func() error {
		names := c.failedNames(r)
		if r.only.partial {
			return c.runSelected(ctx, r)
		}
		if plain := r.filter + r.exclude; names == nil && !r.sharded() && regexp.QuoteMeta(plain) == plain {
			return c.drive(ctx, r, command)
		}
		var err error
		if names == nil {
			if names, err = c.list(ctx, r); err != nil {
				return err
			}
		}
		return c.runNamed(ctx, r, names)
	})
}

// failedNames is nil unless only named tests have to run again.
func (c cargo) failedNames(r *testRun) []string {
	var names []string
	for _, failed := range r.again {
		if failed.Aborted {
			return nil
		}
		names = append(names, failed.Name)
	}
	return names
}

func isDoctest(name string) bool { return strings.Contains(name, "(line ") }

// list returns this shard's tests. Doctests cannot be told apart exactly, so they all go to the first.
func (c cargo) list(ctx context.Context, r *testRun) ([]string, error) {
	var all []string
	err := c.query(ctx, r.launched(c.cargoTest(r.testStep, nil, "--list")), func(line string) {
		if name, ok := strings.CutSuffix(line, ": test"); ok {
			all = append(all, name)
		}
	})
	if err != nil {
		return nil, err
	}
	if all, err = r.matching(all); err != nil {
		return nil, err
	}
	names := share(r, slices.DeleteFunc(slices.Clone(all), isDoctest))
	if c.w.Cell.Shard.Index <= 1 {
		names = append(names, slices.DeleteFunc(all, func(name string) bool { return !isDoctest(name) })...)
	}
	return names, nil
}

func (c cargo) runNamed(ctx context.Context, r *testRun, names []string) error {
	var tests, items []string
	for _, name := range names {
		// rustdoc splits its arguments at blanks, so a doctest goes by the item that it documents, or its file.
		if file, rest, _ := strings.Cut(name, " - "); !isDoctest(name) {
			tests = append(tests, name)
		} else if item, _, _ := strings.Cut(rest, " "); item != "(line" {
			items = append(items, item)
		} else {
			items = append(items, file)
		}
	}
	step := r.testStep
	step.args = buildargs.WithoutTestNames(step.args)
	err := inBatches(ctx, tests, func(batch []string) error {
		return c.drive(ctx, r, c.cargoTest(step, nil, append(words("--exact"), batch...)...))
	})
	if len(items) > 0 && ctx.Err() == nil {
		err = cmp.Or(err, c.drive(ctx, r, c.cargoTest(step, words("--doc"), slices.Compact(items)...)))
	}
	return err
}

func (c cargo) drive(ctx context.Context, r *testRun, command proc.Command) error {
	reader := testlog.NewLibtest(r.log)
	reader.SkipCustom = c.w.Cell.Shard.Index > 1 && !r.only.partial || r.filter != ""
	reader.Unfinished = func(program string, ended map[string]*testlog.Case) []string {
		return c.unfinished(ctx, r, command, program, ended)
	}
	return r.drive(ctx, command, reader)
}

// unfinished asks a test program for its list: it starts the tests in that order, one on each thread.
func (c cargo) unfinished(ctx context.Context, r *testRun, ran proc.Command, program string, ended map[string]*testlog.Case) []string {
	if c.w.Extras().Miri {
		return nil
	}
	var harness []string
	if i := slices.Index(ran.Args, "--"); i >= 0 {
		harness = ran.Args[i+1:]
	}
	threads, err := strconv.Atoi(cmp.Or(option(harness, "--test-threads"), c.w.Env.Get("RUST_TEST_THREADS")))
	if err != nil {
		threads = runtime.NumCPU()
	}
	after, cancel := afterTheEnd(ctx)
	defer cancel()
	list := r.launched(c.command(strings.Fields(c.w.Env.Get("SPECC_LAUNCHER")), words(program, "--list"), harness))
	var names []string
	list.Stderr, list.Stdout = nil, proc.NewLines(func(line []byte) {
		if name, ok := strings.CutSuffix(string(line), ": test"); ok && ended[name] == nil && len(names) < threads {
			names = append(names, name)
		}
	})
	_ = list.Run(after) // without a list, the program takes the blame
	return names
}
