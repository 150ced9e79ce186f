package buildsys

import (
	"context"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/specc/internal/base/buildargs"
	"example.com/specc/internal/base/wait"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/format/testlog"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
)

// makeItself matches make's messages, and a command that does no more than call make.
var makeItself = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*$|^g?make(\[\d+\])?: |^(cd \S+ *(&&|;) *)?(\S*/)?g?make( [^;&|\\]*)?$`)
})

// goalOutput reads what make prints for a goal.
type goalOutput struct {
	// lastOther is the last line that is not make's own, with those that a backslash has joined to it.
	last, lastOther string
	// others is the first lines that are not make's own.
	others []string
	signs  *testlog.Signs
}

const (
	fewLines       = 20
	longestCommand = 8000
)

func (o *goalOutput) Line(line []byte) {
	o.last = string(line[:min(len(line), 1000)])
	if mayBeMake := strings.Contains(o.last, "make") || strings.TrimSpace(o.last) == ""; mayBeMake && makeItself().MatchString(o.last) {
		return
	}
	o.signs.Line(line)
	start, continued := strings.CutSuffix(o.lastOther, `\`)
	if continued = continued && len(start) < longestCommand; !continued {
		start = ""
	}
	o.lastOther = start + string(line[:min(len(line), longestCommand)])
	if continued && len(o.others) <= fewLines {
		o.others[len(o.others)-1] = o.lastOther
	} else if len(o.others) <= fewLines {
		o.others = append(o.others, o.lastOther)
	}
}

func (o *goalOutput) End()              {}
func (o *goalOutput) Running() []string { return nil }

// driveMake runs a goal whose tests cannot be counted, and notices if it ran none.
func (r *testRun) driveMake(ctx context.Context, command proc.Command) error {
	options, goal, goals := withoutGoals(command).Args, "", 0
	for _, arg := range command.Args {
		if slices.Contains(options, arg) {
			continue
		}
		goal, goals = arg, goals+1
		if err := r.removeProduct(ctx, command, goal); err != nil {
			return err
		}
	}
	output := goalOutput{signs: &r.signs}
	command.Env = command.Env.With("LANGUAGE", "en")
	start := beforeAnyWrite(ctx)
	err := r.drive(ctx, command, &output)
	if err == nil && r.didNothing(ctx, command, &output, start) {
		r.whyNone = say.Sprintf("make had nothing to do for %s", goal)
		if disk.Exists(r.dir, goal) {
			r.whyNone = say.Sprintf("%s, which is also the name of a file or folder; add `.PHONY: %s` to the Makefile", r.whyNone, goal)
		}
		return nil
	}
	if err == nil && goals == 1 && !r.signs.Ran() {
		var idle bool
		if idle, err = r.onlyLinks(ctx, command, goal); idle {
			r.whyNone = say.Sprintf("make %s only builds a program; to start it, write `steps: [build: {targets: %[1]s}, test: {run: %s}]`", goal, r.starter(goal))
			return nil
		}
		if err == nil && r.onlyLinksOthers(ctx, command, &output) {
			r.whyNone = say.Sprintf("make %s only builds programs; name it in `build.targets`, and give the test step a `run` that starts them", goal)
			return nil
		}
	}
	if ctx.Err() != nil {
		r.hung = words("make " + goal)
	}
	return r.uncountable("make "+goal, err, r.signs.WentOn())
}

// didNothing does not rely on make's saying so, which -s and .SILENT keep it from.
// Where no recipe has printed or written anything, it asks which commands the goal has.
func (r *testRun) didNothing(ctx context.Context, command proc.Command, output *goalOutput, start time.Time) bool {
	// An inner make speaks only for its own folder, and an earlier one may have run tests.
	speaksForAll := strings.HasPrefix(output.last, "make:") || strings.HasPrefix(output.last, "make[") && len(output.others) == 0
	if last := output.last; speaksForAll && (strings.Contains(last, ": Nothing to be done for") || strings.HasSuffix(last, "is up to date.")) {
		return true
	}
	if len(output.others) > fewLines {
		return false
	}
	// Reading the Makefile may print, by $(info).
	var preamble []string
	if len(output.others) > 0 {
		preamble, _ = r.dryRun(ctx, withoutGoals(command), "-n", "-q", ".DEFAULT") // there is seldom a rule for that
	}
	fromRecipe := func(line string) bool { return !slices.Contains(preamble, line) }
	if slices.ContainsFunc(output.others, fromRecipe) {
		return false
	}
	// A goal that is a file is up to date once its tests have run.
	if writtenSince(r.w.Build.Path(), start) {
		return false
	}
	commands, err := r.dryRun(ctx, command, "-n")
	return err == nil && !slices.ContainsFunc(commands, fromRecipe)
}

// scriptDidNothing is the same for a script that only calls make.
func (r *testRun) scriptDidNothing(ctx context.Context, script proc.Command, output *goalOutput, start time.Time) bool {
	if len(output.others) > 0 || writtenSince(r.w.Build.Path(), start) || writtenSince(script.Dir, start) {
		return false
	}
	script.Env = script.Env.With("MAKEFLAGS", "-n")
	commands, err := r.dryRun(ctx, script)
	return err == nil && len(commands) == 0
}

// dryRun returns the first lines of a dry run that are not make's own.
func (r *testRun) dryRun(ctx context.Context, command proc.Command, more ...string) ([]string, error) {
	output := goalOutput{signs: &testlog.Signs{}}
	lines := proc.NewLines(output.Line)
	command.Args, command.Stdout, command.Stderr = slices.Concat(command.Args, more), lines, lines
	err := r.launched(command).Run(ctx)
	lines.Flush()
	return output.others, err
}

func withoutGoals(command proc.Command) proc.Command {
	command.Args = append(words("make"), buildargs.WithoutGoals(command.Args[1:])...)
	return command
}

// beforeAnyWrite is now, and waits, since the clock that dates files may be behind.
func beforeAnyWrite(ctx context.Context) time.Time {
	start := time.Now()
	_ = wait.For(ctx, 10*time.Millisecond) // the next command reports an interruption
	return start
}

func writtenSince(folder string, start time.Time) (found bool) {
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // what cannot be read tells nothing
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == ".specc"):
			return fs.SkipDir
		case entry.Type().IsRegular():
			if info, err := entry.Info(); err == nil && newSince(info, start) {
				found = true
				return fs.SkipAll
			}
		}
		return nil
	})
	return found
}
