package coverage

import (
	"bufio"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/files/gowork"
	"example.com/specc/runner/internal/format/lcov"
	"example.com/specc/runner/internal/workspace"
)

// instrumentGo uses GOFLAGS, which reaches the go commands of scripts too.
// The wrapper gives each go test a profile of its own.
func instrumentGo(_ context.Context, d *workspace.Draft) error {
	w := d.Workspace
	var packages []string
	for _, module := range slices.Sorted(maps.Keys(modules(w))) {
		packages = append(packages, module+"/...")
	}
	d.AddWords("GOFLAGS", "-cover", "-covermode=atomic", "-coverpkg="+strings.Join(packages, ","))
	d.Env["GOCOVERDIR"], d.Added.GoProfiles = counters(w).Path(), counters(w).Path()
	return nil
}

// modules gives the folder of each module by its path: the one that the
// project is in, those below the project, and the repository's others in its go.work.
func modules(w workspace.Workspace) map[string]string {
	found := map[string]string{}
	add := func(dir string) bool {
		manifest, err := os.ReadFile(filepath.Join(dir, "go.mod"))
		for line := range strings.Lines(string(manifest)) {
			if words := strings.Fields(line); len(words) > 1 && words[0] == "module" {
				found[strings.Trim(words[1], `"`)] = dir
			}
		}
		return err == nil
	}
	project := w.Abs(w.Expand(w.Cell.Project.Dir))
	for dir := project; !add(dir) && len(dir) > len(w.Root); {
		dir = filepath.Dir(dir)
	}
	if work := gowork.Find(project, w.Env.Get("GOWORK")); !disk.Within(work.Dir, project) {
		for _, module := range work.Modules {
			if disk.Holds(w.Root, module.Dir) {
				found[module.Path] = module.Dir
			}
		}
	}
	// A folder that cannot be read holds nothing that go can build.
	_ = filepath.WalkDir(project, func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || dir == project {
			return nil
		}
		if name := entry.Name(); name[0] == '.' || name[0] == '_' || name == "vendor" || name == "testdata" {
			return fs.SkipDir
		}
		add(dir)
		return nil
	})
	return found
}

func readGo(ctx context.Context, c *collection) error {
	dir := counters(c.Workspace).Path()
	// Programs, unlike tests, write a binary format.
	if len(filesIn(dir, func(entry fs.DirEntry) bool { return strings.HasPrefix(entry.Name(), "covcounters.") })) > 0 {
		convert := c.tool("go", "tool", "covdata", "textfmt", "-i="+dir, "-o="+filepath.Join(dir, "programs.out"))
		convert.Dir, convert.Env["GOFLAGS"] = c.Abs(c.Expand(c.Cell.Project.Dir)), ""
		if _, err := convert.Output(ctx); err != nil {
			return err
		}
	}
	blocks := map[goBlock]uint64{}
	for _, profile := range filesIn(dir, withExtension(".out")) {
		if err := readGoProfile(profile, blocks); err != nil {
			return err
		}
	}
	// A line that several blocks share ran as often as the busiest of them.
	profile, folders := lcov.Profile{}, modules(c.Workspace)
	for block, count := range blocks {
		lines := profile.File(goFile(folders, block.file)).Lines
		for line := block.from[0]; line <= block.to[0]; line++ {
			lines[line] = max(lines[line], count)
		}
		c.ran = c.ran || count > 0
	}
	c.add(profile)
	for path, file := range c.profile {
		source := sourceLines(c.Root, path)
		file.Drop(func(line int) bool { return source.code(line) == "" })
	}
	return nil
}

// goBlock is a run of statements, from one line and column to another.
type goBlock struct {
	file     string
	from, to [2]int
}

func readGoProfile(profile string, blocks map[goBlock]uint64) error {
	file, err := os.Open(profile)
	if err != nil {
		return err
	}
	defer file.Close()
	scanner := bufio.NewScanner(file)
	for scanner.Scan() {
		// This passes over the mode, and the half line that a killed go test leaves.
		record := scanner.Text()
		colon := max(0, strings.LastIndex(record, ":"))
		block := goBlock{file: record[:colon]}
		var statements, count uint64
		_, err := fmt.Sscanf(record[colon:], ":%d.%d,%d.%d %d %d", &block.from[0], &block.from[1], &block.to[0], &block.to[1], &statements, &count)
		if err == nil && statements > 0 {
			blocks[block] += count
		}
	}
	return scanner.Err()
}

// goFile turns a package's path and a file's name into the file's path.
func goFile(folders map[string]string, name string) string {
	for module := path.Dir(name); module != path.Dir(module); module = path.Dir(module) {
		if dir, found := folders[module]; found {
			return filepath.Join(dir, name[len(module):])
		}
	}
	return name
}
