package coverage

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"example.com/specc/internal/base/facts"
	"example.com/specc/internal/base/parallel"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/machine/host"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
)

// notes is a .gcno file: the compiler's map of one object's counters.
type notes struct {
	path string
	// The rest is empty when the compile went past the wrapper.
	compile wrapper.Compile
	source  string
	survey
}

// data is where the object's programs write its counters.
func (n notes) data() string { return strings.TrimSuffix(n.path, ".gcno") + ".gcda" }

// major is the version of gcc whose format the file has. Its stamp reads
// B22* for 12.2, and 408* for 4.8.
func (n notes) major() int {
	header := disk.Head(n.path, 8)
	if len(header) < 8 {
		return 0
	}
	stamp := header[4:]
	if header[0] == 'o' { // little-endian
		slices.Reverse(stamp)
	}
	if stamp[0] < 'A' {
		return int(stamp[0] - '0')
	}
	return 10*int(stamp[0]-'A') + int(stamp[1]-'0')
}

// findNotes lists those in the build folder, and those of objects built elsewhere.
func findNotes(w workspace.Workspace, compiles []wrapper.Compile) []notes {
	found := map[string]notes{}
	for _, path := range filesIn(w.Build.Path(), withExtension(".gcno")) {
		found[path] = notes{path: path}
	}
	for _, compile := range compiles {
		for _, source := range compile.Sources {
			places := []string{stem(compile.Output)}
			// Compilers disagree on the name when one command compiles and links.
			if name := stem(filepath.Base(source)); compile.Links {
				places = append(places, compile.Output+"-"+name, stem(compile.Output)+"-"+name, filepath.Join(compile.Dir, name))
			}
			for i, place := range places {
				// The program's own name may also be that of another source.
				if path := place + ".gcno"; compile.Language == facts.C && disk.Exists(path) && (i > 0 || len(compile.Sources) == 1 || found[path].source == "") {
					found[path] = notes{path: path, compile: compile, source: source}
				}
			}
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b notes) int { return strings.Compare(a.path, b.path) })
}

