package buildsys

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/specc/internal/base/buildargs"
	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/format/testlog"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
)

type golang struct{ *project }

func newGo(p *project) system { return golang{p} }

func (g golang) needs() []string { return words("go") }

// overlooks: Go's cache lies outside the build folder, so configure sees to that.
func (g golang) overlooks(string) bool { return false }

// goEnviron puts the cell's flags in GOFLAGS, of which each go command takes those that it knows.
func goEnviron(w *workspace.Draft) {
	// A cached pass has run under no checker.
	flags := append(words("-count=1"), w.Extras().GoFlags...)
	if launcher := w.Env["SPECC_LAUNCHER"]; launcher != "" {
		flags = append(flags, "-exec="+launcher)
	}
	for _, flag := range flags {
		if strings.ContainsAny(flag, " \t") {
			flag = "'" + flag + "'"
		}
		name, _, _ := strings.Cut(flag, "=")
		if has := " " + w.Env["GOFLAGS"] + " "; !strings.Contains(has, " "+flag+" ") && (name != "-count" || !strings.Contains(has, " -count=")) {
			w.Env["GOFLAGS"] = strings.TrimSpace(has + flag)
		}
	}
	if cross := w.Cell.Target.Cross; cross != nil {
		if w.Env["GOARCH"] = cross.GoArch; w.ForWindows() {
			w.Env["GOOS"] = "windows"
		}
		// Go would switch cgo off, and leave the files that use it out of the tests.
		if w.Env["CC"] != "" {
			w.SetDefault("CGO_ENABLED", "1")
		}
	}
	markCgo(w.Workspace, w.Env)
	if slices.ContainsFunc(w.Extras().GoFlags, needsCgo) {
		w.Env["CGO_ENABLED"] = "1"
	}
}

// needsCgo holds for the flag of a sanitizer, whose runtime is in C.
func needsCgo(flag string) bool {
	name, _, _ := strings.Cut(flag, "=")
	return facts.GoSanitizer(name) != ""
}

// buildCommands compiles every package first, since with -o and a folder go builds only programs.
func (g golang) buildCommands(step buildStep) []proc.Command {
	args := g.buildArguments(step)
	return []proc.Command{
		g.command(words("go", "build", "-o", os.DevNull), args.Flags, args.Packages),
		g.command(words("go", "build", "-o", g.w.Build.Path()+string(filepath.Separator)), args.Flags, args.Packages),
	}
}

