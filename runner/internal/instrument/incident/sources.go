package incident

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/files/glob"
	"example.com/specc/runner/internal/format/finding"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
)

// Sources finds the user's file behind a path in a report. A relative path
// starts wherever the compiler ran, which only the journal knows.
type Sources struct {
	w        workspace.Workspace
	compiles func() []wrapper.Compile
	renamed  func() [][2]string
	known    map[string]string
	// shortened holds the first text of each stack.
	shortened map[string]string
}

// NewSources reads the journal only when it must.
func NewSources(w workspace.Workspace) *Sources {
	s := &Sources{w: w, known: map[string]string{}, shortened: map[string]string{}, compiles: sync.OnceValue(func() []wrapper.Compile {
		compiles, _ := wrapper.Compiles(w) // a report without its place is better than none; Verify tells of the error
		return compiles
	})}
	s.renamed = sync.OnceValue(func() [][2]string { return renamedFolders(s.compiles()) })
	return s
}

// Find gives the repository's path of a file, if it is the user's.
func (s *Sources) Find(path string) (string, bool) {
	const mostKnown = 10_000
	file, seen := s.known[path]
	if !seen {
		for _, candidate := range s.candidates(path) {
			if relative, ok := s.w.SourcePath(candidate); ok {
				file = relative
				break
			}
		}
		if len(s.known) < mostKnown && len(path) < 1000 {
			s.known[path] = file
		}
	}
	return file, file != ""
}

// Shorten gives the first text that was seen for an incident's kind and stacks. The user's
// files stand there by their paths in the repository, and not by those of a cell's copy.
func (s *Sources) Shorten(happened Incident) string {
	key := fmt.Sprint(happened.Tool, happened.Kind, happened.Frames)
	text, seen := s.shortened[key]
	if seen {
		return text
	}
	var pairs []string
	for _, frame := range happened.Frames {
		if file, ours := s.Find(frame.File); ours && filepath.IsAbs(frame.File) {
			pairs = append(pairs, frame.File+":", file+":")
		}
	}
	text = strings.NewReplacer(pairs...).Replace(happened.Report)
	if len(s.shortened) < finding.Most {
		s.shortened[key] = text
	}
	return text
}

func (s *Sources) candidates(path string) []string {
	if filepath.IsAbs(path) {
		return append([]string{path}, s.unmapped(path)...)
	}
	var compiled, folders, namesakes []string
	for _, compile := range s.compiles() {
		joined := filepath.Join(compile.Dir, path)
		for _, source := range compile.Sources {
			if source == joined {
				compiled = append(compiled, source)
			} else if strings.HasSuffix(source, string(filepath.Separator)+filepath.Clean(path)) {
				namesakes = append(namesakes, source)
			}
		}
		if !slices.Contains(folders, joined) {
			folders = append(folders, joined)
		}
	}
	project := s.w.Abs(s.w.Expand(s.w.Cell.Project.Dir))
	candidates := slices.Concat(compiled, folders, []string{s.w.Build.Path(path), filepath.Join(project, path), path}, s.unmapped(path), namesakes)
	if filepath.Ext(path) == ".cu" { // compute-sanitizer prints the name alone, and nvcc is not in the journal
		candidates = append(candidates, glob.Files(s.w.Root, []string{"**/" + path, "!.specc", "!.git"})...)
	}
	// With -trimpath, Go prints the module's path in place of its folder.
	if rest, ok := strings.CutPrefix(path, goModule(project)+"/"); ok {
		candidates = append(candidates, filepath.Join(project, rest))
	}
	return candidates
}

// unmapped undoes the options with which a reproducible build renames its folders.
func (s *Sources) unmapped(path string) (paths []string) {
	for _, renamed := range s.renamed() {
		if rest, ok := strings.CutPrefix(path, renamed[1]); ok {
			paths = append(paths, filepath.Join(renamed[0], rest))
		}
	}
	return paths
}

func renamedFolders(compiles []wrapper.Compile) (pairs [][2]string) {
	for _, compile := range compiles {
		for _, arg := range compile.Args {
			_, mapping, isMap := strings.Cut(arg, "-prefix-map=")
			if from, to, _ := strings.Cut(mapping, "="); isMap && !slices.Contains(pairs, [2]string{from, to}) {
				pairs = append(pairs, [2]string{from, to})
			}
		}
	}
	return pairs
}

// IsProgram reports whether a path is that of one of the project's programs,
// and not of a shell or an interpreter whose leaks are none of its business.
func (s *Sources) IsProgram(path string) bool {
	if !filepath.IsAbs(path) {
		return filepath.Base(path) != path
	}
	return disk.Within(s.w.Root, path) || disk.Within(s.w.Build.Path(), path) ||
		slices.ContainsFunc(s.compiles(), func(compile wrapper.Compile) bool { return compile.Output == path })
}

func goModule(folder string) string {
	text, _ := os.ReadFile(filepath.Join(folder, "go.mod")) // most projects have none
	for line := range strings.Lines(string(text)) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "module" {
			return strings.Trim(words[1], `"`)
		}
	}
	return ""
}
