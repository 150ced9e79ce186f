package buildsys

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"example.com/specc/internal/base/facts"
	"example.com/specc/internal/base/wait"
	"example.com/specc/runner/internal/format/testlog"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/step"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// ErrNoTests is the failure of a test step that ran no test, or skipped all.
var ErrNoTests = say.Error(result.NoTests)

// Retry is how often failed tests are tried in all, and the pause between tries.
type Retry = step.Retry

// testStep is a test step with its values filled in.
type testStep struct {
	filter, exclude       string
	labels, excludeLabels []string
	args                  []string
	suite, format         string
	testPreset            string
}

func (p *project) testStep(step plan.Test) testStep {
	w := p.w
	return testStep{
		filter: w.Text(step.Filter), exclude: w.Text(step.Exclude), labels: w.Words(step.Labels), excludeLabels: w.Words(step.ExcludeLabels),
		args: w.Words(step.Args), suite: w.Text(step.Suite), format: w.Text(step.Format), testPreset: w.Text(step.Preset),
	}
}

// selectors says which of the keys that choose tests the step has.
func (s testStep) selectors() map[string]bool {
	return map[string]bool{"preset": s.testPreset != "", "filter": s.filter != "", "exclude": s.exclude != "", "labels": len(s.labels) > 0, "exclude-labels": len(s.excludeLabels) > 0}
}

// Test runs the project's tests, after a build if no step has made one.
func Test(ctx context.Context, w workspace.Workspace, spec plan.Test, retry Retry) error {
	p, done, err := begin(w)
	if err != nil {
		return err
	}
	step := p.testStep(spec)
	if err := p.check(); err != nil {
		return err
	}
	if err := p.refuse("test", step.selectors()); err != nil {
		return err
	}
	if !done.Built {
		if err := Build(ctx, w, plan.Build{}); err != nil {
			return err
		}
	}
	// Checkers follow a test into the programs that it starts. An emulator does not.
	return p.runTests(ctx, step, retry, !p.launches || w.Cell.Target.Cross != nil, p.system.test)
}

// runTests makes the attempts, records the tests and judges them.
func (p *project) runTests(ctx context.Context, step testStep, retry Retry, intercept bool, attempt func(context.Context, *testRun) error) (err error) {
	w := p.w
	if p.only, err = newSelection(w); err != nil {
		return err
	}
	env := w.Env.Copy()
	// What the compiler wrapper linked starts valgrind by itself, and so keeps its name.
	intercept = intercept && (!facts.AnySanitizer(w.Cell.Sanitize.Has, facts.Checker.Is) || p.Language == facts.Go)
	if launcher := p.w.Extras().Launcher; intercept && len(launcher) > 0 && runtime.GOOS == "windows" {
		w.Note("%s wraps only what a script starts through $SPECC_LAUNCHER on Windows", launcher[0])
	} else if intercept && len(launcher) > 0 {
		defer func() { err = errors.Join(err, p.launcher().Restore()) }()
		if env, err = p.launcher().Intercept(w.Build.Path(), env); err != nil {
			return err
		}
	}

	w.Progress("testing")
	start := time.Now()
	first := &testRun{project: p, testStep: step, env: env, log: &testlog.Log{}}
	err = first.attempted(ctx, attempt)
	for try := 2; try <= retry.Attempts && err == nil && first.log.Count(testlog.Failed) > 0; try++ {
		fmt.Fprintf(w.Log, "Trying the failed tests again: attempt %d of %d.\n", try, retry.Attempts)
		if err = wait.For(ctx, retry.Wait); err != nil {
			break
		}
		next := &testRun{project: p, testStep: step, env: env, log: &testlog.Log{}, again: rerunnable(first.log)}
		err = next.attempted(ctx, attempt)
		first.log.Merge(next.log)
	}
	if err == nil && first.passedOver() {
		return first.account(nil)
	}
	if recordErr := errors.Join(first.record(time.Since(start)), first.account(err)); err != nil || recordErr != nil {
		return errors.Join(err, recordErr)
	}
	first.noteClashes(ctx)
	return first.judge()
}

// rerunnable lists the failed tests, or none when running them alone would miss others.
func rerunnable(log *testlog.Log) []*testlog.Case {
	failed := slices.Collect(log.With(testlog.Failed))
	if len(failed) < log.Count(testlog.Failed) || slices.ContainsFunc(failed, func(c *testlog.Case) bool { return c.Aborted && c.Suite == "" }) {
		return nil
	}
	return failed
}