func stem(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

// readGcov reads every object, also those that no test ran.
func (c *collection) readGcov(ctx context.Context) error {
	type kind struct {
		compiler string
		major    int
	}
	groups, found := map[kind][]notes{}, findNotes(c.Workspace, c.compiles)
	for _, one := range found {
		c.ran = c.ran || disk.Exists(one.data())
		if key := (kind{cmp.Or(one.compile.Compiler, defaultCompiler(c.env)), one.major()}); key.major > 0 {
			groups[key] = append(groups[key], one)
		}
	}
	surveyed := map[string][]notes{}
	for key, group := range groups {
		gcov, err := c.readGroup(ctx, key.compiler, key.major, group)
		if err != nil {
			return err
		}
		if gcov != "" {
			surveyed[gcov] = append(surveyed[gcov], group...)
		}
	}
	// Only now is it known which functions no object has.
	for _, gcov := range slices.Sorted(maps.Keys(surveyed)) {
		unemitted, err := c.unemitted(ctx, gcov, surveyed[gcov])
		if err != nil {
			return err
		}
		c.profile.Add(unemitted)
	}
	c.findVanishedNotes(found)
	for path, file := range c.profile {
		// gcc charges the cleanup after an exception to a closing brace. As in
		// gcovr, a line that holds no statement is not a missed line.
		source := sourceLines(c.Root, path)
		file.Drop(func(line int) bool {
			count, measured := file.Lines[line]
			return measured && count == 0 && slices.Contains([]string{"", "{", "}", "else"}, source.code(line))
		})
		dropCleanups(file, source)
	}
	return nil
}

// readGroup fills in the group's surveys, and returns its gcov if that prints JSON.
func (c *collection) readGroup(ctx context.Context, compiler string, major int, group []notes) (string, error) {
	const firstWithJSON, largestBatch = 9, 64
	if identify(ctx, c.env, compiler).Family.IsClang() {
		tools, err := c.clangTools(ctx, compiler)
		if err != nil {
			return "", err
		}
		return "", c.inParallel(group, 1, func(one []notes) error { return c.readText(ctx, one[0], tools.cov, "gcov") })
	}
	gcov, err := c.findGcov(ctx, compiler, strconv.Itoa(major))
	if err != nil {
		return "", err
	}
	if major < firstWithJSON {
		return "", c.inParallel(group, 1, func(one []notes) error { return c.readText(ctx, one[0], gcov) })
	}
	// Objects differ much in size, so each worker takes several batches.
	size := min(largestBatch, 1+len(group)/(4*max(1, c.Parallel)))
	return gcov, c.inParallel(group, size, func(batch []notes) error { return c.readJSON(ctx, gcov, batch) })
}

var driver = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:gcc|g\+\+|cc|c\+\+)((?:-[^-/\\]+)?(?:\.exe)?)$`)
})

// findGcov prefers the gcov that came with the compiler. One of another
// version reads the files wrongly, or not at all.
func (c *collection) findGcov(ctx context.Context, compiler, major string) (string, error) {
	var candidates []string
	if path, err := c.env.LookPath(compiler); err == nil {
		resolved, _ := filepath.EvalSymlinks(path)
		for _, path := range []string{resolved, path} {
			if driver().MatchString(path) {
				candidates = append(candidates, driver().ReplaceAllString(path, "gcov$1"))
			}
		}
	}
	if gcov := c.ofVersion(ctx, major, append(candidates, "gcov-"+major, "gcov")...); gcov != "" {
		return gcov, nil
	}
	return "gcov-" + major, host.Ensure(ctx, c.Workspace, "gcov-"+major)
}

func (c *collection) inParallel(all []notes, size int, read func([]notes) error) error {
	batches := slices.Collect(slices.Chunk(all, size))
	failures := make([]error, len(batches))
	parallel.Each(batches, c.Parallel, func(i int, batch []notes) { failures[i] = read(batch) })
	return cmp.Or(failures...)
}

func (c *collection) readJSON(ctx context.Context, gcov string, batch []notes) (err error) {
	command, byStem := c.tool(gcov, "--json-format", "--stdout", "--branch-probabilities"), map[string]notes{}
	for i, one := range batch {
		if batch[i].survey, err = c.survey(ctx, one); err != nil {
			return err
		}
		command.Args, byStem[stem(one.path)] = append(command.Args, one.path), batch[i]
	}
	take := func(object gcovObject) error {
		p := c.placer(byStem[stem(object.Data)], object.Dir)
		counts, err := object.counts(func(name string) bool { return c.wants(p, name) })
		c.addPlaced(counts, p)
		return err
	}
	return c.runGcov(command, func(command proc.Command) error {
		return stream(ctx, command, func(output io.Reader) error { return eachGcovObject(output, take) })
	})
}

// readText reads the older format, which is only ever written to files.
func (c *collection) readText(ctx context.Context, one notes, gcov ...string) (err error) {
	if one.survey, err = c.survey(ctx, one); err != nil {
		return err
	}
	dir, err := c.Scratch.Unique("gcov-")
	if err != nil {
		return err
	}
	defer func() { _ = dir.Discard() }()
	command := c.tool(append(gcov, "-i", "-b", one.path)...)
	command.Dir = dir.Path()
	if err := c.runGcov(command, func(command proc.Command) error { return command.Run(ctx) }); err != nil {
		return err
	}
	for _, path := range filesIn(dir.Path(), withExtension(".gcov")) {
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		c.addPlaced(parseGcovText(string(data)), c.placer(one, ""))
	}
	return nil
}

// runGcov turns complaints about single objects into a note: the others are still read.
func (c *collection) runGcov(command proc.Command, run func(proc.Command) error) error {
	complaint := ""
	command.Stderr = proc.NewLines(func(line []byte) {
		if complaint == "" && damaged().Match(line) {
			complaint = string(line)
		}
	})
	err := run(command)
	if complaint == "" {
		return err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.Note("coverage lacks an object: %s", strings.ReplaceAll(complaint, c.Build.Path(), "$SPECC_BUILD"))
	if exit, ok := errors.AsType[*proc.ExitError](err); ok && exit.Signal == "" {
		return nil
	}
	return err
}

var damaged = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)mismatch|corrupted|not a gcov|invalid \.gc|do not match`)
})