func (g golang) build(ctx context.Context, step buildStep) error {
	args := g.buildArguments(step)
	kinds := map[string]bool{}
	list := g.command(words("go", "list", "-e", "-f", `{{if or .GoFiles .CgoFiles .Error}}{{if eq .Name "main"}}program{{else}}library{{end}}{{end}}`), args.Flags, args.Packages)
	if err := g.queryOrRecall(ctx, list, nil, func(kind string) { kinds[kind] = true }); err != nil {
		return err
	}
	commands := g.buildCommands(step)
	for i, kind := range words("library", "program") {
		if kinds[kind] {
			if err := g.run(ctx, commands[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g golang) testCommand(step testStep) proc.Command {
	return g.goTest(step, g.arguments(step.args), step.filter)
}

// goTest puts the packages early: go takes all that follows a flag of the tests' own for theirs.
func (g golang) goTest(step testStep, args buildargs.Go, run string) proc.Command {
	var more []string
	if run != "" {
		more = append(more, "-run", run)
	}
	if step.exclude != "" {
		more = append(more, "-skip", step.exclude)
	}
	return g.command(words("go", "test", "-json"), args.Packages, args.Flags, more, args.Program)
}

func (g golang) test(ctx context.Context, r *testRun) error {
	r.whyNone = say.Plain("go test found no Test function in these packages")
	args := g.arguments(r.testStep.args)
	filter := cmp.Or(r.filter, option(args.Flags, "-run"))
	if r.only.partial {
		return g.runSelected(ctx, r, args, filter)
	}
	if len(r.again) > 0 {
		return g.rerun(ctx, r, args, filter)
	}
	if err := g.noteModules(ctx, args); err != nil {
		return err
	}
	return g.runAll(ctx, r, args, filter)
}

func (g golang) runAll(ctx context.Context, r *testRun, args buildargs.Go, filter string) error {
	if !r.sharded() {
		return g.drive(ctx, r, args, filter)
	}
	// A retry names one package, and must get the share that it had among all.
	tests, err := g.list(ctx, r, g.arguments(r.testStep.args), filter)
	if err != nil {
		return err
	}
	return g.runNamed(ctx, r, args, filter, share(r, topNames(tests)))
}

// rerun goes package by package. One that crashed runs whole, for the tests that it never got to.
func (g golang) rerun(ctx context.Context, r *testRun, args buildargs.Go, filter string) (err error) {
	names, aborted := map[string][]string{}, map[string]bool{}
	for _, failed := range r.again {
		top, _, _ := strings.Cut(failed.Name, "/")
		names[failed.Suite] = append(names[failed.Suite], top)
		aborted[failed.Suite] = aborted[failed.Suite] || failed.Aborted
	}
	for _, pkg := range slices.Sorted(maps.Keys(names)) {
		if args.Packages = words(pkg); aborted[pkg] {
			err = cmp.Or(err, g.runAll(ctx, r, args, filter))
		} else {
			err = cmp.Or(err, g.runNamed(ctx, r, args, filter, slices.Compact(names[pkg])))
		}
	}
	return err
}

// list names the top-level tests.
func (g golang) list(ctx context.Context, r *testRun, args buildargs.Go, filter string) (tests []listedTest, err error) {
	var tops []string
	for _, alternative := range splitPattern(filter, '|') {
		tops = append(tops, splitPattern(alternative, '/')[0])
	}
	top := strings.Join(tops, "|")
	isTest := regexp.MustCompile(`^(Test|Example|Fuzz)[\pL\pN_]*$`)
	var names []string
	command := g.command(words("go", "test"), args.Packages, words("-list", cmp.Or(top, ".")), args.Flags, args.Program)
	err = g.query(ctx, r.launched(command), func(line string) {
		if isTest.MatchString(line) {
			names = append(names, line)
		} else if _, rest, ended := strings.Cut(line, "ok  \t"); ended {
			pkg, _, _ := strings.Cut(rest, "\t")
			for _, name := range names {
				tests = append(tests, listed(pkg, name))
			}
			names = nil
		}
	})
	return r.withoutSkipped(tests), err
}

func (r *testRun) withoutSkipped(tests []listedTest) []listedTest {
	if skip, bad := regexp.Compile(r.exclude); bad == nil && r.exclude != "" && !strings.Contains(r.exclude, "/") {
		tests = slices.DeleteFunc(tests, func(test listedTest) bool { return skip.MatchString(test.name) })
	}
	return tests
}

// topNames has each name once: tests of one name go to one shard, whatever their package.
func topNames(tests []listedTest) (names []string) {
	for _, test := range tests {
		names = append(names, test.name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (g golang) runNamed(ctx context.Context, r *testRun, args buildargs.Go, filter string, names []string) error {
	subtests := ""
	if i := strings.Index(filter, "/"); i >= 0 {
		subtests = filter[i:]
	}
	return inBatches(ctx, names, func(batch []string) error {
		return g.drive(ctx, r, args, "^("+strings.Join(batch, "|")+")$"+subtests)
	})
}

func (g golang) drive(ctx context.Context, r *testRun, args buildargs.Go, run string) error {
	command := g.goTest(r.testStep, args, run)
	text := bufio.NewWriterSize(io.MultiWriter(g.w.Log, proc.NewLines(r.observe)), 32<<10)
	reader := testlog.NewGoTest(r.log, text)
	events := proc.NewLines(reader.Line)
	command.Stdout = io.MultiWriter(events, flusher{text})
	command.Stderr = command.Stdout
	err := r.start(ctx, command)
	events.Flush()
	err = cmp.Or(err, text.Flush())
	r.finish(ctx, reader)
	r.broken = r.broken || reader.Broken
	return err
}

// flusher empties a buffer after each read from a pipe, which spares the log a write for every line.
type flusher struct{ buffer *bufio.Writer }

func (f flusher) Write(data []byte) (int, error) { return len(data), f.buffer.Flush() }
