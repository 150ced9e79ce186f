package sanitizer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/specc/runner/base/facts"
	"example.com/specc/runner/base/owned"
	"example.com/specc/runner/internal/format/finding"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
)

// A runtime that cannot place its shadow memory may loop for ever.
const probeTimeout = 30 * time.Second

// runAll runs the clean program, each planted bug and each control side by side.
func (p *probe) runAll(ctx context.Context, prefix []string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, probeTimeout, say.Error("it hangs"))
	defer cancel()
	plants := slices.Concat([]string{""}, p.tools)
	if p.has(facts.Checker.Is) {
		plants = p.tools // valgrind takes half a second to start, and the one report shows both
	} else if p.has(facts.Runtime.Is) && crashesAtRandom(p.w) {
		plants = append(plants, make([]string, 15)...)
	}
	firstControl := len(plants)
	plants = slices.Concat(plants, p.hardenings())
	outputs, errs := make([]string, len(plants)), make([]error, len(plants))
	var group sync.WaitGroup
	for i, plant := range plants {
		run := p.trial(prefix, plant, i >= firstControl, p.folder().Sub(fmt.Sprint("logs-", len(prefix), "-", i)))
		group.Go(func() { outputs[i], errs[i] = run.judge(ctx) })
	}
	group.Wait()
	for i, err := range errs {
		if err != nil {
			return outputs[i], err
		}
	}
	return "", nil
}

// trial is one run of a probe.
type trial struct {
	proc.Command
	w     workspace.Workspace
	plant string // empty for the clean run
	// control marks the run without a hardening, which shows that there was something to survive.
	control bool
	logs    owned.Folder
}

func (p *probe) trial(prefix []string, plant string, control bool, logs owned.Folder) trial {
	env, launch := p.w.Env.Copy(), p.w.Emulator()
	log := logs.Path(logName)
	if checker := facts.SanitizerNamed(plant); checker.Kind == facts.Checker {
		launch = append(launcher(p.w, checker), "--read-inline-info=no", "--log-file="+strings.ReplaceAll(log, "%", "%%"))
	}
	for name, tool := range optionsVariables(p.w) {
		options := env[name]
		// Symbols, a core dump and Go's pause at exit each take longer than all the rest.
		quick := "symbolize=0:abort_on_error=0"
		if name == tool.For(facts.Go).Variable {
			quick = "atexit_sleep_ms=0"
		}
		env[name] = joinOptions(options, quick, option("log_path", log))
		if file := lastOption(options, "suppressions"); file != "" && !filepath.IsAbs(file) {
			env[name] += `:suppressions=""` // it starts in a test's folder, which is not known here
		}
	}
	program := p.program("")
	if control {
		program = p.program(plant)
	}
	args := slices.Concat(prefix, launch, []string{program}, strings.Fields(plant))
	return trial{proc.Command{Args: args, Dir: p.folder().Path(), Env: env}, p.w, plant, control, logs}
}

func (t trial) judge(ctx context.Context) (output string, err error) {
	if err := t.logs.Empty(); err != nil {
		return "", err
	}
	output, ran := combinedOutput(ctx, t.Command)
	caught := false
	entries, err := os.ReadDir(t.logs.Path())
	for _, entry := range entries {
		parser := newParser(t.w.Cell, func(report finding.Report) {
			caught = caught || report.Kind != finding.RuntimeFailure
			output += "\n" + report.Text
		})
		_, readErr := parseFile(parser, t.logs.Path(entry.Name()), 1<<20)
		err = errors.Join(err, readErr)
	}
	switch {
	case err != nil:
	case t.plant == "" && (ran != nil || caught):
		err = say.Errorf("a clean program fails: %w", cmp.Or(ran, say.Error("it is reported")))
	case t.control && ran == nil:
		err = say.Errorf("a planted bug does no harm without %s either, so it proves nothing", say.Own(t.plant))
	case t.control:
	case isHardening(t.plant) && ran != nil:
		err = say.Errorf("%w with %s: %w", errHarmed, say.Own(t.plant), ran)
	case t.plant != "" && !isHardening(t.plant) && !caught:
		err = say.Errorf("%w by %s", errMissed, say.Own(t.plant))
	}
	return strings.TrimSpace(output), err
}

var (
	errMissed = say.Error("a planted bug was not caught")
	errHarmed = say.Error("a planted bug is still fatal")
)
