package buildsys

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/runner/internal/checkout/worktree"
)

// resolve turns a path that a tool printed into one of the repository's. A
// relative one may start at any folder that a build entered, so the last
// resort is the one source that ends with it; near breaks a tie.
func (p *project) resolve(printed, near string) (string, bool) {
	if filepath.IsAbs(printed) {
		return p.w.SourcePath(printed)
	}
	if p.sources == nil {
		for name := range worktree.List(context.Background(), p.w, p.source).Files {
			if !strings.HasPrefix(name, ".specc/") {
				p.sources = append(p.sources, name)
			}
		}
	}
	var candidates []string
	best, suffix := "", "/"+strings.TrimLeft(path.Clean(filepath.ToSlash(printed)), "./")
	for _, name := range p.sources {
		if strings.HasSuffix(name, suffix) || name == suffix[1:] {
			candidates = append(candidates, name)
			folder, _ := filepath.Rel(p.source, filepath.Dir(p.w.Abs(name))) // sources are under p.source
			if strings.HasSuffix(near, "/"+filepath.ToSlash(folder)) && len(name) > len(best) {
				best = name
			}
		}
	}
	if best != "" {
		return best, true
	}
	for _, base := range []string{p.dir, p.w.Build.Path(), p.w.Root} {
		if name, ok := p.w.SourcePath(filepath.Join(base, printed)); ok {
			return name, true
		}
	}
	if len(candidates) == 1 {
		return candidates[0], true
	}
	return "", false
}

func hasExtension(file string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(file)))
}

func isHeader(file string) bool {
	return hasExtension(file, ".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh", ".inc", ".inl", ".ipp", ".tcc", ".def")
}

func isCode(file string) bool { return isNative(file) || hasExtension(file, ".rs", ".go") }

// isNative holds for code that can include other files.
func isNative(file string) bool {
	return isHeader(file) || hasExtension(file, ".c", ".cc", ".cpp", ".cxx", ".c++", ".cu", ".hip", ".m", ".mm", ".s", ".asm", ".f", ".f90")
}
