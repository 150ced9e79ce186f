package coverage

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/files/glob"
	"example.com/specc/runner/internal/workspace"
)

// A folder holds fetched or generated code when it has one of these names, or
// one of these files: it is a clone, a package, or some other build's folder.
var (
	fetchedFolders = []string{"_deps", "vcpkg_installed", ".conan", ".conan2", ".cargo", "node_modules"}
	fetchedMarks   = []string{".git", ".cargo-checksum.json", ".meson-subproject-wrap-hash.txt", "meson-private", "CACHEDIR.TAG"}
)

// sources decides which files are measured.
type sources struct {
	w                workspace.Workspace
	include, exclude []string
	// known holds the repository's path of each absolute one, or "" if it is not measured.
	known   map[string]string
	leftOut map[string]bool
	// lost holds the names that lead to no file.
	lost map[string]bool
	// remaps holds each folder that a compiler has given another name, and that name.
	remaps map[[2]string]bool
	exists map[string]bool
	texts  map[string]text
}

func newSources(w workspace.Workspace) *sources {
	return &sources{
		w: w, include: w.Words(w.Cell.Coverage.Include), exclude: w.Words(w.Cell.Coverage.Exclude),
		known: map[string]string{}, leftOut: map[string]bool{},
		lost: map[string]bool{}, remaps: map[[2]string]bool{}, exists: map[string]bool{}, texts: map[string]text{},
	}
}

// measured gives the repository's path for a name that has counts.
func (s *sources) measured(name string, dirs []string) (relative string, ok bool) {
	path, found := s.find(name, dirs)
	if !found {
		// What the build made and removed again would not have counted, nor would "<stdin>" or Rust's library.
		foreign := disk.Within(s.w.Build.Path(), name) || strings.HasPrefix(filepath.Base(name), "<") || strings.HasPrefix(name, "/rustc/")
		if !foreign && !s.excludes(name) {
			s.lost[name] = true
		}
		return "", false
	}
	relative = s.own(path)
	return relative, relative != ""
}

// find makes a name absolute. A relative one starts at the first of dirs that
// has it, or at the root, as in a build that maps its folders away.
func (s *sources) find(name string, dirs []string) (path string, found bool) {
	var paths []string
	for remap := range s.remaps {
		if rest, err := filepath.Rel(remap[1], name); err == nil && filepath.IsLocal(rest) {
			paths = append(paths, filepath.Join(remap[0], rest))
		}
	}
	slices.Sort(paths)
	for _, dir := range slices.Concat(dirs, []string{s.w.Root}) {
		paths = append(paths, disk.Abs(dir, name))
	}
	for _, path := range paths {
		exists, asked := s.exists[path]
		if !asked {
			_, own := s.w.SourcePath(path)
			exists = own || disk.Exists(path)
			s.exists[path] = exists
		}
		if exists {
			return path, true
		}
	}
	return "", false
}

// own gives the repository's path for an absolute one, or "" if it is not measured.
func (s *sources) own(path string) string {
	relative, found := s.known[path]
	if !found {
		relative = s.decide(path)
		s.known[path] = relative
	}
	return relative
}

// excludes reports whether a pattern takes out a file, which need not exist.
func (s *sources) excludes(name string) bool {
	file := s.relative(strings.TrimPrefix(filepath.ToSlash(name), filepath.ToSlash(s.w.Build.Path())+"/"))
	return slices.ContainsFunc(s.exclude, func(pattern string) bool { return s.matches(pattern, file) }) ||
		slices.ContainsFunc(s.include, func(pattern string) bool {
			unwanted, negated := strings.CutPrefix(pattern, "!")
			return negated && s.matches(unwanted, file)
		})
}

func (s *sources) text(path string) text {
	if s.texts[path] == nil {
		s.texts[path] = sourceLines("", path)
	}
	return s.texts[path]
}

func (s *sources) decide(absolute string) string {
	file, own := s.w.SourcePath(absolute)
	if !own || strings.ContainsAny(file, "\r\n") {
		return ""
	}
	// Fetched code counts only for a pattern that names its folder.
	fetched := s.fetchedFolder(file)
	included := len(s.include) == 0 && fetched == ""
	for _, pattern := range s.include {
		if unwanted, negated := strings.CutPrefix(pattern, "!"); negated {
			included = included && !s.matches(unwanted, file)
		} else if s.matches(pattern, file) && (fetched == "" || strings.HasPrefix(s.relative(pattern)+"/", fetched+"/")) {
			included = true
		}
	}
	if included && !slices.ContainsFunc(s.exclude, func(pattern string) bool { return s.matches(pattern, file) }) {
		return file
	}
	if len(s.include)+len(s.exclude) > 0 {
		s.leftOut[file] = true
	}
	return ""
}

func (s *sources) matches(pattern, file string) bool {
	pattern = s.relative(pattern)
	return pattern == "." || glob.Match(pattern, file)
}

func (s *sources) relative(pattern string) string {
	return path.Clean(strings.TrimPrefix(pattern, filepath.ToSlash(s.w.Root)+"/"))
}

// fetchedFolder returns the innermost folder of a file that was fetched, or "".
func (s *sources) fetchedFolder(file string) string {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		marked := func(mark string) bool { return disk.Exists(s.w.Root, dir, mark) }
		if slices.Contains(fetchedFolders, path.Base(dir)) || slices.ContainsFunc(fetchedMarks, marked) {
			return dir
		}
	}
	return ""
}

func (s *sources) unselected() []string {
	const examples = 3
	files := slices.Sorted(maps.Keys(s.leftOut))
	return files[:min(len(files), examples)]
}

// text is a source file's lines.
type text []string

func sourceLines(root, file string) text {
	data, _ := os.ReadFile(filepath.Join(root, file)) // a file that a test removed still has its counts
	return strings.Split(strings.TrimSuffix(string(data), "\n"), "\n")
}

func (t text) line(number int) string {
	if number < 1 || number > len(t) {
		return ""
	}
	return strings.TrimSuffix(t[number-1], "\r")
}

var prose = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`//.*|/\*.*?\*/|(")(?:[^"\\]|\\.)*"|(')(?:[^'\\]|\\.)'`)
})

// code is a line without its comments and outer blanks, and with its literals emptied.
func (t text) code(number int) string {
	return strings.TrimSpace(prose().ReplaceAllString(t.line(number), "$1$1$2$2"))
}
