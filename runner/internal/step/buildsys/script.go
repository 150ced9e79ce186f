package buildsys

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/specc/runner/internal/checkout/worktree"
	"example.com/specc/runner/internal/format/testlog"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// TestScript runs a script as a test step. A retry runs all of it again.
func TestScript(ctx context.Context, w workspace.Workspace, spec plan.Test, retry Retry, script proc.Command) error {
	p, done, err := begin(w)
	if err != nil {
		return err
	}
	p.dir = script.Dir
	step := p.testStep(spec)
	for _, used := range step.selectors() {
		if used || len(step.args) > 0 {
			return say.Error("a test step with `run` takes no filter, labels or args: choose the tests in the script")
		}
	}
	if shard := w.Cell.Shard; shard.Count > 1 {
		w.Note("every shard runs the test script, which must pick its share by $SPECC_SHARD_INDEX and $SPECC_SHARD_COUNT")
	}
	attempts := map[string]func(*testRun, context.Context, proc.Command) error{
		"": (*testRun).plainScript, "tap": (*testRun).tapScript, "junit": (*testRun).junitScript,
	}
	attempt, known := attempts[step.format]
	if !known {
		return say.Errorf("test.format must be junit or tap, not %q", step.format)
	}
	err = p.runTests(ctx, step, retry, true, func(ctx context.Context, r *testRun) error {
		if r.cannotList() {
			return nil
		}
		return attempt(r, ctx, script)
	})
	if err != nil && p.InTree && !done.Refreshed && strings.Contains(textOf(script), "SPECC_BUILD") {
		w.Note("no build step has copied the repository to $SPECC_BUILD; put `build:` before the test, or `build: {run: 'true'}` if the script builds")
	}
	return err
}

// runScript shows all of a script's output, and hands its standard output to report.
// The listeners get every line.
func (r *testRun) runScript(ctx context.Context, script proc.Command, report io.Writer, listeners ...func(line []byte)) error {
	var turn sync.Mutex
	observe := func(line []byte) {
		turn.Lock()
		defer turn.Unlock()
		r.observe(line)
		for _, listen := range listeners {
			listen(line)
		}
	}
	stdout, stderr, log := proc.NewLines(observe), proc.NewLines(observe), &lockedWriter{to: r.w.Log}
	script.Stdout = io.MultiWriter(log, stdout)
	script.Stderr = script.Stdout // one pipe keeps the order
	if report != nil {
		script.Stdout, script.Stderr = io.MultiWriter(log, stdout, report), io.MultiWriter(log, stderr)
	}
	err := r.execute(ctx, r.launched(script))
	stdout.Flush()
	stderr.Flush()
	return err
}

type lockedWriter struct {
	sync.Mutex
	to io.Writer
}

func (l *lockedWriter) Write(data []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	return l.to.Write(data)
}

func (r *testRun) plainScript(ctx context.Context, script proc.Command) error {
	inBuild, inPlace := watchCTest(r.w.Build.Path()), watchCTest(script.Dir)
	listeners, output, start := []func([]byte){r.signs.Line}, goalOutput{signs: &testlog.Signs{}}, time.Time{}
	onlyMake := callsOnlyMake(script)
	if onlyMake {
		listeners, start = append(listeners, output.Line), beforeAnyWrite(ctx)
	}
	err := r.runScript(ctx, script, nil, listeners...)
	if err == nil && onlyMake && r.scriptDidNothing(ctx, script, &output, start) {
		r.signs.Add("make", false)
	}
	inBuild.tell(&r.signs)
	inPlace.tell(&r.signs)
	return r.uncountable("the test script", err, r.signs.Idle() != "" && startsOwnTests(script))
}

func (r *testRun) tapScript(ctx context.Context, script proc.Command) error {
	r.whyNone = say.Plain("the script printed no TAP test, and wrote no .tap file to $SPECC_OUT")
	before := reportFiles(".tap", true, r.w.Out.Path())
	tap := testlog.NewTAP(r.log)
	lines := proc.NewLines(tap.Line)
	err := r.runScript(ctx, script, lines)
	lines.Flush()
	r.finish(ctx, tap)
	if r.log.Total() > 0 {
		return err
	}
	for _, file := range written(before, reportFiles(".tap", true, r.w.Out.Path())) {
		tap := testlog.NewTAP(r.log)
		if err := errors.Join(readLines(file, tap.Line), r.rememberReport(file)); err != nil {
			return err
		}
		tap.End()
	}
	return err
}

// junitScript takes the first of these that holds a report, so that none counts twice:
// $SPECC_JUNIT, $SPECC_OUT, standard output, the script's folder and the build's, and GoogleTest's own.
func (r *testRun) junitScript(ctx context.Context, script proc.Command) error {
	r.whyNone = say.Plain("found no JUnit test in $SPECC_JUNIT, in a new .xml file in $SPECC_OUT, or on standard output")
	folder, err := r.w.Scratch.Unique("junit-")
	if err != nil {
		return err
	}
	named, google := folder.Path("report.xml"), folder.Path("googletest")
	script.Env = script.Env.With("SPECC_JUNIT", named)
	if script.Env["GTEST_OUTPUT"] == "" {
		script.Env["GTEST_OUTPUT"] = "xml:" + google + string(filepath.Separator)
	}
	outBefore, nearBefore := reportFiles(".xml", true, r.w.Out.Path()), reportFiles(".xml", false, script.Dir, r.w.Build.Path())

	var printed testlog.Log
	reader, writer := io.Pipe()
	var reading sync.WaitGroup
	reading.Go(func() { _ = testlog.ReadJUnit(&printed, reader) }) // the pipe has no errors
	runErr := r.runScript(ctx, script, writer)
	_ = writer.Close()
	reading.Wait()

	err = r.readJUnit(written(nil, reportFiles(".xml", false, folder.Path())))
	err = errors.Join(err, r.readJUnit(written(outBefore, reportFiles(".xml", true, r.w.Out.Path()))))
	if r.log.Total() == 0 {
		*r.log = printed
	}
	err = errors.Join(err, r.readJUnit(written(nearBefore, reportFiles(".xml", false, script.Dir, r.w.Build.Path()))))
	if err = errors.Join(err, r.readJUnit(written(nil, reportFiles(".xml", false, google)))); err != nil {
		return err
	}
	return runErr
}

// readJUnit reads the files unless a report has been found already.
func (r *testRun) readJUnit(files []string) error {
	if r.log.Total() > 0 {
		return nil
	}
	for _, name := range files {
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		if err := errors.Join(testlog.ReadJUnit(r.log, file), file.Close(), r.rememberReport(name)); err != nil {
			return err
		}
	}
	return nil
}

// reportFiles finds the files with an extension in some folders, and deep below them if asked.
func reportFiles(extension string, deep bool, folders ...string) map[string]worktree.File {
	files := map[string]worktree.File{}
	for _, folder := range folders {
		_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return nil // no folder, no reports
			}
			if entry.IsDir() && !deep && path != folder {
				return fs.SkipDir
			}
			if entry.Type().IsRegular() && hasExtension(path, extension) {
				if info, err := entry.Info(); err == nil {
					files[path] = worktree.File{Size: info.Size(), Time: info.ModTime().UnixNano()}
				}
			}
			return nil
		})
	}
	return files
}

// written lists the files that are new or changed. An old report says nothing about this run.
func written(before, after map[string]worktree.File) []string {
	var files []string
	for name, file := range after {
		if before[name] != file {
			files = append(files, name)
		}
	}
	slices.Sort(files)
	return files
}
