package bench

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/specc/internal/base/argv"
	"example.com/specc/internal/base/scalar"
	"example.com/specc/runner/internal/format/harness"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/step/experiment"
	"example.com/specc/runner/internal/step/profile"
	"example.com/specc/runner/internal/step/sweep"
)

const (
	// explainSwitch is the variable that turns the explanation off.
	explainSwitch = "SPECC_FLAME"
	// setUpTime is for installing a profiler, and explainTime for all that follows.
	setUpTime, explainTime = 5 * time.Minute, 3 * time.Minute
)

// overhead matches the stacks of the tools that start a harness, and of its loading and its statistics.
func overhead(format string) *regexp.Regexp {
	return regexp.MustCompile(`^(go|compile|link|asm|cgo|vet|cargo|rustc|rustup|gnuplot|git|(ba|da)?sh)(\n|$)|\n_dl_(start|init)` + map[string]string{
		"criterion": `|criterion(_plot)?::(stats|plot|html|report)|plotters`,
		// Catch2 times its clock for long, and perf loses the callers there.
		"catch2": `|Catch::Benchmark::Detail::(analyse|bootstrap|measure_environment|estimate_clock)|clock_gettime|_clock::now|\[vdso\]|^.*\n__mem`,
	}[format])
}

// explain draws what has grown in the worst benchmark of a failed gate. What goes wrong in it is only a note.
func explain(ctx context.Context, format string, rows []row, subjects []*subject) {
	worst, found := worstOf(rows)
	w := subjects[experiment.Head].Workspace
	if value := w.Env.Get(explainSwitch); !found || value != "" && !scalar.Switch(value) || subjects[experiment.Head].sizes {
		return
	}
	w.Progress("profiling " + worst.Label())
	setUp, cancel := within(ctx, w.Deadline, setUpTime)
	defer cancel()
	explainer, err := profile.NewExplainer(setUp, w, worst.Unit == harness.Instructions)
	if err == nil {
		ctx, cancel := within(ctx, w.Deadline, explainTime)
		defer cancel()
		var slow profile.Slowdown
		if slow, err = isolate(ctx, format, worst, subjects); err == nil {
			err = explainer.Explain(ctx, worst.Bench, slow)
		}
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
	}
	if err == nil {
		err = writePage(ctx, subjects[experiment.Head].Side)
	}
	if err != nil {
		w.Note("no flame graph of %s: %s", worst.Label(), err)
	}
}

// within leaves a step that has a limit half of its time, so that it still ends with the gate's verdict.
func within(ctx context.Context, planned time.Time, limit time.Duration) (context.Context, context.CancelFunc) {
	// In CI it is GitHub that ends the step, and the context knows nothing of it.
	local, _ := ctx.Deadline()
	for _, deadline := range []time.Time{local, planned} {
		if !deadline.IsZero() {
			limit = min(limit, max(0, time.Until(deadline)/2))
		}
	}
	return context.WithTimeoutCause(ctx, limit, say.Errorf("profiling needs more than its %.0f seconds; a profile step has no such limit", limit.Seconds()))
}

// worstOf prefers a benchmark whose metric a profile can show. Where only the geometric mean has failed, all its benchmarks count.
func worstOf(rows []row) (worst row, found bool) {
	measured := func(r row) bool { return r.Unit != "" && r.Verdict != "" }
	failed := broken(rows)
	candidates := having(failed, measured)
	if len(failed) > 0 && len(candidates) == 0 {
		candidates = having(rows, measured)
		slices.SortStableFunc(candidates, func(a, b row) int { return cmp.Compare(b.comparison.Median, a.comparison.Median) })
	}
	if len(candidates) == 0 {
		return worst, false
	}
	return candidates[max(0, slices.IndexFunc(candidates, row.isOfTime))], true
}

func (r row) isOfTime() bool {
	return r.Unit == "ns" || r.Unit == harness.Instructions || strings.HasSuffix(r.Unit, "/s")
}

