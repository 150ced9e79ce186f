package coverage

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"path/filepath"
	"sync"
	"time"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/format/lcov"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
)

// collection is one reading of the counters. Its methods may be called in parallel.
type collection struct {
	workspace.Workspace
	// env has the real compilers.
	env      proc.Env
	compiles []wrapper.Compile
	sources  *sources

	mutex   sync.Mutex
	profile lcov.Profile
	// ran says that some program wrote counters.
	ran bool
	// unrepeated holds the sources whose compile failed when it was repeated.
	unrepeated map[string]bool
	// vanished holds the sources of which no object is left to read.
	vanished   map[string]bool
	directives sync.Map
}

func collect(ctx context.Context, w workspace.Workspace) (*collection, error) {
	compiles, err := wrapper.Compiles(w)
	if err != nil {
		return nil, err
	}
	c := &collection{
		Workspace: w, env: wrapper.Unwrapped(w.Env.Copy()), compiles: compiles, sources: newSources(w),
		profile: lcov.Profile{}, unrepeated: map[string]bool{}, vanished: map[string]bool{},
	}
	if err := languageOf(w).read(ctx, c); err != nil {
		return nil, err
	}
	var tests map[string]map[int]bool
	if !w.On.TestCode {
		tests = testCode(w, compiles, c.profile.Paths())
	}
	for path, file := range c.profile {
		dropMarked(file, sourceLines(w.Root, path))
		file.Drop(func(line int) bool { return tests[path][line] })
		if len(file.Lines) == 0 {
			delete(c.profile, path)
		}
	}
	c.noteUnplaced()
	return c, nil
}

// add keeps the files that are measured. A relative path starts at the first of dirs that has it.
func (c *collection) add(counts lcov.Profile, dirs ...string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for path, file := range counts {
		if path, ok := c.sources.measured(path, dirs); ok {
			c.profile.File(path).Add(file)
		}
	}
}

// measures reports whether the file at an absolute path counts.
func (c *collection) measures(path string) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.sources.own(path) != ""
}

// tool prepares a reader of counters.
func (c *collection) tool(args ...string) proc.Command {
	return proc.Command{Args: args, Dir: c.Root, Env: c.env.With("LC_ALL", "C")}
}

// stream parses what a command prints as it comes, which can be gigabytes.
func stream(ctx context.Context, command proc.Command, parse func(io.Reader) error) error {
	reader, writer := io.Pipe()
	parsed := make(chan error)
	go func() {
		err := parse(reader)
		_, _ = io.Copy(io.Discard, reader) // so that the command can end
		parsed <- err
	}()
	command.Stdout = writer
	err := command.Run(ctx)
	return cmp.Or(err, writer.Close(), <-parsed)
}

// counters is the folder for the counters that do not lie beside their objects.
// Its path is compiled into programs, so it must stay the same from run to run.
func counters(w workspace.Workspace) owned.Folder { return w.Keep.Sub("counters") }

// LastCounted is when a program last wrote counters. It is zero if none has since they were set to zero.
func LastCounted(w workspace.Workspace) (last time.Time) {
	written := filesIn(counters(w).Path(), func(fs.DirEntry) bool { return true })
	compiles, _ := wrapper.Compiles(w) // reading the counters would report the error
	for _, one := range findNotes(w, compiles) {
		written = append(written, one.data())
	}
	for _, path := range written {
		if at := disk.Modified(path); at.Unix() > 0 && at.After(last) {
			last = at
		}
	}
	return last
}

// reset sets all counters to zero.
func reset(w workspace.Workspace) error {
	compiles, err := wrapper.Compiles(w)
	if err != nil {
		return err
	}
	for _, notes := range findNotes(w, compiles) {
		// A script may have compiled anywhere, and the counters lie beside its object.
		folder, name := owned.Beside(notes.data())
		if err := folder.Remove(name); err != nil {
			return err
		}
	}
	return counters(w).Empty()
}

// filesIn lists the regular files under a folder that want selects.
func filesIn(dir string, want func(fs.DirEntry) bool) (paths []string) {
	// What cannot be read holds no counts.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && want(entry) {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

func withExtension(extension string) func(fs.DirEntry) bool {
	return func(entry fs.DirEntry) bool { return filepath.Ext(entry.Name()) == extension }
}
