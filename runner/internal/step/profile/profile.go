// Package profile is the profile step: it runs a script under perf, valgrind and strace
// at every point of a sweep, to show where its time goes. It also explains a failed benchmark gate.
package profile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/step/sweep"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// outFolder holds the profiles, under $SPECC_OUT.
const outFolder = "profile"

const defaultSamples = 20

// Run carries a step out, and adds to the head's result. The name may be
// empty, and base is nil without a baseline.
func Run(ctx context.Context, step plan.Profile, name string, head sweep.Side, base *sweep.Side) error {
	w := head.Workspace
	points, err := sweep.Points(w, step.Sweep)
	if err != nil {
		return err
	}
	p := &profiler{w: w, name: cmp.Or(name, head.Program())}
	if p.samples, err = w.Count("samples", step.Samples, defaultSamples); err != nil {
		return err
	}
	if p.samples == 0 {
		return say.Error("samples must be at least 1")
	}
	if err := p.prepare(ctx, step); err != nil {
		return err
	}
	for _, point := range points {
		if err := p.profile(ctx, head, point, false); err != nil {
			return err
		}
		if base != nil {
			if err := p.profile(ctx, *base, point, true); err != nil {
				return err
			}
		}
	}
	return nil
}

// profiler is one step, with the tools that work on this machine.
type profiler struct {
	w       workspace.Workspace
	name    string
	tools   []tool
	samples int
	events  []event
	// hasPerf lets a timeline show the scheduler. Without it, stacks are simulated.
	hasPerf bool
	// simulated is the time spent under valgrind.
	simulated time.Duration
}

// subject is the script at one point on one side.
type subject struct {
	label   string
	side    sweep.Side
	command proc.Command
	// plain is what a run takes without any tool.
	plain Usage
	// timed says that a harness fits its work to the clock, and overhead matches the stacks that it does not measure.
	timed    bool
	overhead *regexp.Regexp
	// out takes the results, and scratch the tools' own files.
	out, scratch owned.Folder
	// output is the end of what the last run wrote.
	output string
}

func (p *profiler) profile(ctx context.Context, side sweep.Side, point sweep.Point, baseline bool) (err error) {
	row := result.Profile{Name: p.name, Point: point.String(), Baseline: baseline}
	s := &subject{label: row.Label(), side: side, scratch: p.w.Scratch}
	failed := func(what say.Text, err error) error {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		fmt.Fprintln(p.w.Log, strings.TrimRight(s.output, "\n"))
		return sweep.Blame(err, what, point, baseline, s.output)
	}
	if s.command, _, err = side.Command(ctx, point); err != nil {
		return err
	}
	// A first run warms the caches, and tells a program that fails from one that fails under a tool.
	p.w.Progress(s.label + ": warm-up")
	if s.plain = Measure(func() { err = s.run(ctx, s.command) }); baseline && sweep.NoSuchProgram(err) {
		p.w.Note("the baseline has no %s to profile", p.name)
		return nil
	} else if err != nil {
		return failed(say.Foreign(p.name), err)
	}
	folder := p.freeFolder(s.label)
	s.out = p.w.Out.Sub(folder)
	first := len(p.w.Result.Profiles)
	for _, tool := range p.tools {
		row.Tool, row.Files = tool.name, nil
		p.w.Progress(s.label + ": " + tool.name)
		if err := s.out.Make(); err != nil {
			return err
		}
		row.Summary, err = tool.collect(p, ctx, s)
		if why, ok := errors.AsType[leftOut](err); ok && ctx.Err() == nil {
			p.w.Note("no profile of %s for %s: %s", say.Own(tool.name), s.label, why.error)
			continue
		} else if err != nil {
			return failed(say.Sprintf("%s under the tool %s", p.name, say.Own(tool.name)), err)
		}
		for _, file := range tool.files {
			row.Files = append(row.Files, folder+"/"+file)
		}
		p.w.Result.Profiles = append(p.w.Result.Profiles, row)
	}
	printProfiles(p.w.Log, p.w.Result.Profiles[first:])
	return nil
}

// leftOut is the failure of a stand-in for perf. It is no fault of the program's, which has run without it.
type leftOut struct{ error }

// printProfiles lists profiles, with the tools of each point beneath it.
func printProfiles(w io.Writer, rows []result.Profile) {
	for i, row := range rows {
		if i == 0 || row.Label() != rows[i-1].Label() {
			fmt.Fprintln(w, result.Printable(row.Label()))
		}
		fmt.Fprintf(w, "  %-8s  %s\n", row.Tool, result.Printable(row.Summary))
	}
}

// freeFolder names a folder under $SPECC_OUT that is not in use, and that an artifact can hold.
func (p *profiler) freeFolder(label string) string {
	words := strings.FieldsFunc(strings.ToLower(label), func(r rune) bool {
		return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789_", r)
	})
	name := cmp.Or(strings.Join(words, "-"), "run")
	name = outFolder + "/" + name[:min(len(name), 100)]
	for n, folder := 2, name; ; n++ {
		if _, err := os.Stat(p.w.Out.Path(folder)); err != nil {
			return folder
		}
		folder = fmt.Sprintf("%s.%d", name, n)
	}
}

func (s *subject) run(ctx context.Context, command proc.Command) error {
	tail := proc.NewTail(8 << 10)
	command.Stdout, command.Stderr = tail, tail
	err := command.Run(ctx)
	s.output = tail.String()
	return err
}

// blame adds the last line of the output to the failure of a tool.
func (s *subject) blame(err error) error {
	if _, exited := errors.AsType[*proc.ExitError](err); !exited {
		return err
	}
	return sweep.Blame(err, say.Plain("the profiled run"), nil, false, s.output)
}

// runUnder runs the script with a tool's words in front.
func (s *subject) runUnder(ctx context.Context, tool ...string) error {
	command := s.command
	command.Args = slices.Concat(tool, command.Args)
	// LeakSanitizer fails any program that is being traced.
	command.Env = command.Env.With("LSAN_OPTIONS", command.Env["LSAN_OPTIONS"]+":detect_leaks=0")
	return s.run(ctx, command)
}

// perfScript hands each line of a recording to a function.
func (p *profiler) perfScript(ctx context.Context, data string, each func(line []byte), options ...string) error {
	lines, complaint := proc.NewLines(each), proc.NewTail(300)
	command := p.w.Command(append([]string{"perf", "script", "--input", data}, options...)...)
	// Where the variable is set, perf asks servers for each library's symbols.
	command.Env, command.Stdout, command.Stderr = command.Env.With("DEBUGINFOD_URLS", ""), lines, complaint
	if err := command.Run(ctx); err != nil {
		return say.Errorf("perf could not read its recording: %s", cmp.Or(oneLine(errors.New(complaint.String())), err.Error()))
	}
	lines.Flush()
	return nil
}

// perfRecord is how every recording starts. It keeps perf from writing under the user's home.
func perfRecord(data string, options ...string) []string {
	return slices.Concat([]string{"perf", "record", "--quiet", "--no-buildid", "--no-buildid-cache", "--no-bpf-event", "--output", data}, options, []string{"--"})
}
