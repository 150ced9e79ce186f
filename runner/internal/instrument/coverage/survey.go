package coverage

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/proc"
)

// survey is what the preprocessor shows of one object, and gcov does not.
type survey struct {
	// Stamp changes when the object is compiled again, or other files are measured.
	Stamp string
	// Size is that of the preprocessed source, and stands for the cost of a compile.
	Size int
	// Stretches holds those of each file name, made absolute.
	Stretches map[string][]stretch
	// Heads holds the functions that each file name seems to define.
	Heads map[string][]head
	// System marks those of them that the compiler takes for system headers.
	System map[string]bool
}

// kept names one of the files that outlive a run, as the object does.
func (c *collection) kept(one notes, extension string) string {
	return c.Keep.Path("surveys", fmt.Sprintf("%.8x%s", sha256.Sum256([]byte(one.path)), extension))
}

// repeatable is false for C++20 modules, whose compile rewrites what others import.
func (n notes) repeatable() bool {
	return n.source != "" && disk.Exists(n.source) &&
		!slices.ContainsFunc(n.compile.Args, func(arg string) bool { return arg == "-fmodules" || arg == "-fmodules-ts" })
}

// again prepares a compile of the object's source that leaves the build as it is.
func (c *collection) again(one notes, output string, more ...string) proc.Command {
	args := slices.DeleteFunc(one.compile.Again(one.source, output, append(more, "-w")...), func(arg string) bool {
		return slices.ContainsFunc([]string{"-save-temps", "--save-temps", "-fdump-", "-fopt-info"}, func(writes string) bool { return strings.HasPrefix(arg, writes) })
	})
	command := c.tool(args...)
	command.Dir = one.compile.Dir
	return command
}

// survey is empty for an object whose compile cannot be repeated.
func (c *collection) survey(ctx context.Context, one notes) (survey, error) {
	if !one.repeatable() {
		return survey{}, nil
	}
	var s survey
	stamp := fmt.Sprintf("%d %q %q", disk.Modified(one.path).UnixNano(), c.sources.include, c.sources.exclude)
	if data, err := os.ReadFile(c.kept(one, ".json")); err == nil && json.Unmarshal(data, &s) == nil && s.Stamp == stamp {
		return s, nil
	}
	s = survey{Stamp: stamp, Stretches: map[string][]stretch{}, Heads: map[string][]head{}, System: map[string]bool{}}
	reader := surveyor{c: c, found: &s, dir: one.compile.Dir, source: one.source, marked: map[mark]bool{}, directives: map[string][]directive{}}
	if err := stream(ctx, c.again(one, "-", "-E"), reader.read); err != nil {
		c.notRepeated(one)
		return survey{}, ctx.Err()
	}
	data, err := json.Marshal(s)
	if err != nil {
		return s, err
	}
	if err := c.Keep.Remove(c.kept(one, secondCompile)); err != nil {
		return s, err
	}
	return s, c.Keep.WriteFile(c.kept(one, ".json"), data)
}

// surveyor reads preprocessed source.
type surveyor struct {
	c           *collection
	found       *survey
	dir, source string
	// open is the stack of included files, by their true paths.
	open       []string
	directives map[string][]directive
	marked     map[mark]bool
}

// mark is a line number that the preprocessor has announced within a file.
type mark struct {
	holder, name string
	line         int
}

func (s *surveyor) read(output io.Reader) error {
	s.enter(s.source)
	var scan headScanner
	name, line, wanted, system := "", 0, false, false
	scanner := bufio.NewScanner(output)
	scanner.Buffer(nil, 1<<30)
	for ; scanner.Scan(); line++ {
		text := scanner.Bytes()
		s.found.Size += len(text)
		if !bytes.HasPrefix(text, []byte("#")) {
			if wanted {
				for _, found := range scan.line(line, text) {
					s.found.Heads[name] = append(s.found.Heads[name], found)
					s.found.System[name] = system
				}
			}
			continue
		}
		marker, ok := parseDirective(string(text))
		if !ok {
			continue
		}
		if next := disk.Abs(s.dir, marker.name); next != name {
			name, scan = next, headScanner{}
		}
		line, system = marker.line-1, marker.system
		s.follow(marker, name)
		holder := s.open[len(s.open)-1]
		wanted = s.c.measures(name) || name != holder && s.c.measures(holder)
	}
	for holder, directives := range s.directives {
		// One that #if skipped has left no mark.
		directives = slices.DeleteFunc(slices.Clone(directives), func(d directive) bool { return !s.marked[mark{holder, d.name, d.line}] })
		for _, one := range stretches(holder, directives) {
			name := disk.Abs(s.dir, one.Name)
			s.found.Stretches[name] = append(s.found.Stretches[name], one)
		}
	}
	for _, all := range s.found.Stretches {
		slices.SortStableFunc(all, func(a, b stretch) int { return strings.Compare(a.Holder, b.Holder) })
	}
	return scanner.Err()
}

// follow keeps track of the file that the text really comes from.
func (s *surveyor) follow(marker directive, name string) {
	holder := s.open[len(s.open)-1]
	// Preprocessed text that is compiled again has such flags of its own.
	own := slices.ContainsFunc(s.directives[holder], func(d directive) bool {
		return d.flag != 0 && d.flag == marker.flag && d.line == marker.line && d.name == marker.name
	})
	switch {
	case marker.flag == entering && !own:
		s.enter(name)
	case marker.flag == returning && !own && len(s.open) > 1:
		s.open = s.open[:len(s.open)-1]
	case len(s.directives[holder]) > 0:
		s.marked[mark{holder, marker.name, marker.line}], s.marked[mark{holder, "", marker.line}] = true, true
	}
}

func (s *surveyor) enter(path string) {
	s.open = append(s.open, path)
	s.directives[path] = s.c.directivesOf(path)
}