// conclude squares a driver's exit with its log. It returns only what no retry can mend.
func (r *testRun) conclude(ctx context.Context, err error) error {
	var exit *proc.ExitError
	switch {
	case ctx.Err() != nil:
		return r.blameHang(context.Cause(ctx))
	case err != nil && !errors.As(err, &exit):
		return err
	case err == nil && r.uncounted != "":
		r.log.Add(testlog.Case{Name: r.uncounted})
	case err == nil:
	// go test goes on to other packages after one that does not compile, and a retry must not hide that.
	case r.failedToBuild() && (r.broken || r.log.Count(testlog.Failed) == 0):
		return r.report(r.errors.list)
	case r.broken:
		return err
	case r.log.Count(testlog.Failed) > 0:
	case r.log.Total() == 0 && r.uncounted == "" && r.format == "" && len(r.errors.list) > 0:
		return say.Errorf("%w: %s", err, r.explain(r.errors.list))
	default:
		r.exit = err
		name := r.uncounted
		if name == "" {
			name = exit.Program.String()
		}
		r.log.Add(testlog.Case{Name: name, Status: testlog.Failed, StandIn: true, Aborted: true, Details: &testlog.Details{Message: err.Error(), Output: r.output.String()}})
	}
	return nil
}

// failedToBuild reports whether the driver stopped at an error in the project's code.
func (r *testRun) failedToBuild() bool {
	return slices.ContainsFunc(r.errors.list, func(d diagnostic) bool { return d.exact })
}

// stillRunning starts the message of a test that the end of the step has cut off.
const stillRunning = "still running: "

// blameHang takes an interruption for a timeout, since GitHub gives a step the same signal for both.
func (r *testRun) blameHang(cause error) error {
	if len(r.hung) == 0 {
		return cause
	}
	for _, name := range r.hung {
		r.log.Add(testlog.Case{Name: name, Status: testlog.Failed, Details: &testlog.Details{Message: stillRunning + cause.Error()}})
	}
	return say.Errorf("%w; still running: %s", cause, some(r.hung))
}

func (r *testRun) judge() error {
	var failed []string
	var last *testlog.Case
	for last = range r.log.With(testlog.Failed) {
		failed = append(failed, last.Name)
	}
	count, ran := r.log.Count(testlog.Failed), r.log.Count(testlog.Passed)+r.log.Count(testlog.Flaky)
	switch {
	case len(failed) == 1 && last.StandIn && r.exit != nil && last.Message == r.exit.Error():
		return say.Errorf("%s failed: %s", last.Name, say.Of(r.exit))
	case len(failed) == 1 && last.StandIn && last.Message != "":
		return say.Errorf("%s failed: %s", last.Name, last.Message)
	case count == 1 && len(failed) == 1 && last.Report != "":
		return say.Errorf("1 test failed: %s: %s", last.Name, last.Message)
	case count == 1:
		return say.Errorf("1 test failed: %s", some(failed))
	case count > 1:
		return say.Errorf("%d tests failed: %s", count, some(failed))
	case ran > len(r.passedFixtures()):
		return nil
	// The first shard holds the first test, so it alone can tell that there is none.
	case r.w.Cell.Shard.Index > 1 && !r.only.partial:
		r.w.Result.Tests.EmptyShard = true
		r.w.Note("no test fell to shard %d of %d", r.w.Cell.Shard.Index, r.w.Cell.Shard.Count)
		return nil
	case ran > 0:
		return r.onlyFixtures(r.passedFixtures())
	case r.log.Total() > 0:
		return say.Errorf("%w: all %d were skipped", ErrNoTests, r.log.Total())
	case r.filter != "" || r.exclude != "" || len(r.labels)+len(r.excludeLabels) > 0:
		return say.Errorf("%w: the step's filter and labels leave none%s", ErrNoTests, r.remedy())
	}
	return say.Errorf("%w: %s", ErrNoTests, r.whyNoTests())
}

// some names the first few of a list.
func some(names []string) string {
	const most = 5
	if len(names) > most {
		return strings.Join(names[:most], ", ") + ", …"
	}
	return strings.Join(names, ", ")
}