// isolate runs each side once more, if it can with the one benchmark alone.
func isolate(ctx context.Context, format string, worst row, subjects []*subject) (slow profile.Slowdown, err error) {
	head, base := subjects[experiment.Head], subjects[experiment.Base]
	var alone [2]bool
	for _, filtered := range []bool{true, false} {
		if slow.Head, alone[0], err = head.trial(ctx, format, worst, filtered); err == nil {
			slow.Base, alone[1], err = base.trial(ctx, format, worst, filtered)
		}
		if err == nil {
			break
		}
	}
	if head.format != nil {
		slow.Timed, slow.Overhead = head.format.WarmsUp, overhead(format)
	}
	if !worst.isOfTime() {
		slow.Caveats = append(slow.Caveats, "this shows the processor's work, and the gate is on "+worst.Unit)
	}
	switch {
	case !alone[0] || !alone[1]:
		slow.Caveats = append(slow.Caveats, "the other benchmarks of the run are in it too")
	case slow.Timed && worst.isOfTime() && worst.Change != nil:
		slow.Ratio = 1 + *worst.Change
	}
	return slow, err
}

func (s *subject) trial(ctx context.Context, format string, worst row, filtered bool) (trial profile.Trial, alone bool, err error) {
	command, direct, err := s.Command(ctx, worst.point)
	if trial = (profile.Trial{Side: s.Side, Command: command}); err != nil {
		return trial, false, err
	}
	if s.format == nil {
		trial.Took = profile.Measure(func() { _, err = execute(ctx, trial.Command, s.folder, keepStdout) })
		return trial, true, s.blameTrial(err, worst)
	}
	words, env := filter(format, worst.series, s.Script.Text)
	if filtered && direct {
		trial.Command.Args = append(trial.Command.Args, words...)
	} else if filtered && len(words) > 0 && takesWords(s.Side) {
		trial.Script.Text = strings.TrimSpace(s.Script.Text) + " " + argv.Quote(words...)
		if trial.Command, err = trial.Shell(worst.point); err != nil {
			return trial, false, err
		}
	}
	if filtered {
		trial.Command.Env = trial.Command.Env.With(env...)
	}
	var readings []harness.Reading
	trial.Took = profile.Measure(func() { readings, err = s.readHarness(ctx, trial.Command) })
	trial.Command.Env = trial.Command.Env.With(s.format.Env(s.folder.Path("harness"))...)
	other := func(r harness.Reading) bool { return r.Name != worst.series.Name || r.Package != worst.series.Package }
	alone = !slices.ContainsFunc(readings, other)
	if err == nil && len(slices.DeleteFunc(readings, other)) == 0 {
		err = say.Error("it reported no such result")
	}
	return trial, alone, s.blameTrial(err, worst)
}

func (s *subject) blameTrial(err error, worst row) error {
	if err == nil {
		return nil
	}
	return sweep.Blame(err, say.Plain("one more run"), worst.point, s.baseline, lastOutput(s.folder, 1<<10))
}

// filter gives the last words, and the variables, with which a harness runs one benchmark.
func filter(format string, series experiment.Series, script string) (words, env []string) {
	exactly := "^" + regexp.QuoteMeta(series.Name) + "$"
	if fields := strings.Fields(script); slices.Contains(fields, "cargo") && !slices.Contains(fields, "--") {
		words = []string{"--"}
	}
	switch format {
	case "google":
		return []string{"--benchmark_filter=" + exactly}, []string{"BENCHMARK_FILTER", exactly}
	case "go":
		return []string{"-test.run=^$", "-test.bench=" + strings.ReplaceAll(exactly, "/", "$/^")}, nil
	case "criterion":
		return append(words, exactly), nil
	case "libtest":
		return append(words, "--exact", series.Name), nil
	case "catch2":
		return []string{regexp.MustCompile(`[][,*~"\\]`).ReplaceAllString(series.Package, `\$0`)}, nil
	}
	return nil, nil
}

// takesWords holds for a script of one command, perhaps after a cd. In any other, more words might reach a program that is not the harness.
func takesWords(side sweep.Side) bool {
	const words = `(?:[^\n\\'"|&;<>()#` + "`" + `]|\\\n|'[^']*'|"[^"\\]*")+`
	return slices.Contains([]string{"", "bash", "sh"}, side.Script.Shell) &&
		regexp.MustCompile(`^(?:cd `+words+`(?:&&|\n))?`+words+`$`).MatchString(strings.TrimSpace(side.Script.Text))
}
